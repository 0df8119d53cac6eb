/* Building a plan: sharing out the matrix, and packing each share on the thread that will use it.
 */
#include "lib/sparse/spmv_plan.h"

#include "lib/core/memory.h"
#include "lib/profile/phase.h"

/* A share starts at an entry, and its whole rows at `row`. */
typedef struct {
    int32_t row;
    int64_t entry;
} boundary;

static boundary find_boundary(const spki_crs *a, int part, int parts)
{
    enum { LINE_ROWS = 8, SHORTEST_CUT = 4096 };
    if (part == 0 || part == parts)
        return part ? (boundary){a->rows, spki_entries(a)} : (boundary){0, 0};
    const spki_range work = spki_share(spki_entries(a) + a->rows, part, parts);
    const int64_t slack = (work.end - work.begin) / 32;
    const int32_t row = (int32_t)spki_share_rows(a, part, parts).begin;
    const int64_t length = row > 0 ? a->ptr[row] - a->ptr[row - 1] : 0;
    if (length > slack && length >= SHORTEST_CUT)
        return (boundary){row, work.begin - (row - 1)};
    /* Stores to y then fill whole cache lines, if y is aligned. */
    const int32_t aligned = row - row % LINE_ROWS;
    const bool near = a->ptr[row] - a->ptr[aligned] + LINE_ROWS <= slack;
    return near ? (boundary){aligned, a->ptr[aligned]} : (boundary){row, a->ptr[row]};
}

/* The upper quartile of a few rows leaves out those that reach unusually far. */
static int64_t find_lead(const spki_crs *a, int32_t begin, int32_t end)
{
    enum { SAMPLES = 16, MARGIN = 3 * SPKI_SORT_WINDOW };
    uint64_t reach[SAMPLES] = {0};
    for (int32_t k = 0; k < SAMPLES && begin < end; k++) {
        const int32_t row = begin + spki_golden_sample(k, end - begin);
        const int32_t last = a->ptr[row] < a->ptr[row + 1] ? a->col[a->ptr[row + 1] - 1] : 0;
        reach[k] = last > row ? (uint64_t)(last - row) : 0;
    }
    spki_sort_keys(reach, SAMPLES);
    return (int64_t)reach[3 * SAMPLES / 4] + MARGIN;
}

static void share_out(const spki_crs *a, spki_spmv *plan)
{
    const int ahead = spki_spmv_is_large(spki_entries(a)) ? plan->chosen.packing->ahead : 0;
    boundary from = {0, 0};
    for (int part = 0; part < plan->chosen.parts; part++) {
        boundary to = find_boundary(a, part + 1, plan->chosen.parts);
        to = to.row < from.row ? from : to;
        const bool cut = to.entry < a->ptr[to.row], inside = cut && to.row == from.row;
        const int32_t end = to.row - (cut && !inside);
        plan->share[part] = (spki_spmv_share){
            .rows = {.begin = from.row,
                     .end = end,
                     .ahead = ahead,
                     .lead = ahead ? find_lead(a, from.row, end) : 0},
            .head = {from.entry, inside ? to.entry : a->ptr[from.row]},
            .tail = {inside ? to.entry : a->ptr[end], to.entry},
        };
        plan->cuts_rows |= cut;
        from = to;
    }
}

typedef struct {
    spki_spmv *plan;
    spki_view view;
} packing;

static void pack_share(void *context, int part)
{
    const packing *job = context;
    const spki_spmv_packing *how = job->plan->chosen.packing;
    spki_spmv_share *share = &job->plan->share[part];
    share->status = how->pack(how->format, job->view, share);
}

static spk_status pack(const spki_crs *a, spki_spmv *plan)
{
    packing job = {plan, {.a = a, .width = a->cols, .lanes = plan->chosen.kernels->lanes}};
    if (plan->chosen.packing->format) {
        plan->slot = job.view.slot = spki_alloc(spki_entries(a), sizeof *job.view.slot);
        if (!job.view.slot)
            return SPK_OUT_OF_MEMORY;
    }
    spki_for_parts(plan->chosen.parts, pack_share, &job);
    for (int part = 0; part < plan->chosen.parts; part++)
        if (plan->share[part].status != SPK_OK)
            return spki_pack_failure(plan->share[part].status);
    return SPK_OK;
}

spk_status spki_spmv_build(const spki_crs *a, const spki_spmv_choice *choice, bool changing,
                           spki_spmv **out)
{
    SPKI_PHASE("spk_spmv_pack");
    spki_spmv *plan = spki_alloc(1, sizeof *plan + (size_t)choice->parts * sizeof *plan->share);
    if (!plan)
        return SPK_OUT_OF_MEMORY;
    *plan = (spki_spmv){.chosen = *choice};
    share_out(a, plan);
    const spk_status status = choice->packing->pack ? pack(a, plan) : SPK_OK;
    if (!changing) {
        free(plan->slot);
        plan->slot = NULL;
    }
    if (status == SPK_OK)
        *out = plan;
    else
        spki_spmv_destroy(plan);
    return status;
}

typedef struct {
    const spki_crs *a;
    const spki_spmv *plan;
} refilling;

static void refill_share(void *context, int part)
{
    const refilling *job = context;
    spki_fill_slices(job->a, job->plan->slot, &job->plan->share[part]);
}

void spki_spmv_refill(const spki_crs *a, const spki_spmv *plan)
{
    SPKI_PHASE("spk_spmv_refill");
    spki_for_parts(plan->chosen.parts, refill_share, &(refilling){a, plan});
}

int64_t spki_spmv_bytes(const spki_crs *a, const spki_spmv *plan)
{
    if (!plan->chosen.packing->pack)
        return spki_plain_bytes(a, 0, a->rows);
    int64_t bytes = 0;
    for (const spki_spmv_share *s = plan->share; s < plan->share + plan->chosen.parts; s++)
        bytes += spki_pack_bytes(&s->pack) + s->other_bytes +
                 12 * (s->head.end - s->head.begin + s->tail.end - s->tail.begin);
    return bytes;
}

void spki_spmv_destroy(spki_spmv *plan)
{
    for (int part = 0; plan && part < plan->chosen.parts; part++) {
        spki_pack_free(&plan->share[part].pack);
        free(plan->share[part].rows.turn);
        free(plan->share[part].rows.long_rows);
    }
    free(plan ? plan->slot : NULL);
    free(plan);
}
