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

spk_status spki_problem_open(spki_problem *problem, spk_matrix *given, int parts, bool one_off,
                             const iccg_options *options)
{
    SPKI_PHASE("iccg_survey");
    *problem = (spki_problem){
        .given = spki_matrix_retain(given), .a = &given->crs, .one_off = one_off, .parts = parts};
    spki_isa isa;
    spk_status status = spki_choose_isa(&isa);
    if (status != SPK_OK)
        return status;
    problem->kernels = kernels[isa];
    problem->survey.diagonal = spki_alloc(given->crs.rows, sizeof(double));
    if (!problem->survey.diagonal)
        return SPK_OUT_OF_MEMORY;
    status = spki_null_space_declare(&problem->null_space, given->crs.rows, problem->partition,
                                     parts, options);
    bool needs_completing = false;
    if (status == SPK_OK)
        status = examine(problem, &needs_completing);
    if (status != SPK_OK || !needs_completing)
        return status;
    status = spki_matrix_complete(given, (spki_matrix_use){parts, one_off}, &problem->completed);
    if (status != SPK_OK)
        return status;
    problem->a = &problem->completed->crs;
    return examine(problem, &needs_completing);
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
