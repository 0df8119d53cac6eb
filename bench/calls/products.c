/* Dense products, beside the FMA peak. The sections `gemm-*` have the peers. */
#include <math.h>
#include <string.h>

#include "bench/calls/calls.h"
#include "bench/common/ours.h"
#include "bench/driver/problems.h"
#include "lib/core/machine.h"
#include "tuner/peak.h"

enum { SMALL = 7, STRIDE = SMALL * SMALL };

static int m, n, k, count = 1;
static void *a, *b, *c;
static spk_gemm *plan;

/* Zeros would let a core run faster than it can on numbers. These bytes suit either type. */
static void *operand(int64_t elements)
{
    return memset(bench_alloc(elements, sizeof(double)), 0x3f, (size_t)elements * sizeof(double));
}

static void make_operands(void)
{
    a = operand((int64_t)m * k * count);
    b = operand((int64_t)k * n * count);
    c = operand((int64_t)m * n * count);
}

/* C has about edge^3 elements. */
static void one(int edge)
{
    n = (int)pow(edge, 1.5);
    m = n + n / 5;
    k = n - n / 7;
    make_operands();
}

static void planned(int edge)
{
    one(edge);
    bench_require(spk_dgemm_plan('N', 'N', m, n, k, 1, m, k, 0, m, &plan));
}

static void batch(int edge)
{
    m = n = k = SMALL;
    count = 1 + edge * edge * edge / STRIDE;
    make_operands();
}

static spk_status dgemm(void)
{
    return spk_dgemm('N', 'N', m, n, k, 1, a, m, b, k, 0, c, m);
}

static spk_status dgemm_fortran(void)
{
    return bench_fortran_dgemm ? bench_fortran_dgemm(m, n, k, a, b, c) : SPK_UNSUPPORTED;
}

static spk_status sgemm(void)
{
    return spk_sgemm('T', 'N', m, n, k, 1, a, k, b, k, 0, c, m);
}

static spk_status dgemm_run(void)
{
    return spk_dgemm_run(plan, a, b, c);
}

static spk_status dgemm_batch(void)
{
    return spk_dgemm_batch('N', 'N', m, n, k, 1, a, m, STRIDE, b, k, STRIDE, 0, c, m, STRIDE,
                           count);
}

static double double_peak(void)
{
    spki_isa isa;
    bench_require(spki_choose_isa(&isa));
    return 2.0 * m * n * k * count / spki_measure_fma_peak(isa, 1, 0.005);
}

static double single_peak(void)
{
    return double_peak() / 2;
}

static double from_c(void)
{
    return bench_seconds_of(dgemm);
}

const bench_public_call bench_products[] = {
    {"dgemm", one, dgemm, "FMA peak", double_peak},
    {"dgemm-fortran", one, dgemm_fortran, "from C", from_c},
    {"sgemm", one, sgemm, "FMA peak", single_peak},
    {"dgemm_run", planned, dgemm_run, "FMA peak", double_peak},
    {"dgemm_batch", batch, dgemm_batch, "FMA peak", double_peak},
    {0}};
