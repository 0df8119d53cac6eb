/* Bad input is refused by name, and changes nothing. */
#include <limits.h>
#include <string.h>

#include "tests/fdm/waves.h"

#define REFUSED(call, words) (CHECK_STATUS(call, SPK_INVALID_ARGUMENT), CHECK_MESSAGE(words))

static medium small_medium(void)
{
    spki_random random = {1};
    medium m = random_medium(6, 5, 4, &random);
    attenuate(&m, &random);
    return m;
}

static void check_model(const spk_wave_model *model, spk_status expected, const char *words)
{
    float dt = 0;
    spk_wave *w = (spk_wave *)&dt;
    test_case("%s", words);
    CHECK_STATUS(spk_wave_create(model, &w), expected);
    CHECK_MESSAGE(words);
    CHECK(w == NULL);
    CHECK_STATUS(spk_wave_stable_dt(model, &dt), strcmp(words, "dt is") ? expected : SPK_OK);
}

#define CHECK_MEMBER(member, value) \
    (bad = m.model, bad.member = (value), check_model(&bad, SPK_INVALID_ARGUMENT, #member " is"))

TEST(wave_refusals, a_bad_member_of_a_model_is_named)
{
    const medium m = small_medium();
    spk_wave_model bad;
    CHECK_MEMBER(nx, 0);
    CHECK_MEMBER(ny, -1);
    CHECK_MEMBER(nz, INT_MIN);
    CHECK_MEMBER(sponge_width, -1);
    CHECK_MEMBER(threads, -1);
    CHECK_MEMBER(density, NULL);
    CHECK_MEMBER(lambda, NULL);
    CHECK_MEMBER(mu, NULL);
    for (int i = 0; i < 4; i++) {
        const float value = (const float[]){0, -1, INFINITY, NAN}[i];
        CHECK_MEMBER(dx, value);
        CHECK_MEMBER(dy, value);
        CHECK_MEMBER(dz, value);
        CHECK_MEMBER(dt, value);
        CHECK_MEMBER(reference_frequency, value);
    }
    check_model(NULL, SPK_INVALID_ARGUMENT, "model is NULL");
}

/* The arrays are far too short, so reading them would crash. */
TEST(wave_refusals, a_grid_past_the_limit_is_refused_unread)
{
    static const int sizes[][3] = {{INT_MAX, INT_MAX, INT_MAX},
                                   {1 << 22, 1 << 21, 1 << 21},
                                   {10000, 10000, 1001},
                                   {1, 47, INT_MAX}};
    spk_wave_model model = small_medium().model;
    for (int i = 0; i < 4; i++) {
        model.nx = sizes[i][0];
        model.ny = sizes[i][1];
        model.nz = sizes[i][2];
        check_model(&model, SPK_TOO_LARGE, "past the limit of 100000000000 cells");
    }
}

TEST(wave_refusals, an_unphysical_cell_is_named)
{
    enum { DENSITY, LAMBDA, MU, QUALITY, CELL = (2 * 5 + 3) * 6 + 4 };
    static const struct {
        int array;
        float value;
        spk_status status;
        const char *words;
    } faults[] = {{DENSITY, 0, SPK_INVALID_ARGUMENT, "density must be positive"},
                  {DENSITY, -2700, SPK_INVALID_ARGUMENT, "density must be positive"},
                  {MU, -1, SPK_INVALID_ARGUMENT, "mu must not be negative"},
                  {LAMBDA, -1e11f, SPK_INVALID_ARGUMENT, "bulk modulus"},
                  {QUALITY, 0, SPK_INVALID_ARGUMENT, "Q must be positive"},
                  {QUALITY, -INFINITY, SPK_INVALID_ARGUMENT, "Q must be positive"},
                  {QUALITY, NAN, SPK_NOT_FINITE, "Q must be positive"},
                  {DENSITY, INFINITY, SPK_NOT_FINITE, "not finite"},
                  {LAMBDA, NAN, SPK_NOT_FINITE, "not finite"},
                  {MU, INFINITY, SPK_NOT_FINITE, "not finite"}};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        const medium m = small_medium();
        float *array = (float *[]){m.density, m.lambda, m.mu, m.quality}[faults[i].array];
        array[CELL] = array[m.cells - 1] = faults[i].value;
        check_model(&m.model, faults[i].status, faults[i].words);
        CHECK_MESSAGE("cell (4, 3, 2)");
    }
}

TEST(wave_refusals, a_place_outside_the_grid_is_refused)
{
    const medium m = small_medium();
    spk_wave *w = wave_in(&m);
    for (int i = 0; i < 3 * 5; i++) {
        const int axis = i % 3;
        const double last = (m.size[axis] - 1) * spacing_of(&m, axis);
        double p[3] = {5, 5, 5};
        p[axis] = (const double[]){-0.001, last + 0.001, 1e300, -INFINITY, NAN}[i / 3];
        test_case("%g along axis %d", p[axis], axis);
        REFUSED(spk_wave_add_source(w, &(spk_wave_source){p[0], p[1], p[2], .duration = 1}),
                "outside the grid");
        REFUSED(spk_wave_add_receiver(w, SPK_VX, p[0], p[1], p[2], NULL), "outside the grid");
    }
    CHECK(receiver_at(w, SPK_VX, (double[]){60, 40, 27}) == 0);
    spk_wave_destroy(w);
}

TEST(wave_refusals, a_bad_source_is_named_and_left_out)
{
    static const float samples[] = {1, NAN};
    static const struct {
        spk_wave_source source;
        spk_status status;
        const char *words;
    } faults[] = {
        {{.force = {1}}, SPK_INVALID_ARGUMENT, "duration"},
        {{.force = {1}, .duration = INFINITY}, SPK_INVALID_ARGUMENT, "duration"},
        {{.force = {1}, .wavelet = SPK_RICKER, .frequency = -1}, SPK_INVALID_ARGUMENT, "frequency"},
        {{.force = {1}, .wavelet = (spk_wavelet)3}, SPK_INVALID_ARGUMENT, "wavelet 3"},
        {{.wavelet = SPK_SAMPLED, 1, .interval = 1}, SPK_INVALID_ARGUMENT, "samples is NULL"},
        {{.wavelet = SPK_SAMPLED, 0, .interval = 1, samples}, SPK_INVALID_ARGUMENT, "sample_count"},
        {{.wavelet = SPK_SAMPLED, 1, .samples = samples}, SPK_INVALID_ARGUMENT, "interval"},
        {{.wavelet = SPK_SAMPLED, 2, .interval = 1, samples}, SPK_NOT_FINITE, "sample 1"},
        {{.force = {1}, .start = NAN, .duration = 1}, SPK_NOT_FINITE, "start"},
        {{.force = {1, 1, INFINITY}, .duration = 1}, SPK_NOT_FINITE, "force"},
        {{.moment = {1, [5] = NAN}, .duration = 1}, SPK_NOT_FINITE, "moment"}};
    const medium m = small_medium();
    spk_wave *w = wave_in(&m);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        CHECK_STATUS(spk_wave_add_source(w, &faults[i].source), faults[i].status);
        CHECK_MESSAGE(faults[i].words);
    }
    CHECK_OK(spk_wave_step(w, 5));
    CHECK(largest_of(state_of(w, &m), WAVE_FIELDS * m.cells) == 0);
    spk_wave_destroy(w);
}

TEST(wave_refusals, a_null_argument_is_named)
{
    const medium m = small_medium();
    spk_wave *w = wave_in(&m);
    spk_wave_info info;
    REFUSED(spk_wave_create(&m.model, NULL), "out is NULL");
    REFUSED(spk_wave_stable_dt(&m.model, NULL), "dt is NULL");
    REFUSED(spk_wave_set(NULL, SPK_VX, m.mu), "w is NULL");
    REFUSED(spk_wave_get(NULL, SPK_VX, m.mu), "w is NULL");
    REFUSED(spk_wave_set_step(NULL, 0), "w is NULL");
    REFUSED(spk_wave_step(NULL, 1), "w is NULL");
    REFUSED(spk_wave_add_source(NULL, &(spk_wave_source){.duration = 1}), "w is NULL");
    REFUSED(spk_wave_add_receiver(NULL, SPK_VX, 0, 0, 0, NULL), "w is NULL");
    REFUSED(spk_wave_get_trace(NULL, 0, 0, 1, m.mu), "w is NULL");
    REFUSED(spk_wave_choose(NULL, "wave", NULL), "w is NULL");
    REFUSED(spk_wave_get_info(NULL, &info), "w is NULL");
    REFUSED(spk_wave_set(w, SPK_VX, NULL), "values is NULL");
    REFUSED(spk_wave_get(w, SPK_VX, NULL), "values is NULL");
    REFUSED(spk_wave_add_source(w, NULL), "source is NULL");
    REFUSED(spk_wave_get_trace(w, 0, 0, 1, NULL), "samples is NULL");
    REFUSED(spk_wave_choose(w, NULL, "1"), "NULL");
    REFUSED(spk_wave_get_info(w, NULL), "info is NULL");
    spk_wave_destroy(w);
    spk_wave_destroy(NULL);
}

TEST(wave_refusals, a_bad_number_or_name_changes_nothing)
{
    const medium m = small_medium();
    spk_wave *w = wave_in(&m);
    CHECK_OK(spk_wave_step(w, 2));
    CHECK_OK(spk_wave_add_receiver(w, SPK_VZ, 0, 0, 0, NULL));
    CHECK_OK(spk_wave_step(w, 0));
    CHECK_OK(spk_wave_step(w, 3));
    CHECK_OK(spk_wave_choose(w, "wave", "skewed"));
    float samples[4];
    CHECK_OK(spk_wave_get_trace(w, 0, 2, 3, samples));
    REFUSED(spk_wave_get_trace(w, 0, 1, 3, samples), "3 steps from step 2");
    REFUSED(spk_wave_get_trace(w, 0, 2, 4, samples), "3 steps from step 2");
    REFUSED(spk_wave_get_trace(w, 0, 2, -1, samples), "3 steps from step 2");
    REFUSED(spk_wave_get_trace(w, 0, INT64_MAX, 1, samples), "3 steps from step 2");
    REFUSED(spk_wave_get_trace(w, 1, 2, 1, samples), "no receiver 1");
    REFUSED(spk_wave_get_trace(w, -1, 2, 1, samples), "no receiver -1");
    REFUSED(spk_wave_step(w, -1), "steps is -1");
    REFUSED(spk_wave_set_step(w, -1), "step is -1");
    REFUSED(spk_wave_set_step(w, INT64_MAX), "step is");
    REFUSED(spk_wave_set(w, (spk_wave_field)9, m.mu), "field 9");
    REFUSED(spk_wave_get(w, (spk_wave_field)-1, m.mu), "field -1");
    REFUSED(spk_wave_add_receiver(w, (spk_wave_field)9, 0, 0, 0, NULL), "field 9");
    REFUSED(spk_wave_choose(w, "wave", "fastest"), "fastest");
    REFUSED(spk_wave_choose(w, "wave_tiles", "1"), "wave_tiles");
    REFUSED(spk_wave_choose(w, "wave_rows", "0"), "wave_rows");
    REFUSED(spk_wave_choose(w, "wave_steps", "99999999999"), "wave_steps");
    m.mu[(1 * 5 + 2) * 6 + 3] = NAN;
    CHECK_STATUS(spk_wave_set(w, SPK_SXY, m.mu), SPK_NOT_FINITE);
    CHECK_MESSAGE("cell (3, 2, 1)");
    spk_wave_info info;
    CHECK_OK(spk_wave_get_info(w, &info));
    CHECK(info.step == 5 && strcmp(info.variant, "skewed") == 0);
    CHECK(largest_of(state_of(w, &m), WAVE_FIELDS * m.cells) == 0);
    spk_wave_destroy(w);
}

TEST(wave_refusals, an_overflow_is_a_status_and_new_fields_recover_from_it)
{
    spki_random random = {2};
    medium m = small_medium();
    m.model.free_surface = 1;
    const float *sound = random_state(&m, &random), *expected = state_after(&m, sound, 3);
    for (int cell = 0; cell < m.cells; cell += 17) {
        float *huge = TEST_ARRAY(float, m.cells);
        huge[cell] = FLT_MAX;
        spk_wave *w = wave_in(&m);
        test_case("cell %d", cell);
        CHECK_OK(spk_wave_choose(w, "wave", cell % 2 ? "skewed" : "fused"));
        CHECK_OK(spk_wave_set(w, (spk_wave_field)(cell % 3), huge));
        CHECK_STATUS(spk_wave_step(w, 1), SPK_NOT_FINITE);
        CHECK_STATUS(spk_wave_step(w, INT_MAX), SPK_NOT_FINITE);
        set_state(w, &m, sound);
        CHECK_OK(spk_wave_step(w, 3));
        CHECK(same_floats(state_of(w, &m), expected, WAVE_FIELDS * m.cells));
        spk_wave_destroy(w);
    }
}

TEST(wave_refusals, a_source_that_overflows_in_the_last_step_is_a_status)
{
    const medium m = small_medium();
    spk_wave *w = wave_in(&m);
    const spk_wave_source source = {.moment = {1e60}, .duration = 5 * m.model.dt};
    CHECK_OK(spk_wave_add_source(w, &source));
    CHECK_STATUS(spk_wave_step(w, 1), SPK_NOT_FINITE);
    CHECK_MESSAGE("single precision");
    spk_wave_destroy(w);
}
