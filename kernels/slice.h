/* The product of one slice of rows with vectors, in each storage of kernels/sparse.h. SpMV and the
 * triangular sweeps are both loops over these. */
#ifndef SPKI_KERNELS_SLICE_H
#define SPKI_KERNELS_SLICE_H

#include "kernels/simd.h"
#include "kernels/sparse.h"

/* Loops over up to `most` vectors, a constant, so that per-vector sums can stay in registers. */
#define FOR_VECTORS(v, set)              \
    UNROLLED                             \
    for (int v = 0; v < (set).most; v++) \
        if (v < (set).count)

typedef struct {
    int most, count;
} vector_set;

#define ONE_VECTOR ((vector_set){1, 1})

typedef struct {
    const int32_t *index;
    const real *value;
    int64_t width, rows; /* ELL only */
} cursor;

INLINE cursor cursor_at(spki_storage storage, spki_stream stream)
{
    cursor c = {.index = stream.index, .value = stream.value};
    if (storage == SPKI_ELL) {
        c.width = c.index[0];
        c.rows = c.index[1];
        c.index += SPKI_ELL_HEADER_WORDS;
    }
    return c;
}

/* Two sums, since one would wait on the latency of every addition. */
INLINE real row_product(int64_t length, const int32_t *col, const real *val, const real *x)
{
    real even = 0, odd = 0;
    int64_t k = 0;
    for (; k + 1 < length; k += 2) {
        even += val[k] * x[col[k]];
        odd += val[k + 1] * x[col[k + 1]];
    }
    if (k < length)
        even += val[k] * x[col[k]];
    return even + odd;
}

INLINE real crs_row_product(const cursor *c, const real *x)
{
    return row_product(c->index[0], c->index + 1, c->value, x);
}

INLINE void crs_next_row(cursor *c)
{
    c->value += c->index[0];
    c->index += c->index[0] + 1;
}

INLINE void crs_product(cursor *c, vector_set set, real *const x[], vec sum[])
{
    for (int lane = 0; lane < LANES; lane++) {
        FOR_VECTORS (v, set)
            sum[v][lane] = crs_row_product(c, x[v]);
        crs_next_row(c);
    }
}

INLINE void ell_product(cursor *c, vector_set set, real *const x[], vec sum[])
{
    for (int64_t k = 0; k < c->width * c->rows; k += c->rows) {
        const vec a = vec_load(c->value + k);
        FOR_VECTORS (v, set)
            sum[v] = vec_fma(a, vec_gather(x[v], c->index + k), sum[v]);
    }
    c->index += LANES;
    c->value += LANES;
}

INLINE void sell_product(cursor *c, vector_set set, real *const x[], vec sum[])
{
    spki_slice slice;
    memcpy(&slice, c->index, sizeof slice);
    const int32_t *index = c->index + SPKI_SLICE_WORDS;
    const real *value = c->value;
    for (int k = 0; k < slice.runs; k++, value += LANES, index++) {
        const vec a = vec_load(value);
        FOR_VECTORS (v, set)
            sum[v] = vec_fma(a, vec_load(x[v] + *index), sum[v]);
    }
    for (int k = 0; k < slice.windows; k++, value += LANES, index += spki_window_words(LANES)) {
        const vec a = vec_load(value);
        FOR_VECTORS (v, set)
            sum[v] = vec_fma(a, vec_window(x[v] + *index, (const uint8_t *)(index + 1)), sum[v]);
    }
    for (int k = 0; k < slice.gathers; k++, value += LANES, index += LANES) {
        const vec a = vec_load(value);
        FOR_VECTORS (v, set)
            sum[v] = vec_fma(a, vec_gather(x[v], index), sum[v]);
    }
    c->index = index;
    c->value = value;
}

/* sum[v] = (the slice at `c`) x[v], and `c` moves to the next slice. */
INLINE void slice_product(spki_storage storage, cursor *c, vector_set set, real *const x[],
                          vec sum[])
{
    UNROLLED
    for (int v = 0; v < set.most; v++)
        sum[v] = (vec){0};
    if (storage == SPKI_CRS)
        crs_product(c, set, x, sum);
    else if (storage == SPKI_ELL)
        ell_product(c, set, x, sum);
    else
        sell_product(c, set, x, sum);
}

/* One slice of a triangular solve: y[v] -= (the slice at `c`) x[v], stored at x[v] + at as well.
 * In CRS a row may depend on those packed before it, which in a backward sweep are the higher
 * lanes; in the other storages the rows of a slice are independent. */
INLINE void slice_solve(spki_storage storage, bool backward, cursor *c, vector_set set,
                        real *const x[], int64_t at, vec y[], vec scratch[])
{
    if (storage != SPKI_CRS) {
        slice_product(storage, c, set, x, scratch);
        FOR_VECTORS (v, set) {
            y[v] -= scratch[v];
            vec_store(x[v] + at, y[v]);
        }
        return;
    }
    FOR_VECTORS (v, set)
        vec_store(x[v] + at, y[v]);
    for (int k = 0; k < LANES; k++) {
        const int64_t row = at + (backward ? LANES - 1 - k : k);
        FOR_VECTORS (v, set)
            x[v][row] -= crs_row_product(c, x[v]);
        crs_next_row(c);
    }
    FOR_VECTORS (v, set)
        y[v] = vec_load(x[v] + at);
}

#endif
