/* Every plan that can be asked for by name, against plain dense factors. */
#include <stdio.h>

#include "lib/iccg/tables.h"
#include "tests/iccg/solving.h"

#define RELAXATION 0.6

/* M = (D + F) D^-1 (D + F^T), by Gaussian elimination with the fill dropped: D on the diagonal of
 * the result, and F beside it. */
static double *dense_factor(const spki_system *s, iccg_factor factor)
{
    const int n = s->n;
    double *f = filled(n * n, 0);
    for (int i = 0; i < n; i++)
        for (int e = s->row_ptr[i]; e < s->row_ptr[i + 1]; e++)
            f[i * n + s->col[e]] = factor == ICCG_FACTOR_JACOBI && s->col[e] != i ? 0 : s->val[e];
    for (int k = 0; k < n && factor != ICCG_FACTOR_SSOR; k++) {
        for (int i = k + 1; i < n; i++) {
            for (int j = k + 1; j < n && f[i * n + k] != 0; j++) {
                const double fill = f[i * n + k] * f[k * n + j] / f[k * n + k];
                if (i == j || (factor == ICCG_FACTOR_IC0 && f[i * n + j] != 0))
                    f[i * n + j] -= fill;
                else if (factor == ICCG_FACTOR_RMIC)
                    f[i * n + i] -= RELAXATION * fill;
            }
        }
    }
    return f;
}

TEST(variants, factors_match_dense_elimination)
{
    static const iccg_factor known[] = {ICCG_FACTOR_IC0, ICCG_FACTOR_DIC, ICCG_FACTOR_SSOR,
                                        ICCG_FACTOR_RMIC, ICCG_FACTOR_JACOBI};
    spki_random random = {1};
    for (int trial = 0; trial < 30; trial++) {
        spki_system s = trial == 0   ? held_grid(7)
                        : trial == 1 ? arrow(90, 0)
                                     : random_graph(1 + spki_random_below(&random, 80), &random);
        s.val = times(s.row_ptr[s.n], s.val, trial % 3 == 2 ? -1 : 1);
        for (int k = 0; k < SPKI_COUNT(known); k++) {
            test_case("trial %d, factor %d", trial, (int)known[k]);
            const iccg_options options = {
                .ordering = ICCG_ORDER_NATURAL, .factor = known[k], .relaxation = RELAXATION};
            CHECK_AT_MOST(error_in(s.n, preconditioned_by(&s, options),
                                   dense_solve(s.n, dense_factor(&s, known[k]), s.b)),
                          1e-12);
        }
    }
}

TEST(variants, an_ordering_gives_the_factor_of_the_renumbered_matrix)
{
    spki_random random = {2};
    for (int value = 1; spk_variant_name("ordering", value - 1); value++) {
        test_case("%s", spk_variant_name("ordering", value - 1));
        const spki_system s = random_graph(70, &random);
        const iccg_options options = {
            .ordering = (iccg_ordering)value, .factor = ICCG_FACTOR_IC0, .colors = 4, .threads = 1};
        const spki_crs graph = graph_of(&s);
        spki_schedule schedule = {0};
        REQUIRE_OK(spki_ordering_of(options.ordering)(
            &(spki_ordering_request){.graph = &graph, .parts = 1, .colors = 4}, &schedule));
        const spki_system moved = renumbered(&s, schedule.rank);
        const double *z = dense_solve(s.n, dense_factor(&moved, ICCG_FACTOR_IC0), moved.b);
        double *expected = filled(s.n, 0);
        for (int i = 0; i < s.n; i++)
            expected[i] = z[schedule.rank[i]];
        spki_schedule_free(&schedule);
        CHECK_AT_MOST(error_in(s.n, preconditioned_by(&s, options), expected), 1e-12);
    }
}

static int rows_in(const char *table)
{
    int rows = 1;
    while (spk_variant_name(table, rows))
        rows++;
    return rows;
}

static int plan_count(void)
{
    int plans = 1;
    for (int t = 0; t < SPKI_ICCG_TABLES; t++)
        plans *= rows_in(spki_iccg_table_name(t));
    return plans;
}

/* Reads `number` as one digit for each of the solver's tables. */
static iccg_options plan_numbered(int number, int threads)
{
    iccg_options options = {.threads = threads, .colors = 5, .relaxation = RELAXATION};
    char names[200] = "";
    for (int t = 0, used = 0; t < SPKI_ICCG_TABLES; t++) {
        const char *table = spki_iccg_table_name(t);
        const char *name = spk_variant_name(table, number % rows_in(table));
        CHECK_OK(iccg_options_choose(&options, table, name));
        used += snprintf(names + used, sizeof names - (size_t)used, " %.20s", name);
        number /= rows_in(table);
    }
    test_case("%s, %d threads:%s", getenv("SPK_ISA"), threads, names);
    return options;
}

/* How a plan stores and applies its factor must not change the factor, so its first iterates are
 * those of the plainest plan. Returns whether the plan is legal. */
static bool check_plan(const spki_system *s, iccg_options plan)
{
    const solution got = solved(s, plan, NULL);
    if (got.status == SPK_UNSUPPORTED) {
        CHECK(plan.form != ICCG_FORM_PLAIN || plan.format == ICCG_FORMAT_ELL ||
              plan.factor == ICCG_FACTOR_BDIC || plan.factor == ICCG_FACTOR_ICK);
        return false;
    }
    CHECK_OK(got.status);
    CHECK(got.result.layout == plan.layout && got.result.format == plan.format);
    CHECK(got.result.form == plan.form && got.result.precision == plan.precision);
    CHECK(got.result.factor == plan.factor);
    CHECK(got.result.ordering == plan.ordering || plan.factor == ICCG_FACTOR_JACOBI);

    plan.max_iterations = 2;
    iccg_options plainest = plan;
    plainest.layout = ICCG_LAYOUT_COALESCED;
    plainest.format = ICCG_FORMAT_CRS;
    plainest.form = ICCG_FORM_PLAIN;
    plainest.precision = ICCG_PRECISION_DOUBLE;
    CHECK_AT_MOST(error_in(s->n, solved(s, plan, NULL).x, solved(s, plainest, NULL).x),
                  plan.precision == ICCG_PRECISION_DOUBLE ? 1e-11 : 1e-3);
    return true;
}

TEST(variants, every_plan_agrees_at_every_instruction_set)
{
    spki_random random = {3};
    spki_system systems[16] = {held_grid(19), generated(spki_make_hex27, 5),
                               generated(spki_make_elastic, 3)};
    for (int i = 0; i < systems[2].n; i++) /* so that no factor gives way to SSOR */
        *entry_at(&systems[2], i, i) *= 3;
    for (int k = 3; k < SPKI_COUNT(systems); k++)
        systems[k] = random_graph(1 + spki_random_below(&random, 20 * k), &random);
    for (int level = 0; use_isa(level); level++) {
        int legal = 0;
        for (int plan = 0; plan < plan_count(); plan++)
            legal += check_plan(&systems[spki_random_below(&random, SPKI_COUNT(systems))],
                                plan_numbered(plan, 1));
        CHECK(legal > plan_count() / 2);
    }
}

TEST(variants, plans_agree_when_cut_into_parts)
{
    spki_random random = {4};
    const spki_system systems[] = {generated(spki_make_hex27, 15), random_graph(20000, &random),
                                   random_graph(25000, &random), generated(spki_make_jump, 23)};
    for (int level = 0; use_isa(level); level++) {
        for (int trial = 0; trial < 12; trial++) {
            const int plan = spki_random_below(&random, plan_count());
            check_plan(&systems[trial % 4], plan_numbered(plan, 2 + trial % 3));
        }
    }
}

TEST(variants, an_unknown_name_is_refused_with_the_known_ones)
{
    iccg_options options = {.ordering = ICCG_ORDER_CM};
    CHECK_STATUS(iccg_options_choose(&options, "ordering", "best"), SPK_INVALID_ARGUMENT);
    for (int k = 0; spk_variant_name("ordering", k); k++)
        CHECK_MESSAGE(spk_variant_name("ordering", k));
    CHECK_STATUS(iccg_options_choose(&options, "colour", "cm"), SPK_INVALID_ARGUMENT);
    CHECK(options.ordering == ICCG_ORDER_CM);
    CHECK_OK(iccg_options_choose(&options, "ordering", "auto"));
    CHECK(options.ordering == ICCG_ORDER_AUTO);
    CHECK(!spk_variant_name("colour", 0) && !spk_variant_name(NULL, 0));
    CHECK(!spk_variant_name("ordering", -1) && !spk_variant_table(-1));
}

TEST(variants, the_environment_pins_what_the_options_leave_open)
{
    const spki_system s = held_grid(SMALL);
    test_setenv("SPK_PIN", "ordering=rcm,factor=dic,format=ell");
    const solution got = solved(&s, (iccg_options){.factor = ICCG_FACTOR_SSOR}, NULL);
    CHECK_OK(got.status);
    CHECK(got.result.ordering == ICCG_ORDER_RCM && got.result.format == ICCG_FORMAT_ELL);
    CHECK(got.result.factor == ICCG_FACTOR_SSOR);
    test_setenv("SPK_PIN", "ordering=best");
    CHECK_STATUS(solved(&s, (iccg_options){0}, NULL).status, SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("SPK_PIN");
    test_setenv("SPK_PIN", "");
    test_setenv("SPK_ISA", "sse9");
    CHECK_STATUS(solved(&s, (iccg_options){0}, NULL).status, SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("SPK_ISA");
}
