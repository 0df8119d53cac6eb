/* CG with diagonal scaling; scaling.h has the formulas. It needs nothing ordered or packed, and
 * wins where the diagonal dominates so much that CG ends before a factor would be ready. */
#include "kernels/scaling/scaling.h"

#include <math.h>

#include "kernels/untrapped.h"

enum { ENTRIES_AHEAD = 256 };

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

/* Rows here are short, and their loop wants one sum and no vectors; the empty asm sees to that. */
static void multiply(spki_crs a, int64_t begin, int64_t end, const double *p, double *q)
{
    for (int64_t i = begin, e = a.ptr[begin]; i < end; i++) {
        const int64_t next = a.ptr[i + 1];
        __builtin_prefetch(a.val + e + ENTRIES_AHEAD);
        __builtin_prefetch(a.col + e + ENTRIES_AHEAD);
        double sum = 0;
#pragma GCC unroll 4
        for (; e < next; e++) {
            int64_t j = a.col[e];
            __asm__("" : "+r"(j));
            sum += a.val[e] * p[j];
        }
        q[i] = sum;
    }
}

static void product(const spki_scaling_pass *pass, int64_t begin, int64_t end, double sum[2])
{
    const spki_scaling_pass s = *pass;
    multiply(*s.a, begin, end, s.p, s.q);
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
