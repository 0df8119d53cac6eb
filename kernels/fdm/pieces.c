/* The rest of a time step on the caller's arrays: the velocities, a derivative and the sponge. */
#include "kernels/fdm/pass_rows.h"

INLINE void velocity_cells(const spki_pass *p, cells c)
{
    if (p->ahead)
        prefetch(p, c, 3, SPKI_DENSITY + 1);
    const float *density = p->in[SPKI_DENSITY];
    const vec damping = damping_of(p, c), own = load(density, c);
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        const float *const *terms = &p->in[3 * axis];
        const vec buoyancy = p->step * fdm_buoyancy(own, load_next(p, density, c, axis));
        const vec divergence = load(terms[0], c) + load(terms[1], c) + load(terms[2], c);
        store(p->out[axis], c, fdm_velocity(load(p->out[axis], c), buoyancy, divergence, damping));
    }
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

static void velocity_row(const spki_pass *restrict p, int64_t j, int64_t k)
{
    along_row(p, j, k, velocity_cells);
}

static void derivative_row(const spki_pass *restrict p, int64_t j, int64_t k)
{
    along_row(p, j, k, derivative_cells);
}

static void sponge_row(const spki_pass *restrict p, int64_t j, int64_t k)
{
    along_row(p, j, k, sponge_cells);
}

static void velocity(const spki_pass *p, const spki_box *box)
{
    each_row(p, box, velocity_row);
}

static void derivative(const spki_pass *p, const spki_box *box)
{
    each_row(p, box, derivative_row);
}

static void sponge(const spki_pass *p, const spki_box *box)
{
    each_row(p, box, sponge_row);
}

const spki_piece_kernels SPKI_KERNELS(spki_pieces) = {{velocity, derivative, sponge}};
