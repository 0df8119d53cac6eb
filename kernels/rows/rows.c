/* The survey's figures, and residuals; rows.h has the formulas. */
#include "kernels/rows/rows.h"

#include <float.h>
#include <math.h>

#include "kernels/simd.h"
#include "kernels/untrapped.h"

typedef int64_t integers __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t bits __attribute__((vector_size(VECTOR_BYTES)));

enum { ENTRIES_AHEAD = 256 };

INLINE integers lane_numbers(void)
{
    integers lane = {0};
    UNROLLED
    for (int l = 0; l < LANES; l++)
        lane[l] = l;
    return lane;
}

/* Up to a vector of one row's entries. Lanes past the row's end hold a zero on its diagonal. */
typedef struct {
    vec value;
    integers column;
} piece;

/* Only the matrix's last few rows have no whole vector to read. */
INLINE piece piece_at(const spki_crs *a, bool near_end, int64_t row, int64_t e, int64_t end)
{
    integers column = {0};
    vec value = {0};
    UNROLLED
    for (int l = 0; l < LANES; l++) {
        const int64_t at = near_end && e + l >= end ? e : e + l;
        column[l] = a->col[at];
        value[l] = a->val[at];
    }
    const integers live = lane_numbers() < end - e;
    return (piece){(vec)((integers)value & live), (column & live) | (row & ~live)};
}

INLINE vec absolute(vec v)
{
    return (vec)((integers)v & INT64_MAX);
}

/* The products of the lanes' low halves. AVX2 has no wider multiplication. */
INLINE bits multiply_halves(bits a, bits b)
{
#if defined(SIMD_AVX2)
    return (bits)_mm256_mul_epu32((__m256i)a, (__m256i)b);
#else
    return (a & UINT32_MAX) * (b & UINT32_MAX);
#endif
}

/* NH (Black, Halevi, Krawczyk, Krovetz and Rogaway) of the value, keyed by its place. */
INLINE bits signed_hash(piece p, int64_t row)
{
    const uint64_t salt = 0x4f1bbcdd;
    const bits place = multiply_halves((bits)p.column + salt, (bits){0} + ((uint64_t)row + salt));
    const bits keyed = (bits)p.value ^ place ^ place << 32;
    const bits hash = multiply_halves(keyed, keyed >> 32);
    return (hash & (bits)(p.column > row)) - (hash & (bits)(p.column < row));
}

INLINE vec only(vec v, integers wanted)
{
    return (vec)((integers)v & wanted);
}

INLINE vec either(integers first, vec a, vec b)
{
    return (vec)(((integers)a & first) | ((integers)b & ~first));
}

INLINE vec larger(vec a, vec b)
{
    return either(a > b, a, b);
}

/* Lane l of the result is the sum of the lanes of v[l]. */
INLINE vec sum_each(vec v[LANES])
{
    UNROLLED
    for (int count = LANES / 2; count > 0; count /= 2) {
        UNROLLED
        for (int64_t k = 0; k < count; k++)
            v[k] = vec_shuffle(v[2 * k], v[2 * k + 1], 2 * lane_numbers()) +
                   vec_shuffle(v[2 * k], v[2 * k + 1], 2 * lane_numbers() + 1);
    }
    return v[0];
}

/* A row to each lane. `earlier` and `later` are the magnitudes on either side of the diagonal. */
typedef struct {
    vec sum, diagonal, earlier, later, length;
} row_totals;

INLINE row_totals total_rows(const spki_crs *a, bool near_end, int64_t first, int count, bits *hash)
{
    vec sums[LANES], diagonals[LANES], earliers[LANES], laters[LANES];
    vec length = {0};
    UNROLLED
    for (int l = 0; l < LANES; l++)
        length[l] = l < count ? (double)(a->ptr[first + l + 1] - a->ptr[first + l]) : 0;
    ROLLED
    for (int l = 0; l < LANES; l++) {
        const int64_t i = first + l, begin = l < count ? a->ptr[i] : 0;
        const int64_t end = l < count ? a->ptr[i + 1] : 0;
        vec sum = {0}, diagonal = {0}, earlier = {0}, later = {0};
        for (int64_t e = begin; e < end; e += LANES) {
            __builtin_prefetch(a->val + e + ENTRIES_AHEAD);
            __builtin_prefetch(a->col + e + ENTRIES_AHEAD);
            const piece p = piece_at(a, near_end, i, e, end);
            sum += p.value;
            diagonal += only(p.value, p.column == i);
            earlier += only(absolute(p.value), p.column < i);
            later += only(absolute(p.value), p.column > i);
            *hash += signed_hash(p, i);
        }
        sums[l] = sum;
        diagonals[l] = diagonal;
        earliers[l] = earlier;
        laters[l] = later;
    }
    return (row_totals){sum_each(sums), sum_each(diagonals), sum_each(earliers), sum_each(laters),
                        length};
}

/* Adds the `live` rows to the figures, and returns their diagonals. */
INLINE vec note_rows(row_totals t, integers live, vec sum[], vec peak[])
{
    const vec one = only(vec_splat(1), live), own = absolute(t.diagonal);
    const vec others = t.earlier + t.later, magnitude = others + own;
    const vec size = either(own == 0, vec_splat(1), own), inverse = 1 / size;
    const vec signed_sum = (vec)((integers)t.sum ^ ((integers)t.diagonal & INT64_MIN));
    const integers faulty = ~(magnitude <= DBL_MAX) | ((own == 0) & (others != 0));
    const integers balanced =
        absolute(t.sum) <= (t.length + (double)SPKI_BALANCE_SLACK) * DBL_EPSILON * magnitude;
    sum[SPKI_COUPLED_ROWS] += only(one, magnitude > own);
    sum[SPKI_NEGATIVE_ROWS] += only(one, t.diagonal < 0);
    sum[SPKI_PENALTY_ROWS] += only(one, magnitude < 1.0001 * own);
    sum[SPKI_GROUNDED_ROWS] += only(one, ~balanced);
    sum[SPKI_LOOSE_STARTS] += only(one, balanced & (t.earlier == 0));
    sum[SPKI_LOOSE_ENDS] += only(one, balanced & (t.later == 0));
    sum[SPKI_COUPLING] += others * inverse;
    sum[SPKI_WRONG_COUPLING] += (0.5 * magnitude + 0.5 * signed_sum - own) * inverse;
    sum[SPKI_ODD_ROWS] += only(one, faulty | (own == 0));
    vec *least = &peak[SPKI_MINUS_LEAST_DIAGONAL];
    *least = either(live & (-size > *least), -size, *least);
    peak[SPKI_MOST_DIAGONAL] = larger(peak[SPKI_MOST_DIAGONAL], only(size, live));
    peak[SPKI_LONGEST_ROW] = larger(peak[SPKI_LONGEST_ROW], t.length);
    return (vec)((integers)t.diagonal | faulty);
}

static spki_row_figures survey(const spki_crs *matrix, int64_t begin, int64_t end, double *diagonal)
{
    const spki_crs a = *matrix;
    const int64_t entries = spki_entries(&a);
    vec sum[SPKI_ROW_SUMS] = {0};
    vec peak[SPKI_ROW_PEAKS] = {[SPKI_MINUS_LEAST_DIAGONAL] = vec_splat(-DBL_MAX)};
    bits hash = {0};
    for (int64_t i = begin; i < end; i += LANES) {
        const int count = end - i < LANES ? (int)(end - i) : LANES;
        const row_totals t = count == LANES && a.ptr[i + LANES] + LANES <= entries
                                 ? total_rows(&a, false, i, LANES, &hash)
                                 : total_rows(&a, true, i, count, &hash);
        vec_store_first(diagonal + i, note_rows(t, lane_numbers() < count, sum, peak), count);
    }
    spki_row_figures f = {.peak[SPKI_MINUS_LEAST_DIAGONAL] = -DBL_MAX};
    for (int k = 0; k < SPKI_ROW_SUMS; k++)
        f.sum[k] = vec_sum(sum[k]);
    for (int l = 0; l < LANES; l++) {
        f.asymmetry += hash[l];
        for (int k = 0; k < SPKI_ROW_PEAKS; k++)
            f.peak[k] = peak[k][l] > f.peak[k] ? peak[k][l] : f.peak[k];
    }
    return f;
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
        __builtin_prefetch(a.val + e + ENTRIES_AHEAD);
        __builtin_prefetch(a.col + e + ENTRIES_AHEAD);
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
    .survey = survey, .residual = residual, .residuals = residuals};
