/* The propagator against what is known of waves: speeds, echoes, decay and energy. */
#include <string.h>

#include "tests/fdm/waves.h"

/* In a Poisson solid. */
#define RAYLEIGH_OVER_VS sqrt(2 - 2 / sqrt(3))

static double rayleigh_mode(int field, double kx, double kz)
{
    const double c2 = pow(RAYLEIGH_OVER_VS, 2), p = sqrt(1 - c2 / 3), s = sqrt(1 - c2);
    const double b = 1 - c2 / 2;
    return field == SPK_VX ? sin(kx) * (exp(-p * kz) - b * exp(-s * kz))
                           : cos(kx) * (p * exp(-p * kz) - b / s * exp(-s * kz));
}

/* A standing wave starts from its velocities, with no stress. After a period and a quarter its
 * amplitude crosses zero, and so tells the phase. Nothing from the ends has reached the middle
 * wavelength by then. */
static double rayleigh_speed_error(int per_wavelength)
{
    medium m = uniform_medium(7 * per_wavelength, 1, 4 * per_wavelength, ROCK);
    const double kh = 2 * M_PI / per_wavelength, omega = RAYLEIGH_OVER_VS * ROCK.vs * kh / 10;
    const int steps = 25 * per_wavelength;
    m.model.dy = WIDE;
    m.model.dt = (float)(2.5 * M_PI / omega / (steps - 0.5));
    m.model.free_surface = 1;
    float *start = TEST_ARRAY(float, WAVE_FIELDS *m.cells);
    for (int f = SPK_VX; f <= SPK_VZ; f += 2)
        for (int cell = 0; cell < m.cells; cell++)
            start[f * m.cells + cell] =
                (float)rayleigh_mode(f, kh * (place_of(&m, cell, 0) + stagger_of(f, 0)),
                                     kh * (place_of(&m, cell, 2) + stagger_of(f, 2)));
    const float *end = state_after(&m, start, steps);
    double overlap = 0, norm = 0;
    for (int i = 0; i < 3 * m.cells; i++) {
        const double volume = i < m.size[0] ? 0.5 : 1;
        if (place_of(&m, i % m.cells, 0) / per_wavelength == 3) {
            overlap += volume * start[i] * end[i];
            norm += volume * start[i] * start[i];
        }
    }
    return -asin(overlap / norm) / (2.5 * M_PI);
}

/* Images make the surface a second-order scheme, whose speeds are off by up to (kh)^2 / 24. */
TEST(wave_physics, a_rayleigh_wave_has_its_speed)
{
    for (int per_wavelength = 5; per_wavelength <= 20; per_wavelength *= 2) {
        test_case("%d cells to a wavelength", per_wavelength);
        CHECK_AT_MOST(fabs(rayleigh_speed_error(per_wavelength)),
                      pow(2 * M_PI / per_wavelength, 2) / 24);
    }
}

/* A plane wave travels along a vertical line of cells. */
typedef struct {
    medium m;
    int motion;   /* the velocity that it moves */
    double speed; /* at the source */
} line;

/* With a sponge, the line is the middle one of a bundle just thick enough to keep it out of the
 * sponge at the sides. */
static line line_of(int cells, int motion, material stuff, int sponge_width)
{
    const int side = sponge_width ? 2 * sponge_width - 1 : 1;
    medium m = uniform_medium(side, side, cells, stuff);
    m.model.sponge_width = sponge_width;
    m.model.dx = m.model.dy = WIDE;
    m.model.dt = (float)(0.49 * 10 / ROCK.vp); /* about the limit for cubes */
    return (line){m, motion, motion == SPK_VZ ? stuff.vp : stuff.vs};
}

enum { PULSE = 30 }; /* cells */

/* The step at which a pulse's front has gone this far. */
static int step_at(const line *l, int cells)
{
    return (int)(cells * 10 / l->speed / l->m.model.dt);
}

/* The velocity at cell `to`, until a pulse sent from cell `from` has gone `far` cells. */
static const float *watch(const line *l, int from, int to, int far)
{
    const double middle = (l->m.size[0] - 1) * (double)WIDE / 2;
    spk_wave_source source = {middle, middle, 10 * from, .duration = PULSE * 10 / l->speed};
    source.force[l->motion] = 1e20;
    spk_wave *w = wave_in(&l->m);
    REQUIRE_OK(spk_wave_add_source(w, &source));
    receiver_at(w, (spk_wave_field)l->motion, (double[]){middle, middle, 10 * to});
    CHECK_OK(spk_wave_step(w, step_at(l, far)));
    const float *trace = trace_of(w, 0, step_at(l, far));
    spk_wave_destroy(w);
    return trace;
}

static double area_of(const line *l, int from, int to, int near, int far)
{
    const float *trace = watch(l, from, to, far);
    double area = 0;
    for (int n = step_at(l, near); n < step_at(l, far); n++)
        area += trace[n];
    return area;
}

/* A pulse's area is its spectrum at zero frequency, where the scheme has no error. What is left is
 * the ripple that a window cuts off: the part of a Kupper pulse too short for the grid. */
static const double RIPPLE = 1e-3;

TEST(wave_physics, water_on_rock_reflects_by_their_impedances)
{
    line l = line_of(600, SPK_VZ, WATER, 0);
    set_layers(&l.m, 250, 600, ROCK);
    const double water = WATER.density * WATER.vp, rock = ROCK.density * ROCK.vp;
    const double sent = area_of(&l, 180, 200, 0, 90);
    const double reflected = area_of(&l, 180, 200, 90, 190) / sent;
    const double passed = area_of(&l, 180, 270, 0, 150) / sent;
    CHECK_AT_MOST(fabs(reflected - (water - rock) / (water + rock)), RIPPLE);
    CHECK_AT_MOST(fabs(passed - 2 * water / (water + rock)), RIPPLE);
}

TEST(wave_physics, a_free_surface_doubles_the_motion)
{
    for (int motion = 0; motion < 3; motion++) {
        line l = line_of(300, motion, ROCK, 0);
        l.m.model.free_surface = 1;
        const double sent = area_of(&l, 100, 80, 0, 90);
        CHECK_AT_MOST(fabs(area_of(&l, 100, 0, 0, 180) / sent - 2), 2 * RIPPLE);
    }
}

/* Damping by a factor q after each step is first order: the rate is off by about 1 - q. */
TEST(wave_physics, amplitudes_decay_as_q_prescribes)
{
    for (int motion = 1; motion < 3; motion++) {
        line l = line_of(500, motion, ROCK, 0);
        float *quality = TEST_ARRAY(float, l.m.cells);
        for (int cell = 0; cell < l.m.cells; cell++)
            quality[cell] = 25;
        l.m.model.quality = quality;
        l.m.model.reference_frequency = 15;
        const double rate = M_PI * 15 / 25, time = 200 * 10 / l.speed;
        const double left = area_of(&l, 100, 320, 200, 290) / area_of(&l, 100, 120, 0, 90);
        CHECK_AT_MOST(fabs(-log(left) / (rate * time) - 1), rate * l.m.model.dt + RIPPLE);
    }
}

static double peak_of(const line *l, const float *trace, int near, int far)
{
    return largest_of(trace + step_at(l, near), step_at(l, far) - step_at(l, near));
}

/* Damping both fields alike keeps the impedance, so the echo is the edge's own, less what the way
 * in and out takes. The edge's place is known to half a cell. Velocity and stress share a factor
 * but lie half a cell apart, which reflects at most a quarter of the deepest cell's loss. */
static void check_sponge(int motion, int width)
{
    const int place = width + PULSE / 2, cells = 2 * place + PULSE / 2 + 4;
    const line l = line_of(cells, motion, ROCK, width);
    const double steps_per_cell = 10 / l.speed / l.m.model.dt;
    double loss = 0, deepest = 0;
    for (int depth = 0; depth < width; depth++) {
        deepest = steps_per_cell * pow(0.3 / width * depth, 2);
        loss += 2 * deepest;
    }
    const int top = 2 * place, bottom = 2 * (cells - 1 - place);
    const float *trace = watch(&l, place, place, bottom + PULSE);
    for (int face = 0; face < 2; face++) {
        const int way = face ? bottom : top;
        const double echo = peak_of(&l, trace, way, way + PULSE) / peak_of(&l, trace, 0, PULSE);
        test_case("motion %d, width %d, face %d", motion, width, face);
        CHECK_AT_MOST(fabs(echo - exp(-loss)), exp(-loss) * expm1(deepest) + deepest / 4);
    }
}

TEST(wave_physics, the_sponge_returns_what_its_profile_lets_through)
{
    check_sponge(SPK_VZ, 20);
    check_sponge(SPK_VY, 10);
}

TEST(wave_physics, energy_is_conserved_without_a_sponge)
{
    enum { STEPS = 4000 };
    spki_random random = {1};
    medium m = random_medium(11, 9, 10, &random);
    for (int surface = 0; surface < 2; surface++) {
        m.model.free_surface = surface;
        m.model.dt = stable_dt(&m);
        const float *first = state_after(&m, random_state(&m, &random), 1);
        const float *last = state_after(&m, first, STEPS);
        const double drift = leapfrog_energy(&m, last, state_after(&m, last, 1)) /
                                 leapfrog_energy(&m, first, state_after(&m, first, 1)) -
                             1;
        CHECK_AT_MOST(fabs(drift), rounding_after(STEPS));
    }
}

TEST(wave_physics, water_over_rock_stays_finite_and_carries_no_shear)
{
    spki_random random = {2};
    medium m = uniform_medium(10, 9, 14, ROCK);
    set_layers(&m, 0, 6, WATER);
    float *start = random_state(&m, &random);
    memset(&start[SPK_SXX * m.cells], 0, 6 * (size_t)m.cells * sizeof *start);
    for (int surface = 0; surface < 2; surface++) {
        m.model.free_surface = surface;
        m.model.dt = stable_dt(&m);
        const float *end = state_after(&m, start, 1000);
        /* Not even all the energy in one half cell of water could move it faster. */
        CHECK_AT_MOST(largest_of(end, 3 * m.cells),
                      sqrt(6 * m.cells * ROCK.density / WATER.density));
        for (int field = SPK_SXY; field <= SPK_SYZ; field++)
            CHECK(largest_of(&end[field * m.cells], 6 * 10 * 9) == 0);
    }
}
