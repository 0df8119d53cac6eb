/* Every candidate that the real families offer either declines or passes its check. */
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "spkernels/variants.h"
#include "tests/autotune/fixtures.h"
#include "tests/harness.h"
#include "tuner/family.h"

/* Returns whether the candidate ran. An answer that was never computed must fail the check. */
static bool try_candidate(const spki_region *region, const char *choices)
{
    if (region->prepare(region->data, choices) != SPK_OK)
        return false;
    CU_ASSERT_NOT_EQUAL(region->check(region->data), SPK_OK);
    if (region->run(region->data) != SPK_OK)
        return false;
    CHECK_OK(region->check(region->data));
    return true;
}

static int try_offers(const spki_region *region)
{
    int ran = 0;
    for (const spki_parameter *p = region->parameters;
         p < region->parameters + region->parameter_count; p++)
        for (int i = 0; i < p->count; i++) {
            char choices[SPKI_CHOICES_ROOM] = "";
            CHECK_OK(spki_set_choice(choices, p->name, p->values[i]));
            ran += try_candidate(region, choices);
        }
    return ran;
}

static void try_family(const spki_family *family)
{
    for (int workload = 0; workload < family->workloads; workload++) {
        const spki_sample problem = {.workload = workload, .size = 4000, .by_name = true};
        spki_region region = {0};
        REQUIRE_OK(family->open(&problem, &region));
        CU_ASSERT_STRING_EQUAL(region.key.operation, family->operation);
        CU_ASSERT(try_candidate(&region, ""));
        CU_ASSERT(try_offers(&region) >= 2);
        family->close(region.data);
    }
}

TEST(families, spmv_candidates_pass_their_check)
{
    try_family(&spki_spmv_family);
}

TEST(families, iccg_candidates_pass_their_check)
{
    try_family(&spki_iccg_family);
}

TEST(families, gemm_candidates_pass_their_check)
{
    try_family(&spki_dgemm_family);
    try_family(&spki_sgemm_family);
    try_family(&spki_transposed_dgemm_family);
    try_family(&spki_transposed_sgemm_family);
}

TEST(families, wave_candidates_pass_their_check)
{
    try_family(&spki_wave_family);
}

TEST(families, jacobi_candidates_pass_their_check)
{
    try_family(&spki_jacobi_family);
}

TEST(families, stress_candidates_pass_their_check)
{
    try_family(&spki_stress_family);
}

TEST(families, each_three_gemm_workloads_keep_one_shape_of_their_own_at_every_size)
{
    const spki_family *family = &spki_dgemm_family;
    const char *shape = "";
    for (int i = 0; i < 2 * family->workloads; i++) {
        const int64_t size = i % 2 ? family->first_size * 4 : family->first_size / 2;
        spki_region region = {0};
        REQUIRE_OK(family->open(&(spki_sample){.workload = i / 2, .size = size}, &region));
        test_case("workload %d is %s", i / 2, region.key.shape);
        CHECK((strcmp(region.key.shape, shape) == 0) == (i % 6 > 0) && region.key.size == size);
        shape = region.key.shape;
        family->close(region.data);
    }
}

TEST(families, the_gemm_survey_shows_every_variant)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    REQUIRE(out);
    CHECK_STATUS(spki_sgemm_family.survey(&(spki_session){0}, out), SPK_STOPPED);
    CHECK_OK(spki_sgemm_family.survey(&(spki_session){.deadline = INFINITY}, out));
    REQUIRE(fclose(out) == 0);
    for (int i = 0; spk_variant_name("gemm", i); i++)
        CHECK(strstr(text, spk_variant_name("gemm", i)) != NULL);
    free(text);
}

TEST(families, a_threaded_solve_is_keyed_on_the_threads_on_offer)
{
    spki_region region = {0};
    REQUIRE_OK(spki_iccg_family.open(&(spki_sample){.size = 100000}, &region));
    CU_ASSERT_EQUAL(region.key.threads, omp_get_max_threads());
    spki_iccg_family.close(region.data);
}

TEST(families, a_hopeless_solve_is_abandoned)
{
    spki_region region = {0};
    const spki_sample flat_grid = {.workload = 2, .size = 60000};
    REQUIRE_OK(spki_iccg_family.open(&flat_grid, &region));
    CU_ASSERT(try_candidate(&region, ""));
    CHECK_OK(region.prepare(region.data, "factor=jacobi"));
    CHECK_STATUS(region.run(region.data), SPK_STOPPED);
    spki_iccg_family.close(region.data);
}

static bool is_offered(const spki_family *family, int64_t size, const char *table)
{
    spki_region region = {0};
    bool offered = false;
    const int threads = omp_get_max_threads();
    omp_set_num_threads(2);
    CHECK_OK(family->open(&(spki_sample){.size = size}, &region));
    omp_set_num_threads(threads);
    for (int i = 0; i < region.parameter_count; i++)
        offered |= strcmp(region.parameters[i].name, table) == 0;
    family->close(region.data);
    return offered;
}

TEST(families, every_table_can_be_pinned_and_is_tuned_unless_it_changes_convergence)
{
    const char *table;
    for (int t = 0; (table = spk_variant_table(t)); t++) {
        const bool changes_convergence = strstr("ordering factor precision", table) != NULL;
        CU_ASSERT_NOT_EQUAL(is_offered(&spki_spmv_family, 4000, table) ||
                                is_offered(&spki_iccg_family, 4000, table) ||
                                is_offered(&spki_stress_family, 4000, table) ||
                                is_offered(&spki_jacobi_family, 4000, table) ||
                                is_offered(&spki_dgemm_family, 100000, table) ||
                                is_offered(&spki_wave_family, 4000, table),
                            changes_convergence);
        char pin[SPKI_CHOICES_ROOM] = "";
        CHECK_OK(spki_set_choice(pin, table, spk_variant_name(table, 0)));
        REQUIRE(setenv("SPK_PIN", pin, 1) == 0);
        const spki_key key = box_key(1, 1);
        spki_choice choice;
        CHECK_OK(spki_lookup(&key, 1, &table, &choice));
        CU_ASSERT_EQUAL(choice.origin, SPKI_FROM_PIN);
        CU_ASSERT_EQUAL(unsetenv("SPK_PIN"), 0);
    }
}
