/* The rest of a time step on the caller's arrays: the velocities, a derivative and the sponge. */
#include "kernels/fdm/pass_rows.h"

INLINE void update_velocity(const spki_pass *p, cells c, int axis)
{
    const float *density = p->in[SPKI_DENSITY], *const *terms = &p->in[3 * axis];
    float *v = p->out[axis];
    prefetch(v, c);
    UNROLLED
    for (int term = 0; term < 3; term++)
        prefetch(terms[term], c);
    const vec buoyancy = p->step * fdm_buoyancy(load(density, c), load_next(p, density, c, axis));
    const vec divergence = load(terms[0], c) + load(terms[1], c) + load(terms[2], c);
    store(v, c, fdm_velocity(load(v, c), buoyancy, divergence, damping_of(p, c)));
}

INLINE void vx_cells(const spki_pass *p, cells c)
{
    update_velocity(p, c, 0);
}

INLINE void vy_cells(const spki_pass *p, cells c)
{
    update_velocity(p, c, 1);
}

INLINE void vz_cells(const spki_pass *p, cells c)
{
    update_velocity(p, c, 2);
}

/* The field `shift` cells along the derivative's axis, and zero beyond the arrays. */
INLINE vec tap(const spki_pass *p, cells c, int shift)
{
    const float *field = p->in[0];
    const int64_t along = p->axis == 0 ? c.index[0] : p->axis == 1 ? c.index[1] : c.index[2];
    const int64_t from = along + shift, extent = p->extent[p->axis];
    if (from >= 0 && from + (p->axis == 0 ? c.count : 1) <= extent)
        return load_from(field + (c.at + shift * p->stride[p->axis]), c);
    vec v = {0};
    for (int lane = 0; p->axis == 0 && lane < c.count; lane++)
        if (from + lane >= 0 && from + lane < extent)
            v[lane] = field[c.at + shift + lane];
    return v;
}

INLINE void derivative_cells(const spki_pass *p, cells c)
{
    const int first = p->first_tap;
    store(p->out[0], c,
          fdm_derivative(fdm_weights_for(1. / p->step), tap(p, c, first), tap(p, c, first + 1),
                         tap(p, c, first + 2), tap(p, c, first + 3)));
}

INLINE void sponge_cells(const spki_pass *p, cells c)
{
    store(p->out[0], c, load(p->out[0], c) * damping_of(p, c));
}

/* One component at a time through a block's plane, as in the blocked stress update. */
static void velocity(const spki_pass *restrict p, const spki_box *box)
{
    for (int64_t k = box->begin[2]; k < box->end[2]; k++) {
        over_plane(p, box, k, vx_cells);
        over_plane(p, box, k, vy_cells);
        over_plane(p, box, k, vz_cells);
    }
}

static void derivative(const spki_pass *restrict p, const spki_box *box)
{
    for (int64_t k = box->begin[2]; k < box->end[2]; k++)
        over_plane(p, box, k, derivative_cells);
}

static void sponge(const spki_pass *restrict p, const spki_box *box)
{
    for (int64_t k = box->begin[2]; k < box->end[2]; k++)
        over_plane(p, box, k, sponge_cells);
}

const spki_piece_kernels SPKI_KERNELS(spki_pieces) = {{velocity, derivative, sponge}};
