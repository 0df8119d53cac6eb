/* The scheme is v'' = -A v, and is stable while dt^2 times A's largest eigenvalue is at most 4.
 *
 * Where light cells meet stiff ones, that eigenvalue is far above what the wave speeds suggest.
 * With the signs of the cells alternating like a checkerboard's, A has no negative entry, so for
 * any positive w the greatest (A w)_i / w_i is an upper bound (Collatz and Wielandt). Power
 * iteration makes it tight, and the time step's own kernels apply A.
 */
#include "lib/fdm/wave_stability.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/team.h"

enum { MOST_ITERATIONS = 24, NARROWEST = 4 /* of the kernels' vectors */ };

/* The bound of a thick layer of the fastest rock would stay just short of the smooth limit. */
static const double NEARLY = 0.999;

/* Keeps w positive where the iteration would drive it to underflow. */
static const float FLOOR = 1e-18F;

typedef struct {
    const spki_medium *medium;
    float *old_rows; /* one for each part */
    int64_t row_floats;
    float scale; /* from A w to the next w */
    float ratio[SPKI_MAX_PARTS];
} iteration;

double spki_smooth_limit(const spki_medium *m, double speed_squared)
{
    double sum = 0;
    for (int axis = 0; axis < SPKI_AXES; axis++)
        sum += 1 / (m->spacing[axis] * m->spacing[axis]);
    return 6. / 7 / sqrt(speed_squared * sum);
}

static spki_box row_box(const spki_medium *m, int64_t j, int64_t k)
{
    return (spki_box){{0, j, k}, {m->grid.size[SPKI_X], j + 1, k + 1}};
}

/* Above a free surface the checkerboard goes on, which bounds the imaged scheme's entries. */
static void continue_upwards(const spki_medium *m, int first_field, int fields, const spki_box *row)
{
    for (int field = first_field; m->free_surface && field < first_field + fields; field++)
        spki_mirror_field(m, field, spki_is_staggered(field, SPKI_Z) ? -1 : 1, row);
}

/* This w is exact for a uniform medium. A negative lambda would give A negative entries, and zero
 * in its place only stiffens the cell. */
static void start_row(void *context, int part, int64_t j, int64_t k)
{
    (void)part;
    static const float checkerboard[] = {1, -1, 1, -1, 1};
    const spki_medium *m = ((const iteration *)context)->medium;
    const int64_t *origin = m->place.origin;
    const float *signs = checkerboard + ((origin[0] + origin[1] + j + origin[2] + k) & 1);
    const double finest = fmin(m->spacing[0], fmin(m->spacing[1], m->spacing[2]));
    const spki_strand lambdas = spki_modulus_row(m, SPKI_LAMBDA, j, k);
    for (int axis = 0; axis < SPKI_AXES; axis++) {
        const spki_strand ws = spki_field_row(m, axis, j, k), bs = spki_buoyancy_row(m, axis, j, k);
        const float share = (float)(finest / m->spacing[axis]);
        for (int64_t i = 0; i < m->columns; i += NARROWEST) {
            float *w = spki_cell_of(ws, i);
            const float *b = spki_cell_of(bs, i), *is_cell = m->grid.sponge[SPKI_X] + i;
#pragma omp simd
            for (int n = 0; n < NARROWEST; n++)
                w[n] = signs[n] * share * sqrtf(b[n]) * is_cell[n];
        }
    }
    for (int64_t i = 0; i < m->columns; i += NARROWEST) {
        float *lambda = spki_cell_of(lambdas, i);
#pragma omp simd
        for (int n = 0; n < NARROWEST; n++)
            lambda[n] = lambda[n] < 0 ? 0 : lambda[n];
    }
    const spki_box row = row_box(m, j, k);
    continue_upwards(m, SPK_VX, SPKI_AXES, &row);
}

static void stress_row(void *context, int part, int64_t j, int64_t k)
{
    (void)part;
    const iteration *it = context;
    const spki_medium *m = it->medium;
    const spki_box row = row_box(m, j, k);
    memset(spki_blocks_row(m, true, j, k).first, 0, 2 * (size_t)it->row_floats * sizeof(float));
    (void)m->kernels->stresses(&m->grid, &row);
    continue_upwards(m, SPK_SXX, SPKI_STRESSES, &row);
}

/* Turns A w into the next w, and returns the greatest ratio of the two. Where there is no cell, the
 * old w is zero. */
static float renew(float *w, const float *old, int64_t count, float scale)
{
    float greatest = 0;
#pragma omp simd reduction(max : greatest)
    for (int64_t at = 0; at < count; at++) {
        const float image = fabsf(w[at]), before = fabsf(old[at]), next = image * scale;
        const float is_cell = before > 0 ? 1 : 0, quotient = image / (before + (1 - is_cell));
        const float ratio = quotient <= FLT_MAX ? quotient : INFINITY; /* a NaN too */
        greatest = ratio > greatest ? ratio : greatest;
        w[at] = copysignf(next > FLOOR ? next : FLOOR, old[at]) * is_cell;
    }
    return greatest;
}

static void velocity_row(void *context, int part, int64_t j, int64_t k)
{
    iteration *it = context;
    const spki_medium *m = it->medium;
    if (!spki_owns_row(m, j, k))
        return;
    const spki_box own = spki_own_blocks(m->own, m->kernels->lanes);
    const spki_box row = {{own.begin[SPKI_X], j, k}, {own.end[SPKI_X], j + 1, k + 1}};
    const int64_t floats = (own.end[SPKI_X] - own.begin[SPKI_X]) * SPKI_AXES * m->kernels->lanes;
    float *w = spki_own_part(m, spki_blocks_row(m, false, j, k)).first;
    float *old = it->old_rows + part * it->row_floats;
    memcpy(old, w, (size_t)floats * sizeof *w);
    memset(w, 0, (size_t)floats * sizeof *w);
    m->kernels->velocities(&m->grid, &row);
    const float ratio = renew(w, old, floats, it->scale);
    if (ratio > it->ratio[part])
        it->ratio[part] = ratio;
    continue_upwards(m, SPK_VX, SPKI_AXES, &row);
}

/* The greatest (A w)_i / w_i, which no division of the grid changes. */
static double iterate(iteration *it)
{
    const spki_medium *m = it->medium;
    if (m->place.hooks) {
        const int64_t *size = m->grid.size;
        m->place.hooks->refresh(m);
        continue_upwards(m, SPK_VX, SPKI_AXES, &(spki_box){.end = {size[0], size[1], size[2]}});
    }
    spki_for_rows(m, stress_row, it);
    memset(it->ratio, 0, sizeof it->ratio);
    spki_for_rows(m, velocity_row, it);
    double ratio = 0;
    for (int part = 0; part < m->parts; part++)
        ratio = fmax(ratio, it->ratio[part]);
    return spki_fold_one(m->place.ranks, SPKI_MOST, ratio);
}

spk_status spki_stable_step(spki_medium *m, const spk_wave_model *model,
                            const spki_extremes *extremes, double enough, double *dt)
{
    const double smooth = spki_smooth_limit(m, extremes->speed_squared);
    enough = fmin(enough, NEARLY * smooth);
    /* No medium is faster than a uniform one that is as stiff and as light as any cell. */
    *dt = spki_smooth_limit(m, (extremes->lambda + 2 * extremes->mu) / extremes->density);
    if (*dt >= enough)
        return SPK_OK;

    iteration it = {m, .row_floats = m->grid.size[SPKI_X] * SPKI_AXES * m->kernels->lanes};
    it.old_rows = spki_alloc(m->parts * it.row_floats, sizeof *it.old_rows);
    const spk_status status = spki_agree(m->place.ranks, it.old_rows ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status != SPK_OK) {
        free(it.old_rows);
        return status;
    }
    spki_medium_load(m, model);
    spki_medium_set_dt(m, smooth);
    spki_for_rows(m, start_row, &it);
    it.scale = 0.25F;
    for (int round = 0; round < MOST_ITERATIONS && *dt < enough; round++) {
        const double ratio = iterate(&it);
        /* The margin covers the rounding of the ratio. */
        *dt = fmax(*dt, fmin(smooth, smooth * sqrt(4 / (ratio * (1 + 1e-5)))));
        it.scale = (float)(1 / fmax(ratio, 1));
    }
    free(it.old_rows);
    return SPK_OK;
}
