#include "kernels/fdm/wave.h"

#include "kernels/simd.h"

#define FDM_VALUE vec
#include "kernels/fdm/formulas.h"

/* Where a derivative lies: half a cell behind the points' own index, or half a cell ahead. */
typedef enum { MINUS = -2, PLUS = -1 } side;

/* One block of a field, and the way to its neighbours. Across rows and planes, two pointers and a
 * step in bytes reach all five, so that no address needs a register of its own. */
typedef struct {
    const float *here, *left, *right, *two_back[SPKI_AXES];
    int64_t step[SPKI_AXES];
    fdm_weights weights[SPKI_AXES];
} neighbourhood;

INLINE vec component(const float *block, int index)
{
    return vec_load(block + index * LANES);
}

INLINE const float *block_at(const neighbourhood *n, int axis, int offset)
{
    const char *base = (const char *)(offset < 0 ? n->two_back[axis] : n->here);
    return (const float *)(base + (offset < 0 ? offset + 2 : offset) * n->step[axis]);
}

INLINE vec neighbour(const neighbourhood *n, int index, int axis, int offset)
{
    if (axis != SPKI_X || offset == 0)
        return component(block_at(n, axis, offset), index);
    const vec here = component(n->here, index);
    return offset < 0 ? vec_slide(component(n->left, index), here, LANES + offset)
                      : vec_slide(here, component(n->right, index), offset);
}

INLINE vec derivative(const neighbourhood *n, side from, int axis, int index)
{
    return fdm_derivative(n->weights[axis], neighbour(n, index, axis, from),
                          neighbour(n, index, axis, from + 1), neighbour(n, index, axis, from + 2),
                          neighbour(n, index, axis, from + 3));
}

INLINE void update_velocities(const neighbourhood *s, const float *buoyancy, vec damping, float *v)
{
    const vec divergence[SPKI_AXES] = {
        derivative(s, PLUS, SPKI_X, SPKI_XX) + derivative(s, MINUS, SPKI_Y, SPKI_XY) +
            derivative(s, MINUS, SPKI_Z, SPKI_XZ),
        derivative(s, MINUS, SPKI_X, SPKI_XY) + derivative(s, PLUS, SPKI_Y, SPKI_YY) +
            derivative(s, MINUS, SPKI_Z, SPKI_YZ),
        derivative(s, MINUS, SPKI_X, SPKI_XZ) + derivative(s, MINUS, SPKI_Y, SPKI_YZ) +
            derivative(s, PLUS, SPKI_Z, SPKI_ZZ)};
    UNROLLED
    for (int axis = 0; axis < SPKI_AXES; axis++)
        vec_store(v + axis * LANES, fdm_velocity(component(v, axis), component(buoyancy, axis),
                                                 divergence[axis], damping));
}

/* Returns zeros, or a NaN where a stress is not finite. */
INLINE vec update_stresses(const neighbourhood *v, const float *moduli, vec damping, float *s)
{
    vec strain[SPKI_AXES], fresh[SPKI_STRESSES], alarm = {0};
    UNROLLED
    for (int axis = 0; axis < SPKI_AXES; axis++)
        strain[axis] = derivative(v, MINUS, axis, axis);
    const vec dilatation = strain[SPKI_X] + strain[SPKI_Y] + strain[SPKI_Z];
    UNROLLED
    for (int i = 0; i < SPKI_AXES; i++) {
        const int first = i / 2, second = (i + 3) / 2; /* xy, xz, yz */
        fresh[i] = fdm_normal_stress(component(s, i), component(moduli, SPKI_LAMBDA),
                                     component(moduli, SPKI_MU), dilatation, strain[i], damping);
        fresh[SPKI_XY + i] = fdm_shear_stress(
            component(s, SPKI_XY + i), component(moduli, SPKI_MU_XY + i),
            derivative(v, PLUS, first, second), derivative(v, PLUS, second, first), damping);
    }
    UNROLLED
    for (int i = 0; i < SPKI_STRESSES; i++) {
        vec_store(s + i * LANES, fresh[i]);
        alarm = vec_fma(fresh[i], (vec){0}, alarm);
    }
    return alarm;
}

/* The hardware alone follows these streams too slowly to hide the outer caches. */
INLINE void prefetch_block(const float *here, int64_t ahead, int components)
{
    UNROLLED
    for (int at = 0; at < components * LANES; at += 16)
        __builtin_prefetch(here + ahead * components * LANES + at);
}

INLINE vec sweep_row(const spki_wave_grid *g, bool stresses, neighbourhood n, const spki_box *box,
                     int64_t j, int64_t k)
{
    enum { AHEAD = 128 / LANES }; /* blocks; past the box, they go on in its next row */
    static const float nothing[SPKI_STRESSES * LANES] __attribute__((aligned(VECTOR_BYTES)));
    const int read = stresses ? SPKI_AXES : SPKI_STRESSES;
    const int written = stresses ? SPKI_STRESSES : SPKI_AXES;
    const int factors = stresses ? SPKI_MODULI : SPKI_AXES;
    const int64_t first = box->begin[SPKI_X], end = box->end[SPKI_X], last = g->size[SPKI_X] - 1;
    const int64_t field = spki_field_block(g, j, k) + first, cell = spki_material_block(g, j, k);
    const float *material = (stresses ? g->moduli : g->buoyancy) + (cell + first) * factors * LANES;
    const float *along_x = g->sponge[SPKI_X], *attenuation = g->attenuation;
    const float across = g->sponge[SPKI_Y][j] * g->sponge[SPKI_Z][k];
    float *target = (stresses ? g->stress : g->velocity) + field * written * LANES;
    n.here = (stresses ? g->velocity : g->stress) + field * read * LANES;
    n.left = first > 0 ? n.here - read * LANES : nothing;
    const bool far = g->outgrows_l2;
    vec alarm = {0};
    for (int64_t block = first; block < end; block++) {
        UNROLLED
        for (int axis = SPKI_Y; axis < SPKI_AXES; axis++) {
            n.two_back[axis] = (const float *)((const char *)n.here - 2 * n.step[axis]);
            OPAQUE(n.two_back[axis]);
            OPAQUE(n.step[axis]);
        }
        n.right = block < last ? n.here + read * LANES : nothing;
        vec damping = vec_load(along_x + block * LANES) * across;
        if (attenuation)
            damping *= vec_load(attenuation + (cell + block) * LANES);
        if (far) {
            const int64_t ahead = block + AHEAD < end ? AHEAD : AHEAD + last + 1 - (end - first);
            prefetch_block(block_at(&n, SPKI_Z, 2), ahead, read);
            prefetch_block(material, ahead, factors);
            prefetch_block(target, ahead, written);
        }
        if (stresses)
            alarm += update_stresses(&n, material, damping, target);
        else
            update_velocities(&n, material, damping, target);
        n.left = n.here;
        n.here += read * LANES;
        material += factors * LANES;
        target += written * LANES;
    }
    return alarm;
}

INLINE bool sweep(const spki_wave_grid *g, bool stresses, const spki_box *box)
{
    const int64_t block = (stresses ? SPKI_AXES : SPKI_STRESSES) * VECTOR_BYTES;
    neighbourhood n = {.step = {0, g->size[SPKI_X] * block, g->plane * block}};
    UNROLLED
    for (int axis = 0; axis < SPKI_AXES; axis++)
        n.weights[axis] = fdm_weights_for(g->step_over_h[axis]);
    vec alarm = {0};
    for (int64_t k = box->begin[SPKI_Z]; k < box->end[SPKI_Z]; k++)
        for (int64_t j = box->begin[SPKI_Y]; j < box->end[SPKI_Y]; j++)
            alarm += sweep_row(g, stresses, n, box, j, k);
    return !vec_has_nan(alarm);
}

static void velocities(const spki_wave_grid *g, const spki_box *box)
{
    (void)sweep(g, false, box);
}

static bool stresses(const spki_wave_grid *g, const spki_box *box)
{
    return sweep(g, true, box);
}

/* Material past the last cell repeats that cell. Adding zero turns -0 into 0. */
INLINE vec load_cells(const float *row, int64_t first, int64_t nx)
{
    if (first + LANES <= nx)
        return vec_load(row + first) + 0.0F;
    float padded[LANES];
    for (int lane = 0; lane < LANES; lane++)
        padded[lane] = row[first + lane < nx ? first + lane : nx - 1];
    return vec_load(padded) + 0.0F;
}

static void prepare_row(const spki_wave_grid *g, const spki_wave_material *m, int64_t j, int64_t k)
{
    const int64_t nx = m->nx, ny = g->size[SPKI_Y], row = (k * ny + j) * nx;
    const int64_t y = j + 1 < ny ? nx : 0, z = k + 1 < g->size[SPKI_Z] ? nx * ny : 0;
    const float *density = m->density + row, *mu = m->mu + row;
    float *b = g->buoyancy + spki_material_block(g, j, k) * SPKI_AXES * LANES;
    float *c = g->moduli + spki_material_block(g, j, k) * SPKI_MODULI * LANES;
    for (int64_t i = 0; i < nx; i += LANES, b += SPKI_AXES * LANES, c += SPKI_MODULI * LANES) {
        const vec rho = load_cells(density, i, nx);
        vec_store(b + SPKI_X * LANES, fdm_buoyancy(rho, load_cells(density, i + 1, nx)));
        vec_store(b + SPKI_Y * LANES, fdm_buoyancy(rho, load_cells(density + y, i, nx)));
        vec_store(b + SPKI_Z * LANES, fdm_buoyancy(rho, load_cells(density + z, i, nx)));
        const vec here = load_cells(mu, i, nx), at_x = load_cells(mu, i + 1, nx);
        const vec at_y = load_cells(mu + y, i, nx), at_z = load_cells(mu + z, i, nx);
        vec_store(c + SPKI_LAMBDA * LANES, load_cells(m->lambda + row, i, nx));
        vec_store(c + SPKI_MU * LANES, here);
        vec_store(c + SPKI_MU_XY * LANES,
                  fdm_harmonic_mean(here, at_x, at_y, load_cells(mu + y, i + 1, nx)));
        vec_store(c + SPKI_MU_XZ * LANES,
                  fdm_harmonic_mean(here, at_x, at_z, load_cells(mu + z, i + 1, nx)));
        vec_store(c + SPKI_MU_YZ * LANES,
                  fdm_harmonic_mean(here, at_y, at_z, load_cells(mu + y + z, i, nx)));
    }
}

const spki_wave_kernels SPKI_KERNELS(spki_wave) = {LANES, prepare_row, velocities, stresses};
