/* One cell of a wave. The sums are in the order of kernels/fdm/wave.c. */
#ifndef SPKI_KERNELS_CUDA_WAVE_CELLS_H
#define SPKI_KERNELS_CUDA_WAVE_CELLS_H

#include <float.h>
#include <math.h>

#include "kernels/cuda/wave.h"

/* Where a derivative lies: half a cell behind the points' own index, or half a cell ahead. */
typedef enum { SPKI_BEHIND = -2, SPKI_AHEAD = -1 } spki_side;

enum { SPKI_WINDOW = 2 * SPKI_RIM + 1 };

/* Five planes of the three components that are derived along z, at one place in x and y. They are
 * the velocities, or the tractions sxz, syz and szz. */
typedef struct {
    float of[SPKI_AXES][SPKI_WINDOW];
} spki_window;

/* A cell's components and their neighbours along x and y, in any memory. */
typedef struct {
    const float *here;
    int64_t row, array;
} spki_level;

typedef struct {
    int64_t i, j;
    int64_t at; /* in the first plane */
} spki_column;

SPKI_THREAD spki_column spki_column_at(const spki_device_grid *g, int64_t i, int64_t j)
{
    const spki_column c = {i, j, j * g->row + i};
    return c;
}

SPKI_THREAD int spki_traction(int axis)
{
    return axis == SPKI_Z ? (int)SPKI_ZZ : SPKI_XZ + axis;
}

SPKI_THREAD void spki_push(spki_window *w, const float deepest[SPKI_AXES])
{
    SPKI_UNROLLED
    for (int axis = 0; axis < SPKI_AXES; axis++) {
        SPKI_UNROLLED
        for (int n = 1; n < SPKI_WINDOW; n++)
            w->of[axis][n - 1] = w->of[axis][n];
        w->of[axis][SPKI_WINDOW - 1] = deepest[axis];
    }
}

/* Moves the window down to have plane k as its deepest. */
SPKI_THREAD void spki_read_plane(const spki_device_grid *g, bool tractions, spki_column c,
                                 int64_t k, spki_window *w)
{
    const bool inside = k >= 0 && k < g->cells[SPKI_Z];
    float deepest[SPKI_AXES];
    SPKI_UNROLLED
    for (int axis = 0; axis < SPKI_AXES; axis++) {
        const int field = tractions ? SPKI_AXES + spki_traction(axis) : axis;
        deepest[axis] = inside ? g->fields[field * g->array + k * g->plane + c.at] : 0;
    }
    spki_push(w, deepest);
}

/* All but the deepest plane around k. */
SPKI_THREAD void spki_open_window(const spki_device_grid *g, bool tractions, spki_column c,
                                  int64_t k, spki_window *w)
{
    SPKI_UNROLLED
    for (int n = -SPKI_RIM; n < SPKI_RIM; n++)
        spki_read_plane(g, tractions, c, k + n, w);
}

/* The images that spki_mirror_surface() would store, in a window around plane k. */
SPKI_THREAD void spki_reflect(const spki_device_grid *g, bool tractions, int64_t k, spki_window *w)
{
    if (!g->free_surface || k >= SPKI_RIM)
        return;
    const float sign = tractions ? -1 : 1;
    SPKI_UNROLLED
    for (int axis = 0; axis < SPKI_AXES; axis++) {
        float *f = w->of[axis];
        const bool between_planes = (axis == SPKI_Z) != tractions;
        if (between_planes)
            f[0] = sign * (k == 0 ? f[3] : f[1]);
        if (k == 0)
            f[1] = sign * (between_planes ? f[2] : f[3]);
    }
}

/* `index` is the component's in the level; along z, it is its place in the window. */
SPKI_THREAD float spki_derive(const spki_device_grid *g, spki_level l, const spki_window *w,
                              spki_side from, int axis, int index)
{
    if (axis == SPKI_Z) {
        const float *f = w->of[index] + SPKI_RIM + from;
        return fdm_derivative(g->weights[axis], f[0], f[1], f[2], f[3]);
    }
    const int64_t step = axis == SPKI_X ? 1 : l.row;
    const float *f = l.here + index * l.array + from * step;
    return fdm_derivative(g->weights[axis], f[0], f[step], f[2 * step], f[3 * step]);
}

SPKI_THREAD float spki_damping(const spki_device_grid *g, spki_column c, int64_t k)
{
    const float sponge = g->sponge[SPKI_X][c.i] * (g->sponge[SPKI_Y][c.j] * g->sponge[SPKI_Z][k]);
    return g->attenuation ? sponge * g->attenuation[k * g->plane + c.at] : sponge;
}

SPKI_THREAD void spki_new_velocities(const spki_device_grid *g, spki_column c, int64_t k,
                                     spki_window *tractions, float v[SPKI_AXES])
{
    const int64_t at = k * g->plane + c.at;
    const spki_level s = {g->fields + SPKI_AXES * g->array + at, g->row, g->array};
    const float damping = spki_damping(g, c, k);
    spki_reflect(g, true, k, tractions);
    SPKI_UNROLLED
    for (int axis = 0; axis < SPKI_AXES; axis++) {
        float term[SPKI_AXES];
        SPKI_UNROLLED
        for (int along = 0; along < SPKI_AXES; along++) {
            const int stress = along == axis ? axis : SPKI_XY + axis + along - 1;
            term[along] = spki_derive(g, s, tractions, along == axis ? SPKI_AHEAD : SPKI_BEHIND,
                                      along, along == SPKI_Z ? axis : stress);
        }
        v[axis] = fdm_velocity(g->fields[axis * g->array + at], g->buoyancy[axis * g->array + at],
                               term[SPKI_X] + term[SPKI_Y] + term[SPKI_Z], damping);
    }
}

SPKI_THREAD void spki_store_velocities(const spki_device_grid *g, spki_column c, int64_t k,
                                       const float v[SPKI_AXES], float *fields)
{
    SPKI_UNROLLED
    for (int axis = 0; axis < SPKI_AXES; axis++)
        fields[axis * g->array + k * g->plane + c.at] = v[axis];
}

/* All that the stresses' update reads, but for the velocities. */
typedef struct {
    float stress[SPKI_STRESSES], modulus[SPKI_MODULI], damping;
} spki_stress_cell;

SPKI_THREAD void spki_read_cell(const spki_device_grid *g, spki_column c, int64_t k,
                                spki_stress_cell *cell)
{
    const int64_t at = k * g->plane + c.at;
    SPKI_UNROLLED
    for (int n = 0; n < SPKI_STRESSES; n++)
        cell->stress[n] = g->fields[(SPKI_AXES + n) * g->array + at];
    SPKI_UNROLLED
    for (int n = 0; n < SPKI_MODULI; n++)
        cell->modulus[n] = g->moduli[n * g->array + at];
    cell->damping = spki_damping(g, c, k);
}

SPKI_THREAD void spki_watch(const spki_device_grid *g, float x)
{
    if (!(fabsf(x) <= FLT_MAX))
        *g->alarm = 1;
}

SPKI_THREAD void spki_update_stresses(const spki_device_grid *g, spki_column c, int64_t k,
                                      const spki_stress_cell *cell, spki_level v, spki_window *w,
                                      float *fields)
{
    float strain[SPKI_AXES], fresh[SPKI_STRESSES], alarm = 0;
    spki_reflect(g, false, k, w);
    SPKI_UNROLLED
    for (int axis = 0; axis < SPKI_AXES; axis++)
        strain[axis] = spki_derive(g, v, w, SPKI_BEHIND, axis, axis);
    const float dilatation = strain[SPKI_X] + strain[SPKI_Y] + strain[SPKI_Z];
    SPKI_UNROLLED
    for (int n = 0; n < SPKI_AXES; n++) {
        const int first = n / 2, second = (n + 3) / 2; /* xy, xz, yz */
        fresh[n] = fdm_normal_stress(cell->stress[n], cell->modulus[SPKI_LAMBDA],
                                     cell->modulus[SPKI_MU], dilatation, strain[n], cell->damping);
        fresh[SPKI_XY + n] =
            fdm_shear_stress(cell->stress[SPKI_XY + n], cell->modulus[SPKI_MU_XY + n],
                             spki_derive(g, v, w, SPKI_AHEAD, first, second),
                             spki_derive(g, v, w, SPKI_AHEAD, second, first), cell->damping);
    }
    SPKI_UNROLLED
    for (int n = 0; n < SPKI_STRESSES; n++) {
        const bool free_of_traction = n == SPKI_ZZ && k == 0 && g->free_surface;
        fields[(SPKI_AXES + n) * g->array + k * g->plane + c.at] = free_of_traction ? 0 : fresh[n];
        alarm += fresh[n] * 0;
    }
    spki_watch(g, alarm);
}

#endif
