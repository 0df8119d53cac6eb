/* A point source in a full space: equations 4.23 and 4.29 of Aki and Richards, Quantitative
 * Seismology. Lengths are in S wavelengths, and times in periods, at the wavelet's peak frequency.
 */
#include "tests/fdm/waves.h"

static const material UNIT = {.density = 2, .vp = 1.7, .vs = 1};

static double ricker(double t)
{
    const double u = M_PI * (t - 1.5);
    return (1 - 2 * u * u) * exp(-u * u);
}

static double ricker_rate(double t)
{
    const double u = M_PI * (t - 1.5);
    return M_PI * u * (4 * u * u - 6) * exp(-u * u);
}

/* The integral of tau f(t - tau) between the two arrivals. */
static double near_field(double f(double), double r, double t)
{
    enum { PIECES = 100 };
    const double first = r / UNIT.vp, piece = (r / UNIT.vs - first) / PIECES;
    double simpson = 0;
    for (int i = 0; i <= PIECES; i++) {
        const double tau = first + i * piece;
        simpson += (i % PIECES ? 2 + 2 * (i % 2) : 1) * tau * f(t - tau);
    }
    return simpson * piece / 3;
}

static double exact_velocity(const spk_wave_source *s, const double offset[3], int n, double t)
{
    const double r = hypot(hypot(offset[0], offset[1]), offset[2]), a = UNIT.vp, b = UNIT.vs;
    const double gn = offset[n] / r;
    double gf = 0, gmg = 0, mg = 0, trace = 0;
    for (int p = 0; p < 3; p++) {
        gf += offset[p] / r * s->force[p];
        trace += s->moment[p];
        mg += s->moment[stress_of(n, p) - SPK_SXX] * offset[p] / r;
        for (int q = 0; q < 3; q++)
            gmg += offset[p] * s->moment[stress_of(p, q) - SPK_SXX] * offset[q] / (r * r);
    }
    const double p_rate = ricker_rate(t - r / a), s_rate = ricker_rate(t - r / b);
    const double from_force =
        (3 * gn * gf - s->force[n]) / pow(r, 3) * near_field(ricker_rate, r, t) +
        gn * gf / (a * a * r) * p_rate - (gn * gf - s->force[n]) / (b * b * r) * s_rate;
    const double from_moment =
        (15 * gn * gmg - 3 * gn * trace - 6 * mg) / pow(r, 4) * near_field(ricker, r, t) +
        (6 * gn * gmg - gn * trace - 2 * mg) / pow(a * r, 2) * ricker(t - r / a) -
        (6 * gn * gmg - gn * trace - 3 * mg) / pow(b * r, 2) * ricker(t - r / b) +
        gn * gmg / (pow(a, 3) * r) * p_rate - (gn * gmg - mg) / (pow(b, 3) * r) * s_rate;
    return (from_force + from_moment) / (4 * M_PI * UNIT.density);
}

/* Each is about a wavelength long, and a whole number of cells on every grid. */
static const double OFFSETS[][3] = {{0.75, 0.5, 0.25}, {-0.25, 0.75, -0.5}, {0, 0, 1}};
enum { RECEIVERS = 3 * 3 };

/* The root-mean-square error of the seismograms, relative to them. The step shrinks as h^2, so that
 * a scheme of order 2 in time and 4 in space converges as h^4. The S pulse has passed at time 3.6,
 * and no echo is back by then. */
static double error_with(spk_wave_source source, int per_wavelength)
{
    const double h = 1. / per_wavelength, centre = 3.25;
    const int side = (int)(2 * centre * per_wavelength) + 1;
    medium m = uniform_medium(side, side, side, UNIT);
    m.model.dx = m.model.dy = m.model.dz = (float)h;
    m.model.dt = (float)(2.25 * h * h);
    const int steps = (int)(3.6 / m.model.dt);
    spk_wave *w = wave_in(&m);
    source.x = source.y = source.z = centre;
    source.wavelet = SPK_RICKER;
    source.frequency = 1;
    REQUIRE_OK(spk_wave_add_source(w, &source));
    for (int r = 0; r < RECEIVERS; r++) {
        const double *d = OFFSETS[r / 3];
        receiver_at(w, (spk_wave_field)(r % 3),
                    (double[]){centre + d[0], centre + d[1], centre + d[2]});
    }
    CHECK_OK(spk_wave_step(w, steps));
    double error = 0, signal = 0;
    for (int r = 0; r < RECEIVERS; r++) {
        const float *trace = trace_of(w, r, steps);
        for (int n = 0; n < steps; n++) {
            const double v = exact_velocity(&source, OFFSETS[r / 3], r % 3, (n + 0.5) * m.model.dt);
            error += pow(trace[n] - v, 2);
            signal += v * v;
        }
    }
    spk_wave_destroy(w);
    return sqrt(error / signal);
}

/* A wave of wavenumber k lags by 3/640 (kh)^4 kr along an axis, and a cubic loses 3/128 (kh)^4 of
 * it, at each end. The step's error is smaller and of the other sign. Over the spectrum of the
 * wavelet's rate, k^5 and k^4 have root mean squares 11.5 and 5.9 times their values at the peak.
 */
static void check_convergence(spk_wave_source source)
{
    const double coarse = error_with(source, 8), fine = error_with(source, 12);
    const double kh = 2 * M_PI / 12, order = log(coarse / fine) / log(12. / 8);
    CHECK_AT_MOST(fine, pow(kh, 4) * (3. / 640 * 2 * M_PI * 11.5 + 2 * 3. / 128 * 5.9));
    CHECK_AT_MOST(fabs(order - 4), 0.5);
}

TEST(wave_point, a_moment_tensor_converges_at_fourth_order)
{
    check_convergence((spk_wave_source){.moment = {1, -0.4, 0.7, 0.9, -0.6, 0.3}});
}

TEST(wave_point, a_force_converges_at_fourth_order)
{
    check_convergence((spk_wave_source){.force = {0.5, -1, 0.8}});
}
