#include "bench/driver/contest.h"

#include <stdio.h>

/* A peer is cut off at this multiple of the best peer's time, plus an allowance for a cold start.
 * Only those near the best run again. */
static const double HOPELESS = 1.5, COLD_START = 0.05, CLOSE = 1.15;

typedef struct {
    bench_outcome ours[BENCH_MOST_CONTENDERS], peers[BENCH_MOST_CONTENDERS];
    int best_peer; /* -1 while none has a right answer */
} standings;

void bench_contest_begin(const bench_settings *settings, const bench_contest *contest)
{
    const bench_runner *named = NULL;
    for (int i = 0; !settings->ours_only && contest->peers[i]; i++) {
        const bench_runner *runner = contest->peers[i]->runner;
        if (runner != named && bench_mention_if_missing(runner))
            named = runner;
    }
    (void)printf("%-15s %9s %10s %9s %6s  %-15s %9s %6s %8s  %s\n", "problem", "rows", "entries",
                 "time", contest->job == BENCH_SOLVE ? "iter." : "pack", "best peer", "time",
                 contest->job == BENCH_SOLVE ? "iter." : "pack", "speed-up", "plan");
}

static void keep_better(bench_outcome *kept, const bench_outcome *latest)
{
    if (kept->state != BENCH_DONE ||
        (latest->state == BENCH_DONE && latest->seconds < kept->seconds))
        *kept = *latest;
}

static void run_peers(const bench_arena *arena, const bench_contest *contest, int round,
                      standings *s)
{
    for (int i = 0; contest->peers[i]; i++) {
        const bench_contender *peer = contest->peers[i];
        bench_outcome *kept = &s->peers[i];
        const double best = s->best_peer < 0 ? 0 : s->peers[s->best_peer].seconds;
        const bool in_the_running =
            round == 0 || (kept->state == BENCH_DONE && kept->seconds <= CLOSE * best);
        if (!in_the_running || (peer->applies && !peer->applies(arena->problem)))
            continue;
        const bool limited = best > 0 && !contest->patient;
        const bench_outcome latest =
            bench_launch(arena, peer, limited ? HOPELESS * best + COLD_START : 0);
        keep_better(kept, &latest);
        if (kept->state == BENCH_DONE && (s->best_peer < 0 || kept->seconds < best))
            s->best_peer = i;
    }
}

/* One wrong answer stands, whatever other rounds give. */
static void run_ours(const bench_arena *arena, const bench_contest *contest, int round,
                     standings *s)
{
    for (int i = 0; contest->ours[i]; i++) {
        if (round > 0 && s->ours[i].state != BENCH_DONE)
            continue;
        const bench_outcome latest = bench_launch(arena, contest->ours[i], 0);
        if (latest.state == BENCH_DONE)
            keep_better(&s->ours[i], &latest);
        else
            s->ours[i] = latest;
    }
}

/* The iterations of a solve; for a product, the cost of packing the matrix, in products. */
static void print_time(bench_job job, const bench_outcome *outcome)
{
    (void)printf(" %9s", bench_show_outcome(outcome).text);
    if (outcome->state != BENCH_DONE)
        (void)printf(" %6s", "-");
    else if (job == BENCH_SOLVE)
        (void)printf(" %6d", outcome->iterations);
    else
        (void)printf(" %6.0f", outcome->load_seconds / outcome->seconds);
}

static void print_row(const bench_problem *problem, bench_contest *contest, const standings *s,
                      int entry)
{
    const bench_outcome *ours = &s->ours[entry];
    const char *name = contest->ours[1] ? contest->ours[entry]->name : problem->name;
    if (!bench_expect_done(name, ours))
        return;
    const spki_system *system = &problem->system;
    (void)printf("%-15s %9d %10d", name, system->n, system->row_ptr[system->n]);
    print_time(contest->job, ours);
    if (s->best_peer < 0) {
        (void)printf("  %-15s %9s %6s %8s", "-", "-", "-", "-");
    } else {
        const bench_outcome *best = &s->peers[s->best_peer];
        (void)printf("  %-15s", contest->peers[s->best_peer]->name);
        print_time(contest->job, best);
        (void)printf(" %8.2f", best->seconds / ours->seconds);
        bench_summary_add(&contest->speedups, name, best->seconds / ours->seconds);
    }
    (void)printf("  %s\n", ours->note);
}

/* A peer that failed is always shown: its absence could flatter the ratio. */
static void print_peers(const bench_contest *contest, const standings *s, bool all)
{
    for (int i = 0; contest->peers[i]; i++) {
        const bench_outcome *outcome = &s->peers[i];
        if (outcome->state == BENCH_ABSENT || (!all && outcome->state >= BENCH_CUT_OFF))
            continue;
        (void)printf("%53s  %-15s", "", contest->peers[i]->name);
        print_time(contest->job, outcome);
        (void)printf(" %8s  %s", "", outcome->note);
        if (outcome->state == BENCH_WRONG || outcome->state == BENCH_DONE)
            (void)printf(", error %.1e", outcome->error);
        (void)putchar('\n');
    }
}

void bench_contest_play(const bench_settings *settings, const bench_problem *problem, void *data)
{
    bench_contest *contest = data;
    if (contest->job == BENCH_SOLVE && bench_has_penalty_rows(problem)) {
        (void)printf("(left out: %s, whose penalty rows would stop the peers early)\n",
                     problem->name);
        return;
    }
    standings s = {.best_peer = -1};
    const bench_arena arena = bench_arena_open(settings, problem, contest->job);
    for (int round = 0; round < settings->rounds; round++) {
        run_ours(&arena, contest, round, &s);
        if (!settings->ours_only)
            run_peers(&arena, contest, round, &s);
    }
    bench_arena_close(&arena);
    for (int i = 0; contest->ours[i]; i++)
        print_row(problem, contest, &s, i);
    print_peers(contest, &s, settings->verbose || contest->patient);
}

void bench_contest_run(const bench_settings *settings, int families, bench_contest *contest)
{
    bench_contest_begin(settings, contest);
    bench_visit_problems(settings, families, bench_contest_play, contest);
    bench_summary_print(&contest->speedups, "speed-up");
}
