/* The limit on dt is safe, and no lower than it need be. */
#include <stdlib.h>
#include <string.h>

#include "tests/fdm/waves.h"

/* Returns the limit that the message gives. */
static float refused_limit(medium m, float dt)
{
    static const char words[] = "the limit is ";
    spk_wave *w = NULL;
    m.model.dt = dt;
    CHECK_STATUS(spk_wave_create(&m.model, &w), SPK_INVALID_ARGUMENT);
    const char *limit = strstr(spk_last_error(), words);
    REQUIRE(limit != NULL);
    return strtof(limit + strlen(words), NULL);
}

static double kinetic_energy(const medium *m, const float *state)
{
    double sum = 0;
    for (int i = 0; i < 3 * m->cells; i++) {
        const int cell = i % m->cells, axis = i / m->cells;
        const int stride = axis == 0 ? 1 : axis == 1 ? m->size[0] : m->size[0] * m->size[1];
        const int next = place_of(m, cell, axis) + 1 < m->size[axis] ? cell + stride : cell;
        sum += ((double)m->density[cell] + m->density[next]) * state[i] * state[i];
    }
    return sum;
}

/* From no stress, a mode's velocity after n steps is cos((n - 1/2) a) / cos(a / 2) times what it
 * was, which is below 2 n. A step that is 0.01% too long multiplies it by e^28 in 1000. */
static void check_stable(medium m, float dt, spki_random *random)
{
    enum { STEPS = 1000 };
    m.model.dt = dt;
    float *start = random_state(&m, random);
    memset(&start[SPK_SXX * m.cells], 0, 6 * (size_t)m.cells * sizeof *start);
    CHECK_AT_MOST(kinetic_energy(&m, state_after(&m, start, STEPS)) / kinetic_energy(&m, start),
                  pow(2 * STEPS, 2));
}

/* With and without a free surface. Returns the lower limit, as a share of the smooth one. */
static double check_limit(medium m, spki_random *random)
{
    double vp = 0, lowest = INFINITY;
    for (int cell = 0; cell < m.cells; cell++)
        vp = fmax(vp, sqrt((m.lambda[cell] + 2. * m.mu[cell]) / m.density[cell]));
    for (int surface = 0; surface < 2; surface++) {
        m.model.free_surface = surface;
        const float limit = stable_dt(&m), printed = refused_limit(m, 1.00001f * limit);
        CHECK(printed <= limit && printed >= 0.999 * limit);
        CHECK(refused_limit(m, 1e30f) == printed);
        check_stable(m, limit, random);
        m.model.dt = printed;
        spk_wave_destroy(wave_in(&m));
        lowest = fmin(lowest, limit / smooth_limit(&m, vp));
    }
    return lowest;
}

TEST(wave_stability, a_uniform_medium_has_the_textbook_limit)
{
    spki_random random = {1};
    const material negative_lambda = {2000, 3000, 2100};
    const material materials[] = {ROCK, WATER, negative_lambda};
    for (int i = 0; i < 3; i++) {
        medium m = uniform_medium(9, 8, 10, materials[i]);
        m.model.dy = 17;
        test_case("material %d", i);
        CHECK_AT_MOST(fabs(check_limit(m, &random) - 1), FLT_EPSILON);
    }
}

TEST(wave_stability, ordinary_models_keep_nearly_all_of_the_smooth_limit)
{
    spki_random random = {2};
    const medium sea = uniform_medium(9, 8, 14, ROCK), crust = uniform_medium(9, 8, 14, ROCK);
    set_layers(&sea, 0, 4, WATER);
    set_layers(&sea, 4, 6, (material){1700, 1800, 300});
    for (int k = 0; k < 14; k++)
        set_layers(&crust, k, k + 1, (material){2000 + 90 * k, 5000 + 50 * k, 2500 + 60 * k});
    const medium models[] = {sea, crust, random_medium(9, 8, 10, &random)};
    for (int i = 0; i < 3; i++) {
        test_case("model %d", i);
        CHECK_AT_MOST(0.99, check_limit(models[i], &random));
    }
}

/* The true limit is 0.06 of the smooth one. */
TEST(wave_stability, air_over_rock_lowers_the_limit)
{
    spki_random random = {3};
    const medium m = uniform_medium(9, 8, 12, ROCK);
    set_layers(&m, 0, 5, AIR);
    CHECK_AT_MOST(fabs(check_limit(m, &random) - 0.06), 0.01);
    (void)refused_limit(m, (float)smooth_limit(&m, ROCK.vp) / 2);
    CHECK_MESSAGE("contrasts");
}

/* Densities span up to six decades, in cells or in layers. Every other model has one vp. */
TEST(wave_stability, random_contrasts_are_stable_at_their_limit)
{
    spki_random random = {4};
    for (int i = 0; i < 28; i++) {
        medium m =
            uniform_medium(1 + spki_random_below(&random, 9), 1 + spki_random_below(&random, 7),
                           1 + spki_random_below(&random, 8), ROCK);
        m.model.dx = (float)spki_random_between(&random, 3, 30);
        material stuff = ROCK;
        for (int cell = 0; cell < m.cells; cell++) {
            if (i % 3 || cell % (m.size[0] * m.size[1]) == 0) {
                stuff.density = 3000 * pow(10, -(i % 7) * spki_random_unit(&random));
                stuff.vp = i % 2 ? 4000 : spki_random_between(&random, 300, 8000);
                stuff.vs = stuff.vp * fmax(0, spki_random_between(&random, -0.2, 0.86));
            }
            set_material(&m, cell, stuff);
        }
        test_case("model %d", i);
        CHECK_AT_MOST(check_limit(m, &random), 1 + FLT_EPSILON);
    }
}

/* Neither the speed of P waves nor the density shows this contrast. */
TEST(wave_stability, a_contrast_in_rigidity_alone_is_stable_at_its_limit)
{
    spki_random random = {5};
    for (int thickness = 1; thickness <= 8; thickness *= 8) {
        const medium m = uniform_medium(16, 12, 16, (material){2000, 4000, 2828});
        for (int k = 0; k < 16; k += 2 * thickness)
            set_layers(&m, k, k + thickness, (material){2000, 4000, 0});
        test_case("layers of %d", thickness);
        CHECK_AT_MOST(0.99, check_limit(m, &random));
    }
}
