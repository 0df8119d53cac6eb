#include "kernels/fdm/wave.h"

#include "kernels/least.h"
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
    int flat; /* a constant, once inlined */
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
    if (n->flat && axis == n->flat && offset != 0)
        return (vec){0};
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

INLINE void prefetch_block(const float *here, int64_t ahead, int components)
{
    const float *block = here + ahead * components * LANES;
    OPAQUE(block);
    UNROLLED
    for (int at = 0; at < components * LANES; at += 16)
        __builtin_prefetch(block + at);
}

/* In blocks, or zero. The hardware alone follows these streams too slowly to hide the outer caches.
 * Rows that the box cuts short do not lie end to end. */
INLINE int64_t prefetch_distance(const spki_wave_grid *g, const spki_box *box)
{
    const int64_t row = g->size[SPKI_X];
    if (!g->outgrows_l2)
        return 0;
    return box->end[SPKI_X] - box->begin[SPKI_X] == row ? 128 / LANES : row;
}

INLINE vec sweep_row(const spki_wave_grid *g, bool stresses, neighbourhood n, const spki_box *box,
                     int64_t ahead, int64_t j, int64_t k)
{
    static const float nothing[SPKI_STRESSES * LANES] __attribute__((aligned(VECTOR_BYTES)));
    const int read = stresses ? SPKI_AXES : SPKI_STRESSES;
    const int written = stresses ? SPKI_STRESSES : SPKI_AXES;
    const int factors = stresses ? SPKI_MODULI : SPKI_AXES;
    const int64_t first = box->begin[SPKI_X], end = box->end[SPKI_X], last = g->size[SPKI_X] - 1;
    const int64_t field = spki_field_block(g, j, k) + first, cell = spki_material_block(g, j, k);
    const float *material = (stresses ? g->moduli : g->buoyancy) + (cell + first) * factors * LANES;
    const float *along_x = g->sponge[SPKI_X], *attenuation = g->attenuation;
    const float along_y = g->sponge[SPKI_Y][j], along_z = g->sponge[SPKI_Z][k];
    float *target = (stresses ? g->stress : g->velocity) + field * written * LANES;
    n.here = (stresses ? g->velocity : g->stress) + field * read * LANES;
    n.left = first > 0 ? n.here - read * LANES : nothing;
    vec alarm = {0};
    for (int64_t block = first; block < end; block++) {
        UNROLLED
        for (int axis = SPKI_Y; axis < SPKI_AXES; axis++) {
            n.two_back[axis] = (const float *)((const char *)n.here - 2 * n.step[axis]);
            OPAQUE(n.two_back[axis]);
            OPAQUE(n.step[axis]);
        }
        n.right = block < last ? n.here + read * LANES : nothing;
        vec damping = vec_load(along_x + block * LANES) * along_y * along_z;
        if (attenuation)
            damping *= vec_load(attenuation + (cell + block) * LANES);
        if (ahead) {
            prefetch_block(block_at(&n, n.flat == SPKI_Z ? SPKI_Y : SPKI_Z, 2), ahead, read);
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

INLINE bool sweep_box(const spki_wave_grid *given, bool stresses, int flat, const spki_box *box)
{
    const spki_wave_grid g = *given; /* which no store can change */
    const int64_t block = (stresses ? SPKI_AXES : SPKI_STRESSES) * VECTOR_BYTES;
    const int64_t ahead = prefetch_distance(&g, box);
    neighbourhood n = {.step = {0, g.size[SPKI_X] * block, g.plane * block}, .flat = flat};
    UNROLLED
    for (int axis = 0; axis < SPKI_AXES; axis++)
        n.weights[axis] = fdm_weights_for(g.step_over_h[axis]);
    vec alarm = {0};
    for (int64_t k = box->begin[SPKI_Z]; k < box->end[SPKI_Z]; k++)
        for (int64_t j = box->begin[SPKI_Y]; j < box->end[SPKI_Y]; j++)
            alarm += sweep_row(&g, stresses, n, box, ahead, j, k);
    return !vec_has_nan(alarm);
}

INLINE bool sweep(const spki_wave_grid *g, bool stresses, const spki_box *box)
{
    if (g->flat == SPKI_Y)
        return sweep_box(g, stresses, SPKI_Y, box);
    return g->flat ? sweep_box(g, stresses, SPKI_Z, box) : sweep_box(g, stresses, 0, box);
}

static void velocities(const spki_wave_grid *g, const spki_box *box)
{
    (void)sweep(g, false, box);
}

static bool stresses(const spki_wave_grid *g, const spki_box *box)
{
    return sweep(g, true, box);
}

/* A vector of a row's material and the cell after it, side by side. Material past the last cell
 * repeats that cell. */
static const float *fetch(const spki_wave_material *m, const float *row, int64_t first,
                          float room[LANES + 1])
{
    const int64_t stride = m->stride[SPKI_X], count = least(LANES + 1, m->nx - first);
    if (stride == 1 && count > LANES)
        return row + first;
    for (int64_t n = 0; n < count; n++)
        room[n] = row[(first + n) * stride];
    for (int64_t n = count; n <= LANES; n++)
        room[n] = row[(m->nx - 1) * stride];
    return room;
}

static void prepare_row(const spki_wave_grid *g, const spki_wave_material *m, int64_t j, int64_t k)
{
    enum { RHO, RHO_Y, RHO_Z, LAMBDA, MU, MU_Y, MU_Z, MU_YZ, ROWS };
    const int64_t row = j * m->stride[SPKI_Y] + k * m->stride[SPKI_Z];
    const int64_t y = j + 1 < g->size[SPKI_Y] ? m->stride[SPKI_Y] : 0;
    const int64_t z = k + 1 < g->size[SPKI_Z] ? m->stride[SPKI_Z] : 0;
    const float *rho = m->density + row, *mu = m->mu + row;
    const float *rows[ROWS] = {rho, rho + y, rho + z, m->lambda + row,
                               mu,  mu + y,  mu + z,  mu + y + z};
    float *b = g->buoyancy + spki_material_block(g, j, k) * SPKI_AXES * LANES;
    float *c = g->moduli + spki_material_block(g, j, k) * SPKI_MODULI * LANES;
    for (int64_t i = 0; i < m->nx; i += LANES, b += SPKI_AXES * LANES, c += SPKI_MODULI * LANES) {
        float room[ROWS][LANES + 1];
        const float *cells[ROWS];
        vec at[ROWS], next[ROWS];
        for (int r = 0; r < ROWS; r++)
            cells[r] = fetch(m, rows[r], i, room[r]);
        UNROLLED
        for (int r = 0; r < ROWS; r++) { /* adding zero turns -0 into 0 */
            at[r] = vec_load(cells[r]) + 0.0F;
            next[r] = vec_load(cells[r] + 1) + 0.0F;
        }
        vec_store(b + SPKI_X * LANES, fdm_buoyancy(at[RHO], next[RHO]));
        vec_store(b + SPKI_Y * LANES, fdm_buoyancy(at[RHO], at[RHO_Y]));
        vec_store(b + SPKI_Z * LANES, fdm_buoyancy(at[RHO], at[RHO_Z]));
        vec_store(c + SPKI_LAMBDA * LANES, at[LAMBDA]);
        vec_store(c + SPKI_MU * LANES, at[MU]);
        vec_store(c + SPKI_MU_XY * LANES,
                  fdm_harmonic_mean(at[MU], next[MU_Y], next[MU], at[MU_Y]));
        vec_store(c + SPKI_MU_XZ * LANES,
                  fdm_harmonic_mean(at[MU], next[MU], at[MU_Z], next[MU_Z]));
        vec_store(c + SPKI_MU_YZ * LANES, fdm_harmonic_mean(at[MU], at[MU_Y], at[MU_Z], at[MU_YZ]));
    }
}

const spki_wave_kernels SPKI_KERNELS(spki_wave) = {LANES, prepare_row, velocities, stresses};
