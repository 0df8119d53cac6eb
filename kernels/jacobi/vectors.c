/* Himeno's sweep in explicit vectors.
 *
 * Whole rows lie end to end, so a patch of them is one run of aligned vectors, whatever nk is. A
 * lane that falls on the end of a row keeps its old value. Neighbours along k slide in from the
 * next vector's registers, so nothing is read beyond the rows next to the patch.
 */
#include "kernels/jacobi/formula.h"
#include "kernels/jacobi/jacobi.h"
#include "kernels/simd.h"

/* Where a run finds its coefficients. */
typedef enum { FROM_ARRAYS, INTO_WINDOW, FROM_WINDOW } route;

/* Points are counted from the start of the plane. */
typedef struct {
    const spki_jacobi_grid *grid;
    const spki_jacobi_patch *patch;
    int64_t first;  /* the point whose ss goes to changes[0] */
    float *changes; /* may be NULL */
} run;

INLINE vec load(const float *x, int count)
{
    return count == LANES ? vec_load(x) : vec_load_first(x, count);
}

INLINE void store(float *x, vec v, int count)
{
    if (count == LANES)
        vec_store(x, v);
    else
        vec_store_first(x, v, count);
}

INLINE vec choose(vec_index mask, vec if_set, vec otherwise)
{
    return (vec)(((vec_index)if_set & mask) | ((vec_index)otherwise & ~mask));
}

/* Adds `step` to each k, modulo nk. Both are below nk. */
INLINE vec_index advance(vec_index k, int32_t step, int32_t nk)
{
    k += step - nk;
    return k + ((k >> 31) & nk);
}

/* All that the formula takes from neighbours along k: p, and its differences across i and j. */
typedef struct {
    vec p, across_i, across_j;
} line;

INLINE line load_line(const run *r, int64_t at, int count)
{
#define P(di, dj, dk) \
    load(r->patch->from + at + r->patch->stride * (di) + r->grid->nk * (dj), count)
    return (line){P(0, 0, 0), JACOBI_ACROSS(P, 1, 0, 0), JACOBI_ACROSS(P, 0, 1, 0)};
#undef P
}

/* The line that starts `by` lanes into the two laid end to end. */
INLINE line slide(line low, line high, int by)
{
    return (line){vec_slide(low.p, high.p, by), vec_slide(low.across_i, high.across_i, by),
                  vec_slide(low.across_j, high.across_j, by)};
}

/* A vector's place in a span, and what it inherits from the one before. */
typedef struct {
    line before, here;
    vec_index k;
    int64_t at;
    float *held; /* its coefficients in the window */
} cursor;

INLINE void sweep_vector(const run *r, cursor *now, line after, int count, route way)
{
    const spki_jacobi_grid *g = r->grid;
    const spki_jacobi_patch *patch = r->patch;
    const int64_t at = now->at;
    vec c[SPKI_COEFFICIENTS];
    UNROLLED
    for (int name = 0; name < SPKI_COEFFICIENTS; name++) {
        const float *in_array = g->coefficient[name] + patch->i * g->nj * g->nk + at;
        c[name] = way == FROM_WINDOW ? vec_load(now->held + name * LANES) : load(in_array, count);
        if (way == INTO_WINDOW)
            vec_store(now->held + name * LANES, c[name]);
    }
    const line at_k[] = {slide(now->before, now->here, LANES - 1), now->here,
                         slide(now->here, after, 1)};
#define C(name) c[name]
#define P(di, dj, dk)                                                                   \
    ((di) || (dj) ? load(patch->from + at + patch->stride * (di) + g->nk * (dj), count) \
                  : at_k[1 + (dk)].p)
#define ACROSS(P, di, dj, dk) ((di) ? at_k[1 + (dk)].across_i : at_k[1 + (dk)].across_j)
    const vec old = P(0, 0, 0), change = JACOBI_CHANGE_WITH(vec_fma, C, P, ACROSS);
    const vec next = vec_fma(vec_splat(g->omega), change, old);
    const int32_t nk = (int32_t)g->nk;
    const vec_index inside = (now->k > 0) & (now->k < nk - 1);
    store(patch->to + at, choose(inside, next, old), count);
    if (r->changes)
        store(r->changes + (at - r->first), choose(inside, JACOBI_CHECKED(change, next), (vec){0}),
              count);
    *now = (cursor){now->here, after, advance(now->k, LANES % nk, nk), at + count,
                    way == FROM_ARRAYS ? NULL : now->held + SPKI_COEFFICIENTS * LANES};
}

/* Whole vectors, or one of `count` points. It looks one point further each way, but not past the
 * end of a row: there lies what another thread may be writing. */
INLINE void sweep_span(const run *given, int64_t begin, int64_t end, int count, route way)
{
    /* No store can change these copies, so they may stay in registers. */
    const spki_jacobi_grid g = *given->grid;
    const spki_jacobi_patch patch = *given->patch;
    const run r = {&g, &patch, given->first, given->changes};
    const int32_t first_k = (int32_t)(begin % g.nk);
    const bool goes_on = end % g.nk > 0;
    const line none = {0};
    cursor now = {.at = begin};
    memcpy(&now.k, g.lane_k, sizeof now.k);
    now.k = advance(now.k, first_k, (int32_t)g.nk);
    now.before = first_k > 0 ? slide(none, load_line(&r, begin - 1, 1), 1) : none;
    now.here = load_line(&r, begin, count == LANES ? LANES : count + goes_on);
    if (way != FROM_ARRAYS)
        now.held = patch.window->values +
                   (patch.window->room - (patch.window->end - begin)) * SPKI_COEFFICIENTS;
    while (count == LANES && now.at + LANES < end)
        sweep_vector(&r, &now, load_line(&r, now.at + LANES, LANES), LANES, way);
    sweep_vector(&r, &now, goes_on ? load_line(&r, end, 1) : none, count, way);
}

__attribute__((noinline)) static void sweep_part_of_vector(const run *r, int64_t begin, int64_t end)
{
    if (begin < end)
        sweep_span(r, begin, end, (int)((end - begin) & (LANES - 1)), FROM_ARRAYS);
}

static int64_t clamp(int64_t x, int64_t low, int64_t high)
{
    const int64_t capped = x < high ? x : high;
    return capped > low ? capped : low;
}

static void sweep_through_window(const run *r, int64_t begin, int64_t end)
{
    spki_jacobi_window *w = r->patch->window;
    if (w->plane != r->patch->i || end > w->end || end < w->begin || w->end - begin > w->room ||
        (w->end - end) % LANES != 0) {
        w->plane = r->patch->i;
        w->begin = w->end = end;
    }
    const int64_t known = clamp(w->begin, begin, end);
    if (begin < known) {
        sweep_span(r, begin, known, LANES, INTO_WINDOW);
        w->begin = begin;
    }
    if (known < end)
        sweep_span(r, known, end, LANES, FROM_WINDOW);
}

static void sweep_run(const run *r, int64_t end)
{
    const int64_t ahead =
        (int64_t)(-(uintptr_t)(r->patch->from + r->first) / sizeof(float) % LANES);
    const int64_t body = clamp(r->first + ahead, r->first, end);
    const int64_t tail = end - (end - body) % LANES;
    sweep_part_of_vector(r, r->first, body);
    if (body < tail && r->patch->window)
        sweep_through_window(r, body, tail);
    else if (body < tail)
        sweep_span(r, body, tail, LANES, FROM_ARRAYS);
    sweep_part_of_vector(r, tail, end);
}

static void sweep(const spki_jacobi_grid *g, const spki_jacobi_patch *patch)
{
    const int64_t joined = patch->columns == g->nk ? patch->rows : 1;
    for (int64_t row = 0; row < patch->rows; row += joined) {
        const run r = {g, patch, (patch->j + row) * g->nk + patch->k,
                       patch->changes ? patch->changes + row * patch->columns : NULL};
        sweep_run(&r, r.first + joined * patch->columns);
    }
}

static double sum_of_squares(const float *x, int64_t count)
{
    double sums[LANES] = {0}, sum = 0;
    int64_t at = 0;
    for (; at + LANES <= count; at += LANES) {
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++)
            sums[lane] += (double)x[at + lane] * x[at + lane];
    }
    for (int lane = 0; at > 0 && lane < LANES / 2; lane++)
        sum += sums[lane] + sums[lane + LANES / 2];
    for (; at < count; at++)
        sum += (double)x[at] * x[at];
    return sum;
}

const spki_jacobi_vectors SPKI_KERNELS(spki_jacobi_vectors) = {sweep, sum_of_squares};
