/* What the tables share. */
#include "bench/calls/calls.h"

#include <string.h>

#include "bench/common/ours.h"
#include "bench/common/timing.h"
#include "bench/driver/solve.h"
#include "lib/core/memory.h"

static const double BUDGET = 0.01;

spki_system bench_system;
double *bench_x;
spk_matrix *bench_a;

const bench_public_call *bench_public_call_at(int index)
{
    static const bench_public_call *const tables[] = {
        bench_conversions, bench_solves, bench_file_calls, bench_products, bench_stencils};
    for (int i = 0; i < SPKI_COUNT(tables); i++)
        for (const bench_public_call *call = tables[i]; call->name; call++)
            if (index-- == 0)
                return call;
    return NULL;
}

static void run_and_check(void *data)
{
    bench_require((*(spk_status(**)(void))data)());
}

double bench_seconds_of(spk_status (*run)(void))
{
    const bench_call call = {.run = run_and_check, .data = (void *)&run};
    return bench_time_for(&call, bench_time_once(&call), BUDGET);
}

static struct {
    void *from, *volatile to;
    size_t bytes;
} copy;

static spk_status copy_bytes(void)
{
    memcpy(copy.to, copy.from, copy.bytes);
    return SPK_OK;
}

static spk_status clone_bytes(void)
{
    free(copy.to);
    copy.to = spki_alloc((int64_t)copy.bytes, 1);
    return copy.to ? copy_bytes() : SPK_OUT_OF_MEMORY;
}

static double seconds_to(spk_status (*move)(void), size_t bytes)
{
    copy.bytes = bytes;
    copy.from = bench_alloc((int64_t)bytes, 1);
    copy.to = bench_alloc((int64_t)bytes, 1);
    return bench_seconds_of(move);
}

double bench_seconds_to_copy(size_t bytes)
{
    return seconds_to(copy_bytes, bytes);
}

double bench_seconds_to_clone(size_t bytes)
{
    return seconds_to(clone_bytes, bytes);
}

void bench_set_up_system(int edge)
{
    const spki_grid grid = {.nx = edge + 1, .ny = edge - 1, .nz = edge, .dy = 0.7, .seed = 11};
    bench_require(spki_make_jump(&grid, &bench_system));
    bench_x = bench_alloc(bench_system.n, sizeof *bench_x);
}

void bench_set_up_matrix(int edge)
{
    bench_set_up_system(edge);
    bench_a = bench_matrix_of(&bench_system);
}
