/* The stress update from nine derivative arrays, in the loop nests that Katagiri, Ohshima and
 * Matsumoto published for Furumura's Seism3D, and in a blocked one. All take x in vectors.
 *
 * It moves 96 bytes a cell for about 50 operations, so memory bounds it. A split follows fewer
 * streams at a time but reads mu and q twice; a collapse gives threads more iterations to share.
 */
#include "kernels/fdm/pass_rows.h"

enum { XY, XZ, YZ, PLANES };

INLINE vec shear_modulus(const spki_pass *p, cells c, int plane)
{
    const float *mu = p->in[SPKI_MU];
    if (!p->harmonic)
        return p->step * load(mu, c);
    const int one = plane == YZ ? 1 : 0, other = plane == XY ? 1 : 2;
    const float *beyond = mu + c.next[other];
    /* Adding zero makes a fluid's -0 positive, lest two infinite reciprocals cancel. */
    return p->step * fdm_harmonic_mean(load(mu, c) + 0, load_next(p, mu, c, one) + 0,
                                       load(beyond, c) + 0, load_next(p, beyond, c, one) + 0);
}

INLINE void update_normal(const spki_pass *p, cells c, vec damping)
{
    const vec lambda = p->step * load(p->in[SPKI_LAMBDA], c);
    const vec mu = p->step * load(p->in[SPKI_MU], c);
    const float *const *in = p->in + SPKI_STRAINS;
    const vec strain[3] = {load(in[0], c), load(in[1], c), load(in[2], c)};
    const vec dilatation = strain[0] + strain[1] + strain[2];
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        store(p->out[axis], c,
              fdm_normal_stress(load(p->out[axis], c), lambda, mu, dilatation, strain[axis],
                                damping));
}

INLINE void update_shear(const spki_pass *p, cells c, int plane, vec mu, vec damping)
{
    const float *const *terms = &p->in[SPKI_SHEAR_TERMS + 2 * plane];
    float *s = p->out[3 + plane];
    store(s, c, fdm_shear_stress(load(s, c), mu, load(terms[0], c), load(terms[1], c), damping));
}

/* The published order: the material first, and then the stresses. */
INLINE void update_with_shear(const spki_pass *p, cells c, bool normal_too)
{
    const vec damping = damping_of(p, c);
    const vec mu[PLANES] = {shear_modulus(p, c, XY), shear_modulus(p, c, XZ),
                            shear_modulus(p, c, YZ)};
    if (normal_too)
        update_normal(p, c, damping);
    UNROLLED
    for (int plane = 0; plane < PLANES; plane++)
        update_shear(p, c, plane, mu[plane], damping);
}

INLINE void normal_cells(const spki_pass *p, cells c)
{
    update_normal(p, c, damping_of(p, c));
}

INLINE void shear_cells(const spki_pass *p, cells c)
{
    update_with_shear(p, c, false);
}

INLINE void fused_cells(const spki_pass *p, cells c)
{
    update_with_shear(p, c, true);
}

INLINE void reordered_cells(const spki_pass *p, cells c)
{
    const vec damping = damping_of(p, c);
    update_normal(p, c, damping);
    UNROLLED
    for (int plane = 0; plane < PLANES; plane++)
        update_shear(p, c, plane, shear_modulus(p, c, plane), damping);
}

/* One copy of each row serves every nest. */
#define ROW static __attribute__((noinline)) void

ROW normal_row(const spki_pass *restrict p, int64_t j, int64_t k)
{
    along_row(p, row_at(p, j, k), normal_cells);
}

ROW shear_row(const spki_pass *restrict p, int64_t j, int64_t k)
{
    along_row(p, row_at(p, j, k), shear_cells);
}

ROW fused_row(const spki_pass *restrict p, int64_t j, int64_t k)
{
    along_row(p, row_at(p, j, k), fused_cells);
}

ROW reordered_row(const spki_pass *restrict p, int64_t j, int64_t k)
{
    along_row(p, row_at(p, j, k), reordered_cells);
}

static void split_row(const spki_pass *p, int64_t j, int64_t k)
{
    normal_row(p, j, k);
    shear_row(p, j, k);
}

static void fused(const spki_pass *p, const spki_box *box)
{
    each_row(p, box, fused_row);
}

static void split_i(const spki_pass *p, const spki_box *box)
{
    each_row(p, box, split_row);
}

static void split_k(const spki_pass *p, const spki_box *box)
{
    each_row(p, box, normal_row);
    each_row(p, box, shear_row);
}

static void split_j(const spki_pass *p, const spki_box *box)
{
    spki_box plane = *box;
    for (; plane.begin[2] < box->end[2]; plane.begin[2]++) {
        plane.end[2] = plane.begin[2] + 1;
        split_k(p, &plane);
    }
}

INLINE void each_collapsed_row(const spki_pass *p, const spki_box *box,
                               void (*row)(const spki_pass *p, int64_t j, int64_t k))
{
    const int64_t *first = p->range.begin, rows = p->range.end[1] - first[1];
    for (int64_t kj = box->begin[2]; kj < box->end[2]; kj++)
        row(p, first[1] + kj % rows, first[2] + kj / rows);
}

static void split_i_collapse_kj(const spki_pass *p, const spki_box *box)
{
    each_collapsed_row(p, box, split_row);
}

static void collapse_kj(const spki_pass *p, const spki_box *box)
{
    each_collapsed_row(p, box, fused_row);
}

static void collapse_kji(const spki_pass *restrict p, const spki_box *box)
{
    const int64_t *first = p->range.begin, rows = p->range.end[1] - first[1];
    const int64_t vectors = (p->range.end[0] - first[0] + LANES - 1) / LANES;
    for (int64_t kji = box->begin[2]; kji < box->end[2]; kji++) {
        const int64_t kj = kji / vectors, i = first[0] + kji % vectors * LANES;
        const cells row = row_at(p, first[1] + kj % rows, first[2] + kj / rows);
        if (i + LANES < p->range.end[0])
            fused_cells(p, cells_from(p, row, i, false));
        else
            fused_cells(p, cells_from(p, row, i, true));
    }
}

static void reordered(const spki_pass *p, const spki_box *box)
{
    each_row(p, box, reordered_row);
}

/* A processor streams a few arrays from memory much faster than eighteen. So a block's plane takes
 * four loops, which divide the fetching: each shear loop also brings in an `extra` shared array. */
INLINE void block_shear(const spki_pass *p, cells c, int plane, const float *extra)
{
    prefetch(p->out[3 + plane], c);
    prefetch(p->in[SPKI_SHEAR_TERMS + 2 * plane], c);
    prefetch(p->in[SPKI_SHEAR_TERMS + 2 * plane + 1], c);
    prefetch(extra, c);
    update_shear(p, c, plane, shear_modulus(p, c, plane), damping_of(p, c));
}

INLINE void block_xy(const spki_pass *p, cells c)
{
    block_shear(p, c, XY, p->q ? p->q : p->in[SPKI_MU]);
}

INLINE void block_xz(const spki_pass *p, cells c)
{
    block_shear(p, c, XZ, p->in[SPKI_MU] + (p->harmonic ? c.next[2] : 0));
}

INLINE void block_yz(const spki_pass *p, cells c)
{
    block_shear(p, c, YZ, p->in[SPKI_LAMBDA]);
}

INLINE void block_normal(const spki_pass *p, cells c)
{
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        prefetch(p->out[axis], c);
        prefetch(p->in[SPKI_STRAINS + axis], c);
    }
    normal_cells(p, c);
}

/* A box is few rows wide, so that the shared arrays stay in cache from loop to loop, and mu from
 * plane to plane. */
static void blocked(const spki_pass *restrict p, const spki_box *box)
{
    for (int64_t k = box->begin[2]; k < box->end[2]; k++) {
        over_plane(p, box, k, block_xy);
        over_plane(p, box, k, block_xz);
        over_plane(p, box, k, block_yz);
        over_plane(p, box, k, block_normal);
    }
}

const spki_stress_kernels SPKI_KERNELS(spki_stress) = {
    LANES,
    {{"fused", SPKI_OVER_BOXES, fused},
     {"split-i", SPKI_OVER_BOXES, split_i},
     {"split-j", SPKI_OVER_BOXES, split_j},
     {"split-k", SPKI_OVER_BOXES, split_k},
     {"split-i-collapse-kj", SPKI_OVER_ROWS, split_i_collapse_kj},
     {"collapse-kji", SPKI_OVER_VECTORS, collapse_kji},
     {"collapse-kj", SPKI_OVER_ROWS, collapse_kj},
     {"reordered", SPKI_OVER_BOXES, reordered},
     {"blocked", SPKI_OVER_BOXES, blocked}}};
