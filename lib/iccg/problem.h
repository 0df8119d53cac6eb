/* A matrix that has been found fit for CG, and what was learnt on the way. */
#ifndef SPKI_ICCG_PROBLEM_H
#define SPKI_ICCG_PROBLEM_H

#include "lib/iccg/null_space.h"
#include "lib/iccg/survey.h"
#include "lib/sparse/matrix.h"
#include "spkernels/iccg.h"

typedef struct {
    spk_matrix *given;
    spk_matrix *completed; /* a copy with a symmetric pattern, if the given one has none */
    const spki_crs *a;     /* whichever of the two is in use */
    uint64_t revision;     /* of the given values that all this describes */
    bool one_off; /* one solve: the values never change, and nothing is refactored or refilled */
    int parts;    /* for passes over the rows in their own order */
    const spki_row_kernels *kernels;
    spki_survey survey;
    spki_null_space null_space;
} spki_problem;

/* Shares `given`. The caller frees the problem, after a failure too. */
spk_status spki_problem_open(spki_problem *problem, spk_matrix *given, int parts, bool one_off,
                             const iccg_options *options);

/* Takes in the given matrix's new values. */
spk_status spki_problem_refresh(spki_problem *problem);

void spki_problem_free(spki_problem *problem);

#endif
