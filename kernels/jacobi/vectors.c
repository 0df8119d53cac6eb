/* Himeno's sweep in explicit vectors.
 *
 * Whole rows lie end to end, so a patch of them is one run of aligned vectors, whatever nk is. A
 * lane that falls on the end of a row keeps its old value. What such a lane reads beyond its row is
 * still inside the array, since only interior rows are swept.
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

/* Takes `count` points at a time. */
INLINE void sweep_span(const run *r, int64_t begin, int64_t end, int count, route way)
{
    const spki_jacobi_grid g = *r->grid;
    const spki_jacobi_patch patch = *r->patch;
    const int32_t nk = (int32_t)g.nk, step = LANES % nk;
    const int64_t plane = patch.i * g.nj * g.nk, first = r->first;
    float *const changes = r->changes;
    const vec omega = vec_splat(g.omega);
    float *held = NULL;
    if (way != FROM_ARRAYS)
        held = patch.window->values +
               (patch.window->room - (patch.window->end - begin)) * SPKI_COEFFICIENTS;
    vec_index k;
    memcpy(&k, g.lane_k, sizeof k);
    k = advance(k, (int32_t)(begin % nk), nk);
    for (int64_t at = begin; at < end; at += count, k = advance(k, step, nk)) {
        vec c[SPKI_COEFFICIENTS];
        UNROLLED
        for (int name = 0; name < SPKI_COEFFICIENTS; name++) {
            c[name] = way == FROM_WINDOW ? vec_load(held + name * LANES)
                                         : load(g.coefficient[name] + plane + at, count);
            if (way == INTO_WINDOW)
                vec_store(held + name * LANES, c[name]);
        }
        if (way != FROM_ARRAYS)
            held += SPKI_COEFFICIENTS * LANES;
#define C(name) c[name]
#define P(di, dj, dk) load(patch.from + at + patch.stride * (di) + g.nk * (dj) + (dk), count)
        const vec old = P(0, 0, 0), change = JACOBI_CHANGE(vec_fma, C, P);
        const vec next = vec_fma(omega, change, old);
        const vec_index inside = (k > 0) & (k < nk - 1);
        store(patch.to + at, choose(inside, next, old), count);
        if (changes)
            store(changes + (at - first), choose(inside, JACOBI_CHECKED(change, next), (vec){0}),
                  count);
    }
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
