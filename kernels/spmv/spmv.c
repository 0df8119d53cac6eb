/* y = alpha A x + beta y.
 *
 * CRS needs no packing, and wins on rows of very uneven length. ELL wins nowhere on a CPU but has
 * the simplest loop. SELL wins whenever neighbouring rows are alike, and by most when their columns
 * form runs, which need neither indices nor gathers. Panels win where neighbouring rows share their
 * columns, as the unknowns of one finite-element node do.
 */
#include "kernels/spmv/spmv.h"

#include "kernels/slice.h"

static void crs(const spki_product *product, spki_stream packed, int32_t begin, int32_t end)
{
    (void)packed;
    const spki_product p = *product;
    const spki_crs a = *p.a;
    for (int32_t i = begin; i < end; i++) {
        const int64_t e = a.ptr[i];
        const double sum = p.alpha * spki_row_product(a.ptr[i + 1] - e, a.col + e, a.val + e, p.x);
        p.y[i] = p.beta == 0 ? sum : sum + p.beta * p.y[i];
    }
}

INLINE void sliced(spki_storage storage, const spki_product *product, spki_stream packed,
                   int32_t begin, int32_t end)
{
    const spki_product p = *product;
    real *const x = (real *)(uintptr_t)p.x;
    const vec alpha = vec_splat(p.alpha), beta = vec_splat(p.beta);
    cursor c = cursor_at(storage, packed);
    for (int32_t i = begin; i < end; i += LANES) {
        vec sum;
        slice_product(storage, &c, 1, &x, &sum);
        const int rows = end - i < LANES ? end - i : LANES;
        /* Padding times an infinity makes a NaN that the matrix itself would not. */
        if (__builtin_expect(vec_has_nan(sum), 0))
            crs(product, packed, i, i + rows);
        else if (rows < LANES)
            vec_store_first(p.y + i,
                            p.beta == 0 ? alpha * sum
                                        : vec_fma(beta, vec_load_first(p.y + i, rows), alpha * sum),
                            rows);
        else
            vec_store(p.y + i,
                      p.beta == 0 ? alpha * sum : vec_fma(beta, vec_load(p.y + i), alpha * sum));
    }
}

static void ell(const spki_product *product, spki_stream packed, int32_t begin, int32_t end)
{
    sliced(SPKI_ELL, product, packed, begin, end);
}

static void sell(const spki_product *product, spki_stream packed, int32_t begin, int32_t end)
{
    sliced(SPKI_SELL, product, packed, begin, end);
}

static void panel(const spki_product *product, spki_stream packed, int32_t begin, int32_t end)
{
    sliced(SPKI_PANEL, product, packed, begin, end);
}

const spki_spmv_kernels SPKI_KERNELS(spki_spmv) = {
    .lanes = LANES,
    .run = {[SPKI_CRS] = crs, [SPKI_ELL] = ell, [SPKI_SELL] = sell, [SPKI_PANEL] = panel},
};
