/* Row sums and residuals; rows.h has the formulas. */
#include "kernels/rows/rows.h"

#include <math.h>

#include "kernels/simd.h"

typedef int64_t integers __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t bits __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t columns __attribute__((vector_size(VECTOR_BYTES / 2)));

/* Up to a vector of one row's entries. Lanes past the row's end hold a zero on its diagonal. */
typedef struct {
    vec value;
    integers column;
} piece;

INLINE piece piece_at(const spki_crs *a, int64_t entries, int64_t row, int64_t e, int64_t end)
{
    columns narrow = {0};
    vec value;
    if (e + LANES <= entries) {
        memcpy(&narrow, a->col + e, sizeof narrow);
        value = vec_load(a->val + e);
    } else {
        columns tail = {0};
        memcpy(&tail, a->col + e, (size_t)(entries - e) * sizeof *a->col);
        narrow = tail;
        value = vec_load_first(a->val + e, (int)(entries - e));
    }
    integers lane;
    UNROLLED
    for (int l = 0; l < LANES; l++)
        lane[l] = l;
    const integers live = lane < end - e;
    return (piece){(vec)((integers)value & live),
                   (__builtin_convertvector(narrow, integers) & live) | (row & ~live)};
}

INLINE vec absolute(vec v)
{
    return (vec)((integers)v & INT64_MAX);
}

INLINE bits signed_hash(piece p, int64_t row)
{
    const integers above = p.column > row, below = p.column < row;
    const bits place = (bits)((p.column + row) << 32 | (((p.column - row) ^ below) - below));
    bits hash = (bits)p.value ^ place * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    hash ^= hash >> 29;
    return (hash & (bits)above) - (hash & (bits)below);
}

static uint64_t total(const spki_crs *matrix, int64_t begin, int64_t end, spki_row_totals out)
{
    const spki_crs a = *matrix;
    const int64_t entries = spki_entries(&a);
    bits hash = {0};
    for (int64_t i = begin; i < end; i++) {
        vec sum = {0}, magnitude = {0}, diagonal = {0};
        for (int64_t e = a.ptr[i], last = a.ptr[i + 1]; e < last; e += LANES) {
            const piece p = piece_at(&a, entries, i, e, last);
            sum += p.value;
            magnitude += absolute(p.value);
            diagonal += (vec)((integers)p.value & (p.column == i));
            hash += signed_hash(p, i);
        }
        out.sum[i - begin] = vec_sum(sum);
        out.magnitude[i - begin] = vec_sum(magnitude);
        out.diagonal[i - begin] = vec_sum(diagonal);
    }
    uint64_t all = 0;
    for (int l = 0; l < LANES; l++)
        all += hash[l];
    return all;
}

/* A sum's rounding error over epsilon, as a share of the sum of its terms' magnitudes. */
INLINE double error_growth(int64_t terms)
{
    return 0.25 + (double)terms / 32;
}

/* Two lanes only: loading x costs the same at any width, and short rows waste less. */
static double residual(const spki_crs *matrix, int64_t begin, int64_t end, const double *b,
                       const double *x, double unit, double *r)
{
    typedef double pair __attribute__((vector_size(16)));
    typedef int64_t pair_bits __attribute__((vector_size(16)));
    const spki_crs a = *matrix;
    double noise = 0;
    for (int64_t i = begin; i < end; i++) {
        const int64_t last = a.ptr[i + 1];
        pair sum = {0}, size = {0};
        int64_t e = a.ptr[i];
        __builtin_prefetch(a.val + e + 256);
        __builtin_prefetch(a.col + e + 256);
        for (; e + 1 < last; e += 2) {
            const pair terms =
                (pair){a.val[e], a.val[e + 1]} * (pair){x[a.col[e]], x[a.col[e + 1]]};
            sum += terms;
            size += (pair)((pair_bits)terms & INT64_MAX);
        }
        const double odd = e < last ? a.val[e] * x[a.col[e]] : 0;
        r[i] = b[i] - (sum[0] + sum[1] + odd);
        const double error = (size[0] + size[1] + fabs(odd)) * unit * error_growth(last - a.ptr[i]);
        noise += error * error;
    }
    return noise;
}

static void residuals(const spki_crs *matrix, int64_t begin, int64_t end,
                      const spki_systems *systems, double noise[])
{
    enum { VECTORS = SPKI_MAX_COLUMNS / LANES };
    const spki_crs a = *matrix;
    const spki_systems s = *systems;
    for (int64_t i = begin; i < end; i++) {
        vec sum[VECTORS] = {0}, size[VECTORS] = {0};
        for (int64_t e = a.ptr[i], last = a.ptr[i + 1]; e < last; e++) {
            UNROLLED
            for (int64_t v = 0; v < VECTORS; v++) {
                const vec terms =
                    a.val[e] * vec_load(s.x + (int64_t)a.col[e] * SPKI_MAX_COLUMNS + v * LANES);
                sum[v] += terms;
                size[v] += absolute(terms);
            }
        }
        const double growth = error_growth(a.ptr[i + 1] - a.ptr[i]);
        for (int c = 0; c < s.count; c++) {
            const double error = size[c / LANES][c % LANES] * s.unit[c] * growth;
            s.r[c][i] = s.b[c][i] - sum[c / LANES][c % LANES];
            noise[c] += error * error;
        }
    }
}

const spki_row_kernels SPKI_KERNELS(spki_rows) = {
    .total = total, .residual = residual, .residuals = residuals};
