/* The calls in the style of BLAS. */
#include <stdatomic.h>

#include "lib/core/team.h"
#include "lib/gemm/recipe.h"
#include "lib/profile/phase.h"
#include "spkernels/gemm.h"

/* Set by the first small call that finds nothing pinned. */
static spki_gemm_kernel *_Atomic small_kernel[2];

static spk_status multiply(spki_precision precision, const spki_product *p, const void *a,
                           const void *b, void *c)
{
    spki_gemm_choices choices;
    spk_status status = spki_check_operands(p, a, b, c);
    if (status == SPK_OK)
        status = spki_gemm_recall(precision, p, spki_threads_on_offer(0), &choices);
    if (status != SPK_OK)
        return status;
    if (spki_is_small(p) && spki_leaves_small_alone(&choices)) {
        atomic_store_explicit(&small_kernel[precision], choices.kernels->small,
                              memory_order_relaxed);
        choices.kernels->small(p, a, b, c, p->m, NULL);
    } else {
        SPKI_PHASE("spk_gemm");
        spki_gemm_recipe recipe;
        spki_gemm_decide(p, &choices, 0, &recipe);
        spki_gemm_execute(&recipe, a, b, c);
    }
    return SPK_OK;
}

SPKI_ALWAYS_INLINE spk_status gemm(spki_precision precision, spki_blas_arguments x, const void *a,
                                   const void *b, void *c)
{
    spki_product p;
    if (spki_describe(x, &p) != SPK_OK)
        return SPK_INVALID_ARGUMENT;
    spki_gemm_kernel *small = atomic_load_explicit(&small_kernel[precision], memory_order_relaxed);
    const bool tiny = ((x.m - 1U) | (x.n - 1U) | (x.k - 1U)) < 32 && x.alpha != 0;
    const bool is_small = __builtin_expect(tiny, 1) || spki_is_small(&p);
    if (__builtin_expect(!small || !is_small || !spki_are_usable(a, b, c), 0))
        return multiply(precision, &p, a, b, c);
    small(&p, a, b, c, x.m, NULL);
    return SPK_OK;
}

spk_status spk_dgemm(char transa, char transb, int m, int n, int k, double alpha, const double *a,
                     int lda, const double *b, int ldb, double beta, double *c, int ldc)
{
    const spki_blas_arguments x = {transa, transb, m, n, k, alpha, lda, ldb, beta, ldc};
    return gemm(SPKI_DOUBLE, x, a, b, c);
}

spk_status spk_sgemm(char transa, char transb, int m, int n, int k, float alpha, const float *a,
                     int lda, const float *b, int ldb, float beta, float *c, int ldc)
{
    const spki_blas_arguments x = {transa, transb, m, n, k, alpha, lda, ldb, beta, ldc};
    return gemm(SPKI_FLOAT, x, a, b, c);
}
