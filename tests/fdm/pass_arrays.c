#include "tests/fdm/pass_arrays.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/harness.h"
#include "tuner/random.h"

static int64_t length_of(const pass_arrays *a, int array)
{
    return array < GX ? a->span : a->extent[array - GX];
}

static float random_value(spki_random *random, int array)
{
    if (array == MU && spki_random_below(random, 12) == 0)
        return spki_random_below(random, 2) ? 0.F : -0.F;
    return (float)spki_random_between(random, array < LAMBDA ? -1 : 0.4, 1);
}

void pass_arrays_open(pass_arrays *a, spk_grid grid, bool guard_end)
{
    *a = (pass_arrays){.grid = grid, .stride = {1, grid.row_stride, grid.plane_stride}, .span = 1};
    for (int axis = 0; axis < 3; axis++) {
        a->extent[axis] = grid.upper[axis] - grid.lower[axis] + 1;
        if (axis > 0 && !a->stride[axis])
            a->stride[axis] = a->stride[axis - 1] * a->extent[axis - 1];
        a->span += (a->extent[axis] - 1) * a->stride[axis];
    }
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t room = ((size_t)a->span * sizeof(float) + page - 1) / page * page;
    a->mapped = ARRAYS * (page + room) + page;
    a->mapping = mmap(NULL, a->mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(a->mapping != MAP_FAILED);
    spki_random random = {(uint64_t)a->span};
    for (int n = 0; n < ARRAYS; n++) {
        void *start = a->mapping + page + (size_t)n * (page + room);
        REQUIRE(mprotect(start, room, PROT_READ | PROT_WRITE) == 0);
        const int64_t length = length_of(a, n);
        a->array[n] = (float *)start + (guard_end ? (int64_t)(room / sizeof(float)) - length : 0);
        a->twin[n] = malloc((size_t)length * sizeof(double));
        REQUIRE(a->twin[n]);
        for (int64_t at = 0; at < length; at++) {
            const int64_t in_plane = at % a->stride[2];
            const bool gap = n < GX && (in_plane % a->stride[1] >= a->extent[0] ||
                                        in_plane / a->stride[1] >= a->extent[1]);
            a->twin[n][at] = a->array[n][at] = gap ? NAN : random_value(&random, n);
        }
    }
    omit_damping(a, 0);
}

void pass_arrays_close(pass_arrays *a)
{
    for (int n = 0; n < ARRAYS; n++)
        free(a->twin[n]);
    CHECK(munmap(a->mapping, a->mapped) == 0);
}

void omit_damping(pass_arrays *a, unsigned bits)
{
    a->damping = (spk_damping){.q = bits & 1 ? NULL : a->array[Q],
                               .gx = bits & 2 ? NULL : a->array[GX],
                               .gy = bits & 4 ? NULL : a->array[GY],
                               .gz = bits & 8 ? NULL : a->array[GZ]};
}

spk_stress_arrays stress_arrays_of(const pass_arrays *a)
{
    float *const *f = a->array, *const *d = f + TERMS;
    return (spk_stress_arrays){f[SPK_SXX], f[SPK_SYY], f[SPK_SZZ], f[SPK_SXY], f[SPK_SXZ],
                               f[SPK_SYZ], d[0],       d[1],       d[2],       d[3],
                               d[4],       d[5],       d[6],       d[7],       d[8],
                               f[LAMBDA],  f[MU],      {0}};
}

spk_velocity_arrays velocity_arrays_of(const pass_arrays *a)
{
    float *const *f = a->array, *const *d = f + TERMS;
    return (spk_velocity_arrays){f[SPK_VX], f[SPK_VY], f[SPK_VZ], d[0], d[1], d[2],       d[3],
                                 d[4],      d[5],      d[6],      d[7], d[8], f[DENSITY], {0}};
}

/* A cell of the range, counted from the arrays' first element. */
typedef struct {
    int64_t index[3], at;
    double damping;
} cell;

static bool find_cell(const pass_arrays *a, int64_t number, cell *c)
{
    const float *const profiles[] = {a->damping.gx, a->damping.gy, a->damping.gz};
    *c = (cell){.damping = 1};
    for (int axis = 0; axis < 3; axis++) {
        const int64_t size = a->grid.last[axis] - a->grid.first[axis] + 1;
        c->index[axis] = a->grid.first[axis] - a->grid.lower[axis] + number % size;
        c->at += c->index[axis] * a->stride[axis];
        c->damping *= profiles[axis] ? profiles[axis][c->index[axis]] : 1;
        number /= size;
    }
    c->damping *= a->damping.q ? a->damping.q[c->at] : 1;
    return number == 0;
}

static double field_at(const pass_arrays *a, int field, const cell *c, int axis, int shift)
{
    const int64_t index = c->index[axis] + shift;
    return index < 0 || index >= a->extent[axis] ? 0
                                                 : a->twin[field][c->at + shift * a->stride[axis]];
}

static int64_t to_next(const pass_arrays *a, const cell *c, int axis)
{
    return c->index[axis] + 1 < a->extent[axis] ? a->stride[axis] : 0;
}

void plain_derivative(pass_arrays *a, int axis, spk_stagger stagger, double h, int from, int to)
{
    const int i = stagger == SPK_FORWARD ? 0 : -1;
    cell c;
    for (int64_t n = 0; find_cell(a, n, &c); n++)
        a->twin[to][c.at] =
            (9. / 8 * (field_at(a, from, &c, axis, i + 1) - field_at(a, from, &c, axis, i)) -
             (field_at(a, from, &c, axis, i + 2) - field_at(a, from, &c, axis, i - 1)) / 24) /
            h;
}

static double mean_mu(const pass_arrays *a, const cell *c, int one, int other)
{
    const int64_t u = to_next(a, c, one), v = to_next(a, c, other);
    const double *mu = a->twin[MU] + c->at;
    if (mu[0] == 0 || mu[u] == 0 || mu[v] == 0 || mu[u + v] == 0)
        return 0;
    return 4 / (1 / mu[0] + 1 / mu[u] + 1 / mu[v] + 1 / mu[u + v]);
}

static void advance(pass_arrays *a, int field, const cell *c, double change)
{
    a->twin[field][c->at] = (a->twin[field][c->at] + change) * c->damping;
}

void plain_stress(pass_arrays *a, double dt, spk_shear_form form)
{
    static const int planes[3][2] = {{0, 1}, {0, 2}, {1, 2}};
    double *const *d = a->twin + TERMS;
    cell c;
    for (int64_t n = 0; find_cell(a, n, &c); n++) {
        const double lambda = a->twin[LAMBDA][c.at], mu = a->twin[MU][c.at];
        const double dilatation = d[0][c.at] + d[1][c.at] + d[2][c.at];
        for (int s = 0; s < 3; s++) {
            const double mean =
                form == SPK_SHEAR_LOCAL ? mu : mean_mu(a, &c, planes[s][0], planes[s][1]);
            advance(a, SPK_SXX + s, &c, dt * (lambda * dilatation + 2 * mu * d[s][c.at]));
            advance(a, SPK_SXY + s, &c, dt * mean * (d[3 + 2 * s][c.at] + d[4 + 2 * s][c.at]));
        }
    }
}

void plain_velocity(pass_arrays *a, double dt)
{
    double *const *d = a->twin + TERMS;
    cell c;
    for (int64_t n = 0; find_cell(a, n, &c); n++)
        for (int v = 0; v < 3; v++) {
            const double *density = a->twin[DENSITY] + c.at;
            const double sum = d[v][c.at] + d[3 + 2 * v][c.at] + d[4 + 2 * v][c.at];
            advance(a, SPK_VX + v, &c, dt * 2 / (density[0] + density[to_next(a, &c, v)]) * sum);
        }
}

void plain_sponge(pass_arrays *a, int field)
{
    cell c;
    for (int64_t n = 0; find_cell(a, n, &c); n++)
        advance(a, field, &c, 0);
}

double largest_difference(const pass_arrays *a)
{
    double largest = 0;
    for (int n = 0; n < ARRAYS; n++)
        for (int64_t at = 0; at < length_of(a, n); at++) {
            const double got = a->array[n][at], wanted = a->twin[n][at];
            if (!isnan(got) != !isnan(wanted))
                return INFINITY;
            if (isgreater(fabs(got - wanted), largest))
                largest = fabs(got - wanted);
        }
    return largest;
}
