/* From the parts' sums to CG's scalars. Parts are added in order, so any team gives the same bits.
 */
#ifndef SPKI_ICCG_SCALARS_H
#define SPKI_ICCG_SCALARS_H

#include "lib/iccg/backend.h"

static inline double spki_total(const spki_sums sums[], int parts, int column, int which)
{
    double sum = 0;
    for (int part = 0; part < parts; part++)
        sum += sums[part].of[column][which];
    return sum;
}

/* The exact minimum along p, from sums of the curvature and the slope. It equals CG's rho over the
 * curvature until a reload changes r. */
static inline double spki_step_length(const spki_sums sums[], int parts, int column)
{
    const double curvature = spki_total(sums, parts, column, 0);
    return curvature > 0 ? spki_total(sums, parts, column, 1) / curvature : 0;
}

static inline spki_step spki_next_step(const spki_step *last, double alpha, double rho, double norm)
{
    return (spki_step){
        .alpha = alpha, .rho = rho, .beta = last->rho > 0 ? rho / last->rho : 0, .norm = norm};
}

#endif
