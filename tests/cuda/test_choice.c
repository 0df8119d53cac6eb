/* Where work runs: wishes, pins, records, and the tuner that makes those. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/device.h"
#include "lib/core/memory.h"
#include "tests/cuda/support.h"
#include "tuner/gpu/families.h"

static void check_places(iccg_options options, spk_status expected, spk_device spmv,
                         spk_device iccg)
{
    spki_system s = make_system(spki_make_poisson, 6, 5, 4);
    spk_matrix *a = matrix_of(&s);
    double *x = filled(s.n, 0);
    spk_spmv_plan plan = {0};
    iccg_result result;
    const spk_status status = spk_matrix_set_device(a, options.device);
    CHECK_STATUS(status == SPK_OK ? spk_spmv_prepare(a, &plan) : status, expected);
    CHECK_STATUS(iccg_solve(s.n, s.row_ptr, s.col, s.val, s.b, x, &options, &result), expected);
    CU_ASSERT_EQUAL(strncmp(plan.variant, "gpu-", 4) == 0, spmv == SPK_DEVICE_GPU);
    CU_ASSERT_EQUAL(result.device, iccg);
    free(x);
    spk_matrix_destroy(a);
    spki_system_free(&s);
}

static const iccg_options AUTOMATIC = {0};

TEST(choice, auto_needs_a_record_to_choose_the_gpu)
{
    spki_put_on_trial("");
    check_places(AUTOMATIC, SPK_OK, SPK_DEVICE_CPU, SPK_DEVICE_CPU);
    spki_put_on_trial("device=gpu,block=64,colors=5,spmv=gpu-ell");
    check_places(AUTOMATIC, SPK_OK, SPK_DEVICE_GPU, SPK_DEVICE_GPU);
    check_places((iccg_options){.device = SPK_DEVICE_CPU}, SPK_OK, SPK_DEVICE_CPU, SPK_DEVICE_CPU);
    check_places((iccg_options){.reproducible = 1}, SPK_OK, SPK_DEVICE_GPU, SPK_DEVICE_CPU);
    check_places((iccg_options){.format = ICCG_FORMAT_CRS}, SPK_OK, SPK_DEVICE_GPU, SPK_DEVICE_CPU);
    check_places((iccg_options){.factor = ICCG_FACTOR_DEFLATED}, SPK_OK, SPK_DEVICE_GPU,
                 SPK_DEVICE_CPU);
    spki_put_on_trial(NULL);
}

TEST(choice, pins_choose_and_are_checked)
{
    REQUIRE(setenv("SPK_PIN", "device=gpu,block=96", 1) == 0);
    check_places(AUTOMATIC, SPK_OK, SPK_DEVICE_GPU, SPK_DEVICE_GPU);
    REQUIRE(setenv("SPK_PIN", "spmv=gpu-crs", 1) == 0);
    check_places(AUTOMATIC, SPK_OK, SPK_DEVICE_GPU, SPK_DEVICE_CPU);
    REQUIRE(setenv("SPK_PIN", "device=gpu,block=100", 1) == 0);
    check_places(AUTOMATIC, SPK_INVALID_ARGUMENT, SPK_DEVICE_AUTO, SPK_DEVICE_AUTO);
    REQUIRE(setenv("SPK_PIN", "device=tpu", 1) == 0);
    check_places(AUTOMATIC, SPK_INVALID_ARGUMENT, SPK_DEVICE_AUTO, SPK_DEVICE_AUTO);
    REQUIRE(unsetenv("SPK_PIN") == 0);
    check_places((iccg_options){.device = 9}, SPK_INVALID_ARGUMENT, SPK_DEVICE_AUTO,
                 SPK_DEVICE_AUTO);
}

TEST(choice, without_a_gpu_only_a_wish_for_one_fails)
{
    const spki_device *device = spki_get_device();
    spki_set_device(NULL);
    check_places(AUTOMATIC, SPK_OK, SPK_DEVICE_CPU, SPK_DEVICE_CPU);
    check_places((iccg_options){.device = SPK_DEVICE_GPU}, SPK_UNSUPPORTED, SPK_DEVICE_AUTO,
                 SPK_DEVICE_AUTO);
    spki_set_device(device);
}

static void check_candidate(const spki_region *region, const char *choices)
{
    REQUIRE_OK(region->prepare(region->data, choices));
    CU_ASSERT(region->check(region->data) != SPK_OK);
    CHECK_OK(region->run(region->data));
    CHECK_OK(region->check(region->data));
}

void check_each_candidate(const spki_region *region)
{
    char name[SPKI_NAME_ROOM];
    CU_ASSERT_EQUAL(spki_scan_name(region->key.operation, name, sizeof name),
                    strlen(region->key.operation));
    check_candidate(region, "");
    for (const spki_parameter *p = region->parameters;
         p < region->parameters + region->parameter_count; p++) {
        for (int v = 0; v < p->count; v++) {
            char choices[SPKI_CHOICES_ROOM] = "device=gpu";
            CHECK_OK(spki_set_choice(choices, p->name, p->values[v]));
            check_candidate(region, choices);
        }
    }
    CHECK_STATUS(region->prepare(region->data, "block=64"), SPK_UNSUPPORTED);
}

TEST(choice, the_tuner_runs_and_checks_each_candidate)
{
    const spki_family *const families[] = {[SPKI_SPMV_FROM_HOST] = &spki_gpu_spmv_family,
                                           [SPKI_SPMV_ON_DEVICE] = &spki_gpu_resident_spmv_family,
                                           [SPKI_ICCG_FROM_HOST] = &spki_gpu_iccg_family};
    for (int job = 0; job < SPKI_COUNT(families); job++) {
        spki_region region = {0};
        REQUIRE_OK(families[job]->open(&(spki_sample){.size = 3000, .by_name = true}, &region));
        CU_ASSERT_STRING_EQUAL(region.key.operation, spki_get_device()->operation(job));
        check_each_candidate(&region);
        families[job]->close(region.data);
    }
}
