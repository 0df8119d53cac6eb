/* The wave on the device, against the CPU. */
#include <stdlib.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/cuda/runtime.h"
#include "tests/cuda/support.h"
#include "tests/fdm/waves.h"
#include "tuner/gpu/wave.h"

enum { STEPS = 5, ROCKY = 10000000 };

static const char *const VARIANTS[] = {"gpu-plain", "gpu-marching", "gpu-fused"};

typedef struct {
    medium m;
    const float *start;
} scene;

static scene make_scene(int nx, int ny, int nz, bool everything)
{
    spki_random random = {(uint64_t)nx};
    scene s = {.m = random_medium(nx, ny, nz, &random)};
    if (everything) {
        attenuate(&s.m, &random);
        s.m.model.sponge_width = 3;
        s.m.model.free_surface = 1;
        s.m.model.dt = 0.9F * stable_dt(&s.m);
    }
    s.start = random_state(&s.m, &random);
    return s;
}

/* Two sources that share cells, and act after the first steps; and a receiver of every field. */
static void equip(spk_wave *w, const medium *m)
{
    const double at[] = {4.1 * (m->size[0] - 1), 7.3 * (m->size[1] - 1), 1.0 * (m->size[2] > 1)};
    spk_wave_source source = {at[0],
                              at[1],
                              at[2],
                              {1e10, 2e10, 3e10, 4e10, 5e10, 6e10},
                              {1e6, 2e6, 3e6},
                              SPK_KUPPER,
                              .start = 1.6 * m->model.dt,
                              .duration = 5 * m->model.dt};
    CHECK_OK(spk_wave_add_source(w, &source));
    source.start += m->model.dt;
    CHECK_OK(spk_wave_add_source(w, &source));
    for (int field = 0; field < WAVE_FIELDS; field++)
        (void)receiver_at(w, field, at);
}

static spk_wave *start_wave(const scene *s, const char *variant)
{
    spk_wave *w = wave_in(&s->m);
    REQUIRE_OK(spk_wave_choose(w, "wave", variant));
    equip(w, &s->m);
    set_state(w, &s->m, s->start);
    return w;
}

/* The fields and then the traces, with the stresses scaled to the velocities. Destroys the wave. */
static float *outcome(spk_wave *w, const medium *m)
{
    float *all = TEST_ARRAY(float, WAVE_FIELDS *(m->cells + STEPS));
    for (int field = 0; field < WAVE_FIELDS; field++) {
        float *values = all + field * (m->cells + STEPS);
        CHECK_OK(spk_wave_get(w, field, values));
        CHECK_OK(spk_wave_get_trace(w, field, 0, STEPS, values + m->cells));
        for (int n = 0; field >= SPK_SXX && n < m->cells + STEPS; n++)
            values[n] /= ROCKY;
    }
    spk_wave_destroy(w);
    return all;
}

static float *outcome_of(const scene *s, const char *variant)
{
    spk_wave *w = start_wave(s, variant);
    CHECK_OK(spk_wave_step(w, STEPS));
    return outcome(w, &s->m);
}

static int outcome_size(const scene *s)
{
    return WAVE_FIELDS * (s->m.cells + STEPS);
}

static bool is_on_gpu(const spk_wave *w)
{
    spk_wave_info info;
    REQUIRE_OK(spk_wave_get_info(w, &info));
    CU_ASSERT_EQUAL(strncmp(info.variant, "gpu-", 4) == 0, info.device_bytes > 0);
    return info.device_bytes > 0;
}

TEST(gpu_wave, every_variant_and_tile_gives_the_same_bits_and_the_cpus_answer)
{
    static const int shapes[][3] = {{1, 1, 1},   {1, 9, 4},   {7, 1, 2},
                                    {35, 11, 1}, {130, 2, 3}, {17, 6, 7}};
    static const char *const tiles[][3] = {{NULL}, {"5", "3", "1"}, {"1000", "1000", "3"}};
    for (int n = 0; n < 2 * SPKI_COUNT(shapes); n++) {
        const scene s = make_scene(shapes[n / 2][0], shapes[n / 2][1], shapes[n / 2][2], n % 2);
        const float *plain = outcome_of(&s, VARIANTS[0]);
        CU_ASSERT(misfit_of(plain, outcome_of(&s, "fused"), outcome_size(&s)) <
                  rounding_after(STEPS));
        for (int k = 0; k < 2 * SPKI_COUNT(tiles); k++) {
            spk_wave *w = start_wave(&s, VARIANTS[1 + k % 2]);
            CHECK_OK(spk_wave_choose(w, "wave_columns", tiles[k / 2][0]));
            CHECK_OK(spk_wave_choose(w, "wave_rows", tiles[k / 2][1]));
            CHECK_OK(spk_wave_choose(w, "wave_planes", tiles[k / 2][2]));
            CHECK_OK(spk_wave_step(w, 1));
            CHECK_OK(spk_wave_step(w, STEPS - 1));
            CU_ASSERT(same_floats(outcome(w, &s.m), plain, outcome_size(&s)));
        }
    }
}

TEST(gpu_wave, the_fields_follow_a_change_of_device)
{
    const scene s = make_scene(9, 5, 6, true);
    spk_wave *w = start_wave(&s, NULL);
    for (int step = 0; step < STEPS; step++) {
        CHECK_OK(spk_wave_choose(w, "device", step % 2 ? "cpu" : "gpu"));
        CU_ASSERT_EQUAL(is_on_gpu(w), step % 2 == 0);
        CHECK_OK(spk_wave_step(w, 1));
    }
    CU_ASSERT(misfit_of(outcome(w, &s.m), outcome_of(&s, "fused"), outcome_size(&s)) <
              rounding_after(STEPS));
}

TEST(gpu_wave, a_long_run_restarts_bit_for_bit)
{
    enum { LONG = 125 }; /* more than one run */
    const scene s = make_scene(4, 3, 3, true);
    spk_wave *whole = start_wave(&s, "gpu-fused"), *resumed = start_wave(&s, "gpu-plain");
    CHECK_OK(spk_wave_step(whole, 3));
    set_state(resumed, &s.m, state_of(whole, &s.m));
    CHECK_OK(spk_wave_set_step(resumed, 3));
    const int late = receiver_at(whole, SPK_VZ, (const double[]){1, 2, 3});
    CU_ASSERT_EQUAL(receiver_at(resumed, SPK_VZ, (const double[]){1, 2, 3}), late);
    CHECK_OK(spk_wave_step(whole, LONG));
    CHECK_OK(spk_wave_step(resumed, LONG));
    float traces[2][LONG];
    CHECK_OK(spk_wave_get_trace(whole, late, 3, LONG, traces[0]));
    CHECK_OK(spk_wave_get_trace(resumed, late, 3, LONG, traces[1]));
    CU_ASSERT(traces[0][LONG - 1] != 0 && same_floats(traces[0], traces[1], LONG));
    CU_ASSERT(same_floats(state_of(whole, &s.m), state_of(resumed, &s.m), WAVE_FIELDS * s.m.cells));
    spk_wave_destroy(whole);
    spk_wave_destroy(resumed);
}

TEST(gpu_wave, an_overflow_is_reported_and_new_fields_cure_it)
{
    const scene s = make_scene(6, 3, 4, true);
    float *huge = TEST_ARRAY(float, s.m.cells);
    huge[s.m.cells - 1] = FLT_MAX;
    for (int v = 0; v < SPKI_COUNT(VARIANTS); v++) {
        spk_wave *w = start_wave(&s, VARIANTS[v]);
        CHECK_OK(spk_wave_set(w, SPK_VX, huge));
        CHECK_STATUS(spk_wave_step(w, 1), SPK_NOT_FINITE);
        set_state(w, &s.m, s.start);
        CHECK_OK(spk_wave_set_step(w, 0));
        CHECK_OK(spk_wave_step(w, STEPS));
        CU_ASSERT(same_floats(outcome(w, &s.m), outcome_of(&s, VARIANTS[0]), outcome_size(&s)));
        w = wave_in(&s.m);
        CHECK_OK(spk_wave_choose(w, "wave", VARIANTS[v]));
        CHECK_OK(spk_wave_add_source(w, &(spk_wave_source){.moment = {1e300}, .duration = 1}));
        CHECK_STATUS(spk_wave_step(w, 1), SPK_NOT_FINITE);
        spk_wave_destroy(w);
    }
}

static void copy_floats(float *to, const float *from, int count)
{
    spk_status status = SPK_OK;
    spki_cuda_copy(&status, to, from, (size_t)count * sizeof *to);
    REQUIRE_OK(status);
}

static void check_device_arrays(const scene *s, spk_wave *w, float *device)
{
    const int cells = s->m.cells;
    float *host = TEST_ARRAY(float, cells);
    equip(w, &s->m);
    for (int field = 0; field < WAVE_FIELDS; field++) {
        copy_floats(device, s->start + field * cells, cells);
        CHECK_OK(spk_wave_set(w, field, device));
    }
    const spk_wave_source sampled = {
        .wavelet = SPK_SAMPLED, .sample_count = 2, .interval = 1, .samples = device};
    CHECK_STATUS(spk_wave_add_source(w, &sampled), SPK_UNSUPPORTED);
    host[7] = NAN;
    copy_floats(device, host, cells);
    CHECK_STATUS(spk_wave_set(w, SPK_VY, host), SPK_NOT_FINITE);
    CHECK_STATUS(spk_wave_set(w, SPK_VY, device), SPK_NOT_FINITE);
    CHECK_MESSAGE("(2, 1, 0)");
    CHECK_OK(spk_wave_step(w, STEPS));
    CHECK_OK(spk_wave_get(w, SPK_VX, device));
    CHECK_OK(spk_wave_get_trace(w, SPK_VX, 0, STEPS, device + cells));
    float *found = TEST_ARRAY(float, cells + STEPS);
    copy_floats(found, device, cells + STEPS);
    CU_ASSERT(
        same_floats(found, outcome_of(s, is_on_gpu(w) ? VARIANTS[0] : "fused"), cells + STEPS));
}

TEST(gpu_wave, arrays_may_be_on_the_device_wherever_the_wave_is)
{
    const scene s = make_scene(5, 4, 3, true);
    spk_wave_model model = s.m.model;
    const float **arrays[] = {&model.density, &model.lambda, &model.mu, &model.quality};
    spk_status status = SPK_OK;
    float *device = spki_cuda_alloc(&status, 6 * s.m.cells, sizeof *device), dt = 0;
    REQUIRE_OK(status);
    for (int n = 0; n < SPKI_COUNT(arrays); n++) {
        copy_floats(device + n * s.m.cells, *arrays[n], s.m.cells);
        *arrays[n] = device + n * s.m.cells;
    }
    CHECK_OK(spk_wave_stable_dt(&model, &dt));
    CU_ASSERT_EQUAL(dt, stable_dt(&s.m));
    for (model.device = SPK_DEVICE_CPU; model.device <= SPK_DEVICE_GPU; model.device++) {
        spk_wave *w;
        REQUIRE_OK(spk_wave_create(&model, &w));
        check_device_arrays(&s, w, device + 4 * s.m.cells);
        spk_wave_destroy(w);
    }
    spki_cuda_free(device);
}

static void check_place(spk_device wanted, spk_status expected, bool on_gpu)
{
    medium m = make_scene(3, 3, 3, false).m;
    m.model.device = wanted;
    spk_wave *w;
    CHECK_STATUS(spk_wave_create(&m.model, &w), expected);
    CU_ASSERT_EQUAL(w && is_on_gpu(w), on_gpu);
    spk_wave_destroy(w);
}

TEST(gpu_wave, the_gpu_takes_a_wish_a_pin_or_a_record)
{
    static const struct {
        const char *pins;
        spk_status status;
        bool on_gpu;
    } pinned[] = {{"device=gpu", SPK_OK, true},
                  {"wave=gpu-fused", SPK_OK, true},
                  {"wave=tiled", SPK_OK, false},
                  {"device=auto", SPK_OK, false},
                  {"device=tpu", SPK_INVALID_ARGUMENT, false}};
    for (int n = 0; n < SPKI_COUNT(pinned); n++) {
        REQUIRE(setenv("SPK_PIN", pinned[n].pins, 1) == 0);
        check_place(SPK_DEVICE_AUTO, pinned[n].status, pinned[n].on_gpu);
        check_place(SPK_DEVICE_CPU, SPK_OK, false);
        check_place(SPK_DEVICE_GPU, SPK_OK, true);
    }
    REQUIRE(unsetenv("SPK_PIN") == 0);
    spki_put_on_trial("device=gpu,wave=gpu-fused");
    check_place(SPK_DEVICE_AUTO, SPK_OK, true);
    check_place(SPK_DEVICE_CPU, SPK_OK, false);
    spki_put_on_trial("");
    check_place(SPK_DEVICE_AUTO, SPK_OK, false);
    spki_put_on_trial(NULL);
    check_place(9, SPK_INVALID_ARGUMENT, false);
}

TEST(gpu_wave, the_tuner_checks_each_candidate)
{
    spki_region region = {0};
    REQUIRE_OK(spki_gpu_wave_family.open(&(spki_sample){.sides = {9, 5, 4}}, &region));
    const spki_checked_wave *c = region.data;
    for (const spki_parameter *p = region.parameters;
         p < region.parameters + region.parameter_count; p++) {
        for (int v = 0; v < p->count; v++) {
            char choices[SPKI_CHOICES_ROOM] = "device=gpu,wave=gpu-fused";
            CHECK_OK(spki_set_choice(choices, p->name, p->values[v]));
            CHECK_OK(region.prepare(region.data, choices));
            CU_ASSERT(is_on_gpu(c->wave));
            CHECK_OK(region.check(region.data));
        }
    }
    CHECK_OK(region.run(region.data));
    CHECK_OK(region.prepare(region.data, ""));
    CU_ASSERT(!is_on_gpu(c->wave));
    CHECK_STATUS(region.prepare(region.data, "wave_rows=4"), SPK_UNSUPPORTED);
    c->expected[6 * c->cells - 1] += 1e-3F;
    CHECK_STATUS(region.check(region.data), SPK_UNSUPPORTED);
    spki_gpu_wave_family.close(region.data);
}

/* There and back again, from whatever state a failure left. */
static spk_status travel(const scene *s, spk_wave *w)
{
    spk_status status = spk_wave_choose(w, "wave", "gpu-fused");
    for (int field = 0; status == SPK_OK && field < WAVE_FIELDS; field++)
        status = spk_wave_set(w, field, s->start + field * s->m.cells);
    if (status == SPK_OK)
        status = spk_wave_set_step(w, 0);
    if (status == SPK_OK)
        status = spk_wave_step(w, STEPS);
    return status == SPK_OK ? spk_wave_choose(w, "device", "cpu") : status;
}

void fail_each_in_a_wave(long (*arm)(long nth), spk_status expected)
{
    const scene s = make_scene(2, 1, 2, true);
    const float *right = outcome_of(&s, VARIANTS[0]);
    long nth = 1;
    for (bool failed = true; failed; nth++) {
        spk_wave *w = start_wave(&s, "fused");
        (void)arm(nth);
        const spk_status status = travel(&s, w);
        failed = arm(0) >= nth;
        CHECK_STATUS(status, failed ? expected : SPK_OK);
        CHECK_OK(travel(&s, w));
        CU_ASSERT(same_floats(outcome(w, &s.m), right, outcome_size(&s)));
    }
    CU_ASSERT(nth > 9);
}

TEST(gpu_wave, auto_stays_on_the_cpu_if_the_gpu_has_no_room)
{
    spki_put_on_trial("device=gpu");
    (void)fail_on_device(1);
    check_place(SPK_DEVICE_AUTO, SPK_OK, false);
    (void)fail_on_device(1);
    check_place(SPK_DEVICE_GPU, SPK_OUT_OF_MEMORY, false);
    (void)fail_on_device(0);
    spki_put_on_trial(NULL);
}
