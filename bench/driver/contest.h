/* This library against its peers: a table row for each problem, and a summary. */
#ifndef BENCH_DRIVER_CONTEST_H
#define BENCH_DRIVER_CONTEST_H

#include "bench/driver/launch.h"
#include "bench/driver/report.h"

enum { BENCH_MOST_CONTENDERS = 16 };

/* Both lists end in NULL. */
typedef struct {
    bench_job job;
    const bench_contender *const *ours;
    const bench_contender *const *peers; /* the likeliest winner first, to cut the others short */
    bool patient;                        /* lets every peer finish, and shows it */
    bench_summary speedups;
} bench_contest;

void bench_contest_begin(const bench_settings *settings, const bench_contest *contest);

/* A bench_visitor, whose data is the contest. */
void bench_contest_play(const bench_settings *settings, const bench_problem *problem, void *data);

/* Begins, plays every problem of these families, and sums up. */
void bench_contest_run(const bench_settings *settings, int families, bench_contest *contest);

#endif
