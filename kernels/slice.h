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

enum { PREFETCH_BYTES = 2048 };

#define FOR_VECTORS(v, vectors) \
    UNROLLED                    \
    for (int(v) = 0; (v) < (vectors); (v)++)

typedef struct {
    const int32_t *index;
    const real *value;
    int64_t width, rows; /* ELL only */
    bool cached;         /* a constant, which turns prefetching off */
} cursor;

INLINE cursor cursor_at(spki_storage storage, spki_stream stream)
{
    cursor c = {.index = stream.index, .value = stream.value};
    if (storage == SPKI_ELL) {
        c.width = c.index[0];
        c.rows = c.index[1];
        c.index += SPKI_HEADER_WORDS;
    }
    return c;
}

INLINE void prefetch_stream(const cursor *c, const void *at)
{
    if (!c->cached)
        __builtin_prefetch((const char *)at + PREFETCH_BYTES);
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

/* One core's hardware prefetcher, shared among a pass's many streams, does not keep memory busy. */
INLINE vec load_streaming(const cursor *c, const real *value)
{
    prefetch_stream(c, value);
    return vec_load(value);
}

INLINE void sell_product(cursor *c, int vectors, real *const x[], vec sum[])
{
    spki_slice slice;
    memcpy(&slice, c->index, sizeof slice);
    const int32_t *index = c->index + SPKI_HEADER_WORDS;
    const real *value = c->value;
    for (int k = 0; k < slice.runs; k++, value += LANES, index++) {
        const vec a = load_streaming(c, value);
        FOR_VECTORS (v, vectors)
            sum[v] = vec_fma(a, vec_load(x[v] + *index), sum[v]);
    }
    for (int k = 0; k < slice.windows; k++, value += LANES, index += spki_window_words(LANES)) {
        const vec a = load_streaming(c, value);
        FOR_VECTORS (v, vectors)
            sum[v] = vec_fma(a, vec_window(x[v] + *index, (const uint8_t *)(index + 1)), sum[v]);
    }
    for (int k = 0; k < slice.gathers; k++, value += LANES, index += LANES) {
        prefetch_stream(c, index);
        const vec a = load_streaming(c, value);
        FOR_VECTORS (v, vectors)
            sum[v] = vec_fma(a, vec_gather(x[v], index), sum[v]);
    }
    c->index = index;
    c->value = value;
}

INLINE void narrow_columns(bool wide, spki_narrow slice, cursor *c, int height, int vectors,
                           real *const x[], vec sum[])
{
    const int32_t *index = c->index;
    const real *value = c->value;
    for (int32_t k = 0; k < slice.width; k++) {
        prefetch_stream(c, index);
        FOR_VECTORS (h, height) {
            const vec a = h == 0 ? load_streaming(c, value) : vec_load(value);
            FOR_VECTORS (v, vectors)
                sum[h * vectors + v] =
                    vec_fma(a,
                            wide ? vec_gather(x[v], index)
                                 : vec_gather_narrow(x[v] + slice.base, (const uint16_t *)index),
                            sum[h * vectors + v]);
            value += LANES;
            index += wide ? LANES : LANES / 2;
        }
    }
    c->index = index;
    c->value = value;
}

/* A slice may be several vectors high, and then has that many sums for each x. */
INLINE void narrow_product(cursor *c, int height, int vectors, real *const x[], vec sum[])
{
    spki_narrow slice;
    memcpy(&slice, c->index, sizeof slice);
    c->index += SPKI_HEADER_WORDS;
    if (slice.base == SPKI_WIDE)
        narrow_columns(true, slice, c, height, vectors, x, sum);
    else
        narrow_columns(false, slice, c, height, vectors, x, sum);
}

/* Several sums for each vector, since the columns are too quick to wait for one. */
INLINE void panel_columns(cursor *c, int32_t columns, int vectors, real *const x[], vec sum[])
{
    const int ways = MOST_VECTORS / vectors;
    const int32_t *index = c->index;
    const real *value = c->value;
    vec partial[MOST_VECTORS] = {0};
    int32_t k = 0;
    for (; k < columns % ways; k++)
        FOR_VECTORS (v, vectors)
            sum[v] =
                vec_fma(vec_load(value + (int64_t)k * LANES), vec_splat(x[v][index[k]]), sum[v]);
    for (; k < columns; k += ways) {
        FOR_VECTORS (w, MOST_VECTORS) {
            const int64_t column = k + w / vectors;
            partial[w] = vec_fma(vec_load(value + column * LANES),
                                 vec_splat(x[w % vectors][index[column]]), partial[w]);
        }
    }
    FOR_VECTORS (w, MOST_VECTORS)
        sum[w % vectors] += partial[w];
    c->index += columns;
    c->value += (int64_t)columns * LANES;
}

INLINE spki_panel panel_header(cursor *c)
{
    spki_panel panel;
    memcpy(&panel, c->index, sizeof panel);
    c->index += SPKI_HEADER_WORDS;
    return panel;
}

INLINE void panel_product(cursor *c, int vectors, real *const x[], vec sum[])
{
    const spki_panel panel = panel_header(c);
    panel_columns(c, panel.outside + panel.inside, vectors, x, sum);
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
    else if (storage == SPKI_NARROW)
        narrow_product(c, 1, vectors, x, sum);
    else if (storage == SPKI_PANEL)
        panel_product(c, vectors, x, sum);
    else
        sell_product(c, vectors, x, sum);
}

/* The rows of a CRS slice are solved one by one, in the order that they are packed. */
INLINE void crs_solve(bool backward, cursor *c, int vectors, real *const x[], int64_t at, vec y[])
{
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

/* A panel's own triangle is solved by substitution, without leaving the register. */
INLINE void panel_solve(cursor *c, int vectors, real *const x[], int64_t at, vec y[])
{
    const spki_panel panel = panel_header(c);
    vec sum[MOST_VECTORS] = {0};
    panel_columns(c, panel.outside, vectors, x, sum);
    FOR_VECTORS (v, vectors)
        y[v] -= sum[v];
    for (int k = 0; k < panel.inside; k++, c->index++, c->value += LANES)
        FOR_VECTORS (v, vectors)
            y[v] = vec_fma(-vec_load(c->value), vec_splat_lane(y[v], (int)(*c->index - at)), y[v]);
    FOR_VECTORS (v, vectors)
        vec_store(x[v] + at, y[v]);
}

/* One slice of a triangular solve: y[v] -= (the slice at `c`) x[v], stored at x[v] + at as well. In
 * all but CRS and panels, the rows of a slice must be independent. */
INLINE void slice_solve(spki_storage storage, bool backward, cursor *c, int vectors,
                        real *const x[], int64_t at, vec y[])
{
    if (storage == SPKI_CRS) {
        crs_solve(backward, c, vectors, x, at, y);
    } else if (storage == SPKI_PANEL) {
        panel_solve(c, vectors, x, at, y);
    } else {
        vec sum[MOST_VECTORS];
        slice_product(storage, c, vectors, x, sum);
        FOR_VECTORS (v, vectors) {
            y[v] -= sum[v];
            vec_store(x[v] + at, y[v]);
        }
    }
}

#endif
