/* y = alpha A x + beta y across ranks. The ghosts' part of x travels while the own block is
 * multiplied by whichever variant suits it, and the rows on the border then add their other terms.
 */
#include "lib/core/device.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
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
    const spki_spread *s;
    const spki_crs *block;
    int parts;
    bool with_columns;
} extraction;

static void count_own_entries(void *context, int part)
{
    const extraction *job = context;
    const spki_range own = job->s->halo.partition.own;
    const spki_range rows = spki_share(job->block->rows, part, job->parts);
    for (int64_t i = rows.begin; i < rows.end; i++) {
        const spki_range e = own_entries(&job->s->matrix.crs, own, own.begin + i);
        job->block->ptr[i + 1] = e.end - e.begin;
    }
}

/* Copies entries of the local matrix to `place`, less `shift` in their columns. */
static inline void copy_entries(const extraction *job, spki_range from, int64_t shift,
                                const spki_crs *to, int64_t place)
{
    const spki_crs *local = &job->s->matrix.crs;
    for (int64_t e = from.begin; e < from.end; e++, place++) {
        to->val[place] = local->val[e];
        if (job->with_columns)
            to->col[place] = (int32_t)(local->col[e] - shift);
    }
}

static void split_rows(void *context, int part)
{
    const extraction *job = context;
    const spki_crs *local = &job->s->matrix.crs, *border = &job->s->border;
    const spki_range own = job->s->halo.partition.own;
    const spki_range rows = spki_share_rows(job->block, part, job->parts);
    const int64_t *ptr = local->ptr + own.begin;
    for (int64_t i = rows.begin; i < rows.end; i++) {
        const spki_range inside = own_entries(local, own, own.begin + i);
        /* The border holds whatever the block has left out so far. */
        const int64_t place = ptr[i] - ptr[0] - job->block->ptr[i];
        copy_entries(job, (spki_range){ptr[i], inside.begin}, 0, border, place);
        copy_entries(job, inside, own.begin, job->block, job->block->ptr[i]);
        copy_entries(job, (spki_range){inside.end, ptr[i + 1]}, own.end - own.begin, border,
                     place + (inside.begin - ptr[i]));
    }
}

static int parts_of(const spk_matrix *a, int64_t work)
{
    return spki_parts_for(work, SPKI_PASS_GRAIN, a->threads);
}

static bool make_room_for_entries(spki_crs *a)
{
    a->col = spki_alloc(spki_entries(a), sizeof *a->col);
    a->val = spki_alloc(spki_entries(a), sizeof *a->val);
    return a->col && a->val;
}

static spk_status extract(spki_spread *s, spki_crs *block)
{
    const spki_partition *p = &s->halo.partition;
    spki_crs *border = &s->border;
    block->rows = block->cols = (int32_t)(p->own.end - p->own.begin);
    block->ptr = spki_alloc(block->rows + 1, sizeof *block->ptr);
    *border = (spki_crs){.cols = spki_ghosts(p)};
    border->ptr = spki_alloc(spki_shared_count(p) + 1, sizeof *border->ptr);
    s->border_row = spki_alloc(spki_shared_count(p), sizeof *s->border_row);
    if (!block->ptr || !border->ptr || !s->border_row)
        return SPK_OUT_OF_MEMORY;
    extraction job = {s, block, parts_of(&s->matrix, spki_entries(&s->matrix.crs)), true};
    spki_for_parts(job.parts, count_own_entries, &job);
    const int64_t *ptr = s->matrix.crs.ptr + p->own.begin;
    block->ptr[0] = border->ptr[0] = 0;
    for (int32_t i = 0; i < block->rows; i++) {
        block->ptr[i + 1] += block->ptr[i];
        const int64_t left_out = ptr[i + 1] - ptr[0] - block->ptr[i + 1];
        if (left_out > spki_entries(border)) {
            s->border_row[border->rows++] = i;
            border->ptr[border->rows] = left_out;
        }
    }
    if (!make_room_for_entries(block) || !make_room_for_entries(border))
        return SPK_OUT_OF_MEMORY;
    spki_for_parts(job.parts, split_rows, &job);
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
        spki_crs_free(&s->border);
        free(s->border_row);
        s->border_row = NULL;
        return status;
    }
    (*out)->spmv.mean_share = spki_mean_share(a->partition, a->partition->total_entries);
    (*out)->threads = a->threads;
    (*out)->offload.wanted = SPK_DEVICE_CPU;
    s->matrix.own_block = *out;
    return SPK_OK;
}

void spki_spread_refill_own_block(const spk_matrix *a)
{
    extraction job = {spki_spread_of(a), &a->own_block->crs, parts_of(a, spki_entries(&a->crs)),
                      false};
    spki_for_parts(job.parts, split_rows, &job);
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
    const spki_crs border = s->border;
    const spki_range mine = spki_share_rows(&border, part, job->parts);
    for (int64_t k = mine.begin; k < mine.end; k++) {
        double sum = 0;
        for (int64_t e = border.ptr[k]; e < border.ptr[k + 1]; e++)
            sum += border.val[e] * s->ghost_values[border.col[e]];
        job->product.y[s->border_row[k]] += job->product.alpha * sum;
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

/* One reduction, unless a rank has failed. With alpha = 0 a rank may not read its x, and so has
 * nothing to give to neighbours that need it. */
static spk_status agree_on_product(const spki_ranks *ranks, spk_status status, double alpha)
{
    enum { FAILS, SKIPS_X, READS_X, FACTS };
    double any[FACTS] = {status != SPK_OK || ranks->fault, alpha == 0, alpha != 0};
    spki_fold(ranks, SPKI_MOST, any, FACTS);
    if (status != SPK_OK || any[FAILS] != 0)
        return spki_agree(ranks, status);
    return any[SKIPS_X] == any[READS_X]
               ? SPKI_FAIL(SPK_INVALID_ARGUMENT, "alpha is 0 on only some of the ranks")
               : SPK_OK;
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
    job.parts = parts_of(a, spki_shared_count(p));
    if (status == SPK_OK && alpha != 0)
        spki_for_parts(job.parts, pack_share, &job);
    spki_halo_start(p, s->ghost_values);
    /* Agreeing only now lets MPI match the messages, which can then travel unattended. */
    status = agree_on_product(p->ranks, status, alpha);
    if (status == SPK_OK)
        spki_spmv_run(plan, &job.product);
    spki_halo_finish(p, s->ghost_values);
    if (status != SPK_OK || alpha == 0)
        return status;
    job.parts = parts_of(a, spki_entries(&s->border));
    spki_for_parts(job.parts, add_ghost_terms, &job);
    return SPK_OK;
}
