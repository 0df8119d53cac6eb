/* What all factors share: their life, and the way out of a breakdown. */
#include "lib/iccg/factor.h"

#include <string.h>

#include "lib/core/memory.h"
#include "lib/profile/phase.h"

static bool needs_block(const spki_factor *factor, const spki_problem *problem)
{
    return problem->partition && !spki_spans_ranks(factor->method) &&
           !factor->method->has_no_sweeps;
}

static spk_status allocate_like(spki_crs *copy, const spki_crs *a)
{
    *copy = (spki_crs){.rows = a->rows, .cols = a->cols};
    copy->ptr = spki_alloc((int64_t)a->rows + 1, sizeof *copy->ptr);
    copy->col = spki_alloc(spki_entries(a), sizeof *copy->col);
    copy->val = spki_alloc(spki_entries(a), sizeof *copy->val);
    return copy->ptr && copy->col && copy->val ? SPK_OK : SPK_OUT_OF_MEMORY;
}

/* The problem as the factor sees it: all of it, or this rank's block as if it stood alone. */
static spki_problem view_of(const spki_factor *factor, const spki_problem *problem)
{
    spki_problem view = *problem;
    if (!needs_block(factor, problem))
        return view;
    const spki_crs a = *problem->a, block = factor->block;
    const spki_range own = problem->partition->own;
    int64_t kept = block.ptr[0] = 0;
    for (int32_t i = 0; i < a.rows; block.ptr[++i] = kept) {
        const spki_range columns = i >= own.begin && i < own.end ? own : (spki_range){i, i + 1};
        for (int64_t e = a.ptr[i]; e < a.ptr[i + 1]; e++) {
            block.col[kept] = a.col[e];
            block.val[kept] = a.val[e];
            kept += a.col[e] >= columns.begin && a.col[e] < columns.end;
        }
    }
    view.a = &factor->block;
    view.partition = NULL;
    return view;
}

static void find_pivots(spki_attempt *attempt)
{
    /* Manteuffel's remedy. Past the last of these, SSOR is the better preconditioner. */
    static const double shifts[] = {0, 0.001, 0.004, 0.016, 0.064, 0.25};
    spki_factor *factor = attempt->factor;
    const spki_goods legacies = {1, {factor->work}, factor->method->legacy, NULL};
    factor->fell_to_ssor = false;
    for (int k = 0; k < SPKI_COUNT(shifts); k++) {
        factor->shift = attempt->shift = shifts[k];
        attempt->broke_down = false;
        spki_schedule_walk_together(attempt->schedule, legacies.element_bytes ? &legacies : NULL,
                                    factor->method->eliminate, attempt);
        if (spki_fold_one(spki_ranks_of(attempt->problem->partition), SPKI_MOST,
                          attempt->broke_down) == 0)
            return;
    }
    spki_fall_to_ssor(attempt);
}

static void share_outcome(spki_factor *factor, const spki_partition *partition)
{
    double worst[] = {factor->shift, factor->fell_to_ssor};
    spki_fold(spki_ranks_of(partition), SPKI_MOST, worst, SPKI_COUNT(worst));
    factor->shift = worst[0];
    factor->fell_to_ssor = worst[1] > 0;
    spki_update_ghosts(partition, factor->scale, sizeof *factor->scale);
}

void spki_factor_compute(spki_factor *factor, const spki_problem *problem,
                         const spki_schedule *schedule)
{
    const spki_problem view = view_of(factor, problem);
    find_pivots(&(spki_attempt){.problem = &view, .schedule = schedule, .factor = factor});
    share_outcome(factor, problem->partition);
}

static spk_status analyse(spki_factor *factor, const spki_problem *problem,
                          const spki_schedule *schedule)
{
    factor->scale = spki_alloc(schedule->n, sizeof *factor->scale);
    if (!factor->scale ||
        (needs_block(factor, problem) && allocate_like(&factor->block, problem->a) != SPK_OK))
        return SPK_OUT_OF_MEMORY;
    const spki_problem view = view_of(factor, problem);
    spki_attempt attempt = {.problem = &view, .schedule = schedule, .factor = factor};
    factor->entries = view.a;
    return factor->method->analyse ? factor->method->analyse(&attempt) : SPK_OK;
}

spk_status spki_factor_create(spki_factor *factor, const spki_factor_method *method,
                              const iccg_options *plan, spki_isa isa, const spki_problem *problem,
                              const spki_schedule *schedule)
{
    SPKI_PHASE("iccg_factor");
    *factor = (spki_factor){.method = method,
                            .isa = isa,
                            .fill_level = plan->fill_level,
                            .relaxation = plan->relaxation,
                            .drop_tolerance = plan->drop_tolerance};
    const spk_status status =
        spki_agree(spki_ranks_of(problem->partition), analyse(factor, problem, schedule));
    if (status == SPK_OK && method->eliminate)
        spki_factor_compute(factor, problem, schedule);
    else if (status == SPK_OK)
        share_outcome(factor, problem->partition);
    if (problem->one_off) { /* the back end can have this memory while it is still paged in */
        free(factor->work);
        factor->work = NULL;
    }
    return status;
}

static void copy_columns(void *context, int part)
{
    const spki_attempt *attempt = context;
    const spki_crs *a = attempt->problem->a;
    const spki_range mine = spki_share(spki_entries(a), part, attempt->schedule->parts);
    memcpy(attempt->factor->own.col + mine.begin, a->col + mine.begin,
           (size_t)(mine.end - mine.begin) * sizeof *a->col);
}

spk_status spki_copy_pattern(spki_attempt *attempt)
{
    const spki_crs *a = attempt->problem->a;
    spki_crs *own = &attempt->factor->own;
    if (allocate_like(own, a) != SPK_OK)
        return SPK_OUT_OF_MEMORY;
    memcpy(own->ptr, a->ptr, ((size_t)a->rows + 1) * sizeof *a->ptr);
    spki_for_parts(attempt->schedule->parts, copy_columns, attempt);
    attempt->factor->entries = own;
    return SPK_OK;
}

static void copy_matrix(void *context, int part, spki_range ranks)
{
    const spki_attempt *attempt = context;
    const spki_crs *a = attempt->problem->a, *own = &attempt->factor->own;
    spki_factor_ssor.eliminate(context, part, ranks);
    for (int64_t k = ranks.begin; k < ranks.end && own->val; k++) {
        const int32_t i = attempt->schedule->order[k];
        for (int64_t e = own->ptr[i]; e < own->ptr[i + 1]; e++) {
            const int64_t source = spki_find_entry(a, i, own->col[e]);
            own->val[e] = source < 0 ? 0 : a->val[source];
        }
    }
}

void spki_fall_to_ssor(spki_attempt *attempt)
{
    attempt->factor->shift = 0;
    attempt->factor->fell_to_ssor = true;
    spki_schedule_walk(attempt->schedule, copy_matrix, attempt);
}

void spki_factor_free(spki_factor *factor)
{
    free(factor->scale);
    free(factor->first_later);
    free(factor->work);
    spki_crs_free(&factor->own);
    spki_crs_free(&factor->block);
    *factor = (spki_factor){0};
}
