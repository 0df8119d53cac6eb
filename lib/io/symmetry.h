/* How the entries of a square matrix stand to their mirror images. */
#ifndef SPKI_IO_SYMMETRY_H
#define SPKI_IO_SYMMETRY_H

#include <stdbool.h>

#include "kernels/sparse.h"
#include "spkernels/matrix.h"

/* Counted from 1; a row of 0 means that there is none. */
typedef struct {
    int row, col;
} spki_position;

/* An example of each kind of entry off the diagonal. */
typedef struct {
    spki_position equal, unequal;
    spki_position alone; /* not zero, and with no mirror image stored */
} spki_mirrors;

/* The comparison is exact. With `skew`, an entry is compared with minus its mirror image. */
spki_mirrors spki_compare_mirrors(const spk_matrix *a, bool skew);

/* Whether any entry has its mirror image stored. It stops at the first. */
bool spki_has_mirrored_pair(const spk_matrix *a);

/* spki_compare_mirrors() for the rows from `first`, given those rows of the transpose. A whole
 * matrix needs none.
 */
spki_mirrors spki_compare_block(const spki_crs *a, int first, const spki_crs *transposed,
                                bool skew);

#endif
