/* Every public call at three sizes, each timed in processes of its own. */
#include <limits.h>
#include <math.h>
#include <stdio.h>

#include "bench/calls/calls.h"
#include "bench/driver/launch.h"
#include "bench/driver/report.h"
#include "bench/sections/sections.h"
#include "lib/core/memory.h"

enum { FIRST, LATER, REFERENCE, FIGURES };
enum { ONE_THREAD, ALL_THREADS, LINKED_STATICALLY, RUNS };

static const struct {
    const char *name;
    int edge;
} SIZES[] = {{"tiny", 5}, {"middling", 21}, {"large", 61}};

/* Lowers each figure to this run's. False if there are none. */
static bool run_once(const bench_settings *settings, int index, int edge, int run,
                     double best[FIGURES])
{
    char program[PATH_MAX + NAME_MAX], index_text[16], edge_text[16], line[256];
    const bench_runner runner = {run == LINKED_STATICALLY ? "calls_static" : "calls_shared", 0, 0};
    (void)bench_find_runner(&runner, program, sizeof program);
    (void)snprintf(index_text, sizeof index_text, "%d", index);
    (void)snprintf(edge_text, sizeof edge_text, "%d", edge);
    const bench_process process = {.argv = {program, index_text, edge_text},
                                   .width = run == ONE_THREAD ? 1 : settings->cores};
    if (!bench_run_process(&process, &(bench_child){0}, line, sizeof line)) {
        bench_report_fault(bench_public_call_at(index)->name, line);
        return false;
    }
    char *rest = line;
    for (int i = 0; i < FIGURES; i++) {
        const double seconds = strtod(rest, &rest);
        best[i] = best[i] > 0 ? fmin(best[i], seconds) : seconds;
    }
    return line[0] != '\0';
}

static void time_call(const bench_settings *settings, int index, const char *name, int edge)
{
    double best[RUNS][FIGURES] = {{0}};
    for (int turn = 0; turn < settings->rounds * RUNS; turn++)
        if (!run_once(settings, index, edge, turn % RUNS, best[turn % RUNS]))
            return;
    const double *one = best[ONE_THREAD];
    (void)printf("%-32s", name);
    for (int run = ALL_THREADS; run < RUNS; run++)
        (void)printf(" %8s %8s", bench_show_seconds(best[run][FIRST]).text,
                     bench_show_seconds(best[run][LATER]).text);
    (void)printf(" %8s %9s %6.2f  %s\n", bench_show_seconds(one[LATER]).text,
                 bench_show_seconds(one[REFERENCE]).text, one[LATER] / one[REFERENCE],
                 bench_public_call_at(index)->against);
}

void bench_calls(const bench_settings *settings)
{
    (void)printf("%-32s %17s %17s %25s\n", "", "shared", "static", "on one thread");
    (void)printf("%-32s %8s %8s %8s %8s %8s %9s %6s  %s\n", "call/size", "first", "later", "first",
                 "later", "later", "reference", "ratio", "which is");
    for (int size = 0; size < SPKI_COUNT(SIZES); size++) {
        const bool is_last = size == SPKI_COUNT(SIZES) - 1;
        const int edge = is_last && settings->size ? settings->size : SIZES[size].edge;
        for (int index = 0; bench_public_call_at(index); index++) {
            char name[64];
            (void)snprintf(name, sizeof name, "%s/%s", bench_public_call_at(index)->name,
                           SIZES[size].name);
            if (bench_is_selected(settings, name))
                time_call(settings, index, name, edge);
        }
    }
}
