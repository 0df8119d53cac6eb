/* A matrix that has been found fit for CG, and what was learnt on the way. */
#ifndef SPKI_ICCG_PROBLEM_H
#define SPKI_ICCG_PROBLEM_H

#include "lib/iccg/null_space.h"
#include "lib/iccg/survey.h"
#include "lib/sparse/matrix.h"
#include "lib/sparse/partition.h"
#include "spkernels/iccg.h"

typedef struct {
    spk_matrix *given;
    spk_matrix *completed; /* a copy with a symmetric pattern, if the given one has none */
    const spki_crs *a;     /* whichever of the two is in use */
    /* NULL for a whole matrix. Otherwise `a` is symmetric in the local numbering, and a ghost's row
     * holds its diagonal and its entries in the own columns. The survey's figures are the whole
     * matrix's, and the same on every rank. */
    const spki_partition *partition;
    int64_t total_entries;
    uint64_t revision; /* of the given values that all this describes */
    bool one_off; /* one solve: the values never change, and nothing is refactored or refilled */
    int parts;    /* for passes over the rows in their own order */
    const spki_row_kernels *kernels;
    spki_survey survey;
    spki_null_space null_space;
} spki_problem;

static inline spki_range spki_own_range(const spki_problem *problem)
{
    return spki_own_among(problem->partition, problem->a->rows);
}

static inline int spki_rank_count(const spki_problem *problem)
{
    return problem->partition ? problem->partition->ranks->size : 1;
}

/* Share `part` of the rows that are this rank's own. */
static inline spki_range spki_own_rows(const spki_problem *problem, int part, int parts)
{
    return spki_share_own_rows(problem->a, problem->partition, part, parts);
}

/* Of the whole matrix. */
static inline int64_t spki_total_rows(const spki_problem *problem)
{
    return problem->partition ? problem->partition->total_rows : problem->a->rows;
}

static inline int64_t spki_total_entries(const spki_problem *problem)
{
    return problem->total_entries;
}

/* Shares `given`. The caller frees the problem, after a failure too. This and the next are
 * collective, and all ranks get the same status. */
spk_status spki_problem_open(spki_problem *problem, spk_matrix *given, int parts, bool one_off,
                             const iccg_options *options);

/* Takes in the given matrix's new values. */
spk_status spki_problem_refresh(spki_problem *problem);

void spki_problem_free(spki_problem *problem);

#endif
