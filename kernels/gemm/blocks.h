/* The loops over cache blocks, with neither, one or both of the operands packed. */
#ifndef SPKI_KERNELS_GEMM_BLOCKS_H
#define SPKI_KERNELS_GEMM_BLOCKS_H

#include "kernels/gemm/pack.h"
#include "kernels/gemm/sweep.h"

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
            x.variant->kernel(&x.p, x.a, x.b, target, rows, NULL);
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

#endif
