/* Each allocation fails in turn. The sanitizers' build finds any leak. */
#include "lib/iccg/tables.h"
#include "tests/iccg/solving.h"

/* A solve that finds no room for a stronger plan carries on with the one it had. */
static bool carried_on;

/* Repeats `attempt` with each of its allocations failing, and at last with none. */
static void fail_each(const spki_system *s, iccg_options options,
                      spk_status (*attempt)(const spki_system *, const iccg_options *))
{
    for (long nth = 1;; nth++) {
        test_case("%d rows, allocation %ld", s->n, nth);
        test_fail_allocation(nth);
        carried_on = false;
        const spk_status status = attempt(s, &options);
        if (test_allocation_count() < nth) {
            CHECK_OK(status);
            test_fail_allocation(0);
            return;
        }
        CHECK_STATUS(status, carried_on ? SPK_OK : SPK_OUT_OF_MEMORY);
    }
}

static spk_status solve_once(const spki_system *s, const iccg_options *options)
{
    const solution got = solved(s, *options, NULL);
    const spk_status status = got.status;
    carried_on = status != SPK_OUT_OF_MEMORY && got.result.replans > 0;
    if (status == SPK_OUT_OF_MEMORY)
        CHECK_MESSAGE("out of memory");
    return status == SPK_STAGNATED && options->rtol < 1e-16 ? SPK_OK : status;
}

TEST(allocations, a_solve_fails_cleanly_with_every_variant)
{
    spki_random random = {1};
    const spki_system s = random_graph(60, &random), blocks = generated(spki_make_elastic, 2);
    for (int t = 0; t < SPKI_ICCG_TABLES; t++) {
        const char *table = spki_iccg_table_name(t);
        for (int k = 0; spk_variant_name(table, k); k++) {
            iccg_options options = {0};
            CHECK_OK(iccg_options_choose(&options, table, spk_variant_name(table, k)));
            fail_each(options.factor == ICCG_FACTOR_BDIC ? &blocks : &s, options, solve_once);
        }
    }
}

TEST(allocations, a_solve_fails_cleanly_on_its_rarer_paths)
{
    const spki_system large = held_grid(LARGE), small = held_grid(6), floats = floating_grid(6, 1);
    fail_each(&large, (iccg_options){.threads = 2, .rtol = 0.1}, solve_once);
    fail_each(&small, (iccg_options){.precision = ICCG_PRECISION_MIXED, .rtol = 1e-18}, solve_once);
    fail_each(&floats, (iccg_options){.null_space = floats.b, .null_vectors = 1}, solve_once);
}

/* A step that ran out of memory succeeds when tried again, and the handle is none the worse. */
#define RETRY(call)                             \
    do {                                        \
        if ((call) == SPK_OUT_OF_MEMORY) {      \
            CHECK_MESSAGE("out of memory");     \
            status = SPK_OUT_OF_MEMORY;         \
            CHECK((call) != SPK_OUT_OF_MEMORY); \
        }                                       \
    } while (0)

static spk_status live_a_life(const spki_system *s, const iccg_options *options)
{
    spk_status status = SPK_OK;
    const spki_system lower = triangle_of(s, -1);
    spk_matrix *a;
    iccg_solver *solver;
    RETRY(spk_matrix_from_crs(s->n, s->n, lower.row_ptr, lower.col, lower.val, &a));
    RETRY(iccg_create(a, options, &solver));
    double *columns = random_vector(3 * s->n, 1), *x = filled(3 * s->n, 0);
    RETRY(iccg_run_many(solver, 3, columns, s->n, x, s->n, NULL, NULL));
    CHECK_OK(spk_matrix_set_values(a, lower.val));
    RETRY(iccg_keep_factor(solver));
    RETRY(iccg_precondition(solver, s->b, x));
    RETRY(iccg_refactor(solver));
    RETRY(iccg_run(solver, s->b, x, &(iccg_options){.rtol = 1e-18}, NULL));
    RETRY(iccg_run(solver, s->b, x, NULL, NULL));
    CHECK_AT_MOST(spki_system_residual(s, x), 1e-8);
    iccg_destroy(solver);
    spk_matrix_destroy(a);
    return status;
}

TEST(allocations, a_handle_outlives_any_failure)
{
    spki_system s = generated(spki_make_hex27, 4);
    fail_each(&s, (iccg_options){.precision = ICCG_PRECISION_MIXED}, live_a_life);
    fail_each(&s, (iccg_options){.factor = ICCG_FACTOR_IC0}, live_a_life);
    const spki_system floats = floating_grid(4, 1);
    s = side_by_side(&s, &floats);
    s.b = product(&s, random_vector(s.n, 1));
    fail_each(&s, (iccg_options){0}, live_a_life);
}

static spk_status multiply_with_every_variant(const spki_system *s, const iccg_options *options)
{
    spk_status status = SPK_OK;
    const spki_system upper = triangle_of(s, 1);
    spk_matrix *a;
    RETRY(spk_matrix_from_symmetric_crs(s->n, upper.row_ptr, upper.col, upper.val, &a));
    CHECK_OK(spk_matrix_set_threads(a, options->threads));
    for (int k = 0; spk_variant_name("spmv", k); k++) {
        double *y = filled(s->n, NAN);
        RETRY(spk_matrix_set_variant(a, spk_variant_name("spmv", k)));
        RETRY(spk_spmv(a, 1, s->b, 0, y));
        CHECK(error_in(s->n, y, product(s, s->b)) == 0);
    }
    spk_matrix_destroy(a);
    return status;
}

TEST(allocations, a_matrix_outlives_any_failure)
{
    EACH_SIDE (m) {
        const spki_system s = held_grid(m);
        fail_each(&s, (iccg_options){.threads = 2}, multiply_with_every_variant);
    }
}
