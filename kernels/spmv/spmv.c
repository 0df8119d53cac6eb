/* y = alpha A x + beta y.
 *
 * CRS needs no packing. ELL wins nowhere on a CPU but has the simplest loop. SELL wins where the
 * columns of neighbouring rows form runs, which need neither indices nor gathers. Panels win where
 * neighbouring rows share their columns, as the unknowns of one finite-element node do. Tiles win
 * on structured grids, the blocks of nodes.h on finite elements that are large or numbered freely,
 * and sorted slices on everything else.
 */
#include "kernels/spmv/spmv.h"

#include "kernels/slice.h"
#include "kernels/spmv/nodes.h"
#include "kernels/spmv/prefetch.h"

enum { LINE_VALUES = 8, SHORT_ROW = 32 };
enum { SORTED_VECTORS = SPKI_SORTED_ROWS / LANES, TILE_VECTORS = SPKI_TILE_ROWS / LANES };

static double dot(const spki_spmv_product *p, int64_t first, int64_t last)
{
    const int32_t *col = p->a->col;
    const double *val = p->a->val, *x = p->x;
    vec even = {0}, odd = {0};
    int64_t e = first;
    for (; e + 2 * (int64_t)LANES <= last; e += 2 * (int64_t)LANES) {
        even = vec_fma(vec_load(val + e), vec_gather(x, col + e), even);
        odd = vec_fma(vec_load(val + e + LANES), vec_gather(x, col + e + LANES), odd);
    }
    return vec_sum(even + odd) + spki_row_product(last - e, col + e, val + e, x);
}

/* Vectorising a short row's sum only slows it, and GCC would. */
#if !defined(__clang__)
__attribute__((optimize("no-tree-vectorize")))
#endif
__attribute__((noinline)) static void
plain_rows(const spki_spmv_product *product, int32_t begin, int32_t end)
{
    const spki_spmv_product p = *product;
    const spki_crs a = *p.a;
    for (int32_t i = begin; i < end; i++) {
        const int64_t e = a.ptr[i], length = a.ptr[i + 1] - e;
        const double sum = length < SHORT_ROW ? spki_row_product(length, a.col + e, a.val + e, p.x)
                                              : dot(product, e, e + length);
        p.y[i] = p.beta == 0 ? p.alpha * sum : p.alpha * sum + p.beta * p.y[i];
    }
}

static void crs(const spki_spmv_product *product, const spki_rows *rows)
{
    plain_rows(product, rows->begin, rows->end);
}

/* `p` is a local copy of *product, which no store to y can change. */
INLINE void store_slice(spki_spmv_product p, int32_t i, vec sum)
{
    const vec scaled = p.alpha * sum;
    vec_store(p.y + i,
              p.beta == 0 ? scaled : vec_fma(vec_splat(p.beta), vec_load(p.y + i), scaled));
}

/* Ends a slice that may be the last. Padding times an infinity makes a NaN that the matrix itself
 * would not, so rows with a NaN are done again. */
INLINE void finish_slice(const spki_spmv_product *product, spki_spmv_product p, int32_t i,
                         int32_t end, vec sum)
{
    const int rows = end - i < LANES ? end - i : LANES;
    if (__builtin_expect(vec_has_nan(sum), 0)) {
        plain_rows(product, i, i + rows);
    } else if (__builtin_expect(rows == LANES, 1)) {
        store_slice(p, i, sum);
    } else {
        const vec old = p.beta == 0 ? (vec){0} : vec_load_first(p.y + i, rows);
        vec_store_first(p.y + i, vec_fma(vec_splat(p.beta), old, p.alpha * sum), rows);
    }
}

INLINE void walk_slices(spki_storage storage, bool cached, const spki_spmv_product *product,
                        const spki_rows *rows)
{
    const spki_spmv_product p = *product;
    real *const x = spki_unconst(p.x);
    cursor c = cursor_at(storage, rows->stream);
    c.cached = cached;
    for (int32_t i = rows->begin, end = rows->end; i < end; i += LANES) {
        vec sum;
        slice_product(storage, &c, 1, &x, &sum);
        finish_slice(product, p, i, end, sum);
    }
}

INLINE void sliced(spki_storage storage, const spki_spmv_product *product, const spki_rows *rows)
{
    if (rows->ahead)
        walk_slices(storage, false, product, rows);
    else
        walk_slices(storage, true, product, rows);
}

static void ell(const spki_spmv_product *product, const spki_rows *rows)
{
    sliced(SPKI_ELL, product, rows);
}

static void sell(const spki_spmv_product *product, const spki_rows *rows)
{
    sliced(SPKI_SELL, product, rows);
}

static void panel(const spki_spmv_product *product, const spki_rows *rows)
{
    sliced(SPKI_PANEL, product, rows);
}

/* A window's sums wait in cache, so that y is still written in order and by whole vectors. */
INLINE void walk_windows(bool cached, const spki_spmv_product *product, const spki_rows *rows)
{
    const spki_spmv_product p = *product;
    const spki_rows r = *rows;
    const int32_t *long_row = r.long_rows;
    real *const x = spki_unconst(p.x);
    cursor c = cursor_at(SPKI_NARROW, r.stream);
    c.cached = cached;
    _Alignas(VECTOR_BYTES) real sums[SPKI_SORT_WINDOW];
    for (int32_t first = r.begin; first < r.end; first += SPKI_SORT_WINDOW) {
        const int32_t count = r.end - first < SPKI_SORT_WINDOW ? r.end - first : SPKI_SORT_WINDOW;
        const uint16_t *turn = r.turn + (first - r.begin);
        for (int32_t k = 0; k < count; k += SPKI_SORTED_ROWS) {
            vec sum[SORTED_VECTORS] = {0};
            if (!cached)
                prefetch_vectors(p, first + k, r.lead);
            narrow_product(&c, SORTED_VECTORS, 1, &x, sum);
            FOR_VECTORS (v, SORTED_VECTORS)
                vec_store(sums + k + v * LANES, sum[v]);
        }
        for (; *long_row < first + count; long_row++)
            sums[turn[*long_row - first]] =
                dot(product, p.a->ptr[*long_row], p.a->ptr[*long_row + 1]);
        for (int32_t k = 0; k < count; k += LANES)
            finish_slice(product, p, first + k, r.end, vec_gather_narrow(sums, turn + k));
    }
}

static void sorted(const spki_spmv_product *product, const spki_rows *rows)
{
    if (rows->ahead)
        walk_windows(false, product, rows);
    else
        walk_windows(true, product, rows);
}

/* False if the tile met a NaN, and wrote nothing. */
INLINE bool tile_product(spki_spmv_product p, const spki_term *terms, int32_t count,
                         const real *values, int ahead, int32_t i)
{
    vec sum[TILE_VECTORS] = {0}, all = {0};
    for (int32_t k = 0; k < count; k++) {
        const real *value = values + terms[k].place, *x = p.x + terms[k].column;
        for (int line = 0; ahead && line < SPKI_TILE_ROWS / LINE_VALUES; line++)
            __builtin_prefetch((const char *)(value + line * LINE_VALUES) + ahead);
        FOR_VECTORS (v, TILE_VECTORS)
            sum[v] = vec_fma(vec_load(value + (int64_t)v * LANES), vec_load(x + (int64_t)v * LANES),
                             sum[v]);
    }
    FOR_VECTORS (v, TILE_VECTORS)
        all += sum[v];
    if (__builtin_expect(vec_has_nan(all), 0))
        return false;
    FOR_VECTORS (v, TILE_VECTORS)
        store_slice(p, i + v * LANES, sum[v]);
    return true;
}

static void tiles(const spki_spmv_product *product, const spki_rows *rows)
{
    const spki_spmv_product p = *product;
    const int32_t *index = rows->stream.index;
    const real *values = rows->stream.value;
    const int ahead = rows->ahead;
    for (int32_t i = rows->begin, end = rows->end; i < end; i += SPKI_TILE_ROWS) {
        const int32_t count = *index++;
        if (count == SPKI_LOOSE_TILE ||
            !tile_product(p, (const spki_term *)index, count, values, ahead, i))
            plain_rows(product, i, end - i < SPKI_TILE_ROWS ? end : i + SPKI_TILE_ROWS);
        index += count == SPKI_LOOSE_TILE ? 0 : 2 * count;
    }
}

static const spki_spmv_variant variants[] = {
    {"crs", crs, SPKI_PLAIN_ROWS},
    {"ell", ell, SPKI_ELL_SLICES},
    {"sell", sell, SPKI_SELL_SLICES},
    {"sell-runs", sell, SPKI_RUN_SLICES},
    {"panel", panel, SPKI_PANEL_SLICES},
    {"sorted", sorted, SPKI_SORTED_SLICES},
    {"nodes", nodes, SPKI_NODE_BLOCKS},
    {"diagonals", tiles, SPKI_TILES},
    {"symmetric", tiles, SPKI_SYMMETRIC_TILES},
    {"repeats", tiles, SPKI_REPEATING_TILES},
    {0},
};

const spki_spmv_kernels SPKI_KERNELS(spki_spmv) = {LANES, variants, dot};
