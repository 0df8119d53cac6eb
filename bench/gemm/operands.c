#include "bench/gemm/operands.h"

#include <err.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "tuner/random.h"

static void put(void *matrix, bool single, int64_t at, double value)
{
    if (single)
        ((float *)matrix)[at] = (float)value;
    else
        ((double *)matrix)[at] = value;
}

static double get(const void *matrix, bool single, int64_t at)
{
    return single ? (double)((const float *)matrix)[at] : ((const double *)matrix)[at];
}

static uint64_t *words(int64_t count)
{
    uint64_t *room = calloc((size_t)count, sizeof *room);
    if (!room)
        err(EXIT_FAILURE, "cannot make room for the check");
    return room;
}

/* Odd weights cannot hide an error in one entry. */
static uint64_t *random_weights(int64_t count, uint64_t seed)
{
    spki_random random = {seed};
    uint64_t *weights = words(count);
    for (int64_t i = 0; i < count; i++)
        weights[i] = spki_random_bits(&random) | 1;
    return weights;
}

/* A batch has a u for each of its products, and one v. */
typedef struct {
    uint64_t *u, *v;
} weights;

static weights weights_for(const bench_gemm_shape *s)
{
    return (weights){random_weights((int64_t)s->m * bench_gemm_count(s), 1),
                     random_weights(s->n, 2)};
}

static void release(weights w)
{
    free(w.u);
    free(w.v);
}

/* Sums C's entries by their weights. Fails unless all are whole numbers. */
static bool weigh_c(bench_gemm_exchange *e, uint64_t *sum)
{
    const bench_gemm_shape s = e->shape;
    const void *c = bench_gemm_matrix(e, BENCH_C);
    const weights w = weights_for(&s);
    bool whole = true;
    *sum = 0;
    for (int64_t column = 0; column < (int64_t)s.n * bench_gemm_count(&s); column++) {
        const uint64_t *u = w.u + column / s.n * s.m;
        uint64_t along = 0;
        for (int i = 0; i < s.m; i++) {
            const double value = get(c, s.single, column * s.m + i);
            const int64_t number = fabs(value) <= 0x1p53 ? (int64_t)value : 0;
            whole &= (double)number == value;
            along += u[i] * (uint64_t)number;
        }
        *sum += along * w.v[column % s.n];
    }
    release(w);
    return whole;
}

/* Fills one A or B, which has `width` entries at each of the k steps, and adds them up by their
 * weights into sums[step]. */
static void fill_matrix(const bench_gemm_shape *s, void *matrix, int width, bool steps_adjacent,
                        const uint64_t *weight, spki_random *random, uint64_t *sums)
{
    const int largest = (int)sqrt(ldexp(1, s->single ? FLT_MANT_DIG : DBL_MANT_DIG) / (s->k + 1.0));
    const int rows = steps_adjacent ? s->k : width, columns = steps_adjacent ? width : s->k;
    for (int step = 0; step < s->k; step++)
        sums[step] = 0;
    for (int j = 0; j < columns; j++)
        for (int i = 0; i < rows; i++) {
            const int64_t number = spki_random_below(random, 2 * largest + 1) - largest;
            put(matrix, s->single, (int64_t)j * rows + i, (double)number);
            sums[steps_adjacent ? i : j] += weight[steps_adjacent ? j : i] * (uint64_t)number;
        }
}

uint64_t bench_gemm_fill(bench_gemm_exchange *e, int seed)
{
    const bench_gemm_shape s = e->shape;
    uint64_t fingerprint = 0;
    if (s.beta != 0) {
        bench_gemm_reset(e);
        (void)weigh_c(e, &fingerprint);
    }
    const weights w = weights_for(&s);
    const weights sums = {words(s.k), words(s.k)}; /* u' A and B v */
    spki_random random = {(uint64_t)seed};
    char *a = bench_gemm_matrix(e, BENCH_A), *b = bench_gemm_matrix(e, BENCH_B);
    for (int64_t product = 0; product < bench_gemm_count(&s); product++) {
        fill_matrix(&s, a, s.m, s.transa != 'N', w.u + product * s.m, &random, sums.u);
        fill_matrix(&s, b, s.n, s.transb == 'N', w.v, &random, sums.v);
        for (int step = 0; step < s.k; step++)
            fingerprint += sums.u[step] * sums.v[step];
        a += bench_gemm_bytes(&s, BENCH_A);
        b += bench_gemm_bytes(&s, BENCH_B);
    }
    release(w);
    release(sums);
    return fingerprint;
}

void bench_gemm_reset(bench_gemm_exchange *e)
{
    const bench_gemm_shape s = e->shape;
    void *c = bench_gemm_matrix(e, BENCH_C);
    const int64_t entries = bench_gemm_entries(&s, BENCH_C) * bench_gemm_count(&s);
    for (int64_t i = 0; i < entries; i++)
        put(c, s.single, i, s.beta == 0 ? (double)NAN : (double)(i % 3 + 1));
}

bool bench_gemm_is_right(bench_gemm_exchange *e, uint64_t fingerprint)
{
    uint64_t sum;
    return weigh_c(e, &sum) && sum == fingerprint;
}
