/* Jacobi sweeps on the GPU, against the CPU's. */
#include <math.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/cuda/device.h"
#include "lib/jacobi/place.h"
#include "tests/cuda/support.h"
#include "tuner/gpu/families.h"
#include "tuner/gpu/himeno.h"

/* Which arrays a call gets from the device: a bit for each coefficient, and one for p. */
enum { P_THERE = 1 << SPKI_COEFFICIENTS, ALL_THERE = 2 * P_THERE - 1, SOME_THERE = 0x529 };

typedef struct {
    int sides[3];
    spki_himeno host, resident; /* host.p stays as it began */
    float *p;                   /* what the last call left */
    double gosa;
} fixture;

static fixture open_fixture(int ni, int nj, int nk, uint64_t seed)
{
    spki_himeno host, resident;
    REQUIRE_OK(spki_make_himeno((const int[]){ni, nj, nk}, seed, &host));
    REQUIRE_OK(spki_himeno_to_device(&host, &resident));
    return (fixture){{ni, nj, nk}, host, resident, .p = TEST_ARRAY(float, host.points)};
}

static void close_fixture(fixture *f)
{
    spki_himeno_free_on_device(&f->resident);
    spki_himeno_free(&f->host);
}

static size_t bytes_of(const fixture *f)
{
    return (size_t)f->host.points * sizeof(float);
}

static bool holds(const fixture *f, const void *p)
{
    return memcmp((const void *)f->p, p, bytes_of(f)) == 0;
}

/* c[1] shares its array with a[1], wherever that is. */
static spk_jacobi_stencil stencil_of(const fixture *f, spk_device device, int there)
{
    float *coefficient[SPKI_COEFFICIENTS];
    for (int name = 0; name < SPKI_COEFFICIENTS; name++)
        coefficient[name] = (there >> name & 1 ? &f->resident : &f->host)->coefficient[name];
    spk_jacobi_stencil s = spki_stencil_on(f->sides, coefficient);
    s.c[1] = s.a[1];
    s.device = device;
    return s;
}

static spk_status sweep(fixture *f, spk_device device, int there, int sweeps)
{
    const spk_jacobi_stencil s = stencil_of(f, device, there);
    float *p = there & P_THERE ? f->resident.p : f->p;
    f->gosa = -1;
    REQUIRE_OK(spki_himeno_copy(&f->host, p, f->host.p));
    const spk_status status = spk_jacobi_sweep(&s, p, sweeps, &f->gosa);
    if (p != f->p)
        REQUIRE_OK(spki_himeno_copy(&f->host, f->p, p));
    return status;
}

static bool on_face(const fixture *f, int64_t at)
{
    bool face = false;
    for (int axis = 2; axis >= 0; at /= f->sides[axis--])
        face |= at % f->sides[axis] == 0 || at % f->sides[axis] == f->sides[axis] - 1;
    return face;
}

static void compare_with_cpu(fixture *f, spk_device device, int there, int sweeps)
{
    float *expected = TEST_ARRAY(float, f->host.points);
    CHECK_OK(sweep(f, SPK_DEVICE_CPU, 0, sweeps));
    const double gosa = f->gosa;
    memcpy(expected, f->p, bytes_of(f));
    CHECK_OK(sweep(f, device, there, sweeps));
    CHECK_AT_MOST(fabs(f->gosa - gosa), 1e-4 * gosa);
    int wrong = 0;
    for (int64_t at = 0; at < f->host.points; at++)
        wrong += !(fabsf(f->p[at] - expected[at]) <= (on_face(f, at) ? 0 : 2e-6F));
    CHECK(wrong == 0);
}

static const char *const plans[] = {"jacobi=gpu-marching", "jacobi=gpu-plain,block=96",
                                    "jacobi_planes=3,block=32", "jacobi_planes=1000,block=512"};

TEST(jacobi, every_plan_agrees_with_the_cpu_on_awkward_grids)
{
    static const int grids[][3] = {{3, 3, 3},  {4, 3, 67}, {41, 3, 3}, {3, 35, 4},
                                   {8, 7, 33}, {9, 5, 32}, {2, 5, 5},  {5, 5, 1}};
    for (int g = 0; g < SPKI_COUNT(grids); g++) {
        fixture f = open_fixture(grids[g][0], grids[g][1], grids[g][2], 1 + (uint64_t)g);
        for (int name = 0; name < SPKI_COEFFICIENTS; name++)
            for (int64_t at = 0; at < f.host.points; at++)
                if (on_face(&f, at))
                    f.host.coefficient[name][at] = NAN;
        for (int k = 0; k < SPKI_COUNT(plans); k++) {
            test_case("grid %d, %s", g, plans[k]);
            test_setenv("SPK_PIN", plans[k]);
            compare_with_cpu(&f, SPK_DEVICE_GPU, P_THERE, 1 + (g + k) % 3);
        }
        close_fixture(&f);
    }
}

TEST(jacobi, blocks_take_turns_on_a_large_grid)
{
    fixture f = open_fixture(3, 420, 419, 1);
    test_setenv("SPK_PIN", "jacobi=gpu-plain,block=32");
    compare_with_cpu(&f, SPK_DEVICE_GPU, ALL_THERE, 1);
    close_fixture(&f);
}

TEST(jacobi, arrays_may_be_anywhere_for_any_number_of_sweeps)
{
    static const int places[] = {0, P_THERE, SOME_THERE, ALL_THERE - SOME_THERE, ALL_THERE};
    fixture f = open_fixture(6, 5, 9, 3);
    for (int k = 0; k < SPKI_COUNT(places); k++)
        for (int sweeps = 0; sweeps <= 5; sweeps++) {
            test_case("places %#x, %d sweeps", (unsigned)places[k], sweeps);
            compare_with_cpu(&f, SPK_DEVICE_GPU, places[k], sweeps);
            compare_with_cpu(&f, SPK_DEVICE_CPU, places[k], sweeps);
        }
    close_fixture(&f);
}

TEST(jacobi, the_benchmark_gives_its_published_gosa_with_the_same_bits_each_time)
{
    fixture f = open_fixture(32, 32, 64, 0);
    CHECK_OK(sweep(&f, SPK_DEVICE_GPU, ALL_THERE, 3));
    const double first = f.gosa;
    CHECK_AT_MOST(fabs(first / 6.229796e-3 - 1), 5e-3);
    CHECK_OK(sweep(&f, SPK_DEVICE_GPU, 0, 3));
    CHECK_AT_MOST(fabs(f.gosa - first), 0);
    close_fixture(&f);
}

TEST(jacobi, the_first_row_that_is_not_finite_is_named)
{
    fixture f = open_fixture(6, 7, 8, 2);
    f.host.coefficient[SPKI_SOURCE][(3 * 7 + 4) * 8 + 5] = INFINITY;
    for (int k = 0; k < 4; k++) {
        CHECK_STATUS(sweep(&f, k / 2 ? SPK_DEVICE_GPU : SPK_DEVICE_CPU, k % 2 * P_THERE, 1),
                     SPK_NOT_FINITE);
        CHECK_MESSAGE("i = 3, j = 4");
        CHECK(!isfinite(f.p[(3 * 7 + 4) * 8 + 5]));
    }
    close_fixture(&f);
}

static void check_choice(const fixture *f, spk_device wish, spk_status expected, const char *name)
{
    const spk_jacobi_stencil s = stencil_of(f, wish, 0);
    spki_jacobi_plan plan;
    CHECK_STATUS(spki_jacobi_choose(&s, 3, &plan), expected);
    CHECK(expected != SPK_OK || strcmp(plan.name, name) == 0);
}

TEST(jacobi, the_gpu_takes_a_wish_a_pin_or_a_record)
{
    fixture f = open_fixture(4, 4, 4, 1);
    spki_put_on_trial("");
    check_choice(&f, SPK_DEVICE_AUTO, SPK_OK, "vector");
    check_choice(&f, SPK_DEVICE_GPU, SPK_OK, "gpu-marching");
    check_choice(&f, 7, SPK_INVALID_ARGUMENT, "");
    spki_put_on_trial("device=gpu,jacobi=gpu-plain");
    check_choice(&f, SPK_DEVICE_AUTO, SPK_OK, "gpu-plain");
    check_choice(&f, SPK_DEVICE_CPU, SPK_OK, "vector");
    spki_put_on_trial(NULL);
    test_setenv("SPK_PIN", "jacobi=gpu-plain");
    check_choice(&f, SPK_DEVICE_AUTO, SPK_OK, "gpu-plain");
    test_setenv("SPK_PIN", "device=gpu,jacobi=skewed");
    check_choice(&f, SPK_DEVICE_AUTO, SPK_OK, "skewed");
    check_choice(&f, SPK_DEVICE_GPU, SPK_OK, "gpu-marching");
    test_setenv("SPK_PIN", "device=tpu");
    check_choice(&f, SPK_DEVICE_AUTO, SPK_INVALID_ARGUMENT, "");
    test_setenv("SPK_PIN", "device=gpu,block=100");
    CHECK_STATUS(sweep(&f, SPK_DEVICE_AUTO, 0, 1), SPK_INVALID_ARGUMENT);
    CU_ASSERT_STRING_EQUAL(spk_variant_name("jacobi", 8), "gpu-plain");

    const spki_device *device = spki_get_device();
    spki_set_device(NULL);
    check_choice(&f, SPK_DEVICE_AUTO, SPK_UNSUPPORTED, "");
    check_choice(&f, SPK_DEVICE_GPU, SPK_UNSUPPORTED, "");
    CHECK(!spk_variant_name("jacobi", 7));
    spki_set_device(device);
    close_fixture(&f);
}

/* Only the copy that writes p may spoil it, or the sweep that does and the wait for that. */
void fail_each_in_jacobi(long (*arm)(long nth), spk_status expected)
{
    static const int calls_that_may_spoil[] = {0, 1, 1, 2};
    fixture f = open_fixture(4, 5, 6, 1);
    for (int k = 0; k < 4; k++) {
        const int there = k % 2 ? P_THERE + SOME_THERE : SOME_THERE;
        const spk_jacobi_stencil s = stencil_of(&f, k / 2 ? SPK_DEVICE_GPU : SPK_DEVICE_CPU, there);
        float *p = k % 2 ? f.resident.p : f.p;
        int spoiled = 0;
        for (long nth = 1, made = 1; made >= nth - 1; nth++) {
            double gosa = -1;
            REQUIRE_OK(spki_himeno_copy(&f.host, p, f.host.p));
            (void)arm(nth);
            const spk_status status = spk_jacobi_sweep(&s, p, 3, &gosa);
            made = arm(0);
            CHECK_STATUS(status, made >= nth ? expected : SPK_OK);
            CHECK((gosa < 0) == (status != SPK_OK));
            if (p != f.p)
                REQUIRE_OK(spki_himeno_copy(&f.host, f.p, p));
            spoiled += status != SPK_OK && !holds(&f, f.host.p);
        }
        CHECK_AT_MOST(spoiled, expected == SPK_DEVICE_ERROR ? calls_that_may_spoil[k] : 0);
    }
    close_fixture(&f);
}

TEST(jacobi, the_tuner_checks_each_candidate_under_the_key_that_a_call_looks_up)
{
    for (int there = 0; there < 2; there++) {
        const spki_family *family =
            there ? &spki_gpu_resident_jacobi_family : &spki_gpu_jacobi_family;
        spki_region region = {0};
        REQUIRE_OK(family->open(&(spki_sample){.workload = 1, .size = 500}, &region));
        check_each_candidate(&region);

        fixture f = open_fixture(4, 4, 4, 1);
        const spk_jacobi_stencil s = stencil_of(&f, SPK_DEVICE_AUTO, there * ALL_THERE);
        const spki_key key = spki_jacobi_device_key(20, spki_jacobi_device_job(&s), region.key);
        CU_ASSERT_STRING_EQUAL(key.operation, region.key.operation);
        CU_ASSERT_STRING_EQUAL(key.shape, region.key.shape);
        close_fixture(&f);
        family->close(region.data);
    }
}
