/* How every pass walks a row of the caller's arrays: whole vectors, then one that is masked. */
#ifndef SPKI_KERNELS_FDM_PASS_ROWS_H
#define SPKI_KERNELS_FDM_PASS_ROWS_H

#include "kernels/fdm/pass.h"
#include "kernels/simd.h"

#define FDM_VALUE vec
#include "kernels/fdm/formulas.h"

/* Up to a vector of cells in one row. */
typedef struct {
    int64_t index[3], at; /* of the first */
    int64_t next[3];      /* how far off the material's next row and plane are */
    int64_t ahead;        /* how far off to prefetch */
    float sponge;         /* gy gz */
    bool last;            /* of its row; only then is `count` less than LANES */
    int count;
} cells;

typedef void cells_body(const spki_pass *p, cells c);

INLINE cells row_at(const spki_pass *p, int64_t j, int64_t k)
{
    cells c = {.index = {0, j, k}, .at = j * p->stride[1] + k * p->stride[2], .sponge = 1};
    UNROLLED
    for (int axis = 1; axis < 3; axis++) {
        c.next[axis] = c.index[axis] + 1 < p->extent[axis] ? p->stride[axis] : 0;
        if (p->profile[axis])
            c.sponge *= p->profile[axis][c.index[axis]];
    }
    return c;
}

INLINE cells cells_from(const spki_pass *p, cells row, int64_t i, bool last)
{
    row.index[0] = i;
    row.at += i;
    row.last = last;
    row.count = last ? (int)(p->range.end[0] - i) : LANES;
    return row;
}

INLINE void along_row(const spki_pass *p, cells row, cells_body *body)
{
    int64_t i = p->range.begin[0];
    for (; i + LANES < p->range.end[0]; i += LANES)
        body(p, cells_from(p, row, i, false));
    body(p, cells_from(p, row, i, true));
}

INLINE void each_row(const spki_pass *p, const spki_box *box,
                     void (*row)(const spki_pass *p, int64_t j, int64_t k))
{
    for (int64_t k = box->begin[2]; k < box->end[2]; k++)
        for (int64_t j = box->begin[1]; j < box->end[1]; j++)
            row(p, j, k);
}

INLINE vec load_from(const float *first, cells c)
{
    return c.last ? vec_load_first(first, c.count) : vec_load(first);
}

INLINE vec load(const float *array, cells c)
{
    return load_from(array + c.at, c);
}

INLINE void store(float *array, cells c, vec v)
{
    if (c.last)
        vec_store_first(array + c.at, v, c.count);
    else
        vec_store(array + c.at, v);
}

/* The material one cell further along an axis. Past the arrays it repeats. */
INLINE vec load_next(const spki_pass *p, const float *array, cells c, int axis)
{
    if (axis > 0)
        return load(array + c.next[axis], c);
    if (!c.last || p->range.end[0] < p->extent[0])
        return load(array + 1, c);
    vec_index lane;
    UNROLLED
    for (int l = 0; l < LANES; l++)
        lane[l] = l;
    const vec_index edge = (vec_index)vec_splat(array[c.at + c.count - 1]) & (lane == c.count - 1);
    return (vec)((vec_index)vec_load_first(array + c.at + 1, c.count - 1) | edge);
}

INLINE vec damping_of(const spki_pass *p, cells c)
{
    vec damping = vec_splat(c.sponge);
    if (p->profile[0])
        damping *= load_from(p->profile[0] + c.index[0], c);
    return p->q ? damping * load(p->q, c) : damping;
}

INLINE void prefetch(const float *array, cells c)
{
    __builtin_prefetch(array + c.at + c.ahead);
}

/* Plane k of a box. Its last rows prefetch the first of the next plane, and not what lies outside.
 */
INLINE void over_plane(const spki_pass *p, const spki_box *box, int64_t k, cells_body *body)
{
    const int64_t to_next_plane = p->stride[2] - (box->end[1] - box->begin[1]) * p->stride[1];
    for (int64_t j = box->begin[1]; j < box->end[1]; j++) {
        cells row = row_at(p, j, k);
        const bool leaves = p->ahead + p->stride[1] / 2 > (box->end[1] - j) * p->stride[1];
        row.ahead = p->ahead + (leaves && k + 1 < box->end[2] ? to_next_plane : 0);
        along_row(p, row, body);
    }
}

#endif
