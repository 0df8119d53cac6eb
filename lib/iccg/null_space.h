/* The null space of a singular matrix: the constants on each floating piece, which are found, and
 * any vectors that the caller declares. A piece floats if it is connected and all its rows sum to
 * zero.
 *
 * With a partition, every call but the last is collective. Vectors are then in the local numbering,
 * and their ghosts' elements are neither read nor written. */
#ifndef SPKI_ICCG_NULL_SPACE_H
#define SPKI_ICCG_NULL_SPACE_H

#include <limits.h>

#include "lib/iccg/survey.h"
#include "spkernels/iccg.h"

/* Consecutive rows of one floating piece. */
typedef struct {
    int32_t begin, end, piece;
    double sum; /* scratch */
} spki_stretch;

/* Orthonormal vectors of length n, one after another. */
typedef struct {
    int count;
    double *vectors;
} spki_basis;

typedef struct {
    const spki_partition *partition;
    int32_t n;
    spki_range own;
    int parts;
    bool constants_declared;
    spki_basis declared;
    spki_basis rest;      /* what the declared vectors add to the constants */
    int64_t total_pieces; /* on all ranks */
    double most_diagonal; /* in magnitude, on any of them */

    /* Every rank knows the pieces that cross from one rank to another, and numbers them first. The
     * rest are its own. */
    int32_t pieces, crossing;
    double *piece_rows;
    double *piece_mean; /* scratch */
    int32_t stretches;
    spki_stretch *stretch;
} spki_null_space;

/* What the caller declares need hold only as well as single precision or a printed file keeps
 * it. */
static inline bool spki_vanishes(double sum, double magnitude)
{
    return fabs(sum) <= 4 * (double)FLT_EPSILON * magnitude;
}

/* n counts the ghosts. The declared vectors have the own rows' elements only. */
spk_status spki_null_space_declare(spki_null_space *space, int32_t n,
                                   const spki_partition *partition, int parts,
                                   const iccg_options *options);

/* Finds the floating pieces, and checks that the declared vectors are null vectors. */
spk_status spki_null_space_find(spki_null_space *space, const spki_crs *a,
                                const spki_survey *survey);

/* The first half of that. */
spk_status spki_find_floating_pieces(spki_null_space *space, const spki_crs *a,
                                     const spki_survey *survey);

/* Its step across ranks, which sets space->crossing. Each local piece is known by its first row,
 * the `root` of all its rows. This grounds those that are held on another rank, and gives each its
 * `number` among the crossing pieces, or -1. */
spk_status spki_find_crossing_pieces(spki_null_space *space, const int32_t *root, bool *grounded,
                                     int32_t *number);

static inline int spki_null_dimension(const spki_null_space *space)
{
    const int64_t dimension = space->total_pieces + space->rest.count;
    return dimension < INT_MAX ? (int)dimension : INT_MAX;
}

/* Each removes part of v and returns that part's norm. */
double spki_remove_null_part(const spki_null_space *space, double *v);
double spki_remove_declared_part(const spki_null_space *space, double *v);

/* Turns the sums left in piece_mean into means, and returns the norm of those constants. */
double spki_average_pieces(const spki_null_space *space);

void spki_null_space_free(spki_null_space *space);

#endif
