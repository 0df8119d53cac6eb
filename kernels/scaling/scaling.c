/* CG with diagonal scaling; scaling.h has the formulas. It needs nothing ordered or packed, and
 * wins where the diagonal dominates so much that CG ends before a factor would be ready. */
#include "kernels/scaling/scaling.h"

#include <math.h>

#include "kernels/row.h"

static void direction(const spki_scaling_pass *pass, int64_t begin, int64_t end, double sum[2])
{
    const spki_scaling_pass s = *pass;
    sum[0] = sum[1] = 0;
#pragma omp simd
    for (int64_t i = begin; i < end; i++) {
        const double z = s.scale[i] * fabs(s.scale[i]) * s.r[i];
        s.p[i] = s.coefficient == 0 ? z : z + s.coefficient * s.p[i];
    }
}

static void product(const spki_scaling_pass *pass, int64_t begin, int64_t end, double sum[2])
{
    const spki_scaling_pass s = *pass;
    const spki_crs a = *s.a;
    for (int64_t i = begin; i < end; i++)
        s.q[i] = spki_row_product(a.ptr[i + 1] - a.ptr[i], a.col + a.ptr[i], a.val + a.ptr[i], s.p);
    double curvature = 0, slope = 0;
#pragma omp simd reduction(+ : curvature, slope)
    for (int64_t i = begin; i < end; i++) {
        const double along = s.p[i] * copysign(s.scaled_unit, s.scale[i]);
        curvature += along * (s.q[i] * s.unit);
        slope += along * (s.r[i] * s.unit);
    }
    sum[0] += curvature;
    sum[1] += slope;
}

static void update(const spki_scaling_pass *pass, int64_t begin, int64_t end, double sum[2])
{
    const spki_scaling_pass s = *pass;
    if (s.coefficient != 0) {
#pragma omp simd
        for (int64_t i = begin; i < end; i++) {
            s.x[i] += s.coefficient * s.p[i];
            s.r[i] -= s.coefficient * s.q[i];
        }
    }
    double rho = 0, norm = 0;
#pragma omp simd reduction(+ : rho, norm)
    for (int64_t i = begin; i < end; i++) {
        const double r = s.r[i] * s.unit;
        rho += r * (s.scale[i] * s.scale[i] * s.r[i] * s.scaled_unit);
        norm += r * r;
    }
    sum[0] += rho;
    sum[1] += norm;
}

const spki_scaling_kernels SPKI_KERNELS(spki_scaling) = {{direction, product, update}};
