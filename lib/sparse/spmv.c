/* spk_spmv(): when to pack, and running a plan. */
#include "lib/sparse/spmv.h"

#include <stdio.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/profile/phase.h"
#include "lib/sparse/spmv_plan.h"

/* How many products repay packing a matrix, and putting new values in a packed one. */
enum { REPAYS_PACKING = 100, REPAYS_REFILLING = 24 };

void spki_spmv_forget(spk_matrix *a)
{
    spki_spmv_destroy(atomic_exchange(&a->spmv.packed, NULL));
    spki_spmv_destroy(atomic_exchange(&a->spmv.plain, NULL));
    spki_offload_forget(&a->offload);
}

/* The new values are expected to serve as many products as the last ones that served any. Sets of
 * values that would each have repaid a refill earn the packing between them. */
void spki_spmv_note_new_values(spk_matrix *a)
{
    spki_spmv_state *state = &a->spmv;
    const int products = atomic_exchange(&state->products, 0);
    if (products >= REPAYS_REFILLING)
        state->patience =
            state->packed || state->patience < products ? 0 : state->patience - products;
    else if (products > 0)
        state->patience = REPAYS_PACKING;
    const spki_spmv *plan = state->packed;
    if (plan && plan->slot && (plan->chosen.named || products >= REPAYS_REFILLING))
        spki_spmv_refill(&a->crs, plan);
    else if (plan && plan->chosen.packing->pack)
        spki_spmv_destroy(atomic_exchange(&state->packed, NULL));
    spki_offload_drop_values(&a->offload);
}

static spki_spmv_state *state_of(const spk_matrix *a)
{
    return spki_unconst(&a->spmv);
}

/* Threads that make the first product together each pack, and all use the first to finish. */
static spk_status prepared(const spk_matrix *a, bool plain, const spki_spmv **out)
{
    spki_spmv *_Atomic *cache = plain ? &state_of(a)->plain : &state_of(a)->packed;
    spki_spmv *known = atomic_load_explicit(cache, memory_order_acquire), *mine = NULL;
    *out = known;
    if (known)
        return SPK_OK;
    spki_spmv_choice choice;
    spk_status status = spki_spmv_choose(a, plain, &choice);
    if (status == SPK_OK)
        status = spki_spmv_build(&a->crs, &choice, a->revision > 0, &mine);
    if (status != SPK_OK)
        return status;
    cache = choice.named ? &state_of(a)->packed : cache;
    if (atomic_compare_exchange_strong(cache, &known, mine))
        known = mine;
    else
        spki_spmv_destroy(mine);
    *out = known;
    return SPK_OK;
}

spk_status spki_spmv_plan_product(const spk_matrix *a, const spki_spmv **out)
{
    spki_spmv_state *state = state_of(a);
    const int earlier = state->products < REPAYS_PACKING ? state->products++ : REPAYS_PACKING;
    return prepared(a, earlier < state->patience && !state->packed, out);
}

static spk_status prepare(const spk_matrix *a, spk_spmv_plan *plan)
{
    spki_device_matrix *offloaded;
    spk_status status = spki_offload_prepare(a, SPKI_SPMV_FROM_HOST, &offloaded);
    if (offloaded && plan)
        *plan = offloaded->plan;
    if (status != SPK_OK || offloaded)
        return status;
    const spki_spmv *p;
    status = prepared(a, false, &p);
    if (status != SPK_OK || !plan)
        return status;
    *plan = (spk_spmv_plan){
        .threads = p->chosen.parts, .tuned = p->chosen.tuned, .bytes = spki_spmv_bytes(&a->crs, p)};
    (void)snprintf(plan->variant, sizeof plan->variant, "%s", p->chosen.variant->name);
    return SPK_OK;
}

spk_status spk_spmv_prepare(const spk_matrix *a, spk_spmv_plan *plan)
{
    if (!a)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the matrix is NULL");
    if (!a->spread)
        return prepare(a, plan);
    spk_matrix *own;
    const spk_status status = a->spread->own_block(a, &own);
    return spki_agree(a->partition->ranks, status == SPK_OK ? prepare(own, plan) : status);
}

spk_status spk_matrix_set_variant(spk_matrix *a, const char *name)
{
    if (!a)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the matrix is NULL");
    const int on_device = spki_offload_find(name);
    if (on_device >= 0 && !a->spread)
        return spki_offload_set_variant(a, on_device);
    const bool named = name && strcmp(name, "auto") != 0;
    const spki_spmv_variant *variant = NULL;
    spk_matrix *block = a->own_block ? a->own_block : a;
    spk_status status = on_device >= 0 ? spki_require_whole(a, "the GPU") : SPK_OK;
    if (status == SPK_OK && named && a->spread)
        status = a->spread->own_block(a, &block);
    if (status == SPK_OK && named)
        status = spki_spmv_find_variant(&block->crs, spki_isa_baseline, name, &variant);
    status = spki_agree(spki_ranks_of(a->partition), status);
    if (status == SPK_OK) {
        block->spmv_variant = variant;
        block->offload.variant = 0;
        spki_spmv_forget(block);
    }
    return status;
}

spk_status spk_matrix_set_threads(spk_matrix *a, int threads)
{
    if (!a)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the matrix is NULL");
    const spk_status status = spki_agree(
        spki_ranks_of(a->partition),
        threads < 0 ? SPKI_FAIL(SPK_INVALID_ARGUMENT, "threads is negative: %d", threads) : SPK_OK);
    for (spk_matrix *m = a; m && status == SPK_OK; m = m->own_block) {
        m->threads = spki_threads_for(spki_ranks_of(a->partition), threads);
        spki_spmv_forget(m);
    }
    return status;
}

typedef struct {
    double head, tail;
} piece_sums;

typedef struct {
    const spki_spmv *plan;
    spki_spmv_product product;
    piece_sums *pieces; /* for each part, if the plan cuts rows */
} multiplication;

static void scale_share(void *context, int part)
{
    const multiplication *job = context;
    const spki_spmv_product *p = &job->product;
    const spki_range rows = spki_share(p->a->rows, part, job->plan->chosen.parts);
    for (int64_t i = rows.begin; i < rows.end; i++)
        p->y[i] = p->beta == 0 ? 0 : p->beta * p->y[i];
}

static void multiply_share(void *context, int part)
{
    const multiplication *job = context;
    const spki_spmv_kernels *kernels = job->plan->chosen.kernels;
    const spki_spmv_share *s = &job->plan->share[part];
    job->plan->chosen.variant->run(&job->product, &s->rows);
    if (job->pieces)
        job->pieces[part] = (piece_sums){kernels->dot(&job->product, s->head.begin, s->head.end),
                                         kernels->dot(&job->product, s->tail.begin, s->tail.end)};
}

/* The pieces of a row are added in order, whichever threads made them. */
static spk_status multiply_with_cuts(void *context)
{
    piece_sums pieces[SPKI_MAX_PARTS];
    multiplication job = *(const multiplication *)context;
    const spki_spmv_product *p = &job.product;
    job.pieces = pieces;
    spki_for_parts(job.plan->chosen.parts, multiply_share, &job);
    double sum = 0;
    for (int part = 0; part < job.plan->chosen.parts; part++) {
        const spki_spmv_share *s = &job.plan->share[part];
        const int32_t row = s->rows.begin - 1;
        sum += pieces[part].head;
        if (s->head.begin < s->head.end && s->head.end == p->a->ptr[row + 1]) {
            p->y[row] = p->beta == 0 ? p->alpha * sum : p->alpha * sum + p->beta * p->y[row];
            sum = 0;
        }
        sum += pieces[part].tail;
    }
    return SPK_OK;
}

void spki_spmv_run(const spki_spmv *plan, const spki_spmv_product *product)
{
    multiplication job = {.plan = plan, .product = *product};
    if (product->alpha != 0 && plan->cuts_rows)
        (void)spki_with_team(plan->chosen.parts, multiply_with_cuts, &job);
    else
        spki_for_parts(plan->chosen.parts, product->alpha != 0 ? multiply_share : scale_share,
                       &job);
}

spk_status spki_spmv_from_host(const spk_matrix *a, double alpha, const double *x, double beta,
                               double *y)
{
    spki_spmv_product product = {&a->crs, alpha, beta, .x = x};
    product.y = y;
    spki_device_matrix *offloaded;
    spk_status status = spki_offload_prepare(a, SPKI_SPMV_FROM_HOST, &offloaded);
    if (offloaded)
        return spki_get_device()->spmv->multiply(offloaded, &product);
    const spki_spmv *plan = NULL;
    if (status == SPK_OK)
        status = spki_spmv_plan_product(a, &plan);
    if (status == SPK_OK)
        spki_spmv_run(plan, &product);
    return status;
}

static spk_status check_vectors(const double *x, int64_t cols, const double *y, int64_t rows)
{
    if ((!x && cols > 0) || (!y && rows > 0))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is NULL", !y && rows > 0 ? "y" : "x");
    if (spki_overlap(x, cols, y, rows))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "x and y overlap: give y an array of its own");
    return SPK_OK;
}

spk_status spk_spmv(const spk_matrix *a, double alpha, const double *x, double beta, double *y)
{
    if (!a)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the matrix is NULL");
    SPKI_PHASE("spk_spmv");
    if (a->spread) {
        const int64_t rows = a->partition->own.end - a->partition->own.begin;
        return a->spread->multiply(a, check_vectors(x, rows, y, rows), alpha, x, beta, y);
    }
    const spk_status status = check_vectors(x, a->crs.cols, y, a->crs.rows);
    if (status != SPK_OK)
        return status;
    if (spki_on_device(x) || spki_on_device(y))
        return spki_offload_resident(a, &(spki_spmv_product){&a->crs, alpha, beta, x, y});
    return spki_spmv_from_host(a, alpha, x, beta, y);
}
