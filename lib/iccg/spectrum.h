/* The extreme eigenvalues of M^-1 A, from the Lanczos matrix that CG's coefficients define. */
#ifndef SPKI_ICCG_SPECTRUM_H
#define SPKI_ICCG_SPECTRUM_H

#include <stdbool.h>

/* Later iterations add little to the extremes. */
enum { SPKI_SPECTRUM_STEPS = 4096 };

typedef struct {
    double diagonal, coupling_squared; /* the coupling is to the row before */
} spki_lanczos_row;

typedef struct {
    spki_lanczos_row *row; /* room for SPKI_SPECTRUM_STEPS */
    int rows;
    double last_alpha;
} spki_spectrum;

/* Records an iteration, with the beta that formed its direction. */
void spki_spectrum_add(spki_spectrum *spectrum, double alpha, double beta);

/* Their ratio, to about a percent; zero with no iterations. */
double spki_spectrum_condition(const spki_spectrum *spectrum);

#endif
