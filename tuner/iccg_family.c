/* Tuning iccg_solve(). The cost is the whole call, set-up and solve, to the default tolerance. */
#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/iccg/tune.h"
#include "spkernels.h"
#include "tuner/sparse_problems.h"

static const double TOLERANCE = 1e-8;

typedef struct {
    spki_system system;
    double *x;
    bool by_name;
    iccg_options options;
    bool is_default;
    int iterations;      /* of the last run */
    int iteration_limit; /* for the others, once the default has run */
} solve;

static bool is_number(const char *parameter)
{
    return strcmp(parameter, "colors") == 0 || strcmp(parameter, "threads") == 0;
}

static spk_status prepare(void *data, const char *choices)
{
    solve *s = data;
    spki_put_on_trial(choices);
    memset(s->x, 0, (size_t)s->system.n * sizeof *s->x);
    s->is_default = !*choices;
    s->options = (iccg_options){.max_iterations = s->is_default ? 0 : s->iteration_limit};
    spk_status status = SPK_OK;
    for (spki_setting choice; status == SPK_OK && spki_next_setting(&choices, &choice);)
        if (s->by_name && !is_number(choice.parameter))
            status = iccg_options_choose(&s->options, choice.parameter, choice.value);
    return status;
}

/* A monitor could watch the clock, but would slow Eisenstat's form by making it measure norms. */
static spk_status run(void *data)
{
    solve *s = data;
    const spki_system *a = &s->system;
    iccg_result result;
    const spk_status status =
        iccg_solve(a->n, a->row_ptr, a->col, a->val, a->b, s->x, &s->options, &result);
    s->iterations = result.iterations;
    if (s->is_default)
        s->iteration_limit = spki_hopeless_after(result.iterations);
    return status == SPK_NOT_CONVERGED && !s->is_default ? SPK_STOPPED : status;
}

static int iterations(void *data)
{
    return ((const solve *)data)->iterations;
}

static spk_status check(void *data)
{
    const solve *s = data;
    const double residual = spki_system_residual(&s->system, s->x);
    /* The library's residual is in double and this one in long double: they differ a little. */
    if (residual <= 1.05 * TOLERANCE)
        return SPK_OK;
    return SPKI_FAIL(SPK_UNSUPPORTED, "it reported success, and the residual is %.3g", residual);
}

/* Choices that change the number of iterations win or lose by a matrix's values, for which no
 * generated problem can vouch. They are left to iccg_tune(). */
static const iccg_options NOT_SEARCHED = {.ordering = ICCG_ORDER_NATURAL,
                                          .factor = ICCG_FACTOR_IC0,
                                          .precision = ICCG_PRECISION_DOUBLE,
                                          .colors = 1};

static spk_status describe(const solve *s, spki_region *region)
{
    const spki_system *a = &s->system;
    spk_matrix *matrix = NULL;
    iccg_solver *solver = NULL;
    spki_put_on_trial("");
    spk_status status = spk_matrix_from_symmetric_crs(a->n, a->row_ptr, a->col, a->val, &matrix);
    if (status == SPK_OK)
        status = iccg_create(matrix, NULL, &solver);
    if (status == SPK_OK)
        status = spki_offer_plans(solver, &NOT_SEARCHED, region);
    iccg_destroy(solver);
    spk_matrix_destroy(matrix);
    return status;
}

static spk_status open_solve(const spki_sample *problem, spki_region *region)
{
    solve *s = spki_alloc_zeroed(1, sizeof *s);
    if (!s)
        return SPK_OUT_OF_MEMORY;
    *region = (spki_region){
        .data = s, .prepare = prepare, .run = run, .check = check, .passes = iterations};
    s->by_name = problem->by_name;
    const spk_status status = spki_make_sparse_problem(problem, &s->system);
    if (status != SPK_OK)
        return status;
    s->x = spki_alloc(s->system.n, sizeof *s->x);
    return s->x ? describe(s, region) : SPK_OUT_OF_MEMORY;
}

static void close_solve(void *data)
{
    solve *s = data;
    spki_put_on_trial(NULL);
    if (!s)
        return;
    spki_system_free(&s->system);
    free(s->x);
    free(s);
}

const spki_family spki_iccg_family = {
    .operation = "iccg",
    .workloads = SPKI_SPARSE_WORKLOADS,
    .first_size = 1 << 14,
    .last_size = 1 << 24,
    .delay = 1,
    .numerical = (const char *const[]){"form", "format", NULL},
    .open = open_solve,
    .close = close_solve,
};
