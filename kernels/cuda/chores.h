/* What a solve does on a device besides iterating: packing, true residuals, projections, and moving
 * vectors into and out of the passes. Each chore is a loop of independent turns, with sums. */
#ifndef SPKI_KERNELS_CUDA_CHORES_H
#define SPKI_KERNELS_CUDA_CHORES_H

#include <float.h>

#include "kernels/cuda/passes.h"

enum { SPKI_CHORE_SUMS = 4, SPKI_CHORE_BLOCKS = 512 };

/* ---- In the caller's numbering, in double ---- */

/* Its sums are maxima: of |b|, of |b / diagonal|, and of the rows that follow one not finite. */
typedef struct {
    const double *b, *guess, *diagonal;
    int32_t n;
} spki_sizing;

SPKI_THREAD void spki_size_row(const spki_sizing *job, int32_t i, double largest[])
{
    largest[0] = fmax(largest[0], fabs(job->b[i]));
    largest[1] = fmax(largest[1], fabs(job->b[i] / job->diagonal[i]));
    if (!isfinite(job->b[i]) || (job->guess && !isfinite(job->guess[i])))
        largest[2] = fmax(largest[2], (double)(job->n - i));
}

/* r = b - A x, where a NULL x is zero. */
typedef struct {
    spki_crs a;
    const double *diagonal, *b, *x;
    double *r;
    double unit, scaled_unit;
    bool exact;
} spki_measuring;

enum { SPKI_SUM_NORM, SPKI_SUM_SCALED, SPKI_SUM_ENERGY, SPKI_SUM_NOISE };

/* With `exact`, Ogita, Rump and Oishi's compensated dot product. Its terms come from an fma() so
 * that the compiler cannot fuse them into the additions. `noise` is the likely rounding error, over
 * epsilon, as the CPU estimates it. */
SPKI_THREAD double spki_residual_of(const spki_measuring *job, int32_t i, double *noise)
{
    const spki_crs *a = &job->a;
    double sum = job->exact ? job->b[i] : 0, error = 0, size = 0;
    for (int64_t e = a->ptr[i], end = a->ptr[i + 1]; e < end; e++) {
        const double value = -a->val[e], x = job->x[a->col[e]];
        const double term = fma(value, x, 0.0), next = sum + term, taken = next - sum;
        if (job->exact)
            error += fma(value, x, -term) + ((sum - (next - taken)) + (term - taken));
        sum = next;
        size += fabs(term);
    }
    *noise = size * job->unit * (0.25 + (double)(a->ptr[i + 1] - a->ptr[i]) / 32);
    return sum + (job->exact ? error : job->b[i]);
}

SPKI_THREAD void spki_measure_row(const spki_measuring *job, int32_t i, double sum[])
{
    double noise = 0;
    const double r = job->x ? spki_residual_of(job, i, &noise) : job->b[i];
    const double plain = r * job->unit, scaled = r / fabs(job->diagonal[i]) * job->scaled_unit;
    sum[SPKI_SUM_NORM] += plain * plain;
    sum[SPKI_SUM_SCALED] += scaled * scaled;
    sum[SPKI_SUM_ENERGY] += plain * scaled;
    sum[SPKI_SUM_NOISE] += noise * noise;
    /* As on the CPU, the recurrence is not told of a residual within the rounding of b. */
    job->r[i] = fabs(r) <= DBL_EPSILON * fabs(job->b[i]) ? 0 : r;
}

/* Sums along . v, or subtracts a multiple of `along` from v. */
typedef struct {
    double *v;
    const double *along;
    double coefficient;
} spki_projecting;

/* Consecutive rows of one floating piece. */
typedef struct {
    int32_t begin, end, piece;
} spki_span;

/* Sets each span's amount to the sum of v over it, or subtracts the amount from each element. */
typedef struct {
    double *v;
    const spki_span *span;
    double *amount;
} spki_levelling;

SPKI_THREAD void spki_level_span(const spki_levelling *job, int32_t k, bool subtract)
{
    const spki_span span = job->span[k];
    double amount = subtract ? job->amount[k] : 0;
    for (int32_t i = span.begin; i < span.end; i++) {
        if (subtract)
            job->v[i] -= amount;
        else
            amount += job->v[i];
    }
    job->amount[k] = amount;
}

/* ---- Between that numbering and the passes' ---- */

typedef struct {
    int32_t n;
    int32_t *row_at, *position;
    double *scale; /* the factor's */
    bool single;
} spki_numbering;

SPKI_THREAD void spki_put_real(const spki_numbering *numbering, void *vector, int64_t k,
                               double value)
{
    if (numbering->single)
        ((float *)vector)[k] = (float)value;
    else
        ((double *)vector)[k] = value;
}

/* In: working = gain S from. Out: to = from + |S| working / gain, where a NULL `from` is zero. */
typedef struct {
    spki_numbering numbering;
    const double *from;
    double *to;
    void *working;
    double gain;
} spki_moving;

SPKI_THREAD void spki_move_in(const spki_moving *job, int32_t i)
{
    const spki_numbering *m = &job->numbering;
    spki_put_real(m, job->working, m->position[i], m->scale[i] * job->from[i] * job->gain);
}

SPKI_THREAD void spki_move_out(const spki_moving *job, int32_t i)
{
    const spki_numbering *m = &job->numbering;
    const double value = m->single ? (double)((const float *)job->working)[m->position[i]]
                                   : ((const double *)job->working)[m->position[i]];
    job->to[i] = (job->from ? job->from[i] : 0) + fabs(m->scale[i]) * (value * (1 / job->gain));
}

/* The diagonal terms of spki_pass. */
typedef struct {
    spki_numbering numbering;
    const double *diagonal;
    void *excess, *weight;
    double weight_unit;
} spki_weighing;

SPKI_THREAD void spki_weigh_row(const spki_weighing *job, int32_t i)
{
    const spki_numbering *m = &job->numbering;
    const double size = fabs(m->scale[i]);
    spki_put_real(m, job->excess, m->position[i], m->scale[i] * size * job->diagonal[i] - 2);
    spki_put_real(m, job->weight, m->position[i], 1 / (size * job->weight_unit));
}

/* Packs the entries whose columns lie before their rows (side -1), after them (1), or all (0). */
typedef struct {
    spki_numbering numbering;
    spki_crs a;
    spki_slices slices;
    int side;
} spki_slicing;

SPKI_THREAD bool spki_is_on_side(int side, int32_t row, int32_t col)
{
    return side == 0 || (side < 0 ? col < row : col > row);
}

/* Leaves the slice's number of steps in start[slice + 1]. */
SPKI_THREAD void spki_size_slice(const spki_slicing *job, int32_t slice)
{
    const spki_numbering *m = &job->numbering;
    const int32_t rows = SPKI_WARP >> job->slices.shift;
    uint32_t longest = 0;
    for (int32_t at = slice * rows; at < (slice + 1) * rows && at < m->n; at++) {
        const int32_t i = m->row_at[at];
        uint32_t length = 0;
        for (int64_t e = job->a.ptr[i], end = job->a.ptr[i + 1]; e < end; e++)
            length += spki_is_on_side(job->side, at, m->position[job->a.col[e]]);
        longest = length > longest ? length : longest;
    }
    job->slices.start[slice + 1] = (longest + (1U << job->slices.shift) - 1) >> job->slices.shift;
}

SPKI_THREAD void spki_slice_row(const spki_slicing *job, int32_t at)
{
    const spki_numbering *m = &job->numbering;
    const int shift = job->slices.shift;
    const int64_t thread = (int64_t)at << shift;
    const int64_t first =
        (int64_t)job->slices.start[thread / SPKI_WARP] * SPKI_WARP + thread % SPKI_WARP;
    const int32_t i = m->row_at[at];
    int64_t taken = 0;
    for (int64_t e = job->a.ptr[i], end = job->a.ptr[i + 1]; e < end; e++) {
        const int32_t j = job->a.col[e];
        if (!spki_is_on_side(job->side, at, m->position[j]))
            continue;
        const int64_t slot = first + (taken >> shift) * SPKI_WARP + (taken & ((1 << shift) - 1));
        job->slices.col[slot] = m->position[j];
        spki_put_real(m, job->slices.val, slot, m->scale[i] * job->a.val[e] * fabs(m->scale[j]));
        taken++;
    }
}

/* ---- All of them ---- */

typedef enum {
    SPKI_SIZE_UP,
    SPKI_MEASURE,
    SPKI_DOT,
    SPKI_SUBTRACT,
    SPKI_SUM_SPANS,
    SPKI_LOWER_SPANS,
    SPKI_FIND_POSITIONS,
    SPKI_MOVE_IN,
    SPKI_MOVE_OUT,
    SPKI_WEIGH,
    SPKI_SIZE_SLICES,
    SPKI_FILL_SLICES
} spki_chore_kind;

typedef struct {
    spki_chore_kind kind;
    int32_t turns;
    union {
        spki_sizing sizing;
        spki_measuring measuring;
        spki_projecting projecting;
        spki_levelling levelling;
        spki_numbering numbering;
        spki_moving moving;
        spki_weighing weighing;
        spki_slicing slicing;
    };
} spki_chore;

SPKI_THREAD void spki_do_chore(const spki_chore *job, int32_t i, double sum[SPKI_CHORE_SUMS])
{
    switch (job->kind) {
    case SPKI_SIZE_UP:
        spki_size_row(&job->sizing, i, sum);
        break;
    case SPKI_MEASURE:
        spki_measure_row(&job->measuring, i, sum);
        break;
    case SPKI_DOT:
        sum[0] += job->projecting.along[i] * job->projecting.v[i];
        break;
    case SPKI_SUBTRACT:
        job->projecting.v[i] -= job->projecting.coefficient * job->projecting.along[i];
        break;
    case SPKI_SUM_SPANS:
    case SPKI_LOWER_SPANS:
        spki_level_span(&job->levelling, i, job->kind == SPKI_LOWER_SPANS);
        break;
    case SPKI_FIND_POSITIONS:
        job->numbering.position[job->numbering.row_at[i]] = i;
        break;
    case SPKI_MOVE_IN:
        spki_move_in(&job->moving, i);
        break;
    case SPKI_MOVE_OUT:
        spki_move_out(&job->moving, i);
        break;
    case SPKI_WEIGH:
        spki_weigh_row(&job->weighing, i);
        break;
    case SPKI_SIZE_SLICES:
        spki_size_slice(&job->slicing, i);
        break;
    case SPKI_FILL_SLICES:
        spki_slice_row(&job->slicing, i);
        break;
    }
}

#endif
