/* Problems for spk_jacobi_sweep(): Himeno's own, and ones with random coefficients. */
#ifndef SPKI_TUNER_HIMENO_H
#define SPKI_TUNER_HIMENO_H

#include <stdbool.h>

#include "kernels/jacobi/jacobi.h"
#include "spkernels/jacobi.h"

typedef struct {
    spk_jacobi_stencil stencil;
    int64_t points;
    float *p, *coefficient[SPKI_COEFFICIENTS];
} spki_himeno;

/* The sides of XS, S, M, L or XL, in either case. */
bool spki_himeno_size(const char *name, int sides[3]);

/* A seed of zero gives the benchmark's values. Any other gives random ones under which the sweeps
 * converge. The threads touch the pages first. Free the problem even after a failure. */
spk_status spki_make_himeno(const int sides[3], uint64_t seed, spki_himeno *problem);
void spki_himeno_free(spki_himeno *problem);

/* A stencil on these arrays, with the benchmark's omega. */
spk_jacobi_stencil spki_stencil_on(const int sides[3], float *const coefficient[SPKI_COEFFICIENTS]);

/* As the benchmark counts them. */
double spki_himeno_flops(const spk_jacobi_stencil *s, int sweeps);

#endif
