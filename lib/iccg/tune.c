/* iccg_tune(). The cost is one solve: set-up is paid once, and counts only in the budget. */
#include "lib/iccg/tune.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "kernels/row.h"
#include "lib/autotune/budget.h"
#include "lib/autotune/tune_path.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/iccg/iterate.h"
#include "lib/iccg/solver.h"
#include "lib/iccg/tables.h"
#include "lib/profile/phase.h"

/* Less than this repays no contest: each turn sets up, and solves at least twice. */
enum { FEWEST_SOLVES = 80, LEAST_WORK = 5000000 };

static spk_status offer_table(const char *table, int current, spki_region *region)
{
    spk_status status = SPK_OK;
    const char *name;
    const int t = spki_iccg_find_table(table);
    for (int value = 1; status == SPK_OK && (name = spki_iccg_variant_name(t, value)); value++)
        if (value != current)
            status = spki_region_offer(region, table, name);
    return status;
}

/* The choices that decide the number of iterations come first: the best of the rest depends on
 * them. */
spk_status spki_offer_plans(const iccg_solver *solver, const iccg_options *fixed,
                            spki_region *region)
{
    static const int colors[] = {8, 50, 120};
    iccg_result plan;
    spk_status status = iccg_get_plan(solver, &plan);
    const struct {
        const char *name;
        int current, fixed;
    } tables[] = {{"factor", (int)plan.factor, (int)fixed->factor},
                  {"ordering", (int)plan.ordering, (int)fixed->ordering},
                  {"precision", (int)plan.precision, (int)fixed->precision},
                  {"form", (int)plan.form, (int)fixed->form},
                  {"format", (int)plan.format, (int)fixed->format},
                  {"layout", (int)plan.layout, (int)fixed->layout}};
    region->key = spki_iccg_key(solver);
    /* An iteration of the textbook method is a product, two sweeps and five vector operations. At
     * the least it reads the values once, and reads and writes three vectors. */
    const double entries = (double)spki_entries(solver->problem.a), n = solver->problem.a->rows;
    region->flops = 4 * entries + 10 * n;
    region->bytes = sizeof(double) * (entries + 6 * n);
    if (status == SPK_OK)
        status = spki_offer_threads(region, plan.threads);
    for (int i = 0; status == SPK_OK && i < SPKI_COUNT(tables); i++)
        if (!tables[i].fixed)
            status = offer_table(tables[i].name, tables[i].current, region);
    for (int i = 0; status == SPK_OK && !fixed->colors && i < SPKI_COUNT(colors); i++)
        status = spki_offer_number(region, "colors", colors[i]);
    return status;
}

typedef struct {
    iccg_solver *solver;
    iccg_options options; /* of each solve */
    const double *b;
    double *own_b;
    double *x, *local_x, *local_b, *made_up_b; /* one allocation */
    const char *choices;
    spki_plan plan; /* to move to */
    iccg_result result;
    int iteration_limit; /* once the first plan has run */
} trial;

static spk_status move(void *context)
{
    trial *t = context;
    return spki_solver_adopt(t->solver, &t->plan);
}

static spk_status choose(void *context)
{
    trial *t = context;
    const iccg_solver *s = t->solver;
    return spki_choose_plan(&s->problem, &s->options, t->choices, &t->plan);
}

static spk_status prepare(void *data, const char *choices)
{
    trial *t = data;
    char value[SPKI_NAME_ROOM];
    t->choices = choices;
    spk_status status = spki_solver_task(t->solver, choose, t);
    const iccg_ordering ordering = t->plan.chosen.ordering;
    const bool idle_colors = spki_find_choice(choices, "colors", value) &&
                             ordering != ICCG_ORDER_MC && ordering != ICCG_ORDER_CMRCM;
    const spki_ranks *ranks = spki_solver_ranks(t->solver);
    const bool is_idle = spki_fold_one(ranks, SPKI_LEAST, idle_colors) > 0;
    if (status == SPK_OK && t->iteration_limit > 0 && *choices && (is_idle || !t->plan.tuned))
        status = SPKI_FAIL(SPK_UNSUPPORTED, "the choices do not make a new, legal plan");
    status = spki_agree(ranks, status);
    return status == SPK_OK ? spki_solver_task(t->solver, move, t) : status;
}

static spk_status run(void *data)
{
    trial *t = data;
    const spk_status status = iccg_run(t->solver, t->b, t->x, &t->options, &t->result);
    if (t->iteration_limit > 0)
        return status == SPK_NOT_CONVERGED ? SPK_STOPPED : status;
    t->iteration_limit = spki_hopeless_after(t->result.iterations);
    if (t->options.max_iterations == 0 || t->options.max_iterations > t->iteration_limit)
        t->options.max_iterations = t->iteration_limit;
    return status;
}

static int iterations(void *data)
{
    return ((const trial *)data)->result.iterations;
}

/* The root of the ranks' sums of squares, which may themselves be past the range of a double. */
static long double root_of_sum(const spki_ranks *ranks, long double squares)
{
    const long double mine = sqrtl(squares);
    const double most = spki_fold_one(ranks, SPKI_MOST, (double)fminl(mine, DBL_MAX));
    if (!ranks || most == 0)
        return mine;
    return most * sqrtl(spki_fold_one(ranks, SPKI_SUM, (double)(squares / most / most)));
}

/* The solver has judged its residual against the tolerance. A plain loop confirms that residual. */
static spk_status confirm_residual(void *data)
{
    const trial *t = data;
    const spki_crs *a = t->solver->problem.a;
    const spki_ranks *ranks = spki_solver_ranks(t->solver);
    const spki_range own = spki_own_range(&t->solver->problem);
    double *x = spki_import_rows(&t->solver->problem, t->x, t->local_x);
    const double *b = spki_import_rows(&t->solver->problem, t->b, t->local_b);
    spki_update_ghosts(t->solver->problem.partition, x, sizeof *x);
    long double residual = 0, rounding = 0, norm = 0;
    for (int64_t i = own.begin; i < own.end; i++) {
        long double r = b[i], magnitude = 0;
        norm += r * r;
        for (int64_t e = a->ptr[i]; e < a->ptr[i + 1]; e++) {
            const long double term = (long double)a->val[e] * x[a->col[e]];
            r -= term;
            magnitude += fabsl(term);
        }
        residual += r * r;
        rounding += magnitude * magnitude;
    }
    const long double claimed = (t->result.residual + t->result.removed) * root_of_sum(ranks, norm);
    const long double allowed = 1.05L * claimed + 4 * DBL_EPSILON * root_of_sum(ranks, rounding);
    if (root_of_sum(ranks, residual) <= allowed)
        return SPK_OK;
    return SPKI_FAIL(SPK_UNSUPPORTED, "a plain loop does not confirm the residual of %.3g",
                     t->result.residual);
}

static spk_status check(void *data)
{
    return spki_with_team(1, confirm_residual, data);
}

/* b = A times a rough vector, which is consistent even if A is singular. */
static spk_status make_up_b(void *context)
{
    const trial *t = context;
    const spki_crs *a = t->solver->problem.a;
    const spki_range own = spki_own_range(&t->solver->problem);
    for (int32_t i = 0; i < a->rows; i++) {
        const double row = (double)spki_global_row(t->solver->problem.partition, i);
        t->x[i] = 1 + sin(row * row);
    }
    for (int64_t i = own.begin; i < own.end; i++)
        t->made_up_b[i - own.begin] = spki_row_product(
            a->ptr[i + 1] - a->ptr[i], a->col + a->ptr[i], a->val + a->ptr[i], t->x);
    spki_to_callers_rows(t->solver->problem.partition, t->made_up_b);
    return SPK_OK;
}

static spk_status catch_up(void *solver)
{
    return spki_solver_catch_up(solver);
}

static spk_status open_trial(trial *t, spki_region *region)
{
    iccg_solver *s = t->solver;
    const int n = spki_solver_rows(s);
    /* The first solve on a plan touches new memory, and may move on to a stronger one. */
    *region =
        (spki_region){.warm_ups = 1, .data = t, .prepare = prepare, .run = run, .check = check};
    region->passes = iterations;
    region->ranks = spki_solver_ranks(s);
    t->options.use_initial_guess = t->options.history_length = 0;
    t->options.history = NULL;
    t->options.monitor = NULL;
    spk_status status = spki_solver_task(s, catch_up, s);
    if (status == SPK_OK && t->b)
        status = spki_solver_fetch(s, t->b, n, &t->own_b);
    const int64_t rows = s->problem.a->rows;
    t->x = spki_alloc(4 * rows, sizeof *t->x);
    status = spki_agree(region->ranks, status == SPK_OK && !t->x ? SPK_OUT_OF_MEMORY : status);
    if (status != SPK_OK)
        return status;
    t->local_x = t->x + rows;
    t->local_b = t->x + 2 * rows;
    t->made_up_b = t->x + 3 * rows;
    (void)spki_with_team(1, make_up_b, t); /* on all ranks, though only some may want it */
    t->b = t->own_b ? t->own_b : t->b;
    t->b = t->b ? t->b : t->made_up_b;
    return spki_offer_plans(s, &s->plan.wanted, region);
}

spk_status spki_trial_solve_open(spk_matrix *a, spki_region *region)
{
    trial *t = region->data = spki_alloc_zeroed(1, sizeof *t);
    const spk_status status = t ? iccg_create(a, NULL, &t->solver) : SPK_OUT_OF_MEMORY;
    return status == SPK_OK ? open_trial(t, region) : status;
}

void spki_trial_solve_close(void *data)
{
    trial *t = data;
    if (!t)
        return;
    iccg_destroy(t->solver);
    free(t->x);
    free(t->own_b);
    free(t);
}

static spk_status search(trial *t, int expected_solves)
{
    iccg_solver *s = t->solver;
    spki_region region;
    spki_record record = {0};
    spk_status status = spki_agree(spki_solver_ranks(s), open_trial(t, &region));
    if (status != SPK_OK)
        return status;
    const spki_plan before = s->plan;
    status = spki_tune_for_calls(&region, *s->tuned ? s->tuned : NULL, expected_solves, &record);
    if (status != SPK_OK || record.threads == 0) {
        t->plan = before;
        const spk_status restored = spki_solver_task(s, move, t);
        return status == SPK_OK ? restored : status;
    }
    memcpy(s->tuned, record.choices, sizeof s->tuned);
    t->iteration_limit = 0;
    status = prepare(t, s->tuned);
    /* What suits named options says nothing of the automatic ones. */
    bool named = false;
    for (int table = 0; table < SPKI_ICCG_TABLES; table++)
        named |= spki_get_choice(&s->plan.wanted, table) != 0;
    if (status != SPK_OK || spki_fold_one(region.ranks, SPKI_MOST, named) > 0)
        return status;
    return spki_save_for_ranks(region.ranks, &record);
}

spk_status iccg_tune(iccg_solver *solver, const double *b, int expected_solves)
{
    SPKI_PHASE("iccg_tune");
    if (!solver)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the solver is NULL");
    spk_status status =
        spki_agree_on_calls(spki_solver_ranks(solver), "expected_solves", &expected_solves);
    if (status != SPK_OK)
        return status;
    /* A plan chosen by the clock would not be reproducible. */
    if (expected_solves < FEWEST_SOLVES || solver->options.reproducible ||
        solver->plan.chosen.device == SPK_DEVICE_GPU ||
        spki_iccg_key(solver).size <= LEAST_WORK / expected_solves)
        return SPK_OK;
    trial t = {.solver = solver, .options = solver->options, .b = b};
    status = search(&t, expected_solves);
    free(t.x);
    free(t.own_b);
    return status;
}
