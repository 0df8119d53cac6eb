/* The ways through a product. A small one takes the shortest, and packs on the stack. */
#include "kernels/gemm/blocks.h"
#include "kernels/gemm/costs.h"

enum { STACK_ROOM = 4096 };

/* Each takes the first `m` rows of a product whose C lies by columns. */
#define SMALL_KERNEL(name)                                                           \
    static __attribute__((noinline)) void name(const spki_product *p, const void *a, \
                                               const void *b, void *c, int64_t m,    \
                                               __attribute__((unused)) tile_walk *walk)

static const spki_gemm_variant *tile_for(int64_t m, int64_t n)
{
    const int64_t vectors = (int64_t)((uint64_t)(m + LANES - 1) / LANES);
    if (vectors <= LOW_HEIGHT)
        return &SHAPES.widest[vectors];
    /* Few columns are taken in one pass over A. */
    for (int height = MAX_HEIGHT; n <= SHAPES.widest[3].cols; height--)
        if (n <= SHAPES.widest[height].cols)
            return &SHAPES.widest[height];
    return &SHAPES.usual;
}

/* `m` rows of a product. Its members are copied singly: it has just been written that way, and a
 * wider load would wait until the stores reach the cache. */
INLINE spki_product rows_of(const volatile spki_product *p, int64_t m)
{
    return (spki_product){m,        p->n,     p->k,     p->a_row, p->a_col, p->b_row,
                          p->b_col, p->c_row, p->c_col, p->alpha, p->beta};
}

SMALL_KERNEL(small_along_k)
{
    alignas(64) real room[STACK_ROOM];
    spki_product q = rows_of(p, m);
    const int64_t a_runs = q.a_col != 1 ? m : 0, b_runs = q.b_row != 1 ? q.n : 0;
    if ((a_runs + b_runs) * padded(q.k) > STACK_ROOM) {
        enum { RUNS = 8, DEPTH = STACK_ROOM / (2 * RUNS) - 4 * LINE };
        const spki_gemm_blocking how = {&SHAPES.all_dots, .mc = a_runs > 0 ? RUNS : m,
                                        .nc = b_runs > 0 ? RUNS : q.n, .kc = DEPTH};
        sweep_blocks(&q, &how, a, b, c, room);
        return;
    }
    real *const for_b = room + a_runs * padded(q.k);
    if (a_runs > 0)
        q.a_row = pack_along_k(m, q.k, a, q.a_row, q.a_col, room);
    if (b_runs > 0)
        q.b_col = pack_along_k(q.n, q.k, b, q.b_col, q.b_row, for_b);
    q.a_col = q.b_row = 1;
    sweep_dots(&q, a_runs > 0 ? room : a, b_runs > 0 ? for_b : b, c);
}

/* It needs b_col = 1. */
SMALL_KERNEL(small_along_n)
{
    const spki_product q = rows_of(p, m);
    sweep_tiles(&(block){spki_gemm_flip(&q), tile_for(q.n, m), .a = b, .b = a}, c);
}

SMALL_KERNEL(small_tiles)
{
    const spki_gemm_variant *v = tile_for(m, p->n);
    sweep_plainly(p, (tiling){false, v->rows, v->cols, 0}, m, a, b, c);
}

SMALL_KERNEL(small_strip)
{
    const spki_gemm_variant *v = &SHAPES.widest[in_whole_vectors(m) / LANES];
    walk_across(p, (tiling){false, v->rows, v->cols, 0}, m, p->n, a, b, c);
}

/* The one tile that covers `m` rows, if there is any. */
INLINE spki_gemm_kernel *whole_tile(const spki_product *p, int64_t m)
{
    return m <= MAX_HEIGHT * LANES && p->n <= MAX_WIDTH ? tile_of(m, p->n) : NULL;
}

INLINE spki_gemm_kernel *untransposed(const spki_product *p, int64_t m)
{
    spki_gemm_kernel *whole = whole_tile(p, m);
    return whole ? whole : m <= LOW_HEIGHT * LANES ? small_strip : small_tiles;
}

SMALL_KERNEL(small_transposed)
{
    alignas(64) real room[STACK_ROOM];
    spki_product q = rows_of(p, m);
    if (in_whole_vectors(m) * q.k > STACK_ROOM) {
        const spki_gemm_variant *v = &SHAPES.widest[least(in_whole_vectors(m) / LANES, 3)];
        const int64_t kc = least(q.k, (STACK_ROOM - 3 * LINE) / v->rows);
        const int64_t mc = STACK_ROOM / piece_room(v->rows, kc) * v->rows;
        sweep_blocks(&q, &(spki_gemm_blocking){v, .mc = mc, .nc = q.n, .kc = kc}, a, b, c, room);
        return;
    }
    q.a_row = 1;
    q.a_col = in_whole_vectors(m);
    transpose(m, q.k, a, p->a_row, room, q.a_col);
    untransposed(p, m)(&q, room, b, c, m, NULL);
}

INLINE spki_gemm_kernel *along_m(const spki_product *p, int64_t m)
{
    return p->a_row == 1 ? untransposed(p, m) : small_transposed;
}

INLINE void add_strays(const spki_product *p, const real *a, const real *b, real *c, int64_t first)
{
    (p->b_row == 1 ? small_along_k : small_along_n)(p, a + first * p->a_row, b, c + first,
                                                    p->m - first, NULL);
}

SMALL_KERNEL(small_with_strays)
{
    const int64_t whole = m & -(int64_t)LANES;
    along_m(p, whole)(p, a, b, c, whole, NULL);
    add_strays(p, a, b, c, whole);
}

INLINE spki_gemm_kernel *along_k(const spki_product *p)
{
    const bool in_place = p->a_col == 1 && p->b_row == 1;
    spki_gemm_kernel *whole =
        in_place && p->m <= MAX_HEIGHT && p->n <= DOTS_WIDTH ? SHAPES.dots[p->m][p->n] : NULL;
    return whole ? whole : small_along_k;
}

INLINE spki_gemm_kernel *shortcut(const spki_product *p)
{
    const spki_gemm_axis axis = axis_for(p);
    if (axis != SPKI_ALONG_M)
        return axis == SPKI_ALONG_K ? along_k(p) : small_along_n;
    return stray_rows(p) > 0 ? small_with_strays : along_m(p, p->m);
}

SMALL_KERNEL(small_weighed)
{
    shortcut(p)(p, a, b, c, m, NULL);
}

/* The weighing is kept apart, so that the briefest products do not save its registers. */
SMALL_KERNEL(small)
{
    (is_brief(p) ? along_m(p, m) : small_weighed)(p, a, b, c, m, walk);
}

/* Stray rows take another pass over B, which pays while B is near and the other rows are few. */
static void blocked(const spki_product *p, const spki_gemm_blocking *how, const void *a,
                    const void *b, void *c, void *workspace)
{
    const bool near = how->variant->form == SPKI_GEMM_TILE && p->c_row == 1 && p->m <= 32 * LANES &&
                      p->n * p->k <= (512 << 10) / (int64_t)sizeof(real);
    const spki_product rest = rows_of(p, p->m - (near ? stray_rows(p) : 0));
    sweep_blocks(&rest, how, a, b, c, workspace);
    if (rest.m < p->m)
        add_strays(p, a, b, c, rest.m);
}

const spki_gemm_kernels SPKI_KERNELS(spki_gemm) = {
    .bytes = sizeof(real),
    .lanes = LANES,
    .variant = VARIANT,
    .axis_for = axis_for,
    .tile_for = tile_for,
    .dots = &SHAPES.all_dots,
    .usual = &SHAPES.usual,
    .shallow = &SHAPES.widest[3],
    .small = small,
    .shortcut = shortcut,
    .workspace_bytes = workspace_bytes,
    .blocked = blocked,
    .merge = merge,
};
