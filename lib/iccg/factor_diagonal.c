/* The factors that change nothing but the diagonal.
 *
 *   SSOR, Jacobi   d_i = a_ii
 *   DIC            d_i = a_ii - sum over earlier k of a_ik^2 / d_k
 *   RMIC           d_i = a_ii - sum over earlier k of a_ik (a_ik + w (u_k - a_ik)) / d_k
 *
 * where u_k is the sum of row k's later entries. With w = 1, M and A have equal row sums
 * (Gustafsson), which on a diffusion problem takes the condition number from h^-2 to h^-1; a little
 * less keeps the largest eigenvalues in check (Axelsson and Lindskog).
 */
#include "lib/core/memory.h"
#include "lib/iccg/factor.h"

static void take_diagonal(void *context, int part, spki_range ranks)
{
    (void)part;
    const spki_attempt *attempt = context;
    const double *diagonal = attempt->problem->survey.diagonal;
    for (int64_t k = ranks.begin; k < ranks.end; k++) {
        const int32_t i = attempt->schedule->order[k];
        attempt->factor->scale[i] = copysign(1 / sqrt(fabs(diagonal[i])), diagonal[i]);
    }
}

static spk_status leave_empty(spki_attempt *attempt)
{
    spki_factor *f = attempt->factor;
    const int32_t n = attempt->schedule->n;
    f->own = (spki_crs){.rows = n, .cols = n, .ptr = spki_alloc_zeroed(n + 1, sizeof(int64_t))};
    f->entries = &f->own;
    return f->own.ptr ? SPK_OK : SPK_OUT_OF_MEMORY;
}

/* What row k leaves for its later neighbours. */
typedef struct {
    double inverse, relaxed_sum; /* 1 / |d_k| and w u_k */
} influence;

static spk_status take_influences(spki_attempt *attempt)
{
    attempt->factor->work = spki_alloc(attempt->schedule->n, sizeof(influence));
    return attempt->factor->work ? SPK_OK : SPK_OUT_OF_MEMORY;
}

static void lower_diagonal(void *context, int part, spki_range ranks)
{
    (void)part;
    spki_attempt *attempt = context;
    const spki_crs a = *attempt->problem->a;
    const int32_t *order = attempt->schedule->order, *rank = attempt->schedule->rank;
    const double *diagonal = attempt->problem->survey.diagonal;
    const double relaxation = attempt->factor->relaxation, grown = 1 + attempt->shift;
    influence *of = (influence *)attempt->factor->work;
    double *scale = attempt->factor->scale;
    double inverse = 0;
    for (int64_t k = ranks.begin; k < ranks.end; k++) {
        const int32_t i = order[k];
        const int64_t previous = k > ranks.begin ? k - 1 : -1;
        const double size = fabs(diagonal[i]);
        spki_prefetch_rows(&a, order, k, ranks.end, true, NULL);
        double pivot = grown * size, later = 0, nearest = 0, nearest_share = 0;
        for (int64_t e = a.ptr[i]; e < a.ptr[i + 1]; e++) {
            const int32_t j = a.col[e], other = rank[j];
            const double value = a.val[e];
            if (other > k) {
                later += value;
            } else if (other < k) {
                const double share = (1 - relaxation) * value + of[j].relaxed_sum;
                /* The row just done comes in last, so that the rest need not wait for it. */
                if (other == previous) {
                    nearest = value;
                    nearest_share = share;
                } else {
                    pivot -= value * of[j].inverse * share;
                }
            }
        }
        pivot -= nearest * inverse * nearest_share;
        inverse = 1 / spki_accept_pivot(attempt, pivot, size, later != 0);
        of[i] = (influence){inverse, relaxation * later};
        scale[i] = copysign(sqrt(inverse), diagonal[i]);
    }
}

const spki_factor_method spki_factor_jacobi = {
    .name = "jacobi", .has_no_sweeps = true, .analyse = leave_empty, .eliminate = take_diagonal};

const spki_factor_method spki_factor_ssor = {
    .name = "ssor", .keeps_off_diagonals = true, .eliminate = take_diagonal};

const spki_factor_method spki_factor_dic = {.name = "dic",
                                            .keeps_off_diagonals = true,
                                            .legacy = sizeof(influence),
                                            .analyse = take_influences,
                                            .eliminate = lower_diagonal};

const spki_factor_method spki_factor_rmic = {.name = "rmic",
                                             .keeps_off_diagonals = true,
                                             .legacy = sizeof(influence),
                                             .analyse = take_influences,
                                             .eliminate = lower_diagonal};

const spki_factor_method spki_factor_deflated = {.name = "deflated",
                                                 .is_deflated = true,
                                                 .keeps_off_diagonals = true,
                                                 .legacy = sizeof(influence),
                                                 .analyse = take_influences,
                                                 .eliminate = lower_diagonal};
