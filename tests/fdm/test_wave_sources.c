/* What a source adds to the fields, and what a receiver takes from them. */
#include "tests/fdm/waves.h"

/* The wavelet at the middle of a step, from the stress that one step leaves in a medium at rest. */
static double wavelet_in_step(spk_wave_source source, int64_t step)
{
    medium m = uniform_medium(5, 5, 5, ROCK);
    m.model.dt = 0x1p-11f;
    source.x = source.y = source.z = 20;
    source.moment[1] = 1e9;
    spk_wave *w = wave_in(&m);
    REQUIRE_OK(spk_wave_add_source(w, &source));
    CHECK_OK(spk_wave_set_step(w, step));
    CHECK_OK(spk_wave_step(w, 1));
    float *state = state_of(w, &m), *own = &state[SPK_SYY * m.cells + m.cells / 2];
    spk_wave_destroy(w);
    const double wavelet = -*own / (1e9 * m.model.dt / 1000);
    *own = 0;
    CHECK(largest_of(state, WAVE_FIELDS * m.cells) == 0);
    return wavelet;
}

static double expected_wavelet(spk_wavelet wavelet, double t)
{
    const double u = M_PI * 200 * t - 1.5 * M_PI, x = t / 0.004;
    if (wavelet == SPK_RICKER)
        return (1 - 2 * u * u) * exp(-u * u);
    if (wavelet == SPK_KUPPER)
        return t < 0 || t > 0.01 ? 0 : 3 * M_PI / (4 * 0.01) * pow(sin(M_PI * t / 0.01), 3);
    return x < 0 || x > 2 ? 0 : fmin(1 + 2 * x, 7 - 4 * x);
}

TEST(wave_sources, each_wavelet_lowers_one_stress_by_its_formula)
{
    const float samples[] = {1, 3, -1};
    const double peaks[] = {[SPK_KUPPER] = 75 * M_PI, [SPK_RICKER] = 1, [SPK_SAMPLED] = 3};
    for (int i = 0; i < 3 * 2 * 34; i++) {
        const int64_t step = i / 6, late = i % 2 * (INT64_C(1) << 32);
        const spk_wave_source source = {.wavelet = (spk_wavelet)(i % 3),
                                        .start = (double)(late + 2) * 0x1p-11,
                                        .duration = 0.01,
                                        .frequency = 200,
                                        .interval = 0.004,
                                        .sample_count = 3,
                                        .samples = samples};
        const double expected = expected_wavelet(source.wavelet, ((double)step - 1.5) * 0x1p-11);
        test_case("wavelet %d, step %.0f", i % 3, (double)(late + step));
        CHECK_AT_MOST(fabs(wavelet_in_step(source, late + step) - expected),
                      4 * FLT_EPSILON * peaks[i % 3]);
    }
}

static double cubic(const double p[3])
{
    return (1 + p[0] * p[0] * (p[0] - 3)) * (2 - p[1] * p[1] * p[1]) *
           (p[2] * p[2] * p[2] + p[2] + 1);
}

TEST(wave_sources, a_receiver_is_exact_on_a_cubic)
{
    spki_random random = {7};
    medium m = random_medium(8, 7, 9, &random);
    m.model.dt = 1e-20f;
    float *start = TEST_ARRAY(float, WAVE_FIELDS *m.cells);
    for (int i = 0; i < WAVE_FIELDS * m.cells; i++) {
        double p[3];
        for (int a = 0; a < 3; a++)
            p[a] = (place_of(&m, i % m.cells, a) + stagger_of(i / m.cells, a)) / m.size[a];
        start[i] = (float)cubic(p);
    }
    spk_wave *w = wave_in(&m);
    set_state(w, &m, start);
    for (int r = 0; r < 5 * WAVE_FIELDS; r++) {
        double place[3], p[3];
        for (int a = 0; a < 3; a++) {
            place[a] = spki_random_between(&random, 1.5, m.size[a] - 2) * spacing_of(&m, a);
            p[a] = place[a] / spacing_of(&m, a) / m.size[a];
        }
        CHECK(receiver_at(w, (spk_wave_field)(r % WAVE_FIELDS), place) == r);
        CHECK_OK(spk_wave_step(w, 1));
        float sample = 0;
        CHECK_OK(spk_wave_get_trace(w, r, r, 1, &sample));
        CHECK_AT_MOST(fabs(sample - cubic(p)), rounding_after(1) * largest_of(start, m.cells));
    }
    spk_wave_destroy(w);
}

/* It shares its cell with a source, whose addition it must see. */
TEST(wave_sources, a_receiver_on_a_node_records_the_field_after_each_step)
{
    enum { STEPS = 20, CELL = (3 * 7 + 2) * 8 + 4 };
    spki_random random = {8};
    const medium m = random_medium(8, 7, 9, &random);
    spk_wave *w = wave_in(&m);
    const spk_wave_source source = {
        48, 20, 27, {1e9, 2e9, 3e9, 4e9, 5e9, 6e9}, {1e9, 2e9, 3e9}, .duration = 9 * m.model.dt};
    REQUIRE_OK(spk_wave_add_source(w, &source));
    for (int field = 0; field < WAVE_FIELDS; field++) {
        double place[3];
        for (int a = 0; a < 3; a++)
            place[a] = (place_of(&m, CELL, a) + stagger_of(field, a)) * spacing_of(&m, a);
        receiver_at(w, (spk_wave_field)field, place);
    }
    for (int step = 0; step < STEPS; step++) {
        CHECK_OK(spk_wave_step(w, 1));
        const float *state = state_of(w, &m);
        for (int field = 0; field < WAVE_FIELDS; field++)
            CHECK(trace_of(w, field, step + 1)[step] == state[field * m.cells + CELL]);
    }
    spk_wave_destroy(w);
}
