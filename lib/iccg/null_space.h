/* The null space of a singular matrix: the constants on each floating piece, which are found, and
 * any vectors that the caller declares. A piece floats if it is connected and all its rows sum to
 * zero. */
#ifndef SPKI_ICCG_NULL_SPACE_H
#define SPKI_ICCG_NULL_SPACE_H

#include "lib/iccg/survey.h"
#include "spkernels/iccg.h"

/* Consecutive rows of one floating piece. */
typedef struct {
    int32_t begin, end, piece;
    double sum; /* scratch */
} spki_stretch;

typedef struct {
    int32_t rows;
    double mean; /* scratch */
} spki_piece;

/* Orthonormal vectors of length n, one after another. */
typedef struct {
    int count;
    double *vectors;
} spki_basis;

typedef struct {
    int32_t n;
    int parts;
    bool constants_declared;
    spki_basis declared;
    spki_basis rest; /* what the declared vectors add to the constants */
    int32_t pieces, stretches;
    double most_diagonal; /* in magnitude, on any piece */
    spki_piece *piece;
    spki_stretch *stretch;
} spki_null_space;

/* What the caller declares need hold only as well as single precision or a printed file keeps
 * it. */
static inline bool spki_vanishes(double sum, double magnitude)
{
    return fabs(sum) <= 4 * (double)FLT_EPSILON * magnitude;
}

spk_status spki_null_space_declare(spki_null_space *space, int32_t n, int parts,
                                   const iccg_options *options);

/* Finds the floating pieces, and checks that the declared vectors are null vectors. */
spk_status spki_null_space_find(spki_null_space *space, const spki_crs *a,
                                const spki_survey *survey);

/* The first half of that. */
spk_status spki_find_floating_pieces(spki_null_space *space, const spki_crs *a,
                                     const double *diagonal);

static inline int spki_null_dimension(const spki_null_space *space)
{
    return space->pieces + space->rest.count;
}

/* Each removes part of v and returns that part's norm. */
double spki_remove_null_part(const spki_null_space *space, double *v);
double spki_remove_declared_part(const spki_null_space *space, double *v);

/* Turns the sums left in the pieces' `mean` into means, and returns the norm of those constants. */
double spki_average_pieces(const spki_null_space *space);

void spki_null_space_free(spki_null_space *space);

#endif
