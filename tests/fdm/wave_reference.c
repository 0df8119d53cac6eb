/* The staggered scheme as it is printed, in double precision. It shares no code with the library.
 */
#include "tests/fdm/waves.h"

typedef struct {
    int at[3];
} point;

static point point_of(const medium *m, int cell)
{
    return (point){{place_of(m, cell, 0), place_of(m, cell, 1), place_of(m, cell, 2)}};
}

static point moved(point p, int axis, int by)
{
    p.at[axis] += by;
    return p;
}

/* Material past the last cell repeats that cell. */
static int cell_of(const medium *m, point p)
{
    int cell = 0;
    for (int axis = 2; axis >= 0; axis--)
        cell = cell * m->size[axis] + (p.at[axis] < m->size[axis] ? p.at[axis] : m->size[axis] - 1);
    return cell;
}

/* Above a free surface, tractions are odd images and velocities even ones. */
static double field_at(const medium *m, const double *state, int field, point p)
{
    double sign = 1;
    if (m->model.free_surface && p.at[2] < 0) {
        p.at[2] = -p.at[2] - (stagger_of(field, 2) > 0);
        sign = field <= SPK_VZ ? 1 : -1;
    }
    for (int axis = 0; axis < 3; axis++)
        if (p.at[axis] < 0 || p.at[axis] >= m->size[axis])
            return 0;
    return sign * state[field * m->cells + cell_of(m, p)];
}

static double plus(const medium *m, const double *state, int field, point p, int axis)
{
    double f[4];
    for (int i = 0; i < 4; i++)
        f[i] = field_at(m, state, field, moved(p, axis, i - 1));
    return (9. / 8 * (f[2] - f[1]) - (f[3] - f[0]) / 24) / spacing_of(m, axis);
}

static double minus(const medium *m, const double *state, int field, point p, int axis)
{
    return plus(m, state, field, moved(p, axis, -1), axis);
}

static double density_between(const medium *m, point p, int axis)
{
    return ((double)m->density[cell_of(m, p)] + m->density[cell_of(m, moved(p, axis, 1))]) / 2;
}

static double mu_between(const medium *m, point p, int a, int b)
{
    double sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        const double mu = m->mu[cell_of(m, moved(moved(p, a, corner % 2), b, corner / 2))];
        if (mu == 0)
            return 0;
        sum += 1 / mu;
    }
    return 4 / sum;
}

static double damping_at(const medium *m, point p)
{
    const spk_wave_model *model = &m->model;
    const int width = model->sponge_width;
    double exponent = 0;
    for (int axis = 0; axis < 3 && width > 0; axis++) {
        const int before = p.at[axis], after = m->size[axis] - 1 - before;
        const int distance = axis == 2 && model->free_surface ? after : (int)fmin(before, after);
        exponent += pow(0.3 / width * fmax(0, width - 1 - distance), 2);
    }
    if (model->quality)
        exponent += M_PI * model->reference_frequency * model->dt / model->quality[cell_of(m, p)];
    return exp(-exponent);
}

static bool on_surface(const medium *m, point p)
{
    return m->model.free_surface && p.at[2] == 0;
}

static void update_velocities(const medium *m, double *state, int cell)
{
    const point p = point_of(m, cell);
    for (int a = 0; a < 3; a++) {
        double force = 0, *v = &state[a * m->cells + cell];
        for (int b = 0; b < 3; b++)
            force += (a == b ? plus : minus)(m, state, (int)stress_of(a, b), p, b);
        *v = (*v + m->model.dt * force / density_between(m, p, a)) * damping_at(m, p);
    }
}

static void update_stresses(const medium *m, double *state, int cell)
{
    const point p = point_of(m, cell);
    const double lambda = m->lambda[cell], mu = m->mu[cell], damping = damping_at(m, p);
    double e[3];
    for (int a = 0; a < 3; a++)
        e[a] = minus(m, state, a, p, a);
    if (on_surface(m, p))
        e[2] = -lambda / (lambda + 2 * mu) * (e[0] + e[1]);
    for (int a = 0; a < 3; a++)
        for (int b = a; b < 3; b++) {
            const double rate = a == b ? lambda * (e[0] + e[1] + e[2]) + 2 * mu * e[a]
                                       : mu_between(m, p, a, b) *
                                             (plus(m, state, a, p, b) + plus(m, state, b, p, a));
            double *s = &state[(int)stress_of(a, b) * m->cells + cell];
            *s = (*s + m->model.dt * rate) * damping;
        }
}

float *reference_after(const medium *m, const float *start, int steps)
{
    const int count = WAVE_FIELDS * m->cells;
    double *state = TEST_ARRAY(double, count);
    for (int i = 0; i < count; i++)
        state[i] =
            i / m->cells == SPK_SZZ && on_surface(m, point_of(m, i % m->cells)) ? 0 : start[i];
    for (int step = 0; step < steps; step++) {
        for (int cell = 0; cell < m->cells; cell++)
            update_velocities(m, state, cell);
        for (int cell = 0; cell < m->cells; cell++)
            update_stresses(m, state, cell);
    }
    float *rounded = TEST_ARRAY(float, count);
    for (int i = 0; i < count; i++)
        rounded[i] = (float)state[i];
    return rounded;
}

/* Half of the cell around a point on a free surface is above it. */
static double volume_at(const medium *m, int field, point p)
{
    return on_surface(m, p) && stagger_of(field, 2) == 0 ? 0.5 : 1;
}

double leapfrog_energy(const medium *m, const float *state, const float *next)
{
    double sum = 0;
    for (int cell = 0; cell < m->cells; cell++) {
        const point p = point_of(m, cell);
        const double lambda = m->lambda[cell], mu = m->mu[cell];
        double trace = 0;
        for (int a = 0; a < 3; a++) {
            const int v = a * m->cells + cell;
            sum += volume_at(m, a, p) * density_between(m, p, a) * state[v] * next[v];
            for (int b = a; b < 3; b++) {
                const int field = (int)stress_of(a, b);
                const double s = state[field * m->cells + cell];
                sum += volume_at(m, field, p) * s * s / (a == b ? 2 * mu : mu_between(m, p, a, b));
                trace += a == b ? s : 0;
            }
        }
        sum -= volume_at(m, SPK_SXX, p) * trace * trace * lambda / (2 * mu * (3 * lambda + 2 * mu));
    }
    return sum;
}
