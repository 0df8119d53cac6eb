/* The velocity-stress scheme of Madariaga, Virieux and Levander, at one point.
 *
 * A file that works on vectors of points defines FDM_VALUE as its vector type first. No formula
 * guards against a trap: callers run with traps off.
 */
#ifndef SPKI_KERNELS_FDM_FORMULAS_H
#define SPKI_KERNELS_FDM_FORMULAS_H

#ifndef FDM_VALUE
#define FDM_VALUE float
#endif
typedef FDM_VALUE value;

#ifdef __CUDACC__
#define FORMULA static __device__ __forceinline__
#else
#define FORMULA static inline __attribute__((always_inline))
#endif

/* The weights of a derivative's nearer and farther pair of points. */
typedef struct {
    float near, far;
} fdm_weights;

FORMULA fdm_weights fdm_weights_for(double scale_over_spacing)
{
    return (fdm_weights){(float)(9. / 8 * scale_over_spacing), (float)(scale_over_spacing / 24)};
}

/* At the middle of four points in a row. */
FORMULA value fdm_derivative(fdm_weights w, value f0, value f1, value f2, value f3)
{
    return w.near * (f2 - f1) - w.far * (f3 - f0);
}

FORMULA value fdm_buoyancy(value density, value next_density)
{
    return 2 / (density + next_density);
}

/* A fluid's reciprocal is infinite, and so makes the mean zero. */
FORMULA value fdm_harmonic_mean(value mu0, value mu1, value mu2, value mu3)
{
    return 4 / ((1 / mu0 + 1 / mu1) + (1 / mu2 + 1 / mu3));
}

/* In these three, dt is already in the derivatives or in the material. */
FORMULA value fdm_velocity(value v, value buoyancy, value divergence, value damping)
{
    return (v + buoyancy * divergence) * damping;
}

FORMULA value fdm_normal_stress(value s, value lambda, value mu, value dilatation, value strain,
                                value damping)
{
    return (s + (lambda * dilatation + (mu + mu) * strain)) * damping;
}

FORMULA value fdm_shear_stress(value s, value mu, value one_way, value other_way, value damping)
{
    return (s + mu * (one_way + other_way)) * damping;
}

#endif
