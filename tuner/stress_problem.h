/* Arrays for timing the stress update, and a check of its answer. */
#ifndef SPKI_TUNER_STRESS_PROBLEM_H
#define SPKI_TUNER_STRESS_PROBLEM_H

#include <stdbool.h>

#include "spkernels/stress.h"

/* In the order of spk_stress_arrays, and then q. */
enum { SPKI_STRESS_ARRAYS = 18 };

typedef struct {
    spk_grid grid;
    spk_stress_arrays arrays;
    spk_damping damping;
    spk_stress_options options;
    float *data[SPKI_STRESS_ARRAYS], *profile;
    int64_t cells, elements; /* in the range, and in an array */
} spki_stress_problem;

/* Each array comes from a malloc() of its own, as a caller's would, unless on huge pages. Close the
 * problem even after a failure. */
spk_status spki_stress_problem_open(spki_stress_problem *p, const int size[3], int halo,
                                    bool huge_pages);
void spki_stress_problem_close(spki_stress_problem *p);

spk_status spki_stress_problem_run(const spki_stress_problem *p);

/* The check compares a sample of cells with the formula in double. It passes after a reset and
 * exactly one run. */
void spki_stress_problem_reset(const spki_stress_problem *p);
spk_status spki_stress_problem_check(const spki_stress_problem *p);

#endif
