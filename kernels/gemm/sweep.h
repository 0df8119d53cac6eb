/* One cache block of C, tile by tile: down each panel of columns, so that the panel of B stays in
 * L1 while A comes from L2. */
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

/* With nothing packed and nothing to prefetch. */
INLINE void sweep_in_place(const spki_product *p, const spki_gemm_variant *v, int64_t m,
                           const real *a, const real *b, real *c)
{
    for (int64_t j = 0, cols; j < p->n; j += cols) {
        cols = next_piece(p->n - j, v->cols, 1);
        for (int64_t i = 0, rows; i < m; i += rows) {
            rows = next_piece(m - i, v->rows, LANES);
            tile_of(rows, cols)(p, a + i, b + j * p->b_col, c + i + j * p->c_col, rows);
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

/* A tile stores columns, so a C that lies by rows gets it through a buffer. */
static void tile_into_rows(spki_gemm_kernel *kernel, const deep_product *whole, const real *a,
                           const real *b, real *c, int64_t rows, int64_t cols)
{
    alignas(64) real buffer[MAX_WIDTH * MAX_HEIGHT * LANES];
    deep_product into = *whole;
    spki_product out = whole->p;
    into.p.c_col = out.a_col = MAX_HEIGHT * LANES;
    into.later_c = buffer;
    into.p.alpha = 1;
    into.p.beta = 0;
    kernel(&into.p, a, b, buffer, rows);
    out.m = rows;
    out.n = cols;
    merge(&out, buffer, c);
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

static void sweep_tiles(const block *x, real *c)
{
    if (!x->a_piece && !x->b_piece && x->p.c_row == 1 &&
        x->variant->kernel == tile_of(x->variant->rows, x->variant->cols)) {
        sweep_in_place(&x->p, x->variant, x->p.m, x->a, x->b, c);
        return;
    }
    deep_product deep = {.p = x->p};
    const spki_product *p = &deep.p;
    const spki_gemm_variant *v = x->variant;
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
            if (rows == v->rows && cols == v->cols && kernel != v->kernel) {
                kernel = v->kernel;
                look_ahead(&next_b, &next_a, a_pace, deep.ahead);
                deep.later_c = later_tile(p, target, i, lead, cols);
            }
            if (p->c_row == 1) {
                kernel(p, a, b, target, rows);
            } else {
                tile_into_rows(kernel, &deep, a, b, target, rows, cols);
            }
            a += x->a_piece ? x->a_piece : rows;
        }
        b = following;
    }
}

static void sweep_dots(const spki_product *p, const real *a, const real *b, real *c)
{
    for (int64_t j = 0, cols; j < p->n; j += cols) {
        cols = next_piece(p->n - j, DOTS_WIDTH, 1);
        for (int64_t i = 0, rows; i < p->m; i += rows) {
            rows = next_piece(p->m - i, DOTS_HEIGHT, 1);
            SHAPES.dots[rows][cols](p, a + i * p->a_row, b + j * p->b_col,
                                    c + i * p->c_row + j * p->c_col, rows);
        }
    }
}

#endif
