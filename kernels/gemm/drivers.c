/* The loops around the tile: over a small product as it lies, and over cache blocks with neither,
 * one or both of the operands packed. */
#include <stdalign.h>

#include "kernels/gemm/dots.h"
#include "kernels/gemm/pack.h"
#include "kernels/gemm/shapes.h"

enum { LINE = 64 / sizeof(real) };

/* The next piece of `left` items, which go in units. The last two pieces share what remains, since
 * a sliver of a tile is slow; the larger comes last, so that its final vector can overlap. */
INLINE int64_t next_piece(int64_t left, int64_t most, int64_t unit)
{
    if (left <= most)
        return left;
    return left >= 2 * most ? most : (int64_t)((uint64_t)(left + unit - 1) / unit / 2) * unit;
}

INLINE spki_gemm_kernel *tile_of(int64_t rows, int64_t cols)
{
    return SHAPES.tile[rows < LANES ? 0 : (uint64_t)(rows + LANES - 1) / LANES][cols];
}

static const spki_gemm_variant *tile_for(int64_t m)
{
    return &SHAPES.covering[least((uint64_t)(m - 1) / LANES, USUAL)];
}

static void small_tiles(const spki_product *p, const void *a, const void *b, void *c, int64_t m)
{
    const spki_gemm_variant *v = tile_for(m);
    for (int64_t j = 0, cols; j < p->n; j += cols) {
        cols = next_piece(p->n - j, v->cols, 1);
        for (int64_t i = 0, rows; i < m; i += rows) {
            rows = next_piece(m - i, v->rows, LANES);
            tile_of(rows, cols)(p, (const real *)a + i, (const real *)b + j * p->b_col,
                                (real *)c + i + j * p->c_col, rows);
        }
    }
}

INLINE spki_gemm_kernel *untransposed(const spki_product *p)
{
    const spki_gemm_variant *v = tile_for(p->m);
    return p->m <= v->rows && p->n <= v->cols ? tile_of(p->m, p->n) : small_tiles;
}

static void small_transposed(const spki_product *p, const void *a, const void *b, void *c,
                             int64_t m)
{
    alignas(64) real packed[SPKI_GEMM_SMALL * SPKI_GEMM_SMALL];
    spki_product q = *p;
    q.a_row = 1;
    q.a_col = in_whole_vectors(m);
    transpose(m, p->k, a, p->a_row, packed, q.a_col);
    untransposed(p)(&q, packed, b, c, m);
}

static spki_gemm_kernel *shortcut(const spki_product *p)
{
    return p->a_row == 1 ? untransposed(p) : small_transposed;
}

static void small(const spki_product *p, const void *a, const void *b, void *c, int64_t m)
{
    shortcut(p)(p, a, b, c, m);
}

static void merge(const spki_product *p, const void *a, void *c)
{
    const bool down = p->c_row == 1;
    const int64_t runs = down ? p->n : p->m, length = down ? p->m : p->n;
    const int64_t a_run = down ? p->a_col : p->a_row, a_step = down ? p->a_row : p->a_col;
    const spki_product scalars = *p;
    for (int64_t run = 0; run < runs; run++) {
        real *to = (real *)c + run * (down ? p->c_col : p->c_row);
        for (int64_t i = 0; i < length; i++) {
            if (a)
                to[i] = updated(&scalars, ((const real *)a)[run * a_run + i * a_step], to + i);
            else
                to[i] = scalars.beta == 0 ? 0 : (real)scalars.beta * to[i];
        }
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
    into.p.alpha = 1;
    into.p.beta = 0;
    kernel(&into.p, a, b, buffer, rows);
    out.m = rows;
    out.n = cols;
    merge(&out, buffer, c);
}

/* Runs of memory that are wanted soon. */
typedef struct {
    const real *from;
    int64_t count, step, length;
} runs;

/* One cache block of each operand. In a packed one, each piece starts `piece` after the last. */
typedef struct {
    spki_product p;
    const spki_gemm_variant *variant;
    const real *a, *b;
    int64_t a_piece, b_piece;
    runs next_a; /* the next block to be packed */
} block;

INLINE void prefetch_run(const real *from, int64_t length)
{
    ROLLED
    for (int64_t at = 0; at < length; at += LINE)
        __builtin_prefetch(from + at, 0, 2);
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

static void sweep_tiles(const block *x, real *c)
{
    deep_product deep = {.p = x->p};
    const spki_product *p = &deep.p;
    const spki_gemm_variant *v = x->variant;
    const bool c_is_far = x->next_a.from && p->k >= 64 && p->c_row == 1;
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
            const bool whole = rows == v->rows && cols == v->cols;
            spki_gemm_kernel *kernel = whole ? v->kernel : tile_of(rows, cols);
            real *target = c + i * p->c_row + j * p->c_col;
            if (whole)
                look_ahead(&next_b, &next_a, a_pace, deep.ahead);
            for (int64_t column = 0; c_is_far && column < cols; column++)
                prefetch_run(target + column * p->c_col, rows + LINE - 1);
            if (p->c_row == 1)
                kernel(p, a, b, target, rows);
            else
                tile_into_rows(kernel, &deep, a, b, target, rows, cols);
            a += x->a_piece ? x->a_piece : rows;
        }
        b = following;
    }
}

static void sweep_dots(const block *x, real *c)
{
    const spki_product *p = &x->p;
    for (int64_t j = 0, cols; j < p->n; j += cols) {
        cols = next_piece(p->n - j, DOTS_WIDTH, 1);
        for (int64_t i = 0, rows; i < p->m; i += rows) {
            rows = next_piece(p->m - i, DOTS_HEIGHT, 1);
            SHAPES.dots[rows][cols](p, x->a + i * p->a_row, x->b + j * p->b_col,
                                    c + i * p->c_row + j * p->c_col, rows);
        }
    }
}

/* An odd number of cache lines, so that neighbouring runs fall in different sets. */
INLINE int64_t padded(int64_t length)
{
    return ((length + LINE - 1) / LINE | 1) * LINE;
}

/* Packs `count` runs along k, and returns the step between them. */
static int64_t pack_along_k(int64_t count, int64_t k, const real *from, int64_t run_step,
                            int64_t k_step, real *to)
{
    const int64_t step = padded(k);
    if (k_step != 1)
        transpose(k, count, from, k_step, to, step);
    for (int64_t run = 0; k_step == 1 && run < count; run++)
        copy_run(k, from + run * run_step, to + run * step);
    return step;
}

/* The room for one packed piece. A vector may be written past its last element. */
INLINE int64_t piece_room(int64_t most, int64_t k)
{
    return padded(most * k + LANES);
}

/* Packs the pieces that a sweep will take from `count` adjacent rows of A or columns of B. A few
 * steps of k go at a time, so that both sides move through memory in long runs. */
INLINE void pack_across_k(int64_t count, int64_t most, int64_t unit, int64_t k, const real *from,
                          int64_t k_step, real *to)
{
    enum { STEPS = 8 };
    for (int64_t first = 0; first < k; first += STEPS) {
        real *piece = to;
        for (int64_t i = 0, length; i < count; i += length, piece += piece_room(most, k)) {
            length = next_piece(count - i, most, unit);
            ROLLED
            for (int64_t at = first; at < least(first + STEPS, k); at++) {
                prefetch_run(from + i + (at + STEPS) * k_step, length);
                copy_run(length, from + i + at * k_step, piece + at * most);
            }
        }
    }
}

static void pack_a(block *x, real *to)
{
    spki_product *p = &x->p;
    const int64_t most = x->variant->rows;
    if (x->variant->form != SPKI_GEMM_TILE) {
        p->a_row = pack_along_k(p->m, p->k, x->a, p->a_row, p->a_col, to);
        p->a_col = 1;
        x->a = to;
        return;
    }
    x->a_piece = piece_room(most, p->k);
    if (p->a_row == 1)
        pack_across_k(p->m, most, LANES, p->k, x->a, p->a_col, to);
    for (int64_t i = 0, rows, piece = 0; p->a_row != 1 && i < p->m; i += rows, piece++) {
        rows = next_piece(p->m - i, most, LANES);
        transpose(rows, p->k, x->a + i * p->a_row, p->a_row, to + piece * x->a_piece, most);
    }
    p->a_row = 1;
    p->a_col = most;
    x->a = to;
}

static void pack_b(block *x, real *to)
{
    spki_product *p = &x->p;
    if (x->variant->form != SPKI_GEMM_TILE || p->b_row == 1) {
        p->b_col = pack_along_k(p->n, p->k, x->b, p->b_col, p->b_row, to);
        p->b_row = 1;
    } else {
        pack_across_k(p->n, x->variant->cols, 1, p->k, x->b, p->b_row, to);
        x->b_piece = piece_room(x->variant->cols, p->k);
        p->b_row = x->variant->cols;
    }
    x->b = to;
}

static bool packs_a(const spki_product *p, const spki_gemm_blocking *how)
{
    return how->pack_a || (how->variant->form == SPKI_GEMM_TILE && p->a_row != 1) ||
           (how->variant->form == SPKI_GEMM_DOTS && p->a_col != 1);
}

static bool packs_b(const spki_product *p, const spki_gemm_blocking *how)
{
    return how->pack_b || (how->variant->form == SPKI_GEMM_DOTS && p->b_row != 1);
}

/* Enough for either way of packing `count` rows or columns. */
static int64_t packed_room(int64_t count, int64_t most, int64_t k)
{
    return (count + most - 1) / most * (most * padded(k) + 2 * LINE);
}

static int64_t room_for_a(const spki_product *p, const spki_gemm_blocking *how)
{
    return packs_a(p, how)
               ? packed_room(least(p->m, how->mc), how->variant->rows, least(p->k, how->kc))
               : 0;
}

static int64_t workspace_bytes(const spki_product *p, const spki_gemm_blocking *how)
{
    const int64_t for_b = packs_b(p, how) ? packed_room(least(p->n, how->nc), how->variant->cols,
                                                        least(p->k, how->kc))
                                          : 0;
    return (room_for_a(p, how) + for_b) * (int64_t)sizeof(real);
}

static runs block_of_a(const spki_product *p, const real *a, int64_t rows)
{
    return p->a_row == 1 ? (runs){a, rows > 0 ? p->k : 0, p->a_col, rows}
                         : (runs){a, rows, p->a_row, p->k};
}

/* Every block of rows against one block of B. */
static void sweep_rows(const block *panel, const spki_gemm_blocking *how, real *c, real *room)
{
    const spki_product *p = &panel->p;
    for (int64_t i = 0, rows; i < p->m; i += rows) {
        block x = *panel;
        x.p.m = rows = next_piece(p->m - i, how->mc, least(how->mc, how->variant->rows));
        x.a += i * p->a_row;
        if (p->m > rows)
            x.next_a = block_of_a(p, x.a + rows * p->a_row, least(p->m - i - rows, how->mc));
        if (packs_a(p, how))
            pack_a(&x, room);
        real *target = c + i * p->c_row;
        if (x.variant->form == SPKI_GEMM_TILE)
            sweep_tiles(&x, target);
        else if (x.variant->form == SPKI_GEMM_DOTS)
            sweep_dots(&x, target);
        else
            x.variant->kernel(&x.p, x.a, x.b, target, rows);
    }
}

static void blocked(const spki_product *p, const spki_gemm_blocking *how, const void *a,
                    const void *b, void *c, void *workspace)
{
    for (int64_t j = 0, cols; j < p->n; j += cols) {
        cols = next_piece(p->n - j, how->nc, 1);
        for (int64_t at = 0, depth; at < p->k; at += depth) {
            block panel = {.p = *p,
                           .variant = how->variant,
                           .a = (const real *)a + at * p->a_col,
                           .b = (const real *)b + at * p->b_row + j * p->b_col};
            panel.p.n = cols;
            panel.p.k = depth = next_piece(p->k - at, how->kc, 1);
            panel.p.beta = at == 0 ? p->beta : 1;
            if (packs_b(p, how))
                pack_b(&panel, (real *)workspace + room_for_a(p, how));
            sweep_rows(&panel, how, (real *)c + j * p->c_col, workspace);
        }
    }
}

const spki_gemm_kernels SPKI_KERNELS(spki_gemm) = {
    .bytes = sizeof(real),
    .lanes = LANES,
    .variant = VARIANT,
    .tile_for = tile_for,
    .dots = &SHAPES.all_dots,
    .small = small,
    .shortcut = shortcut,
    .workspace_bytes = workspace_bytes,
    .blocked = blocked,
    .merge = merge,
};
