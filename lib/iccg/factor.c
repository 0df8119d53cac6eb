/* What all factors share: their life, and the way out of a breakdown. */
#include "lib/iccg/factor.h"

#include <string.h>

#include "lib/core/memory.h"
#include "lib/profile/phase.h"

spk_status spki_factor_create(spki_factor *factor, const spki_factor_method *method,
                              const iccg_options *plan, spki_isa isa, const spki_problem *problem,
                              const spki_schedule *schedule)
{
    SPKI_PHASE("iccg_factor");
    *factor = (spki_factor){.method = method,
                            .entries = problem->a,
                            .isa = isa,
                            .fill_level = plan->fill_level,
                            .relaxation = plan->relaxation,
                            .drop_tolerance = plan->drop_tolerance};
    factor->scale = spki_alloc(schedule->n, sizeof *factor->scale);
    if (!factor->scale)
        return SPK_OUT_OF_MEMORY;
    spki_attempt attempt = {.problem = problem, .schedule = schedule, .factor = factor};
    const spk_status status = method->analyse ? method->analyse(&attempt) : SPK_OK;
    if (status == SPK_OK && method->eliminate)
        spki_factor_compute(factor, problem, schedule);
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
    *own = (spki_crs){.rows = a->rows, .cols = a->cols};
    own->ptr = spki_alloc((int64_t)a->rows + 1, sizeof *own->ptr);
    own->col = spki_alloc(spki_entries(a), sizeof *own->col);
    own->val = spki_alloc(spki_entries(a), sizeof *own->val);
    if (!own->ptr || !own->col || !own->val)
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

void spki_factor_compute(spki_factor *factor, const spki_problem *problem,
                         const spki_schedule *schedule)
{
    /* Manteuffel's remedy. Past the last of these, SSOR is the better preconditioner. */
    static const double shifts[] = {0, 0.001, 0.004, 0.016, 0.064, 0.25};
    spki_attempt attempt = {.problem = problem, .schedule = schedule, .factor = factor};
    factor->fell_to_ssor = false;
    for (int k = 0; k < SPKI_COUNT(shifts); k++) {
        factor->shift = attempt.shift = shifts[k];
        attempt.broke_down = false;
        spki_schedule_walk(schedule, factor->method->eliminate, &attempt);
        if (!attempt.broke_down)
            return;
    }
    spki_fall_to_ssor(&attempt);
}

void spki_factor_free(spki_factor *factor)
{
    free(factor->scale);
    free(factor->first_later);
    free(factor->work);
    spki_crs_free(&factor->own);
    *factor = (spki_factor){0};
}
