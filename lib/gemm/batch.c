/* Many products of one shape. Threads take whole products, unless there are too few to go round. */
#include "lib/core/fpmode.h"
#include "lib/core/machine.h"
#include "lib/core/status.h"
#include "lib/core/team.h"
#include "lib/gemm/recipe.h"
#include "lib/profile/phase.h"
#include "spkernels/gemm.h"

typedef struct {
    const char *a, *b;
    char *c;
    int64_t stride_a, stride_b, stride_c;
    int count, parts;
    spki_product product;
    spki_gemm_kernel *shortcut; /* or NULL, and then the recipe */
    spki_gemm_recipe recipe;
    int64_t bytes;
    int64_t ahead;       /* how many products ahead to prefetch, or 0 */
    spki_fp_mode caller; /* whose rounding every thread takes */
} batch;

/* Two Cs are apart if one follows the other, or if they lie side by side within the columns. */
static bool outputs_are_apart(const batch *x)
{
    const spki_product *p = &x->product;
    if (x->count < 2 || p->m == 0 || p->n == 0 || x->stride_c >= (p->n - 1) * p->c_col + p->m)
        return true;
    for (int64_t i = 1; i < x->count && i * x->stride_c < p->n * p->c_col; i++) {
        const int64_t column = i * x->stride_c / p->c_col, row = i * x->stride_c % p->c_col;
        if (row < p->m || (p->c_col - row < p->m && column + 1 < p->n))
            return false;
    }
    return true;
}

static spk_status check_batch(const batch *x)
{
    const int64_t strides[] = {x->stride_a, x->stride_b, x->stride_c};
    if (x->count < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "count is %d; it must not be negative", x->count);
    for (int i = 0; i < 3; i++)
        if (strides[i] < 0 || strides[i] > PTRDIFF_MAX / 8 / (x->count + INT64_C(1)))
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "stride_%c is %lld, which is %s", "abc"[i],
                             (long long)strides[i], strides[i] < 0 ? "negative" : "too large");
    if (!outputs_are_apart(x))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "stride_c is %lld, which makes the Cs overlap",
                         (long long)x->stride_c);
    return x->count > 0 ? spki_check_operands(&x->product, x->a, x->b, x->c) : SPK_OK;
}

/* Tiny products do not reach far enough ahead to keep memory busy. For larger ones, and in cache,
 * prefetching only costs time. */
static int64_t products_ahead(const batch *x)
{
    enum { TINY = 1024, DISTANCE = 12 << 10, SURELY_CACHED = 8 << 20 };
    if (x->count < SURELY_CACHED / TINY || !spki_multiplies(&x->product))
        return 0;
    const int64_t step = (x->stride_a + x->stride_b + x->stride_c) * x->bytes;
    if (step > TINY || step * x->count <= SURELY_CACHED)
        return 0;
    return step * x->count > spki_get_topology()->l3_bytes ? DISTANCE / step : 0;
}

SPKI_ALWAYS_INLINE void prefetch_operand(const char *first, int64_t step, int64_t i)
{
    for (int64_t at = 0; at < step; at += 64)
        __builtin_prefetch(first + i * step + at);
}

static void run_share(void *context, int part)
{
    const batch *x = context;
    const spki_range share = spki_share(x->count, part, x->parts);
    const bool reads = spki_multiplies(&x->product);
    const int64_t ahead = x->ahead;
    if (x->parts > 1)
        spki_fp_round_like(x->caller);
    for (int64_t i = share.begin; i < share.end; i++) {
        const char *a = reads ? x->a + i * x->stride_a * x->bytes : NULL;
        const char *b = reads ? x->b + i * x->stride_b * x->bytes : NULL;
        char *c = x->c + i * x->stride_c * x->bytes;
        if (ahead > 0 && i + ahead < share.end) {
            prefetch_operand(x->a, x->stride_a * x->bytes, i + ahead);
            prefetch_operand(x->b, x->stride_b * x->bytes, i + ahead);
            prefetch_operand(x->c, x->stride_c * x->bytes, i + ahead);
        }
        if (x->shortcut)
            x->shortcut(&x->product, a, b, c, x->product.m, NULL);
        else
            spki_gemm_execute(&x->recipe, a, b, c);
    }
}

static void run_shares(batch *x)
{
    if (x->parts > 1)
        spki_for_parts(x->parts, run_share, x);
    else
        run_share(x, 0);
}

static spk_status run_batch(spki_precision precision, spki_blas_arguments arguments, batch x)
{
    const spki_product *p = &x.product;
    const int threads = spki_threads_on_offer(0);
    spki_gemm_choices choices;
    spk_status status = spki_describe(arguments, &x.product);
    if (status == SPK_OK)
        status = check_batch(&x);
    const bool shared_out = x.count % threads == 0 || x.count >= 4 * threads || spki_is_small(p);
    if (status == SPK_OK)
        status = spki_gemm_recall(precision, p, shared_out ? 1 : threads, &choices);
    if (status != SPK_OK || x.count == 0 || p->m == 0 || p->n == 0)
        return status;

    x.caller = spki_fp_get();
    x.bytes = choices.kernels->bytes;
    x.ahead = products_ahead(&x);
    x.parts = shared_out ? spki_gemm_threads(choices.kernels, p, x.count, 0) : 1;
    if (spki_is_small(p) && spki_leaves_small_alone(&choices)) {
        x.shortcut = choices.kernels->shortcut(p);
        run_shares(&x);
    } else {
        SPKI_PHASE("spk_gemm_batch");
        spki_gemm_decide(p, &choices, shared_out ? 1 : 0, &x.recipe);
        run_shares(&x);
    }
    return SPK_OK;
}

static batch batch_of(const void *a, int64_t stride_a, const void *b, int64_t stride_b, void *c,
                      int64_t stride_c, int count)
{
    return (batch){a, b, c, stride_a, stride_b, stride_c, .count = count};
}

spk_status spk_dgemm_batch(char transa, char transb, int m, int n, int k, double alpha,
                           const double *a, int lda, int64_t stride_a, const double *b, int ldb,
                           int64_t stride_b, double beta, double *c, int ldc, int64_t stride_c,
                           int count)
{
    const spki_blas_arguments x = {transa, transb, m, n, k, alpha, lda, ldb, beta, ldc};
    return run_batch(SPKI_DOUBLE, x, batch_of(a, stride_a, b, stride_b, c, stride_c, count));
}

spk_status spk_sgemm_batch(char transa, char transb, int m, int n, int k, float alpha,
                           const float *a, int lda, int64_t stride_a, const float *b, int ldb,
                           int64_t stride_b, float beta, float *c, int ldc, int64_t stride_c,
                           int count)
{
    const spki_blas_arguments x = {transa, transb, m, n, k, alpha, lda, ldb, beta, ldc};
    return run_batch(SPKI_FLOAT, x, batch_of(a, stride_a, b, stride_b, c, stride_c, count));
}
