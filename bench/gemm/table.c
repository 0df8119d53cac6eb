#include "bench/gemm/table.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/driver/report.h"
#include "bench/gemm/race.h"

/* The worst of hundreds of brief races would be noise, so a poor ratio is measured again for
 * longer. The second figure stands, whether better or worse. */
static const double POOR_RATIO = 0.9, SECOND_LOOK = 0.05;

typedef struct {
    bench_shape_name name;
    double rate[BENCH_COLUMNS], peak;
    int best_peer; /* the entrant with the fastest BLAS-style call; -1 for none */
    double speedup;
    bench_outcome ours;
} row;

typedef struct {
    bench_race race;
    bool shown[BENCH_COLUMNS];
    bench_outcome last_right[BENCH_MOST_ENTRANTS];
    int wins[BENCH_MOST_ENTRANTS]; /* the shapes on which it was its library's best setting */
    row rows[BENCH_MOST_SHAPES];
} sheet;

static bench_cell show_entrant(const bench_entrant *entrant)
{
    bench_cell cell;
    (void)snprintf(cell.text, sizeof cell.text, "%s/%d", entrant->contender.name,
                   entrant->contender.cores);
    return cell;
}

static void print_figure(int width, int decimals, double figure)
{
    if (figure > 0)
        (void)printf(" %*.*f", width, decimals, figure);
    else
        (void)printf(" %*s", width, "-");
}

static double ratio(double ours, double theirs)
{
    return theirs > 0 ? ours / theirs : 0;
}

static void print_heading(const sheet *s, bool single)
{
    (void)printf("\n%-22s", single ? "single, GFLOP/s" : "double, GFLOP/s");
    for (bench_column column = BENCH_OURS; column < BENCH_COLUMNS; column++)
        if (s->shown[column])
            (void)printf(" %9s", bench_column_name(column));
    char peak[24] = "% peak";
    if (s->race.peak_cores > 0)
        (void)snprintf(peak, sizeof peak, "%% peak/%d", s->race.peak_cores);
    (void)printf("  %-12s %8s %8s %8s  %s\n", "best call", "speed-up", "plan/jit", peak, "choices");
}

static void print_row(const sheet *s, const row *r)
{
    (void)printf("%-22s", r->name.text);
    for (bench_column column = BENCH_OURS; column < BENCH_COLUMNS; column++)
        if (s->shown[column])
            print_figure(9, r->rate[column] < 9.995 ? 2 : 1, r->rate[column]);
    (void)printf("  %-12s",
                 r->best_peer < 0 ? "-" : show_entrant(&s->race.entrants[r->best_peer]).text);
    print_figure(8, 2, r->speedup);
    print_figure(8, 2, ratio(r->rate[BENCH_PLAN], r->rate[BENCH_XSMM_KERNEL]));
    print_figure(8, 0, 100 * ratio(r->rate[BENCH_OURS], r->peak));
    (void)printf("  %s\n", r->ours.note);
}

static row make_row(const bench_gemm_shape *shape, const bench_race_result *result)
{
    row r = {.name = bench_name_shape(shape), .peak = result->peak, .best_peer = -1};
    memcpy(r.rate, result->rate, sizeof r.rate);
    double best = 0;
    for (bench_column peer = BENCH_OPENBLAS; peer < BENCH_PLAN; peer++)
        if (r.rate[peer] > best) {
            best = r.rate[peer];
            r.best_peer = result->best[peer];
        }
    r.speedup = ratio(r.rate[BENCH_OURS], best);
    const int described = result->best[r.rate[BENCH_PLAN] > 0 ? BENCH_PLAN : BENCH_OURS];
    if (described >= 0)
        r.ours = result->outcomes[described];
    return r;
}

/* A peer that failed is always shown: its absence could flatter the ratio. */
static void review_entrants(sheet *s, const row *r, const bench_race_result *result)
{
    for (int i = 0; i < s->race.count; i++) {
        const bench_entrant *entrant = &s->race.entrants[i];
        const bench_outcome *outcome = &result->outcomes[i];
        const bool failed = outcome->state == BENCH_FAILED || outcome->state == BENCH_WRONG;
        if (outcome->state == BENCH_DONE)
            s->last_right[i] = *outcome;
        s->wins[i] += result->best[entrant->column] == i;
        if (failed || (outcome->state == BENCH_DONE && s->race.settings->verbose))
            (void)printf("    %-22s %-12s %-15s %9s  %s\n", r->name.text,
                         show_entrant(entrant).text, entrant->contender.method,
                         bench_show_outcome(outcome).text, outcome->note);
        if (bench_is_ours(entrant->column) && outcome->state == BENCH_WRONG)
            bench_report_fault(r->name.text, "a wrong answer");
        else if (bench_is_ours(entrant->column))
            (void)bench_expect_done(r->name.text, outcome);
    }
}

static void tally(bench_summary *summary, const row *r, double ours, double theirs)
{
    if (ours > 0 && theirs > 0)
        bench_summary_add(summary, r->name.text, ours / theirs);
}

static void print_summary(const sheet *s, int count)
{
    bench_summary each[BENCH_COLUMNS] = {{0}}, best = {0}, best_of_all = {0}, plan = {0},
                  peak = {0};
    for (const row *r = s->rows; r < s->rows + count; r++) {
        const double ours = r->rate[BENCH_OURS], kernel = r->rate[BENCH_XSMM_KERNEL];
        for (bench_column peer = BENCH_OPENBLAS; peer < BENCH_PLAN; peer++)
            tally(&each[peer], r, ours, r->rate[peer]);
        tally(&best, r, r->speedup, 1);
        if (s->shown[BENCH_XSMM_KERNEL])
            tally(&best_of_all, r, ours, fmax(ratio(ours, r->speedup), kernel));
        tally(&plan, r, r->rate[BENCH_PLAN], kernel);
        tally(&peak, r, ours, r->peak);
    }
    char what[64];
    for (bench_column peer = BENCH_OPENBLAS; peer < BENCH_PLAN; peer++) {
        (void)snprintf(what, sizeof what, "against %s", bench_column_name(peer));
        bench_summary_print(&each[peer], what);
    }
    bench_summary_print(&best, "against the best call");
    bench_summary_print(&best_of_all, "against the best call or xsmm-jit");
    bench_summary_print(&plan, "the plan against xsmm-jit");
    (void)snprintf(what, sizeof what, "share of the %d-core FMA peak", s->race.peak_cores);
    bench_summary_print(&peak, what);
}

static int worst_first(const void *a, const void *b)
{
    const double x = ((const row *)a)->speedup, y = ((const row *)b)->speedup;
    return (x > y) - (x < y);
}

static bool is_suspect(double speedup)
{
    return speedup > 0 && speedup < POOR_RATIO;
}

static void run_precision(sheet *s, bench_table *table, bool single)
{
    const int count = table->shapes.count;
    const bool all_rows = table->worst_rows == 0 || s->race.settings->verbose;
    print_heading(s, single);
    for (int i = 0; i < count; i++) {
        bench_gemm_shape shape = table->shapes.at[i];
        shape.single = single;
        bench_race_result result;
        bench_race_run(&s->race, &shape, table->seconds, &result);
        if (table->worst_rows > 0 && is_suspect(make_row(&shape, &result).speedup))
            bench_race_run(&s->race, &shape, SECOND_LOOK, &result);
        memcpy(table->rate[single][i], result.rate, sizeof result.rate);
        s->rows[i] = make_row(&shape, &result);
        if (all_rows)
            print_row(s, &s->rows[i]);
        review_entrants(s, &s->rows[i], &result);
    }
    qsort(s->rows, (size_t)count, sizeof *s->rows, worst_first);
    for (int i = 0; !all_rows && i < table->worst_rows && i < count; i++)
        print_row(s, &s->rows[i]);
    print_summary(s, count);
}

static void print_peers(const sheet *s)
{
    const char *heading = "\nEach peer's best settings:\n";
    for (int i = 0; i < s->race.count; i++) {
        const bench_entrant *entrant = &s->race.entrants[i];
        if (s->wins[i] == 0 || bench_is_ours(entrant->column))
            continue;
        (void)printf("%s  %-12s %-15s on %3d  %s\n", heading, show_entrant(entrant).text,
                     entrant->contender.method, s->wins[i], s->last_right[i].note);
        heading = "";
    }
}

void bench_table_run(const bench_settings *settings, bench_table *table)
{
    static sheet s;
    memset(&s, 0, sizeof s);
    s.race = (bench_race){.settings = settings, .peak_cores = table->peak_cores};
    s.race.count = bench_gemm_entrants(settings, table->shapes.at[0].batch > 0, table->prepared,
                                       s.race.entrants);
    for (int i = 0; i < s.race.count; i++)
        s.shown[s.race.entrants[i].column] = true;
    size_t bytes = 0;
    for (int i = 0; i < table->shapes.count; i++) {
        const size_t needed = bench_gemm_offset(&table->shapes.at[i], BENCH_END);
        bytes = needed > bytes ? needed : bytes;
    }
    bench_race_open(&s.race, bytes);
    for (int single = 0; single < 2; single++)
        if (bench_wants_precision(settings, single))
            run_precision(&s, table, single);
    bench_race_close(&s.race);
    print_peers(&s);
}
