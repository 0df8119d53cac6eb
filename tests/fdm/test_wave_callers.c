/* Waves among their caller's threads and floating-point modes, and short of memory. */
#include <fenv.h>
#include <omp.h>

#include "spkernels/variants.h"
#include "tests/fdm/waves.h"

enum { STEPS = 9, CALLERS = 3, TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW };

/* It has every feature, and enough cells for two threads. */
static medium sea_floor(void)
{
    spki_random random = {1};
    medium m = random_medium(21, 20, 20, &random);
    set_layers(&m, 0, 3, WATER);
    attenuate(&m, &random);
    m.model.sponge_width = 4;
    m.model.free_surface = 1;
    m.model.threads = 2;
    return m;
}

typedef struct {
    float trace[STEPS];
    int failures, shortages;
} outcome;

/* A call that ran out of memory is tried again. */
#define ATTEMPT(call)                                             \
    (status = (call), o.shortages += status == SPK_OUT_OF_MEMORY, \
     o.failures += (status == SPK_OUT_OF_MEMORY ? (call) : status) != SPK_OK)

/* Makes no assertion, so that any thread may call it. */
static outcome live_a_life(spk_wave_model model, const char *variant)
{
    static const float samples[] = {0, 1, -2, 1};
    const spk_wave_source source = {100,
                                    90,
                                    3,
                                    {1e9, 1e9, 1e9},
                                    {0, 0, 1e9},
                                    SPK_SAMPLED,
                                    4,
                                    .interval = 1e-3,
                                    .samples = samples};
    outcome o = {0};
    spk_status status;
    spk_wave *w = NULL;
    ATTEMPT(spk_wave_stable_dt(&model, &model.dt));
    ATTEMPT(spk_wave_create(&model, &w));
    ATTEMPT(spk_wave_choose(w, "wave", variant));
    ATTEMPT(spk_wave_set(w, SPK_VX, model.density));
    for (int i = 0; i < 3; i++) {
        ATTEMPT(spk_wave_add_source(w, &source));
        ATTEMPT(spk_wave_add_receiver(w, i ? SPK_VZ : SPK_SXX, 110, 95, 12, NULL));
        ATTEMPT(spk_wave_step(w, STEPS));
    }
    ATTEMPT(spk_wave_get_trace(w, 2, 2 * STEPS, STEPS, o.trace));
    spk_wave_destroy(w);
    return o;
}

static void check_outcome(const outcome *o, const outcome *expected)
{
    CHECK(o->failures == 0 && largest_of(o->trace, STEPS) > 0);
    CHECK(same_floats(o->trace, expected->trace, STEPS));
}

TEST(wave_callers, each_allocation_may_fail_and_be_tried_again)
{
    const medium m = sea_floor();
    const outcome expected = live_a_life(m.model, NULL);
    for (long nth = 1;; nth++) {
        test_case("allocation %ld", nth);
        test_fail_allocation(nth);
        const outcome o = live_a_life(m.model, NULL);
        check_outcome(&o, &expected);
        CHECK(o.shortages == (test_allocation_count() >= nth));
        if (o.shortages == 0)
            break;
    }
}

TEST(wave_callers, calls_inside_a_parallel_region_give_the_same_bits)
{
    const medium m = sea_floor();
    const outcome expected = live_a_life(m.model, NULL);
    const int levels = omp_get_max_active_levels();
    for (int nested = 1; nested <= 2; nested++) {
        outcome outcomes[CALLERS];
        omp_set_max_active_levels(nested);
#pragma omp parallel for num_threads(CALLERS)
        for (int i = 0; i < CALLERS; i++)
            outcomes[i] = live_a_life(m.model, spk_variant_name("wave", i));
        for (int i = 0; i < CALLERS; i++)
            check_outcome(&outcomes[i], &expected);
    }
    omp_set_max_active_levels(levels);
}

TEST(wave_callers, traps_and_rounding_neither_act_nor_change)
{
    const medium m = sea_floor();
    const outcome expected = live_a_life(m.model, NULL);
    const char *variant;
    for (int v = 0; (variant = spk_variant_name("wave", v)); v++) {
        int changed = 0;
#pragma omp parallel num_threads(2)
        {
            (void)feclearexcept(FE_ALL_EXCEPT);
            (void)feenableexcept(TRAPS);
            (void)fesetround(v % 2 ? FE_UPWARD : FE_DOWNWARD);
        }
        const int traps = fegetexcept(), rounding = fegetround();
        const outcome o = live_a_life(m.model, variant);
#pragma omp parallel num_threads(2) reduction(+ : changed)
        {
            changed += fegetexcept() != traps || fegetround() != rounding || fetestexcept(TRAPS);
            (void)fesetenv(FE_DFL_ENV);
        }
        CHECK(changed == 0);
        check_outcome(&o, &expected);
    }
}

/* Flushing them is what keeps the speed, and only x86 needs it. */
TEST(wave_callers, subnormals_are_flushed_for_the_steps_alone)
{
    const medium m = sea_floor();
    float *faint = TEST_ARRAY(float, WAVE_FIELDS *m.cells);
    for (int i = 0; i < WAVE_FIELDS * m.cells; i++)
        faint[i] = 1e-40f;
    const char *variant;
    for (int v = 0; (variant = spk_variant_name("wave", v)); v++) {
        spk_wave *w = wave_in(&m);
        CHECK_OK(spk_wave_choose(w, "wave", variant));
        set_state(w, &m, faint);
        CHECK_OK(spk_wave_step(w, 2));
#if defined(__x86_64__)
        CHECK(largest_of(state_of(w, &m), WAVE_FIELDS * m.cells) == 0);
#endif
        spk_wave_destroy(w);
        int flushing = 0;
#pragma omp parallel num_threads(2) reduction(+ : flushing)
        {
            volatile float small = 1e-40f;
            flushing += small * 2 == 0;
        }
        CHECK(flushing == 0);
    }
}

/* These rows are the most padded, with Q and without. */
TEST(wave_callers, a_large_grid_takes_at_most_80_bytes_a_cell)
{
    medium m = uniform_medium(136, 128, 128, ROCK);
    m.model.dt = 1e-4f;
    m.model.reference_frequency = 1;
    for (int i = 0; i < 3; i++) {
        m.model.nx = i == 2 ? 136 : 129;
        m.model.quality = i ? m.density : NULL;
        spk_wave *w = wave_in(&m);
        spk_wave_info info;
        CHECK_OK(spk_wave_get_info(w, &info));
        const double per_cell = (double)info.bytes / (m.model.nx * 128 * 128);
        CHECK(per_cell >= (WAVE_FIELDS + 3) * sizeof(float));
        CHECK_AT_MOST(per_cell, 80);
        spk_wave_destroy(w);
    }
}
