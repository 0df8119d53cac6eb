#include "tests/fdm/waves.h"

#include <string.h>

const material ROCK = {2700, 5773.502691896258, 10000. / 3}, WATER = {1000, 1500, 0},
               AIR = {0.001, 340, 0};

medium uniform_medium(int nx, int ny, int nz, material m)
{
    const int cells = nx * ny * nz;
    float *density = TEST_ARRAY(float, cells), *lambda = TEST_ARRAY(float, cells),
          *mu = TEST_ARRAY(float, cells);
    const spk_wave_model model = {nx, ny, nz, 0, 10, 10, 10, 0, density, lambda, .mu = mu};
    const medium made = {model, density, lambda, mu, NULL, {nx, ny, nz}, cells};
    set_layers(&made, 0, nz, m);
    return made;
}

medium random_medium(int nx, int ny, int nz, spki_random *random)
{
    medium m = uniform_medium(nx, ny, nz, ROCK);
    for (int cell = 0; cell < m.cells; cell++) {
        material rock = {.density = spki_random_between(random, 1800, 3300)};
        rock.vp = spki_random_between(random, 2500, 6000);
        rock.vs = rock.vp / spki_random_between(random, 1.5, 2.5);
        set_material(&m, cell, rock);
    }
    m.model.dx = 12;
    m.model.dz = 9;
    m.model.dt = 0.9f * stable_dt(&m);
    return m;
}

void set_material(const medium *m, int cell, material to)
{
    m->density[cell] = (float)to.density;
    m->mu[cell] = (float)(to.density * to.vs * to.vs);
    m->lambda[cell] = (float)(to.density * (to.vp * to.vp - 2 * to.vs * to.vs));
}

void set_layers(const medium *m, int first, int end, material to)
{
    const int plane = m->size[0] * m->size[1];
    for (int cell = first * plane; cell < end * plane; cell++)
        set_material(m, cell, to);
}

void attenuate(medium *m, spki_random *random)
{
    float *quality = TEST_ARRAY(float, m->cells);
    for (int cell = 0; cell < m->cells; cell++)
        quality[cell] = cell % 7 == 3 ? INFINITY : (float)spki_random_between(random, 5, 50);
    m->model.quality = m->quality = quality;
    m->model.reference_frequency = 20;
}

float stable_dt(const medium *m)
{
    float dt = 0;
    REQUIRE_OK(spk_wave_stable_dt(&m->model, &dt));
    return dt;
}

double spacing_of(const medium *m, int axis)
{
    return (const float[]){m->model.dx, m->model.dy, m->model.dz}[axis];
}

double smooth_limit(const medium *m, double vp)
{
    double sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += pow(spacing_of(m, axis), -2);
    return 6. / 7 / (vp * sqrt(sum));
}

int place_of(const medium *m, int cell, int axis)
{
    for (int faster = 0; faster < axis; faster++)
        cell /= m->size[faster];
    return cell % m->size[axis];
}

double stagger_of(int field, int axis)
{
    const bool shear = field >= SPK_SXY;
    return (shear ? axis != SPK_SYZ - field : axis == field) ? 0.5 : 0;
}

spk_wave_field stress_of(int a, int b)
{
    return (spk_wave_field)(a == b ? SPK_SXX + a : SPK_SXY + a + b - 1);
}

spk_wave *wave_in(const medium *m)
{
    spk_wave *w = NULL;
    REQUIRE_OK(spk_wave_create(&m->model, &w));
    return w;
}

float *random_state(const medium *m, spki_random *random)
{
    const double impedance = 1e7;
    float *state = TEST_ARRAY(float, WAVE_FIELDS * m->cells);
    for (int i = 0; i < WAVE_FIELDS * m->cells; i++)
        state[i] = (float)(spki_random_between(random, -1, 1) * (i < 3 * m->cells ? 1 : impedance));
    return state;
}

float *state_of(const spk_wave *w, const medium *m)
{
    float *state = TEST_ARRAY(float, WAVE_FIELDS * m->cells);
    for (int field = 0; field < WAVE_FIELDS; field++)
        CHECK_OK(spk_wave_get(w, (spk_wave_field)field, &state[field * m->cells]));
    return state;
}

void set_state(spk_wave *w, const medium *m, const float *state)
{
    for (int field = 0; field < WAVE_FIELDS; field++)
        CHECK_OK(spk_wave_set(w, (spk_wave_field)field, &state[field * m->cells]));
}

float *state_after(const medium *m, const float *start, int steps)
{
    spk_wave *w = wave_in(m);
    set_state(w, m, start);
    CHECK_OK(spk_wave_step(w, steps));
    float *state = state_of(w, m);
    spk_wave_destroy(w);
    return state;
}

int receiver_at(spk_wave *w, spk_wave_field field, const double place[3])
{
    int number = -1;
    REQUIRE_OK(spk_wave_add_receiver(w, field, place[0], place[1], place[2], &number));
    return number;
}

float *trace_of(const spk_wave *w, int receiver, int count)
{
    float *trace = TEST_ARRAY(float, count);
    CHECK_OK(spk_wave_get_trace(w, receiver, 0, count, trace));
    return trace;
}

/* Unlike fmax(), it keeps a NaN. */
static double worse(double x, double y)
{
    return x > y || isnan(x) ? x : y;
}

double largest_of(const float *x, int count)
{
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = worse(largest, fabsf(x[i]));
    return largest;
}

double misfit_of(const float *x, const float *y, int count)
{
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = worse(largest, fabs((double)x[i] - y[i]));
    return largest / largest_of(y, count);
}

double state_misfit(const medium *m, const float *x, const float *y)
{
    const int velocities = 3 * m->cells;
    return worse(misfit_of(x, y, velocities),
                 misfit_of(x + velocities, y + velocities, 2 * velocities));
}

bool same_floats(const float *x, const float *y, int count)
{
    return memcmp((const void *)x, (const void *)y, (size_t)count * sizeof *x) == 0;
}
