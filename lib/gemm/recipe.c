/* The defaults, which tuning records override one choice at a time. */
#include "lib/gemm/recipe.h"

#include <math.h>

#include "kernels/least.h"
#include "lib/core/machine.h"
#include "lib/core/team.h"

/* A thread's share must outlast starting it, which takes about a microsecond. */
enum { GRAIN = 14000 };

/* Bytes that fit any L2. Asking for the real sizes takes milliseconds the first time. */
enum { SURELY_NEAR = 160 << 10 };

static int64_t most(int64_t x, int64_t y)
{
    return x > y ? x : y;
}

int spki_gemm_threads(const spki_gemm_kernels *kernels, const spki_product *p, int count,
                      int threads)
{
    const double m = (double)p->m, n = (double)p->n, k = (double)p->k;
    const double work = count * SPKI_GEMM_WORK(m, n, k) / kernels->lanes;
    return spki_parts_for(work < 1e18 ? (int64_t)work : INT64_MAX, GRAIN, threads);
}

/* The usual tile prefetches, which only costs time where the operands are near already. */
static const spki_gemm_variant *usual_variant(const spki_product *p, spki_gemm_axis axis,
                                              const spki_gemm_kernels *kernels, bool c_is_far)
{
    enum { SHORT_K = 16, NEAR_BYTES = 1 << 20 };
    if (axis == SPKI_ALONG_K)
        return kernels->dots;
    const spki_gemm_variant *tile = kernels->tile_for(p->m, p->n);
    const int64_t elements = p->m * p->k + p->k * p->n + p->m * p->n;
    const bool near = p->k <= SHORT_K ? !c_is_far : elements <= NEAR_BYTES / kernels->bytes;
    return tile == kernels->usual && near && !spki_is_small(p) ? kernels->shallow : tile;
}

static bool outgrows_l2(int64_t elements, int bytes, int share)
{
    return elements > SURELY_NEAR / bytes &&
           elements > spki_get_topology()->l2_bytes / share / bytes;
}

/* Packing pays for an operand that is used often, and is spread too widely to stay in L2. */
static spki_gemm_driver usual_driver(const spki_product *p, const spki_gemm_variant *v, int bytes)
{
    if (v->form != SPKI_GEMM_TILE)
        return SPKI_UNPACKED;
    if (p->b_row != 1 && p->m > 4 * v->rows && outgrows_l2(p->k * p->b_row, bytes, 1))
        return SPKI_PACK_BOTH;
    /* A packed B is also cut into blocks that stay in L3 while all of A passes. */
    if (p->m >= 1200 && p->n >= 600 && outgrows_l2(p->k * p->n, bytes, 1))
        return SPKI_PACK_BOTH;
    const bool reused = p->n > (p->m > v->rows ? 5 : 40) * v->cols;
    const bool scattered = p->a_col > v->rows && outgrows_l2(p->k * p->a_col, bytes, 4);
    if (p->a_row != 1 || (reused && scattered))
        return SPKI_PACK_A;
    return SPKI_UNPACKED;
}

/* A panel of B takes half of L1, a block of A half of L2, and a packed block of B its share of
 * L3. An operand that is used only once need not fit anywhere. */
static void size_blocks(const spki_product *p, int bytes, spki_gemm_blocking *how)
{
    enum { STREAMS = 32 }; /* columns of an unpacked A that the hardware can prefetch at once */
    const spki_gemm_variant *v = how->variant;
    const bool strips = v->form == SPKI_GEMM_TILE && p->m > v->rows;
    how->mc = p->m;
    how->nc = p->n;
    how->kc = p->k;
    if (p->m * p->k <= SURELY_NEAR / bytes && p->n * most(p->m, p->k) <= SURELY_NEAR / bytes)
        return;
    const spki_topology *machine = spki_get_topology();
    const int64_t in_l1 = machine->l1_bytes / 2 / bytes, in_l2 = machine->l2_bytes / 2 / bytes;
    if (strips && !how->pack_a && p->k * p->a_col > 2 * in_l2)
        how->kc = p->c_row == 1 ? STREAMS : 4 * STREAMS;
    else
        how->kc = strips ? least(in_l1 / v->cols, 4096 / bytes) : in_l2 / 2 / least(p->m, 64);
    how->kc = least(most(how->kc, 1), p->k);
    how->mc = most(in_l2 / how->kc / v->rows, 1) * v->rows;
    if (how->pack_b || v->form != SPKI_GEMM_TILE)
        how->nc = most(8 * in_l2 / how->kc / v->cols, 1) * v->cols;
}

/* The grid of parts that moves the least: each part reads its rows of A and its columns of B.
 * A cut across the columns of C costs too, as prefetching runs past it into another part's rows. */
static void choose_grid(int parts, spki_gemm_recipe *r)
{
    const spki_product *p = &r->product;
    const double a_weight = r->blocking.pack_a ? 2 : 1, b_weight = r->blocking.pack_b ? 2 : 1;
    const double cut_weight = 128 / (double)p->k;
    double best = INFINITY;
    for (int rows = 1; rows <= parts; rows++) {
        const int columns = parts / rows;
        const double cost =
            a_weight * (double)(p->m * columns) + (b_weight + cut_weight) * (double)(p->n * rows);
        if (rows * columns == parts && cost < best) {
            best = cost;
            r->row_parts = rows;
            r->column_parts = columns;
        }
    }
}

static void divide(int parts, spki_gemm_split split, spki_gemm_recipe *r)
{
    const spki_product *p = &r->product;
    const bool deep = p->k >= 8 * most(p->m, p->n) && p->m * p->n <= 64 * 64 * (int64_t)parts;
    r->split = split ? split : deep ? SPKI_SPLIT_K : SPKI_SPLIT_MN;
    r->row_parts = r->split == (r->flipped ? SPKI_SPLIT_N : SPKI_SPLIT_M) ? parts : 1;
    r->column_parts = r->split == (r->flipped ? SPKI_SPLIT_M : SPKI_SPLIT_N) ? parts : 1;
    r->k_parts = r->split == SPKI_SPLIT_K ? (int)least(parts, p->k) : 1;
    if (r->split == SPKI_SPLIT_MN && parts > 1)
        choose_grid(parts, r);
}

void spki_gemm_decide(const spki_product *product, const spki_gemm_choices *choices, int threads,
                      spki_gemm_recipe *r)
{
    const spki_gemm_kernels *kernels = choices->kernels;
    *r = (spki_gemm_recipe){.kernels = kernels, .product = *product};
    if (!spki_multiplies(product))
        return;
    const spki_gemm_axis axis = kernels->axis_for(product);
    r->flipped = axis == SPKI_ALONG_N;
    if (r->flipped)
        r->product = spki_gemm_flip(product);
    const spki_product *p = &r->product;

    spki_gemm_blocking *how = &r->blocking;
    how->c_is_far = p->m * p->n > SURELY_NEAR &&
                    p->m * p->n > spki_get_topology()->l3_bytes / 3 / kernels->bytes;
    how->variant =
        choices->variant ? choices->variant : usual_variant(p, axis, kernels, how->c_is_far);
    const int driver =
        choices->driver ? choices->driver : (int)usual_driver(p, how->variant, kernels->bytes);
    how->pack_a = driver >= SPKI_PACK_A;
    how->pack_b = driver == SPKI_PACK_BOTH;
    size_blocks(p, kernels->bytes, how);
    how->mc = choices->mc ? choices->mc : how->mc;
    how->nc = choices->nc ? choices->nc : how->nc;
    how->kc = choices->kc ? choices->kc : how->kc;

    const int parts = choices->threads
                          ? (int)least(choices->threads, spki_threads_on_offer(threads))
                          : spki_gemm_threads(kernels, p, 1, threads);
    divide(parts, (spki_gemm_split)choices->split, r);
}
