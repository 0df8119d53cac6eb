/* The product of one slice of rows with vectors, in each storage of kernels/sparse.h. SpMV and the
 * triangular sweeps are both loops over these. */
#ifndef SPKI_KERNELS_SLICE_H
#define SPKI_KERNELS_SLICE_H

#include "kernels/row.h"
#include "kernels/simd.h"
#include "kernels/sparse.h"

/* A slice can multiply several vectors at once. Their number is always a constant, so that the sums
 * stay in registers. */
enum { MOST_VECTORS = 4 };

#define FOR_VECTORS(v, vectors) \
    UNROLLED                    \
    for (int v = 0; v < (vectors); v++)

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

INLINE real crs_row_product(const cursor *c, const real *x)
{
    return spki_row_product(c->index[0], c->index + 1, c->value, x);
}

INLINE void crs_next_row(cursor *c)
{
    c->value += c->index[0];
    c->index += c->index[0] + 1;
}

INLINE void crs_product(cursor *c, int vectors, real *const x[], vec sum[])
{
    for (int lane = 0; lane < LANES; lane++) {
        FOR_VECTORS (v, vectors)
            sum[v][lane] = crs_row_product(c, x[v]);
        crs_next_row(c);
    }
}

INLINE void ell_product(cursor *c, int vectors, real *const x[], vec sum[])
{
    for (int64_t k = 0; k < c->width * c->rows; k += c->rows) {
        const vec a = vec_load(c->value + k);
        FOR_VECTORS (v, vectors)
            sum[v] = vec_fma(a, vec_gather(x[v], c->index + k), sum[v]);
    }
    c->index += LANES;
    c->value += LANES;
}

INLINE void sell_product(cursor *c, int vectors, real *const x[], vec sum[])
{
    spki_slice slice;
    memcpy(&slice, c->index, sizeof slice);
    const int32_t *index = c->index + SPKI_SLICE_WORDS;
    const real *value = c->value;
    for (int k = 0; k < slice.runs; k++, value += LANES, index++) {
        const vec a = vec_load(value);
        FOR_VECTORS (v, vectors)
            sum[v] = vec_fma(a, vec_load(x[v] + *index), sum[v]);
    }
    for (int k = 0; k < slice.windows; k++, value += LANES, index += spki_window_words(LANES)) {
        const vec a = vec_load(value);
        FOR_VECTORS (v, vectors)
            sum[v] = vec_fma(a, vec_window(x[v] + *index, (const uint8_t *)(index + 1)), sum[v]);
    }
    for (int k = 0; k < slice.gathers; k++, value += LANES, index += LANES) {
        const vec a = vec_load(value);
        FOR_VECTORS (v, vectors)
            sum[v] = vec_fma(a, vec_gather(x[v], index), sum[v]);
    }
    c->index = index;
    c->value = value;
}

/* sum[v] = (the slice at `c`) x[v], and `c` moves to the next slice. */
INLINE void slice_product(spki_storage storage, cursor *c, int vectors, real *const x[], vec sum[])
{
    FOR_VECTORS (v, vectors)
        sum[v] = (vec){0};
    if (storage == SPKI_CRS)
        crs_product(c, vectors, x, sum);
    else if (storage == SPKI_ELL)
        ell_product(c, vectors, x, sum);
    else
        sell_product(c, vectors, x, sum);
}

/* One slice of a triangular solve: y[v] -= (the slice at `c`) x[v], stored at x[v] + at as well.
 * In CRS a row may depend on those packed before it, which in a backward sweep are the higher
 * lanes; in the other storages the rows of a slice are independent. */
INLINE void slice_solve(spki_storage storage, bool backward, cursor *c, int vectors,
                        real *const x[], int64_t at, vec y[])
{
    if (storage != SPKI_CRS) {
        vec sum[MOST_VECTORS];
        slice_product(storage, c, vectors, x, sum);
        FOR_VECTORS (v, vectors) {
            y[v] -= sum[v];
            vec_store(x[v] + at, y[v]);
        }
        return;
    }
    FOR_VECTORS (v, vectors)
        vec_store(x[v] + at, y[v]);
    for (int k = 0; k < LANES; k++) {
        const int64_t row = at + (backward ? LANES - 1 - k : k);
        FOR_VECTORS (v, vectors)
            x[v][row] -= crs_row_product(c, x[v]);
        crs_next_row(c);
    }
    FOR_VECTORS (v, vectors)
        y[v] = vec_load(x[v] + at);
}

#endif
