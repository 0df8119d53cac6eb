/* Replays the searches on recorded times. A measurement is one of the point's samples, drawn at
 * random, and a point's true cost is their first decile: noise only ever adds time. */
#include <err.h>
#include <glob.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bench/common/ours.h"
#include "bench/driver/problems.h"
#include "bench/searches/table.h"
#include "bench/sections/sections.h"
#include "lib/core/memory.h"
#include "lib/core/random.h"

enum { SEEDS = 100, BUDGET_DIVISOR = 5 };

static const double NEAR = 0.03;

typedef struct {
    bench_table table;
    spki_space space;
    int *rows, count; /* those that the kernel accepted */
    double optimum;
} replay;

static const struct {
    const char *name;
    spki_search_method method;
} SEARCHES[] = {{"default", SPKI_SEARCH_DEFAULT},
                {"by parameter", SPKI_SEARCH_BY_PARAMETER},
                {"least squares", SPKI_SEARCH_LEAST_SQUARES},
                {"d-Spline", SPKI_SEARCH_DSPLINE}};

/* These take the least time of a random share of the points. The exhaustive ones are over the
 * budget, and show how much of an excess is due to the noise alone. */
typedef struct {
    const char *name;
    int divisor, repeats;
} yardstick;

static const yardstick YARDSTICKS[] = {
    {"random", BUDGET_DIVISOR, 1}, {"all, once", 1, 1}, {"all, 5 times", 1, 5}};

enum { OURS = SPKI_COUNT(SEARCHES), COLUMNS = OURS + SPKI_COUNT(YARDSTICKS) };

static double true_cost(const replay *r, int row)
{
    double samples[BENCH_TABLE_SAMPLES];
    memcpy(samples, r->table.times[row], sizeof samples);
    (void)spki_median(BENCH_TABLE_SAMPLES, samples); /* sorts them */
    return samples[BENCH_TABLE_SAMPLES / 10];
}

static double measure(const replay *r, int row, spki_random *random)
{
    return r->table.times[row][spki_random_below(random, BENCH_TABLE_SAMPLES)];
}

static bool was_accepted(void *data, const spki_point *point)
{
    const bench_table *table = data;
    return table->times[bench_table_row(table, point)][0] > 0;
}

static void open_replay(replay *r, const char *path)
{
    *r = (replay){.optimum = INFINITY};
    bench_table *table = &r->table;
    bench_table_read(table, path);
    r->space = (spki_space){.dimensions = table->dimensions, .allows = was_accepted, .data = table};
    for (int d = 0; d < table->dimensions; d++) {
        r->space.count[d] = table->parameters[d].count;
        r->space.values[d] = table->parameters[d].ordered ? table->parameters[d].numbers : NULL;
    }
    r->rows = bench_alloc(table->size, sizeof *r->rows);
    for (int row = 0; row < table->size; row++) {
        if (table->times[row][0] > 0) {
            r->rows[r->count++] = row;
            r->optimum = fmin(r->optimum, true_cost(r, row));
        }
    }
    if (r->count < BUDGET_DIVISOR)
        errx(EXIT_FAILURE, "%s has too few points to search", path);
}

/* Each of these returns the row that it chose. No search is given a good start. */
static int search_with(replay *r, spki_search_method method, spki_random *random)
{
    spki_point point = bench_table_point(&r->table, r->rows[spki_random_below(random, r->count)]);
    const spki_search search = {.method = method,
                                .start = point,
                                .noisy = true,
                                .budget = r->count / BUDGET_DIVISOR,
                                .seed = spki_random_bits(random)};
    spki_searcher *s;
    bench_require(spki_searcher_create(&r->space, &search, &s));
    while (spki_searcher_ask(s, &point))
        spki_searcher_tell(s, measure(r, bench_table_row(&r->table, &point), random));
    double cost;
    (void)spki_searcher_best(s, &point, &cost);
    spki_searcher_destroy(s);
    return bench_table_row(&r->table, &point);
}

static int search_at_random(replay *r, const yardstick *y, spki_random *random)
{
    int best = 0;
    double least = INFINITY;
    for (int i = 0; i < r->count / y->divisor; i++) {
        const int place = i + spki_random_below(random, r->count - i), row = r->rows[place];
        r->rows[place] = r->rows[i];
        r->rows[i] = row;
        for (int repeat = 0; repeat < y->repeats; repeat++) {
            const double cost = measure(r, row, random);
            best = cost < least ? row : best;
            least = fmin(least, cost);
        }
    }
    return best;
}

static void replay_table(const bench_settings *settings, const char *name, const char *path)
{
    replay r;
    open_replay(&r, path);
    int near = 0;
    for (int i = 0; i < r.count; i++)
        near += true_cost(&r, r.rows[i]) <= (1 + NEAR) * r.optimum;
    (void)printf("%-12s %6d %6d", name, r.count, near);
    for (int column = 0; column < COLUMNS; column++) {
        spki_random random = {(uint64_t)settings->seed};
        double excess = 0;
        near = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            const int row = column < OURS
                                ? search_with(&r, SEARCHES[column].method, &random)
                                : search_at_random(&r, &YARDSTICKS[column - OURS], &random);
            excess += true_cost(&r, row) / r.optimum - 1;
            near += true_cost(&r, row) <= (1 + NEAR) * r.optimum;
        }
        (void)printf(" %7.2f%% (%3d)", 100 * excess / SEEDS, near);
    }
    (void)putchar('\n');
    free(r.rows);
    free(r.table.times);
}

void bench_searches(const bench_settings *settings)
{
    char pattern[PATH_MAX];
    glob_t found;
    (void)snprintf(pattern, sizeof pattern, "%s/*.times", settings->tables);
    if (glob(pattern, 0, NULL, &found) != 0) {
        (void)printf("skipped: there is no %s; name their folder with --tables\n", pattern);
        return;
    }
    (void)printf("Mean excess over the optimum in %d runs (and the runs within %.0f%% of it)\n",
                 SEEDS, 100 * NEAR);
    (void)printf("%-12s %6s %6s", "table", "points", "near");
    for (int column = 0; column < COLUMNS; column++)
        (void)printf(" %14s",
                     column < OURS ? SEARCHES[column].name : YARDSTICKS[column - OURS].name);
    (void)putchar('\n');
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char name[NAME_MAX];
        const char *file = strrchr(found.gl_pathv[i], '/') + 1;
        bench_next_item(&file, '.', name, sizeof name);
        if (bench_is_selected(settings, name))
            replay_table(settings, name, found.gl_pathv[i]);
    }
    globfree(&found);
}
