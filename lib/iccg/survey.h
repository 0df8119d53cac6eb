/* One pass over a matrix that checks it and gathers the features behind the automatic plan. */
#ifndef SPKI_ICCG_SURVEY_H
#define SPKI_ICCG_SURVEY_H

#include <float.h>
#include <math.h>

#include "kernels/rows/rows.h"
#include "lib/sparse/partition.h"

typedef struct {
    double *diagonal;                     /* supplied by the caller; a row of zeros gets 1 */
    double least_diagonal, most_diagonal; /* in magnitude */

    /* Means over the coupled rows, of sums of off-diagonal magnitudes over the diagonal's. */
    double coupling;       /* all of them: 1 for a Laplacian, less where the diagonal dominates */
    double wrong_coupling; /* those with the diagonal's sign: 0 for an M-matrix */

    int64_t penalty_rows; /* whose diagonal dwarfs the rest */
    int32_t longest_row;
    int32_t bandwidth; /* sampled, and including the first row, where a periodic grid wraps */
    bool is_stencil;   /* see spki_is_stencil() */

    int64_t grounded_rows; /* that do not sum to zero */

    /* Rows that sum to zero, and touch no earlier or no later row. Every floating piece starts with
     * one of the first kind and ends in one of the second. */
    int64_t loose_starts, loose_ends;
} spki_survey;

/* 5 and 9 points are the stencils of a plane. */
static inline bool spki_is_planar(const spki_survey *survey)
{
    return survey->longest_row <= 5 || survey->longest_row == 9;
}

/* Whether a row of `length` entries sums to zero. */
static inline bool spki_is_balanced(double sum, double magnitude, int64_t length)
{
    return fabs(sum) <= (double)(length + SPKI_BALANCE_SLACK) * DBL_EPSILON * magnitude;
}

/* Fails unless `a` is finite and symmetric, with a diagonal that a definite or semidefinite matrix
 * could have. If its pattern is lopsided, succeeds with `*needs_completing` set and no verdict on
 * symmetry. Messages number the rows from `base`.
 *
 * With a partition it is collective, and all ranks get the whole matrix's figures and verdict. */
spk_status spki_survey_matrix(const spki_row_kernels *kernels, const spki_crs *a,
                              const spki_partition *partition, int base, int parts,
                              spki_survey *survey, bool *needs_completing);

#endif
