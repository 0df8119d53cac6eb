/* Symmetries that the scheme keeps exactly, and so the propagator to rounding. */
#include "tests/fdm/waves.h"

enum { STEPS = 40 };

/* Axis a of a problem becomes axis to[a] of its twin. */
static int twin_cell(const medium *m, const medium *twin, const int to[3], int cell)
{
    int at[3] = {0};
    for (int a = 0; a < 3; a++)
        at[to[a]] = place_of(m, cell, a);
    return (at[2] * twin->size[1] + at[1]) * twin->size[0] + at[0];
}

static medium twin_of(const medium *m, const int to[3])
{
    int size[3] = {0};
    float spacing[3] = {0}, *quality = TEST_ARRAY(float, m->cells);
    for (int a = 0; a < 3; a++) {
        size[to[a]] = m->size[a];
        spacing[to[a]] = (float)spacing_of(m, a);
    }
    medium twin = uniform_medium(size[0], size[1], size[2], ROCK);
    for (int cell = 0; cell < m->cells; cell++) {
        const int image = twin_cell(m, &twin, to, cell);
        twin.density[image] = m->density[cell];
        twin.lambda[image] = m->lambda[cell];
        twin.mu[image] = m->mu[cell];
        quality[image] = m->model.quality[cell];
    }
    twin.model = (spk_wave_model){size[0],
                                  size[1],
                                  size[2],
                                  m->model.sponge_width,
                                  spacing[0],
                                  spacing[1],
                                  spacing[2],
                                  m->model.dt,
                                  twin.density,
                                  twin.lambda,
                                  twin.mu,
                                  quality,
                                  m->model.reference_frequency,
                                  .free_surface = m->model.free_surface};
    return twin;
}

/* Runs the twin, and returns its state on the first problem's axes. */
static float *state_through(const medium *m, const int to[3])
{
    const medium twin = twin_of(m, to);
    double place[3] = {0};
    int twin_field[WAVE_FIELDS] = {0};
    spk_wave_source source = {.duration = 9 * m->model.dt};
    for (int a = 0; a < 3; a++) {
        place[to[a]] = (const double[]){61, 43, 13}[a];
        source.force[to[a]] = 1e9 * (a - 0.7);
        twin_field[a] = to[a];
        for (int b = a; b < 3; b++) {
            source.moment[stress_of(to[a], to[b]) - SPK_SXX] = 1e7 * (1 + 3 * a - 2 * b);
            twin_field[stress_of(a, b)] = (int)stress_of(to[a], to[b]);
        }
    }
    source.x = place[0];
    source.y = place[1];
    source.z = place[2];
    spk_wave *w = wave_in(&twin);
    REQUIRE_OK(spk_wave_add_source(w, &source));
    CHECK_OK(spk_wave_step(w, STEPS));
    const float *theirs = state_of(w, &twin);
    spk_wave_destroy(w);
    float *ours = TEST_ARRAY(float, WAVE_FIELDS * m->cells);
    for (int field = 0; field < WAVE_FIELDS; field++)
        for (int cell = 0; cell < m->cells; cell++)
            ours[field * m->cells + cell] =
                theirs[twin_field[field] * m->cells + twin_cell(m, &twin, to, cell)];
    return ours;
}

TEST(wave_symmetry, axes_may_be_exchanged)
{
    static const int orders[][3] = {{0, 1, 2}, {1, 0, 2}, {0, 2, 1},
                                    {2, 1, 0}, {1, 2, 0}, {2, 0, 1}};
    spki_random random = {3};
    medium m = random_medium(13, 11, 10, &random);
    attenuate(&m, &random);
    m.model.sponge_width = 4;
    for (int surface = 0; surface < 2; surface++) {
        m.model.free_surface = surface;
        const float *plain = state_through(&m, orders[0]);
        for (int i = 1; i < (surface ? 2 : 6); i++) {
            test_case("order %d, surface %d", i, surface);
            CHECK_AT_MOST(state_misfit(&m, state_through(&m, orders[i]), plain),
                          rounding_after(STEPS));
        }
    }
}

/* All nine fields at a place, one trace after another. */
static float *traces_at(const medium *m, const double from[3], spk_wave_source source,
                        const double to[3])
{
    spk_wave *w = wave_in(m);
    source.x = from[0];
    source.y = from[1];
    source.z = from[2];
    source.duration = 9 * m->model.dt;
    REQUIRE_OK(spk_wave_add_source(w, &source));
    for (int field = 0; field < WAVE_FIELDS; field++)
        receiver_at(w, (spk_wave_field)field, to);
    CHECK_OK(spk_wave_step(w, STEPS));
    float *traces = TEST_ARRAY(float, WAVE_FIELDS *STEPS);
    for (int field = 0; field < WAVE_FIELDS; field++)
        CHECK_OK(spk_wave_get_trace(w, field, 0, STEPS, &traces[field * STEPS]));
    spk_wave_destroy(w);
    return traces;
}

/* In cells of 9 m: on the surface, within the reach of its images, and clear of them. */
static const double DEPTHS[] = {0, 2, 4.5, 9, 12, 16, 40};
enum { DEPTH_COUNT = sizeof DEPTHS / sizeof *DEPTHS };

TEST(wave_symmetry, a_force_and_a_receiver_may_change_places)
{
    spki_random random = {4};
    medium m = random_medium(10, 9, 9, &random);
    m.model.free_surface = 1;
    for (int i = 0; i < DEPTH_COUNT * 9; i++) {
        const int p = i % 3, q = i / 3 % 3;
        const double a[] = {31, 27, DEPTHS[i / 9]}, b[] = {70, 52, DEPTHS[i % DEPTH_COUNT]};
        spk_wave_source at_a = {0}, at_b = {0};
        at_a.force[p] = at_b.force[q] = 1e9;
        test_case("axis %d at depth %g, axis %d at depth %g", p, a[2], q, b[2]);
        CHECK_AT_MOST(misfit_of(traces_at(&m, a, at_a, b) + q * STEPS,
                                traces_at(&m, b, at_b, a) + p * STEPS, STEPS),
                      rounding_after(STEPS));
    }
}

/* The velocity at b from a moment rate M at a is M times the strain at a from a force at b. */
TEST(wave_symmetry, a_moment_acts_through_the_strain_at_its_place)
{
    medium m = uniform_medium(10, 9, 9, ROCK);
    m.model.dz = 9;
    m.model.free_surface = 1;
    m.model.dt = stable_dt(&m);
    const double lambda = m.lambda[0], mu = m.mu[0], size = 1e9;
    for (int i = 0; i < DEPTH_COUNT * 6; i++) {
        const int field = SPK_SXX + i % 6;
        const double a[] = {31, 27, DEPTHS[i / 6]}, b[] = {70, 52, 20};
        spk_wave_source moment = {.start = m.model.dt / 2.};
        moment.moment[field - SPK_SXX] = size;
        const float *velocity = traces_at(&m, a, moment, b) + SPK_VZ * STEPS;
        const float *s = traces_at(&m, b, (spk_wave_source){.force = {0, 0, size}}, a);
        float strain[STEPS] = {0};
        for (int n = 0; n + 1 < STEPS; n++) {
            const double own = s[field * STEPS + n], trace = (double)s[SPK_SXX * STEPS + n] +
                                                             s[SPK_SYY * STEPS + n] +
                                                             s[SPK_SZZ * STEPS + n];
            strain[n + 1] =
                (float)(field >= SPK_SXY
                            ? own / mu
                            : (own - trace * lambda / (3 * lambda + 2 * mu)) / (2 * mu));
        }
        test_case("field %d at depth %g", field, a[2]);
        CHECK_AT_MOST(misfit_of(velocity, strain, STEPS), rounding_after(STEPS));
    }
}

/* Reciprocity alone would miss a factor that sources and receivers share. */
TEST(wave_symmetry, a_force_at_any_depth_gives_its_impulse)
{
    medium m = uniform_medium(1, 1, 200, ROCK);
    m.model.dx = m.model.dy = WIDE;
    m.model.free_surface = 1;
    m.model.dt = stable_dt(&m);
    for (int i = 0; i < DEPTH_COUNT; i++) {
        const float pulse[] = {0, 1, 0};
        const spk_wave_source source = {0,
                                        0,
                                        DEPTHS[i],
                                        .force = {1e20, 0, 1e20},
                                        .wavelet = SPK_SAMPLED,
                                        .sample_count = 3,
                                        .interval = 8 * m.model.dt,
                                        .samples = pulse};
        spk_wave *w = wave_in(&m);
        REQUIRE_OK(spk_wave_add_source(w, &source));
        CHECK_OK(spk_wave_step(w, STEPS));
        const float *state = state_of(w, &m);
        spk_wave_destroy(w);
        for (int field = SPK_VX; field <= SPK_VZ; field += 2) {
            double momentum = field == SPK_VX ? -state[0] / 2 : 0;
            for (int cell = 0; cell < m.cells; cell++)
                momentum += state[field * m.cells + cell];
            momentum *= ROCK.density * WIDE * WIDE * m.model.dz;
            test_case("field %d at depth %g", field, DEPTHS[i]);
            CHECK_AT_MOST(fabs(momentum / (1e20 * source.interval) - 1), rounding_after(STEPS));
        }
    }
}
