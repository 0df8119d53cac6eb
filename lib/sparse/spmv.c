/* spk_spmv(): choosing a variant, packing for it, and running it. */
#include "lib/sparse/spmv.h"

#include <stdio.h>
#include <string.h>

#include "kernels/spmv/spmv.h"
#include "lib/core/machine.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/sparse/matrix.h"
#include "lib/sparse/pack.h"

/* Entries that repay a thread in one product. */
enum { SPMV_GRAIN = 1 << 14 };

typedef struct spki_spmv_variant {
    const char *name;
    const spki_format *format; /* NULL: the matrix is used as it is */
    bool (*declines)(const spki_crs *a);
} variant;

enum { CRS, ELL, SELL, SELL_RUNS, PANEL };

static const variant variants[] = {
    [CRS] = {.name = "crs"},
    [ELL] = {.name = "ell", .format = &spki_format_ell, .declines = spki_ell_explodes},
    [SELL] = {.name = "sell", .format = &spki_format_sell},
    [SELL_RUNS] = {.name = "sell-runs", .format = &spki_format_sell_runs},
    [PANEL] = {.name = "panel", .format = &spki_format_panel},
};

static const spki_spmv_kernels *const kernels[] = {SPKI_EACH_ISA(SPKI_LIST_ADDRESS, spki_spmv)};

typedef struct {
    int32_t begin, end;
    spki_pack pack;
    spki_stream stream;
    spk_status status;
} share;

typedef struct spki_spmv {
    const variant *variant;
    const spki_spmv_kernels *kernels;
    bool tuned;
    int parts;
    share share[];
} spki_spmv;

const char *spki_spmv_variant_name(int index)
{
    if (index < SPKI_COUNT(variants))
        return index >= 0 ? variants[index].name : NULL;
    const spki_device *device = spki_get_device();
    return device ? device->spmv->variant_name(index - SPKI_COUNT(variants)) : NULL;
}

static spk_status find_variant(const spki_crs *a, const char *name, const variant **out)
{
    for (const variant *v = variants; v < variants + SPKI_COUNT(variants); v++) {
        if (strcmp(v->name, name) != 0)
            continue;
        if (v->declines && v->declines(a))
            return SPKI_FAIL(SPK_UNSUPPORTED,
                             "the spmv variant \"%s\" declines this matrix: choose another", name);
        *out = v;
        return SPK_OK;
    }
    return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                     "there is no spmv variant \"%s\": `spk info` lists the names", name);
}

/* Whether slices of the usual height would be mostly padding. */
static bool is_uneven(const spki_crs *a)
{
    enum { HEIGHT = 8 };
    int64_t padded = 0;
    for (int32_t first = 0; first < a->rows; first += HEIGHT) {
        int64_t longest = 0;
        for (int32_t i = first; i < first + HEIGHT && i < a->rows; i++)
            longest = a->ptr[i + 1] - a->ptr[i] > longest ? a->ptr[i + 1] - a->ptr[i] : longest;
        padded += longest * HEIGHT;
    }
    return padded > 2 * spki_entries(a);
}

spki_key spki_spmv_key(const spk_matrix *a)
{
    spki_key key = {.operation = "spmv", .size = spki_entries(&a->crs)};
    key.shape = spki_is_stencil(&a->crs) ? "stencil" : is_uneven(&a->crs) ? "uneven" : "irregular";
    key.threads = spki_threads_on_offer(a->threads);
    (void)spki_choose_isa(&key.isa);
    return key;
}

static spk_status choose(const spk_matrix *a, spki_spmv *plan)
{
    spki_isa isa;
    spk_status status = spki_choose_isa(&isa);
    if (status != SPK_OK)
        return status;
    const spki_key key = spki_spmv_key(a);
    spki_choice found[2];
    status = spki_lookup(&key, 2, (const char *[]){"spmv", "threads"}, found);
    if (status != SPK_OK)
        return status;
    plan->kernels = kernels[isa];
    plan->parts = spki_parts_for(key.size + a->crs.rows, SPMV_GRAIN, a->threads);
    const long threads = found[1].origin ? strtol(found[1].value, NULL, 10) : 0;
    if (threads > 0)
        plan->parts = threads < key.threads ? (int)threads : key.threads;

    plan->variant = a->spmv_variant;
    if (!plan->variant && found[0].origin == SPKI_FROM_PIN)
        return find_variant(&a->crs, found[0].value, &plan->variant);
    if (!plan->variant && found[0].origin != SPKI_FROM_DEFAULT)
        plan->tuned = find_variant(&a->crs, found[0].value, &plan->variant) == SPK_OK;
    if (!plan->variant)
        plan->variant = &variants[strcmp(key.shape, "uneven") == 0 ? CRS : SELL_RUNS];
    return SPK_OK;
}

typedef struct {
    spki_spmv *plan;
    spki_view view;
} packing;

static void pack_share(void *context, int part)
{
    const packing *job = context;
    share *s = &job->plan->share[part];
    const spki_crs *a = job->view.a;
    spki_mark mark;
    s->pack.expected_entries = a->ptr[s->end] - a->ptr[s->begin];
    s->status = spki_pack_pattern(&s->pack, job->plan->variant->format, &job->view,
                                  (spki_range){s->begin, s->end}, &mark);
    if (s->status == SPK_OK)
        s->status = spki_pack_allocate(&s->pack, false);
    if (s->status != SPK_OK)
        return;
    for (int64_t e = a->ptr[s->begin]; e < a->ptr[s->end]; e++)
        ((double *)s->pack.origin)[job->view.slot[e]] = a->val[e];
    s->stream = spki_pack_stream(&s->pack, mark, SPKI_FORWARD);
}

static spk_status pack(const spki_crs *a, spki_spmv *plan)
{
    for (int part = 0; part < plan->parts; part++) {
        const spki_range rows = spki_share_rows(a, part, plan->parts);
        plan->share[part] = (share){.begin = (int32_t)rows.begin, .end = (int32_t)rows.end};
    }
    if (!plan->variant->format)
        return SPK_OK;
    packing job = {plan, {.a = a, .width = a->cols, .lanes = plan->kernels->lanes}};
    job.view.slot = spki_alloc(spki_entries(a), sizeof *job.view.slot);
    if (!job.view.slot)
        return SPK_OUT_OF_MEMORY;
    spki_for_parts(plan->parts, pack_share, &job);
    free(job.view.slot);
    for (int part = 0; part < plan->parts; part++)
        if (plan->share[part].status != SPK_OK)
            return spki_pack_failure(plan->share[part].status);
    return SPK_OK;
}

static void destroy(spki_spmv *plan)
{
    for (int part = 0; plan && part < plan->parts; part++)
        spki_pack_free(&plan->share[part].pack);
    free(plan);
}

void spki_spmv_forget(spk_matrix *a)
{
    destroy(atomic_exchange(&a->spmv, NULL));
    spki_offload_forget(&a->offload);
}

/* Threads that make the first product together each pack, and all use the first to finish. */
static spk_status prepared(const spk_matrix *a, const spki_spmv **out)
{
    spki_spmv *_Atomic *cache = (spki_spmv * _Atomic *)(uintptr_t)&a->spmv;
    spki_spmv *known = atomic_load_explicit(cache, memory_order_acquire), choice = {0};
    *out = known;
    if (known)
        return SPK_OK;
    spk_status status = choose(a, &choice);
    if (status != SPK_OK)
        return status;
    spki_spmv *plan = spki_alloc(1, sizeof *plan + (size_t)choice.parts * sizeof(share));
    if (!plan)
        return SPK_OUT_OF_MEMORY;
    *plan = choice;
    status = pack(&a->crs, plan);
    if (status == SPK_OK && atomic_compare_exchange_strong(cache, &known, plan))
        known = plan;
    else
        destroy(plan);
    *out = known;
    return status;
}

spk_status spk_spmv_prepare(const spk_matrix *a, spk_spmv_plan *plan)
{
    if (!a)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the matrix is NULL");
    spki_device_matrix *offloaded;
    spk_status status = spki_offload_prepare(a, SPKI_SPMV_FROM_HOST, &offloaded);
    if (offloaded && plan)
        *plan = offloaded->plan;
    if (status != SPK_OK || offloaded)
        return status;
    const spki_spmv *p;
    status = prepared(a, &p);
    if (status != SPK_OK || !plan)
        return status;
    *plan = (spk_spmv_plan){.threads = p->parts, .tuned = p->tuned};
    (void)snprintf(plan->variant, sizeof plan->variant, "%s", p->variant->name);
    if (!p->variant->format)
        plan->bytes = 12 * spki_entries(&a->crs) + 8 * (int64_t)a->crs.rows;
    for (int part = 0; part < p->parts; part++)
        plan->bytes += spki_pack_bytes(&p->share[part].pack);
    return SPK_OK;
}

spk_status spk_matrix_set_variant(spk_matrix *a, const char *name)
{
    if (!a)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the matrix is NULL");
    if (spki_offload_find(name) >= 0)
        return spki_offload_set_variant(a, spki_offload_find(name));
    spk_status status = SPK_OK;
    if (name && strcmp(name, "auto") != 0)
        status = find_variant(&a->crs, name, &a->spmv_variant);
    else
        a->spmv_variant = NULL;
    if (status == SPK_OK) {
        a->offload.variant = 0;
        spki_spmv_forget(a);
    }
    return status;
}

spk_status spk_matrix_set_threads(spk_matrix *a, int threads)
{
    if (!a)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the matrix is NULL");
    if (threads < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "threads is negative: %d", threads);
    a->threads = threads;
    spki_spmv_forget(a);
    return SPK_OK;
}

typedef struct {
    const spki_spmv *plan;
    spki_product product;
} multiplication;

static void multiply_share(void *context, int part)
{
    const multiplication *job = context;
    const spki_product *p = &job->product;
    const share *s = &job->plan->share[part];
    const spki_format *format = job->plan->variant->format;
    if (p->alpha != 0)
        job->plan->kernels->run[format ? format->storage : SPKI_CRS](p, s->stream, s->begin,
                                                                     s->end);
    else
        for (int32_t i = s->begin; i < s->end; i++)
            p->y[i] = p->beta == 0 ? 0 : p->beta * p->y[i];
}

spk_status spki_spmv_from_host(const spk_matrix *a, double alpha, const double *x, double beta,
                               double *y)
{
    multiplication job = {.product = {&a->crs, alpha, beta, x, y}};
    spki_device_matrix *offloaded;
    spk_status status = spki_offload_prepare(a, SPKI_SPMV_FROM_HOST, &offloaded);
    if (offloaded)
        return spki_get_device()->spmv->multiply(offloaded, &job.product);
    if (status == SPK_OK)
        status = prepared(a, &job.plan);
    if (status == SPK_OK)
        spki_for_parts(job.plan->parts, multiply_share, &job);
    return status;
}

spk_status spk_spmv(const spk_matrix *a, double alpha, const double *x, double beta, double *y)
{
    if (!a)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the matrix is NULL");
    if ((!x && a->crs.cols > 0) || (!y && a->crs.rows > 0))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is NULL", !y && a->crs.rows > 0 ? "y" : "x");
    if (spki_overlap(x, a->crs.cols, y, a->crs.rows))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "x and y overlap: give y an array of its own");
    if (spki_on_device(x) || spki_on_device(y))
        return spki_offload_resident(a, &(spki_product){&a->crs, alpha, beta, x, y});
    return spki_spmv_from_host(a, alpha, x, beta, y);
}
