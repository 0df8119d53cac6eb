/* Putting the outcome of a solve into numbers and words. */
#include <stdio.h>

#include "lib/core/status.h"
#include "lib/iccg/cg.h"

#define UNMET_ROWS ", which the rows with small diagonals do not meet"

void spki_cg_report(const spki_cg *cg, iccg_result *result)
{
    const double whole_b = hypot(cg->rhs.b.norm, cg->rhs.removed);
    result->status = cg->status;
    result->stop = cg->stop;
    result->iterations = cg->iterations;
    result->residual = cg->has_x ? spki_cg_relative(cg, cg->kept.norm) : (double)NAN;
    result->initial_residual = cg->begun ? spki_cg_relative(cg, cg->first_norm) : (double)NAN;
    result->removed = whole_b > 0 ? cg->rhs.removed / whole_b : 0;
    result->condition = spki_spectrum_condition(&cg->spectrum);
}

static void explain_not_finite(const spki_cg *cg, int base)
{
    if (!cg->rhs.not_finite.found)
        spki_set_error(
            "the solve is not finite: it overflowed after %d iterations; the solution or "
            "the initial guess is too large for double precision, so rescale the system",
            cg->iterations);
    else
        spki_set_error("%s is not finite: row %lld holds %g; %s",
                       cg->rhs.not_finite.in_guess ? "the initial guess x"
                                                   : "the right-hand side b",
                       (long long)cg->rhs.not_finite.row + base, cg->rhs.not_finite.value,
                       cg->rhs.not_finite.in_guess ? "set x, or turn use_initial_guess off"
                                                   : "check how it was computed");
}

/* On a singular matrix that was not seen to be one, an inconsistent b may end in any way. */
static bool may_be_inconsistent(const spki_cg *cg, double residual)
{
    enum { AMPLE_ITERATIONS = 10000 };
    const bool hopeless = cg->status == SPK_STAGNATED ||
                          (cg->status == SPK_NOT_CONVERGED && cg->iterations >= AMPLE_ITERATIONS);
    return hopeless && residual > 1e-3;
}

void spki_cg_explain(const spki_cg *cg, int base, bool one_of_many)
{
    const double residual = spki_cg_relative(cg, cg->kept.norm);
    const double tolerance = cg->rhs.b.norm > 0 ? cg->target / cg->rhs.b.norm : 0;
    switch (cg->status) {
    case SPK_NOT_CONVERGED:
        spki_set_error(
            "not converged: the relative residual is %.3g after the limit of %d iterations, "
            "and the tolerance is %.3g%s; raise max_iterations, or go on from this x",
            residual, cg->iterations, tolerance, cg->norm_met ? UNMET_ROWS : "");
        break;
    case SPK_STAGNATED:
        spki_set_error(
            "stagnated: after %d iterations, rounding errors hold the relative residual at "
            "%.3g, against a tolerance of %.3g%s; x is the best found, and a looser tolerance "
            "would accept it",
            cg->iterations, residual, tolerance, cg->kept.norm <= cg->target ? UNMET_ROWS : "");
        break;
    case SPK_NOT_POSITIVE_DEFINITE:
        spki_set_error(
            "the matrix is not positive definite: iteration %d met a direction of zero or "
            "wrong-signed curvature; if the matrix is singular, declare its null space, "
            "and if it is indefinite, use MINRES or a direct solver",
            cg->iterations + 1);
        break;
    case SPK_INCONSISTENT:
        spki_set_error("b is inconsistent: the matrix is singular, and %.3g of b lies in its null "
                       "space, which is more than the tolerance; x is the least-squares solution. "
                       "Balance the sources, or declare the null space (null_constants) to have "
                       "that part removed",
                       spki_cg_relative(cg, 0));
        break;
    case SPK_STOPPED:
        spki_set_error(
            "the monitor stopped the solve at iteration %d, with a relative residual of %.3g",
            cg->iterations, residual);
        break;
    default:
        explain_not_finite(cg, base);
    }
    if (may_be_inconsistent(cg, residual))
        spki_set_error(
            "%s. With so large a residual the matrix may be singular: if so, declare its "
            "null space",
            spk_last_error());
    if (one_of_many)
        spki_set_error("right-hand side %d (counting from %d): %s", cg->number + base, base,
                       spk_last_error());
}
