/* One cache block of C, tile by tile. */
#ifndef SPKI_KERNELS_GEMM_SWEEP_H
#define SPKI_KERNELS_GEMM_SWEEP_H

#include <stdalign.h>

#include "kernels/gemm/block.h"
#include "kernels/gemm/dots.h"
#include "kernels/gemm/shapes.h"

INLINE spki_gemm_kernel *tile_of(int64_t rows, int64_t cols)
{
    return SHAPES.tile[rows < LANES ? 0 : (uint64_t)(rows + LANES - 1) / LANES][cols];
}

/* What a sweep is made of. */
typedef struct {
    bool dots;
    int64_t rows, cols;
    int64_t a_piece; /* as in a block */
} tiling;

INLINE spki_gemm_kernel *kernel_of(tiling t, int64_t rows, int64_t cols)
{
    return t.dots ? SHAPES.dots[rows][cols] : tile_of(rows, cols);
}

INLINE int64_t next_rows(tiling t, int64_t left)
{
    return next_piece(left, t.rows, t.dots ? 1 : LANES);
}

INLINE int64_t step_in_a(const spki_product *p, tiling t, int64_t rows)
{
    return t.a_piece ? t.a_piece : t.dots ? rows * p->a_row : rows;
}

/* `count` like tiles, which follow each other by these steps. */
INLINE void walk_tiles(spki_gemm_kernel *kernel, const spki_product *p, const real *a,
                       const real *b, real *c, int64_t rows, int64_t count, int64_t a_step,
                       int64_t b_step, int64_t c_step)
{
    tile_walk walk; /* clearing the rest would cost time */
    walk.a = a;
    walk.b = b;
    walk.count = count;
    walk.a_step = a_step;
    walk.b_step = b_step;
    walk.c_step = c_step;
    kernel(p, a, b, c, rows, &walk);
}

/* Columns that one tile spans, from top to bottom. */
INLINE void walk_down(const spki_product *p, tiling t, int64_t m, int64_t n, const real *a,
                      const real *b, real *c)
{
    if (m >= 3 * t.rows) {
        const int64_t count = (uint32_t)m / (uint32_t)t.rows - 1, step = step_in_a(p, t, t.rows);
        walk_tiles(kernel_of(t, t.rows, n), p, a, b, c, t.rows, count, step, 0, t.rows);
        a += count * step;
        c += count * t.rows;
        m -= count * t.rows;
    }
    for (int64_t rows; m > 0; m -= rows, a += step_in_a(p, t, rows), c += rows) {
        rows = next_rows(t, m);
        kernel_of(t, rows, n)(p, a, b, c, rows, NULL);
    }
}

/* Rows that one tile spans, in tiles that differ in width by at most one column. */
INLINE void walk_across(const spki_product *p, tiling t, int64_t m, int64_t n, const real *a,
                        const real *b, real *c)
{
    const uint32_t tiles = (uint32_t)(n + t.cols - 1) / (uint32_t)t.cols;
    const int64_t cols = (uint32_t)n / tiles, wider = (uint32_t)n % tiles;
    if (wider > 0) {
        const int64_t b_step = (cols + 1) * p->b_col, c_step = (cols + 1) * p->c_col;
        walk_tiles(kernel_of(t, m, cols + 1), p, a, b, c, m, wider, 0, b_step, c_step);
        b += wider * b_step;
        c += wider * c_step;
    }
    walk_tiles(kernel_of(t, m, cols), p, a, b, c, m, tiles - wider, 0, cols * p->b_col,
               cols * p->c_col);
}

/* `m` rows of a C that lies by columns, with no prefetching. Long columns are followed down, as
 * they lie in memory. Short ones are crossed a few tiles at a time, which takes fewer calls. */
INLINE void sweep_plainly(const spki_product *p, tiling t, int64_t m, const real *a, const real *b,
                          real *c)
{
    const int64_t most = m <= t.rows ? p->n : m < 6 * t.rows ? 8 * t.cols : t.cols;
    for (int64_t left = p->n, cols; left > 0;
         left -= cols, b += cols * p->b_col, c += cols * p->c_col) {
        cols = next_piece(left, most, 1);
        if (cols <= t.cols) {
            walk_down(p, t, m, cols, a, b, c);
            continue;
        }
        const real *strip = a;
        for (int64_t i = 0, rows; i < m; i += rows, strip += step_in_a(p, t, rows)) {
            rows = next_rows(t, m - i);
            walk_across(p, t, rows, cols, strip, b, c + i);
        }
    }
}

static void merge(const spki_product *p, const void *a, void *c)
{
    const bool down = p->c_row == 1 || p->n < LANES;
    const int64_t count = down ? p->n : p->m, length = down ? p->m : p->n;
    const int64_t a_run = down ? p->a_col : p->a_row, a_step = down ? p->a_row : p->a_col;
    const int64_t c_run = down ? p->c_col : p->c_row, c_step = down ? p->c_row : p->c_col;
    const spki_product scalars = *p;
    for (int64_t run = 0; run < count; run++)
        for (int64_t i = 0; i < length; i++) {
            real *entry = (real *)c + run * c_run + i * c_step;
            if (a)
                *entry = updated(&scalars, ((const real *)a)[run * a_run + i * a_step], entry);
            else
                *entry = scalars.beta == 0 ? 0 : (real)scalars.beta * *entry;
        }
}

/* C(i, j) = sums[i + j step] + beta C(i, j), where C lies by rows. */
INLINE void update_rows(const spki_product *p, int64_t rows, int64_t cols, const real *sums,
                        int64_t step, real *c)
{
    const int64_t c_row = p->c_row;
    const real beta = (real)p->beta;
    for (int64_t j = 0; j < cols; j++, sums += step) {
        real *entry = c + j;
        if (beta == 0) {
#pragma GCC unroll 4
            for (int64_t i = 0; i < rows; i++, entry = column_of_c(entry, c_row, 0, 1))
                *entry = sums[i];
        } else {
#pragma GCC unroll 4
            for (int64_t i = 0; i < rows; i++, entry = column_of_c(entry, c_row, 0, 1))
                *entry = sums[i] + beta * *entry;
        }
    }
}

/* A tile stores columns, so a C that lies by rows gets it through a buffer. */
static void tile_into_rows(spki_gemm_kernel *kernel, const spki_product *p, const real *a,
                           const real *b, real *c, int64_t rows, int64_t cols, tile_walk *walk)
{
    enum { STEP = MAX_HEIGHT * LANES };
    alignas(64) real buffer[MAX_WIDTH * STEP];
    const spki_product into = {.k = p->k,
                               .a_col = p->a_col,
                               .b_row = p->b_row,
                               .b_col = p->b_col,
                               .c_col = STEP,
                               .alpha = p->alpha};
    if (walk)
        walk->later_c = buffer;
    kernel(&into, a, b, buffer, rows, walk);
    update_rows(p, rows, cols, buffer, STEP, c);
}

/* Takes one run, to be fetched `step` bytes at a time. */
INLINE stream take_run(runs *r, int64_t step)
{
    const stream s = {(const char *)r->from, step};
    r->from += r->step;
    r->count--;
    return s;
}

/* The next panel of B is needed first; the streams that it leaves free fetch the next A. */
INLINE void look_ahead(runs *b, runs *a, int64_t a_pace, stream ahead[STREAMS])
{
    for (int i = 0; i < STREAMS; i++) {
        if (b->count > 0)
            ahead[i] = take_run(b, sizeof(real));
        else if (a->count > 0)
            ahead[i] = take_run(a, a_pace);
        else
            ahead[i] = (stream){(const char *)ahead, 0};
    }
}

/* Where the sweep will be `rows` further on. */
INLINE const real *later_tile(const spki_product *p, const real *c, int64_t i, int64_t rows,
                              int64_t cols)
{
    return c + rows + (i + rows < p->m ? 0 : cols * p->c_col - p->m);
}

/* Down each panel of columns, so that the panel of B stays in L1 while A comes from L2. */
static void sweep_panels(const block *x, real *c)
{
    const spki_product *p = &x->p;
    const spki_gemm_variant *v = x->variant;
    tile_walk deep;
    /* A short sum hides less of the wait for C, which is then asked for earlier. */
    const int64_t lead = v->rows * (p->k < 64 && x->c_is_far ? 4 : 1);
    runs next_a = x->next_a;
    const int64_t a_pace = (next_a.length + LINE) * (int64_t)sizeof(real) / p->k + 1;
    const real *b = x->b;
    for (int64_t j = 0, cols; j < p->n; j += cols) {
        cols = next_piece(p->n - j, v->cols, 1);
        const real *a = x->a, *following = b + (x->b_piece ? x->b_piece : cols * p->b_col);
        runs next_b = {following, x->b_piece || p->b_row == 1 ? cols : 0,
                       x->b_piece ? p->k : p->b_col, p->k};
        for (int64_t i = 0, rows; i < p->m; i += rows) {
            rows = next_piece(p->m - i, v->rows, LANES);
            real *target = c + i * p->c_row + j * p->c_col;
            spki_gemm_kernel *kernel = tile_of(rows, cols);
            tile_walk *walk = NULL;
            if (rows == v->rows && cols == v->cols && kernel != v->kernel) {
                kernel = v->kernel;
                walk = &deep;
                look_ahead(&next_b, &next_a, a_pace, deep.ahead);
                deep.later_c = later_tile(p, target, i, lead, cols);
            }
            if (p->c_row == 1)
                kernel(p, a, b, target, rows, walk);
            else
                tile_into_rows(kernel, p, a, b, target, rows, cols, walk);
            a += x->a_piece ? x->a_piece : rows;
        }
        b = following;
    }
}

static void sweep_tiles(const block *x, real *c)
{
    const spki_gemm_variant *v = x->variant;
    if (x->b_piece || x->p.c_row != 1 || v->kernel != tile_of(v->rows, v->cols))
        sweep_panels(x, c);
    else
        sweep_plainly(&x->p, (tiling){false, v->rows, v->cols, x->a_piece}, x->p.m, x->a, x->b, c);
}

/* Inner products treat A and B alike, so a C that lies by rows is taken as its transpose. */
static void sweep_dots(const spki_product *p, const real *a, const real *b, real *c)
{
    const bool flips = p->c_col == 1;
    spki_product flipped;
    if (flips) {
        flipped = spki_gemm_flip(p);
        p = &flipped;
    }
    sweep_plainly(p, (tiling){true, p->n == 1 ? MAX_HEIGHT : DOTS_HEIGHT, DOTS_WIDTH, 0}, p->m,
                  flips ? b : a, flips ? a : b, c);
}

#endif
