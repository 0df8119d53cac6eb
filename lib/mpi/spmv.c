/* y = alpha A x + beta y across ranks. The ghosts' part of x travels while the own block is
 * multiplied by whichever variant suits it, and the rows on the border then add their other terms.
 */
#include "lib/core/device.h"
#include "lib/core/memory.h"
#include "lib/mpi/spread.h"
#include "lib/sparse/spmv_plan.h"

/* The entries of a row that lie in the own columns. */
static spki_range own_entries(const spki_crs *a, spki_range own, int64_t row)
{
    spki_range e = {a->ptr[row], a->ptr[row + 1]};
    while (e.begin < e.end && a->col[e.begin] < own.begin)
        e.begin++;
    while (e.begin < e.end && a->col[e.end - 1] >= own.end)
        e.end--;
    return e;
}

typedef struct {
    const spki_crs *local;
    spki_range own;
    int parts;
    const spki_crs *block;
    bool with_columns;
} extraction;

static void count_own_entries(void *context, int part)
{
    const extraction *job = context;
    const spki_range rows = spki_share(job->block->rows, part, job->parts);
    for (int64_t i = rows.begin; i < rows.end; i++) {
        const spki_range e = own_entries(job->local, job->own, job->own.begin + i);
        job->block->ptr[i + 1] = e.end - e.begin;
    }
}

static void copy_own_entries(void *context, int part)
{
    const extraction *job = context;
    const spki_crs local = *job->local, block = *job->block;
    const spki_range rows = spki_share_rows(&block, part, job->parts);
    for (int64_t i = rows.begin; i < rows.end; i++) {
        const spki_range from = own_entries(&local, job->own, job->own.begin + i);
        const int64_t shift = block.ptr[i] - from.begin;
        for (int64_t e = from.begin; e < from.end; e++) {
            block.val[e + shift] = local.val[e];
            if (job->with_columns)
                block.col[e + shift] = local.col[e] - (int32_t)job->own.begin;
        }
    }
}

static extraction extraction_of(const spk_matrix *a, const spki_crs *block, bool with_columns)
{
    const int parts = spki_parts_for(spki_entries(&a->crs), SPKI_PASS_GRAIN, a->threads);
    return (extraction){&a->crs, a->partition->own, parts, block, with_columns};
}

static spk_status extract(spki_spread *s, spki_crs *block)
{
    extraction job = extraction_of(&s->matrix, block, true);
    block->rows = block->cols = (int32_t)(job.own.end - job.own.begin);
    block->ptr = spki_alloc(block->rows + 1, sizeof *block->ptr);
    if (!s->border)
        s->border = spki_alloc(spki_shared_count(&s->halo.partition), sizeof *s->border);
    if (!block->ptr || !s->border)
        return SPK_OUT_OF_MEMORY;
    spki_for_parts(job.parts, count_own_entries, &job);
    const int64_t *whole = job.local->ptr + job.own.begin;
    block->ptr[0] = s->borders = 0;
    for (int32_t i = 0; i < block->rows; i++) {
        if (block->ptr[i + 1] < whole[i + 1] - whole[i])
            s->border[s->borders++] = i;
        block->ptr[i + 1] += block->ptr[i];
    }
    block->col = spki_alloc(spki_entries(block), sizeof *block->col);
    block->val = spki_alloc(spki_entries(block), sizeof *block->val);
    if (!block->col || !block->val)
        return SPK_OUT_OF_MEMORY;
    spki_for_parts(job.parts, copy_own_entries, &job);
    return SPK_OK;
}

spk_status spki_spread_own_block(const spk_matrix *a, spk_matrix **out)
{
    *out = a->own_block;
    if (*out)
        return SPK_OK;
    spki_spread *s = spki_spread_of(a);
    spki_crs block = {0};
    spk_status status = extract(s, &block);
    if (status == SPK_OK)
        status = spki_matrix_adopt(&block, a->base, out);
    if (status != SPK_OK) {
        spki_crs_free(&block);
        return status;
    }
    (*out)->spmv.mean_share = a->partition->total_entries / a->partition->ranks->size;
    (*out)->threads = a->threads;
    (*out)->offload.wanted = SPK_DEVICE_CPU;
    s->matrix.own_block = *out;
    return SPK_OK;
}

void spki_spread_refill_own_block(const spk_matrix *a)
{
    extraction job = extraction_of(a, &a->own_block->crs, false);
    spki_for_parts(job.parts, copy_own_entries, &job);
    a->own_block->revision++;
    spki_spmv_note_new_values(a->own_block);
}

typedef struct {
    const spki_spread *s;
    spki_spmv_product product;
    int parts;
} multiplication;

static void pack_share(void *context, int part)
{
    const multiplication *job = context;
    const spki_partition *p = &job->s->halo.partition;
    const spki_range mine = spki_share(spki_shared_count(p), part, job->parts);
    const double *x = job->product.x;
    double *outbox = p->outbox;
    for (int64_t k = mine.begin; k < mine.end; k++)
        outbox[k] = x[p->shared[k] - p->own.begin];
}

static void add_ghost_terms(void *context, int part)
{
    const multiplication *job = context;
    const spki_spread *s = job->s;
    const spki_crs a = s->matrix.crs;
    const spki_range own = s->halo.partition.own, mine = spki_share(s->borders, part, job->parts);
    const int64_t rows = own.end - own.begin;
    for (int64_t k = mine.begin; k < mine.end; k++) {
        const int64_t *ptr = a.ptr + own.begin + s->border[k];
        double sum = 0;
        for (int64_t e = ptr[0]; e < ptr[1] && a.col[e] < own.begin; e++)
            sum += a.val[e] * s->ghost_values[a.col[e]];
        for (int64_t e = ptr[1] - 1; e >= ptr[0] && a.col[e] >= own.end; e--)
            sum += a.val[e] * s->ghost_values[a.col[e] - rows];
        job->product.y[s->border[k]] += job->product.alpha * sum;
    }
}

static spk_status plan_product(const spk_matrix *a, spki_spmv_product *product,
                               const spki_spmv **plan)
{
    if (spki_on_device(product->x) || spki_on_device(product->y))
        return spki_require_whole(a, "the GPU");
    spk_matrix *own;
    const spk_status status = spki_spread_own_block(a, &own);
    if (status != SPK_OK)
        return status;
    product->a = &own->crs;
    return spki_spmv_plan_product(own, plan);
}

spk_status spki_spread_multiply(const spk_matrix *a, spk_status checked, double alpha,
                                const double *x, double beta, double *y)
{
    const spki_spread *s = spki_spread_of(a);
    const spki_partition *p = &s->halo.partition;
    multiplication job = {.s = s, .product = {NULL, alpha, beta, .x = x}};
    job.product.y = y;
    const spki_spmv *plan = NULL;
    spk_status status = checked == SPK_OK ? plan_product(a, &job.product, &plan) : checked;
    job.parts = spki_parts_for(spki_shared_count(p), SPKI_PASS_GRAIN, a->threads);
    if (status == SPK_OK && alpha != 0)
        spki_for_parts(job.parts, pack_share, &job);
    spki_halo_start(p, s->ghost_values);
    /* Agreeing only now lets MPI match the messages, which can then travel unattended. */
    status = spki_agree(p->ranks, status);
    if (status == SPK_OK)
        spki_spmv_run(plan, &job.product);
    spki_halo_finish(p, s->ghost_values);
    job.parts =
        spki_parts_for(s->halo.sent.count + s->halo.received.count, SPKI_PASS_GRAIN, a->threads);
    if (status == SPK_OK && alpha != 0)
        spki_for_parts(job.parts, add_ghost_terms, &job);
    return status;
}
