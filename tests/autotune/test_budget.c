/* Tuning on the user's own problem: the budget on made-up costs, and then the two public calls,
 * whose checks hold whichever candidate wins. */
#include <unistd.h>

#include "lib/autotune/budget.h"
#include "lib/autotune/folder.h"
#include "tests/autotune/fixtures.h"
#include "tests/sparse/matrices.h"

static spki_record tune_fake(fake_work *work, const char *tuned, int calls)
{
    static const char *const offers[][2] = {
        {"spmv", "0.5"}, {"spmv", "wrong"}, {"spmv", "2"}, {"colors", "0.99"}, {"threads", "0.8"}};
    spki_region region = fake_region(work);
    for (int i = 0; i < SPKI_COUNT(offers); i++)
        CHECK_OK(spki_region_offer(&region, offers[i][0], offers[i][1]));
    spki_record record;
    REQUIRE_OK(spki_tune_for_calls(&region, tuned, calls, &record));
    return record;
}

TEST(budget, a_quarter_of_the_calls_is_never_passed)
{
    for (int calls = 8; calls < 1000; calls += calls / 4) {
        fake_work work = {.seconds = 1};
        const spki_record record = tune_fake(&work, NULL, calls);
        test_case("%d calls", calls);
        CHECK_AT_MOST(work.now, calls / 4.0);
        CHECK(calls > 32 || (work.turns == 1 && record.threads == 0 && !*record.choices));
        CHECK(calls < 48 || strstr(record.choices, "spmv=0.5"));
        CHECK(calls < 400 || strcmp(record.choices, "spmv=0.5,threads=0.8") == 0);
    }
}

TEST(budget, pins_and_earlier_gains_are_kept)
{
    const spki_record earlier = tune_fake(&(fake_work){.seconds = 1}, "spmv=0.3", 10000);
    CU_ASSERT_STRING_EQUAL(earlier.choices, "spmv=0.3,threads=0.8");
    CHECK(earlier.smallest == 1000 && earlier.largest == 1000);
    test_setenv("SPK_PIN", "spmv=crs");
    const spki_record pinned = tune_fake(&(fake_work){.seconds = 1}, NULL, 10000);
    CU_ASSERT_STRING_EQUAL(pinned.choices, "threads=0.8");
}

/* The one record that a tune has left in the folder, which is then removed. */
static spki_record saved_record(test_folder *folder)
{
    spki_results results = {0};
    REQUIRE_OK(spki_load_folder(folder->path, &results));
    REQUIRE(results.count == 1);
    const spki_record record = results.records[0];
    free(results.records);
    folder_remove(folder);
    return record;
}

TEST(budget, a_matrix_keeps_and_saves_what_won)
{
    const spki_system s = held_grid(30);
    spk_matrix *a = matrix_of(&s);
    test_folder folder;
    folder_create(&folder);
    test_setenv("SPK_TUNE_PATH", folder.path);
    CHECK_STATUS(spk_matrix_tune(NULL, 1), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_matrix_tune(a, -1), SPK_INVALID_ARGUMENT);
    test_fail_allocation(0);
    CHECK_OK(spk_matrix_tune(a, 0));
    CHECK_OK(spk_matrix_tune(a, 5000));
    CHECK(test_allocation_count() == 0 && access(folder_file(&folder, NULL), F_OK) != 0);

    CHECK_OK(spk_matrix_tune(a, INT_MAX));
    const spki_record record = saved_record(&folder);
    CHECK(record.smallest == s.row_ptr[s.n] && record.largest == record.smallest);
    spk_spmv_plan plan;
    char variant[SPKI_NAME_ROOM];
    CHECK_OK(spk_matrix_set_values(a, s.val));
    CHECK_OK(spk_spmv_prepare(a, &plan));
    CHECK(plan.tuned == (*record.choices != '\0'));
    CHECK(!spki_find_choice(record.choices, "spmv", variant) || strcmp(plan.variant, variant) == 0);

    CHECK_OK(spk_matrix_set_variant(a, "ell"));
    CHECK_OK(spk_matrix_tune(a, INT_MAX));
    CHECK_OK(spk_spmv_prepare(a, &plan));
    CHECK(strcmp(plan.variant, "ell") == 0 && access(folder.path, F_OK) != 0);
    double *y = filled(s.n, NAN);
    CHECK_OK(spk_spmv(a, 1, s.b, 0, y));
    CHECK(error_in(s.n, y, product(&s, s.b)) == 0);
    spk_matrix_destroy(a);
}

static int count_calls(void *calls, int rhs, int iteration, double residual)
{
    (void)rhs, (void)iteration, (void)residual;
    ++*(int *)calls;
    return 0;
}

static iccg_result tune_and_solve(const spki_system *s, const double *b, iccg_options options)
{
    spk_matrix *a = matrix_of(s);
    iccg_solver *solver;
    int calls = 0;
    options.monitor = count_calls;
    options.monitor_data = &calls;
    REQUIRE_OK(iccg_create(a, &options, &solver));
    CHECK_STATUS(iccg_tune(solver, b, -1), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(iccg_tune(solver, filled(s->n, NAN), INT_MAX), SPK_NOT_FINITE);
    CHECK_OK(iccg_tune(solver, b, INT_MAX));
    CHECK(calls == 0);
    iccg_result result;
    double *x = filled(s->n, NAN);
    CHECK_OK(iccg_run(solver, s->b, x, NULL, &result));
    CHECK_AT_MOST(spki_system_residual(s, x), 1.01e-8);
    iccg_destroy(solver);
    spk_matrix_destroy(a);
    return result;
}

TEST(budget, a_solver_keeps_its_named_options_and_saves_what_won)
{
    const spki_system held = held_grid(12);
    spki_system floating = floating_grid(12, 1);
    floating.b = product(&floating, random_vector(floating.n, 1));
    test_folder folder;
    folder_create(&folder);
    test_setenv("SPK_TUNE_PATH", folder.path);
    const iccg_options named = {.factor = ICCG_FACTOR_SSOR, .ordering = ICCG_ORDER_MC};
    const iccg_result kept = tune_and_solve(&held, held.b, named);
    CHECK(kept.factor == named.factor && kept.ordering == named.ordering);
    const iccg_result automatic = tune_and_solve(&floating, NULL, (iccg_options){0});
    CHECK(automatic.tuned == (*saved_record(&folder).choices != '\0') || automatic.replans > 0);
    CHECK_STATUS(iccg_tune(NULL, NULL, 1), SPK_INVALID_ARGUMENT);
}
