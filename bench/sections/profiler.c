/* What the profiler costs, on calls so short that it would show. */
#include <stdio.h>

#include "bench/common/ours.h"
#include "bench/common/timing.h"
#include "bench/sections/sections.h"
#include "spkernels.h"

enum { ROWS = 100, REPEATS = 100 };

typedef struct {
    int row_ptr[ROWS + 1], col[3 * ROWS];
    double val[3 * ROWS], b[ROWS], x[ROWS];
    spk_matrix *a;
} tridiagonal;

static void pairs(void *data)
{
    (void)data;
    for (int i = 0; i < REPEATS; i++) {
        (void)spk_profile_begin("inner");
        (void)spk_profile_end("inner");
    }
}

static void products(void *data)
{
    tridiagonal *t = data;
    for (int i = 0; i < REPEATS; i++)
        (void)spk_spmv(t->a, 1, t->b, 0, t->x);
}

static void solves(void *data)
{
    tridiagonal *t = data;
    for (int i = 0; i < REPEATS; i++)
        bench_require(iccg_solve(ROWS, t->row_ptr, t->col, t->val, t->b, t->x, NULL, NULL));
}

static void print_costs(const char *label, tridiagonal *t, int rounds)
{
    const bench_call calls[] = {
        {.run = pairs}, {.run = products, .data = t}, {.run = solves, .data = t}};
    double seconds[3];
    bench_require(spk_profile_begin("outer"));
    bench_time_in_turn(calls, 3, rounds, seconds);
    bench_require(spk_profile_end("outer"));
    (void)printf("%-22s %14.1f %14.1f %14.1f\n", label, 1e9 * seconds[0] / REPEATS,
                 1e9 * seconds[1] / REPEATS, 1e9 * seconds[2] / REPEATS);
}

void bench_profiler(const bench_settings *settings)
{
    static tridiagonal t;
    for (int i = 0, k = 0; i < ROWS; t.row_ptr[++i] = k) {
        t.b[i] = 1;
        for (int j = i > 0 ? i - 1 : 0; j <= i + 1 && j < ROWS; j++, k++) {
            t.col[k] = j;
            t.val[k] = i == j ? 2.5 : -1;
        }
    }
    bench_require(spk_matrix_from_crs(ROWS, ROWS, t.row_ptr, t.col, t.val, &t.a));
    bench_require(spk_spmv_prepare(t.a, NULL));
    (void)printf("%-22s %14s %14s %14s\n", "profiler", "begin+end, ns", "SpMV, ns", "solve, ns");
    spk_profile_stop();
    print_costs("off", &t, settings->rounds);
    bench_require(spk_profile_start(NULL));
    print_costs("on", &t, settings->rounds);

    double count;
    bench_require(spk_profile_start("perf::TASK-CLOCK,perf::PAGE-FAULTS"));
    spk_profile_reset();
    pairs(NULL);
    if (spk_profile_get("inner", "perf::TASK-CLOCK", &count) == SPK_OK)
        print_costs("on, 2 software events", &t, settings->rounds);
    else
        (void)printf("%s\n", spk_last_error());
    spk_profile_stop();
    spk_matrix_destroy(t.a);
}
