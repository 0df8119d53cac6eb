/* The rest of a time step on the caller's arrays: the velocities, a derivative and the sponge. */
#include "kernels/fdm/pass_rows.h"
#include "kernels/least.h"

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

/* The field `shift` cells along an axis, and zero beyond the arrays. */
INLINE vec tap(const spki_pass *p, cells c, int axis, int shift)
{
    const int64_t from = c.index[axis] + shift, to = from + (axis == 0 ? c.count : 1);
    const int64_t begin = from > 0 ? from : 0, end = least(to, p->extent[axis]);
    const vec zero = {0};
    if (begin >= end)
        return zero;
    const float *first = p->in[0] + (c.at + (begin - c.index[axis]) * p->stride[axis]);
    if (begin == from && end == to)
        return load_from(first, c);
    const vec v = vec_load_first(first, (int)(end - begin));
    if (from == -2)
        return vec_slide(zero, v, LANES - 2);
    return from == -1 ? vec_slide(zero, v, LANES - 1) : v;
}

INLINE void differentiate(const spki_pass *p, cells c, int axis, fdm_weights weights)
{
    const int first = p->first_tap;
    store(p->out[0], c,
          fdm_derivative(weights, tap(p, c, axis, first), tap(p, c, axis, first + 1),
                         tap(p, c, axis, first + 2), tap(p, c, axis, first + 3)));
}

/* Most vectors have all their taps within the arrays, and take a loop that asks nothing. The last
 * of a row overlaps the one before, which is quicker than a mask. */
INLINE void derivative_row(const spki_pass *p, cells row, int axis, fdm_weights weights)
{
    const int64_t begin = p->range.begin[0], last = p->range.end[0] - LANES;
    if (last < begin) {
        differentiate(p, cells_from(p, row, begin, true), axis, weights);
        return;
    }
    differentiate(p, cells_from(p, row, begin, false), axis, weights);
    const int64_t stride = p->stride[axis], from = row.index[axis] + p->first_tap;
    const bool inside = axis == 0 || (from >= 0 && from + 4 <= p->extent[axis]);
    float *out = p->out[0] + row.at;
    int64_t i = begin + LANES;
    for (; inside && i + (axis == 0) < last; i += LANES) {
        const float *f = p->in[0] + (row.at + i + p->first_tap * stride);
        vec_store(out + i, fdm_derivative(weights, vec_load(f), vec_load(f + stride),
                                          vec_load(f + 2 * stride), vec_load(f + 3 * stride)));
    }
    for (; i < last + LANES; i += LANES)
        differentiate(p, cells_from(p, row, least(i, last), false), axis, weights);
}

INLINE void derivative_along(const spki_pass *given, const spki_box *box, int axis)
{
    const spki_pass p = *given; /* which no store can change */
    const fdm_weights weights = fdm_weights_for(1. / p.step);
    for (int64_t k = box->begin[2]; k < box->end[2]; k++)
        for (int64_t j = box->begin[1]; j < box->end[1]; j++)
            derivative_row(&p, row_at(&p, j, k), axis, weights);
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

static void derivative(const spki_pass *p, const spki_box *box)
{
    if (p->axis == 0)
        derivative_along(p, box, 0);
    else if (p->axis == 1)
        derivative_along(p, box, 1);
    else
        derivative_along(p, box, 2);
}

static void sponge(const spki_pass *restrict p, const spki_box *box)
{
    for (int64_t k = box->begin[2]; k < box->end[2]; k++)
        over_plane(p, box, k, sponge_cells);
}

const spki_piece_kernels SPKI_KERNELS(spki_pieces) = {{velocity, derivative, sponge}};
