/* spk_wave_tune(), and the check that guards it. Which candidate wins is left to the clock. */
#include <string.h>

#include "lib/fdm/wave_trial.h"
#include "tests/harness.h"

enum { NX = 37, NY = 18, NZ = 9, CELLS = NX * NY * NZ, STEPS = 10, ENOUGH_STEPS = 20000 };

/* With a free surface, attenuation, a sponge, a source and a receiver, after STEPS steps. */
static spk_wave *wave_under_way(void)
{
    float *values = TEST_ARRAY(float, CELLS);
    for (int cell = 0; cell < CELLS; cell++)
        values[cell] = 10 + (float)(cell % 7);
    const spk_wave_model model = {NX,
                                  NY,
                                  NZ,
                                  .sponge_width = 3,
                                  .dx = 1,
                                  .dy = 1,
                                  .dz = 1,
                                  .dt = 0.1F,
                                  .density = values,
                                  .lambda = values,
                                  .mu = values,
                                  .quality = values,
                                  .reference_frequency = 1,
                                  .free_surface = 1};
    spk_wave *w;
    REQUIRE_OK(spk_wave_create(&model, &w));
    CHECK_OK(spk_wave_add_source(
        w, &(spk_wave_source){.x = 9, .y = 8, .z = 2, .force = {1, 2, 3}, .duration = 3}));
    CHECK_OK(spk_wave_add_receiver(w, SPK_VZ, 10, 8, 1, NULL));
    CHECK_OK(spk_wave_step(w, STEPS));
    return w;
}

static spk_wave_info info_of(const spk_wave *w)
{
    spk_wave_info info;
    REQUIRE_OK(spk_wave_get_info(w, &info));
    return info;
}

/* Steps it on beside a wave that was left alone, and destroys it. */
static void check_undisturbed(spk_wave *tuned)
{
    enum { TRACE = SPKI_WAVE_FIELDS * CELLS, VALUES = TRACE + 2 * STEPS };
    spk_wave *waves[] = {tuned, wave_under_way()};
    float *values[] = {TEST_ARRAY(float, VALUES), TEST_ARRAY(float, VALUES)};
    for (int i = 0; i < 2; i++) {
        CHECK(info_of(waves[i]).step == STEPS);
        CHECK_OK(spk_wave_step(waves[i], STEPS));
        for (spk_wave_field field = SPK_VX; field <= SPK_SYZ; field++)
            CHECK_OK(spk_wave_get(waves[i], field, values[i] + (size_t)field * CELLS));
        CHECK_OK(spk_wave_get_trace(waves[i], 0, 0, 2 * STEPS, values[i] + TRACE));
        spk_wave_destroy(waves[i]);
    }
    int differences = 0;
    for (int i = 0; i < VALUES; i++)
        differences += values[0][i] != values[1][i];
    CHECK(differences == 0 && values[0][VALUES - 1] != 0);
}

TEST(wave_tune, leaves_the_run_and_what_was_named)
{
    spk_wave *w = wave_under_way();
    CHECK_OK(spk_wave_choose(w, "wave", "skewed"));
    CHECK_OK(spk_wave_choose(w, "wave_rows", "5"));
    CHECK_OK(spk_wave_tune(w, ENOUGH_STEPS));
    CHECK(strcmp(info_of(w).variant, "skewed") == 0 && info_of(w).rows == 5);
    check_undisturbed(w);
}

TEST(wave_tune, too_few_steps_are_not_tuned_and_a_failure_leaves_the_run)
{
    spk_wave *w = wave_under_way();
    test_fail_allocation(1);
    CHECK_OK(spk_wave_tune(w, 1000));
    CHECK_STATUS(spk_wave_tune(w, ENOUGH_STEPS), SPK_OUT_OF_MEMORY);
    CHECK_STATUS(spk_wave_tune(w, -1), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_wave_tune(NULL, 1), SPK_INVALID_ARGUMENT);
    check_undisturbed(w);
}

TEST(wave_tune, every_tile_on_offer_passes_the_check_and_a_wrong_stress_does_not)
{
    spk_wave *w = wave_under_way();
    CHECK_OK(spk_wave_choose(w, "wave", "skewed"));
    spki_wave_trial trial = {0};
    spki_region region;
    REQUIRE_OK(spki_wave_trial_open(&trial, w, &region));
    CHECK(region.parameter_count >= 3);
    for (int p = 0; p < region.parameter_count; p++)
        for (int v = 0; v < region.parameters[p].count; v++) {
            char choices[SPKI_CHOICES_ROOM] = "";
            CHECK_OK(spki_set_choice(choices, region.parameters[p].name,
                                     region.parameters[p].values[v]));
            CHECK_OK(region.prepare(&trial, choices));
            CHECK_OK(region.run(&trial));
            CHECK_OK(region.check(&trial));
            *spki_cell_of(spki_field_row(&trial.wave.medium, SPK_SYZ - v, p, NZ - 1), NX - 1) *= 2;
            CHECK(region.check(&trial) != SPK_OK);
        }
    spki_wave_trial_close(&trial);
    spk_wave_destroy(w);
}
