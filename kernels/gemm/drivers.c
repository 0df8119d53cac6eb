/* The loops around the tile: over a small product as it lies, and over cache blocks with neither,
 * one or both of the operands packed. */
#include "kernels/gemm/pack.h"
#include "kernels/gemm/sweep.h"

enum { MAX_STRAY_K = 256 };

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

/* The last few rows would take a whole vector at every step of k. As inner products they take one
 * for each vector of steps, and then a sum across its lanes. */
INLINE int64_t stray_rows(const spki_product *p)
{
    enum { SUM_ACROSS = 16 };
    const int64_t rows = (int64_t)((uint64_t)p->m % LANES);
    const bool pays = rows * (2 * p->k / LANES + SUM_ACROSS) + SUM_ACROSS / 2 < p->k;
    return pays && p->m > LANES && rows <= DOTS_HEIGHT && p->b_row == 1 && p->n >= 4 * DOTS_WIDTH &&
                   p->k <= MAX_STRAY_K
               ? rows
               : 0;
}

/* Rows from `first` on, as inner products. */
static void add_rows(const spki_product *p, const real *a, const real *b, real *c, int64_t first)
{
    alignas(64) real packed[SPKI_GEMM_SMALL_A];
    spki_product q = *p;
    q.m -= first;
    q.a_row = q.k;
    q.a_col = 1;
    gather_runs((runs){a + first * p->a_row, q.m, p->a_row, q.k}, p->a_col, packed, q.k);
    sweep_dots(&q, packed, b, c + first * p->c_row);
}

static void small_dots(const spki_product *p, const void *a, const void *b, void *c, int64_t m)
{
    if (p->a_col == 1)
        sweep_dots(p, a, b, c);
    else
        add_rows(p, a, b, c, p->m - m);
}

static void small_tiles(const spki_product *p, const void *a, const void *b, void *c, int64_t m)
{
    const int64_t strays = p->k >= 24 ? stray_rows(p) : 0;
    sweep_in_place(p, tile_for(m - strays, p->n), m - strays, a, b, c);
    if (strays > 0)
        add_rows(p, a, b, c, m - strays);
}

INLINE spki_gemm_kernel *untransposed(const spki_product *p)
{
    spki_gemm_kernel *whole =
        p->m <= MAX_HEIGHT * LANES && p->n <= MAX_WIDTH ? tile_of(p->m, p->n) : NULL;
    return whole ? whole : small_tiles;
}

static void small_transposed(const spki_product *p, const void *a, const void *b, void *c,
                             int64_t m)
{
    alignas(64) real packed[SPKI_GEMM_SMALL_A];
    spki_product q = *p;
    q.a_row = 1;
    q.a_col = in_whole_vectors(m);
    transpose(m, p->k, a, p->a_row, packed, q.a_col);
    untransposed(p)(&q, packed, b, c, m);
}

INLINE spki_gemm_kernel *shortcut(const spki_product *p)
{
    if (spki_gemm_small_suits_dots(p, LANES))
        return small_dots;
    return p->a_row == 1 ? untransposed(p) : small_transposed;
}

static void small(const spki_product *p, const void *a, const void *b, void *c, int64_t m)
{
    shortcut(p)(p, a, b, c, m);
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
        x.next_a = block_of_a(p, x.a + rows * p->a_row, least(p->m - i - rows, how->mc));
        if (packs_a(p, how))
            pack_a(&x, room);
        real *target = c + i * p->c_row;
        if (x.variant->form == SPKI_GEMM_TILE)
            sweep_tiles(&x, target);
        else if (x.variant->form == SPKI_GEMM_DOTS)
            sweep_dots(&x.p, x.a, x.b, target);
        else
            x.variant->kernel(&x.p, x.a, x.b, target, rows);
    }
}

static void sweep_blocks(const spki_product *p, const spki_gemm_blocking *how, const void *a,
                         const void *b, void *c, void *workspace)
{
    for (int64_t j = 0, cols; j < p->n; j += cols) {
        cols = next_piece(p->n - j, how->nc, 1);
        for (int64_t at = 0, depth; at < p->k; at += depth) {
            block panel = {.p = *p,
                           .variant = how->variant,
                           .c_is_far = how->c_is_far,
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

static void blocked(const spki_product *p, const spki_gemm_blocking *how, const void *a,
                    const void *b, void *c, void *workspace)
{
    const bool near = how->variant->form == SPKI_GEMM_TILE && p->m <= least(how->mc, 16 * LANES);
    const int64_t strays = near ? stray_rows(p) : 0;
    spki_product rest = *p;
    rest.m -= strays;
    sweep_blocks(&rest, how, a, b, c, workspace);
    if (strays > 0)
        add_rows(p, a, b, c, rest.m);
}

const spki_gemm_kernels SPKI_KERNELS(spki_gemm) = {
    .bytes = sizeof(real),
    .lanes = LANES,
    .variant = VARIANT,
    .tile_for = tile_for,
    .dots = &SHAPES.all_dots,
    .shallow = &SHAPES.widest[3],
    .small = small,
    .shortcut = shortcut,
    .workspace_bytes = workspace_bytes,
    .blocked = blocked,
    .merge = merge,
};
