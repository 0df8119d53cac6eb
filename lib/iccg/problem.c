#include "lib/iccg/problem.h"

#include "lib/core/machine.h"
#include "lib/core/memory.h"
#include "lib/profile/phase.h"

static const spki_row_kernels *const kernels[] = {SPKI_EACH_ISA(SPKI_LIST_ADDRESS, spki_rows)};

static spk_status examine(spki_problem *problem, bool *needs_completing)
{
    spk_status status =
        spki_survey_matrix(problem->kernels, problem->a, problem->partition, problem->given->base,
                           problem->parts, &problem->survey, needs_completing);
    if (status == SPK_OK && !*needs_completing)
        status = spki_null_space_find(&problem->null_space, problem->a, &problem->survey);
    problem->revision = problem->given->revision;
    return status;
}

static spk_status equip(spki_problem *problem)
{
    spki_isa isa;
    const spk_status status = spki_choose_isa(&isa);
    if (status != SPK_OK)
        return status;
    problem->kernels = kernels[isa];
    problem->survey.diagonal = spki_alloc(problem->a->rows, sizeof(double));
    return problem->survey.diagonal ? SPK_OK : SPK_OUT_OF_MEMORY;
}

/* A rank holds both ends of each entry that joins it to another, so it completes its part alone. */
static spk_status complete(spki_problem *problem)
{
    const spki_matrix_use use = {problem->parts, problem->one_off};
    const spk_status status =
        spki_agree(spki_ranks_of(problem->partition),
                   spki_matrix_complete(problem->given, use, &problem->completed));
    if (status != SPK_OK)
        return status;
    problem->a = &problem->completed->crs;
    problem->total_entries = spki_count_entries(problem->a, problem->partition);
    bool needs_completing;
    return examine(problem, &needs_completing);
}

spk_status spki_problem_open(spki_problem *problem, spk_matrix *given, int parts, bool one_off,
                             const iccg_options *options)
{
    SPKI_PHASE("iccg_survey");
    const spki_partition *p = given->partition;
    *problem = (spki_problem){.given = spki_matrix_retain(given),
                              .a = &given->crs,
                              .partition = p,
                              .total_entries = spki_whole_entries(&given->crs, p),
                              .one_off = one_off,
                              .parts = parts};
    spk_status status = spki_agree(spki_ranks_of(p), equip(problem));
    if (status == SPK_OK)
        status = spki_null_space_declare(&problem->null_space, given->crs.rows, p, parts, options);
    bool needs_completing = false;
    if (status == SPK_OK)
        status = examine(problem, &needs_completing);
    return status == SPK_OK && needs_completing ? complete(problem) : status;
}

spk_status spki_problem_refresh(spki_problem *problem)
{
    bool needs_completing;
    spk_status status = SPK_OK;
    if (problem->completed)
        status = spk_matrix_set_values(problem->completed, problem->given->crs.val);
    return status == SPK_OK ? examine(problem, &needs_completing) : status;
}

void spki_problem_free(spki_problem *problem)
{
    spki_null_space_free(&problem->null_space);
    free(problem->survey.diagonal);
    spk_matrix_destroy(problem->completed);
    spk_matrix_destroy(problem->given);
    *problem = (spki_problem){0};
}
