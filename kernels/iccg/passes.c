/* The fused passes of CG; passes.h has the formulas.
 *
 * An iteration is bound by memory, so every vector operation and dot product rides on a sweep. The
 * plain form reads the matrix twice and takes any factor. Eisenstat's reads it once, and wins
 * wherever it is legal.
 */
#include "kernels/iccg/passes.h"

#include "kernels/slice.h"

/* A block stays in cache while each right-hand side has its turn, and is short enough for its sums
 * to be taken in single precision. */
enum { BLOCK_ROWS = 64 * LANES };

/* A pass in progress. The storage and the number of vectors travel beside it, since clang does not
 * see constants through a struct that holds arrays. */
typedef struct {
    cursor matrix;
    real *r[MOST_VECTORS], *p[MOST_VECTORS], *t[MOST_VECTORS], *x[MOST_VECTORS];
    const real *excess, *weight;
    vec coefficient[MOST_VECTORS], sum[MOST_VECTORS][2];
} sweep;

INLINE void add_product(vec *sum, vec a, vec b)
{
    *sum = vec_fma(a, b, *sum);
}

/* y[i..] += a x, for one slice; returns the result. */
INLINE vec add_multiple(real *y, int64_t i, vec a, vec x)
{
    const vec result = vec_fma(a, x, vec_load(y + i));
    vec_store(y + i, result);
    return result;
}

INLINE void plain_direction(spki_storage storage, int vectors, sweep *s, int64_t i)
{
    vec z[MOST_VECTORS];
    FOR_VECTORS (v, vectors)
        z[v] = vec_load(s->t[v] + i);
    slice_solve(storage, true, &s->matrix, vectors, s->t, i, z);
    FOR_VECTORS (v, vectors)
        vec_store(s->p[v] + i, vec_fma(s->coefficient[v], vec_load(s->p[v] + i), z[v]));
}

INLINE void plain_product(spki_storage storage, int vectors, sweep *s, int64_t i)
{
    vec q[MOST_VECTORS];
    slice_product(storage, &s->matrix, vectors, s->p, q);
    FOR_VECTORS (v, vectors) {
        const vec p = vec_load(s->p[v] + i);
        vec_store(s->t[v] + i, q[v]);
        add_product(&s->sum[v][0], p, q[v]);
        add_product(&s->sum[v][1], p, vec_load(s->r[v] + i));
    }
}

INLINE void plain_update(spki_storage storage, int vectors, sweep *s, int64_t i)
{
    vec y[MOST_VECTORS];
    FOR_VECTORS (v, vectors) {
        add_multiple(s->x[v], i, s->coefficient[v], vec_load(s->p[v] + i));
        y[v] = add_multiple(s->r[v], i, -s->coefficient[v], vec_load(s->t[v] + i));
        const vec unscaled = vec_load(s->weight + i) * y[v];
        add_product(&s->sum[v][1], unscaled, unscaled);
    }
    slice_solve(storage, false, &s->matrix, vectors, s->t, i, y);
    FOR_VECTORS (v, vectors)
        add_product(&s->sum[v][0], y[v], y[v]);
}

/* Since (I + U) t = p, t.(A t) = t.(2 p + K t): the step length is known before the forward sweep,
 * which can therefore make the whole update. */
INLINE void eisenstat_direction(spki_storage storage, int vectors, sweep *s, int64_t i)
{
    vec p[MOST_VECTORS], t[MOST_VECTORS];
    FOR_VECTORS (v, vectors) {
        const vec r = vec_load(s->r[v] + i);
        t[v] = p[v] = vec_fma(s->coefficient[v], vec_load(s->p[v] + i), r);
        vec_store(s->p[v] + i, p[v]);
        add_product(&s->sum[v][1], p[v], r);
    }
    slice_solve(storage, true, &s->matrix, vectors, s->t, i, t);
    FOR_VECTORS (v, vectors)
        add_product(&s->sum[v][0], t[v], vec_fma(vec_load(s->excess + i), t[v], p[v] + p[v]));
}

/* The forward solve overwrites t, of which each row needs only its own element. */
INLINE void eisenstat_update(spki_storage storage, int vectors, sweep *s, int64_t i, bool measure)
{
    vec t[MOST_VECTORS], w[MOST_VECTORS], r[MOST_VECTORS];
    cursor again = s->matrix;
    FOR_VECTORS (v, vectors) {
        t[v] = vec_load(s->t[v] + i);
        w[v] = vec_fma(vec_load(s->excess + i), t[v], vec_load(s->p[v] + i));
        add_multiple(s->x[v], i, s->coefficient[v], t[v]);
    }
    slice_solve(storage, false, &s->matrix, vectors, s->t, i, w);
    FOR_VECTORS (v, vectors) {
        r[v] = add_multiple(s->r[v], i, -s->coefficient[v], t[v] + w[v]);
        add_product(&s->sum[v][0], r[v], r[v]);
    }
    if (!measure)
        return;
    slice_product(storage, &again, vectors, s->r, w);
    FOR_VECTORS (v, vectors) {
        const vec unscaled = vec_load(s->weight + i) * (r[v] + w[v]);
        add_product(&s->sum[v][1], unscaled, unscaled);
    }
}

INLINE void run_slice(spki_storage storage, spki_pass_kind kind, int vectors, sweep *s, int64_t i)
{
    if (kind == SPKI_PLAIN_DIRECTION)
        plain_direction(storage, vectors, s, i);
    else if (kind == SPKI_PLAIN_PRODUCT)
        plain_product(storage, vectors, s, i);
    else if (kind == SPKI_PLAIN_UPDATE)
        plain_update(storage, vectors, s, i);
    else if (kind == SPKI_EISENSTAT_DIRECTION)
        eisenstat_direction(storage, vectors, s, i);
    else
        eisenstat_update(storage, vectors, s, i, kind == SPKI_EISENSTAT_MEASURE);
}

typedef struct {
    cursor matrix;
    int64_t first, stop, step; /* positions of slices */
} block;

/* Runs a block for columns [column, column + vectors), and returns where the matrix goes on. */
INLINE cursor run_block(spki_storage storage, spki_pass_kind kind, int vectors, int column,
                        const spki_pass *pass, block b, spki_sums *sums)
{
    sweep s;
    s.matrix = b.matrix;
    s.excess = pass->excess;
    s.weight = pass->weight;
    FOR_VECTORS (v, vectors) {
        s.r[v] = pass->r[column + v];
        s.p[v] = pass->p[column + v];
        s.t[v] = pass->t[column + v];
        s.x[v] = pass->x[column + v];
        s.coefficient[v] = vec_splat((real)pass->coefficient[column + v]);
        s.sum[v][0] = s.sum[v][1] = (vec){0};
    }
    for (int64_t i = b.first; i != b.stop; i += b.step)
        run_slice(storage, kind, vectors, &s, i);
    FOR_VECTORS (v, vectors) {
        sums->of[column + v][0] += (double)vec_sum(s.sum[v][0]);
        sums->of[column + v][1] += (double)vec_sum(s.sum[v][1]);
    }
    return s.matrix;
}

INLINE void run(spki_storage storage, spki_pass_kind kind, const spki_pass *pass,
                spki_stream matrix, int64_t begin, int64_t end, spki_sums *sums)
{
    const bool backward = spki_is_backward(kind);
    block b = {.matrix = cursor_at(storage, matrix), .step = backward ? -LANES : LANES};
    b.stop = backward ? end - LANES : begin;
    for (int64_t left = end - begin; left > 0; left -= BLOCK_ROWS) {
        b.first = b.stop;
        b.stop += (left < BLOCK_ROWS ? left : BLOCK_ROWS) / LANES * b.step;
        cursor next = b.matrix;
        int column = 0;
        /* Sharing registers as well as cache gains only where no gather dominates. */
        for (; storage == SPKI_SELL && column + MOST_VECTORS <= pass->columns;
             column += MOST_VECTORS)
            next = run_block(storage, kind, MOST_VECTORS, column, pass, b, sums);
        for (; column < pass->columns; column++)
            next = run_block(storage, kind, 1, column, pass, b, sums);
        b.matrix = next;
    }
}

#define EACH_PASS(X, storage)            \
    X(storage, SPKI_PLAIN_DIRECTION)     \
    X(storage, SPKI_PLAIN_PRODUCT)       \
    X(storage, SPKI_PLAIN_UPDATE)        \
    X(storage, SPKI_EISENSTAT_DIRECTION) \
    X(storage, SPKI_EISENSTAT_UPDATE)    \
    X(storage, SPKI_EISENSTAT_MEASURE)
#define EACH_KERNEL(X)       \
    EACH_PASS(X, SPKI_CRS)   \
    EACH_PASS(X, SPKI_ELL)   \
    EACH_PASS(X, SPKI_SELL)  \
    EACH_PASS(X, SPKI_PANEL) \
    EACH_PASS(X, SPKI_NARROW)

#define DEFINE(storage, kind)                                                              \
    static void storage##_##kind(const spki_pass *pass, spki_stream matrix, int32_t begin, \
                                 int32_t end, spki_sums *sums)                             \
    {                                                                                      \
        run(storage, kind, pass, matrix, begin, end, sums);                                \
    }
#define LIST(storage, kind) [storage][kind] = storage##_##kind,

EACH_KERNEL(DEFINE)

const spki_pass_kernels SPKI_KERNELS(spki_passes) = {.lanes = LANES, .run = {EACH_KERNEL(LIST)}};
