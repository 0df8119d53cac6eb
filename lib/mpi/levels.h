/* Numbering the rows of a spread matrix by a breadth-first search across the ranks. */
#ifndef SPKI_MPI_LEVELS_H
#define SPKI_MPI_LEVELS_H

#include "lib/sparse/partition.h"

/* Gives every local row a new global number, level by level, and lists the own rows in `queue` by
 * ascending number. Rows that stand alone, or that the search has not reached when it has had its
 * rounds, come last. Any pattern gives a permutation. Collective. */
spk_status spki_number_by_levels(const spki_crs *a, const spki_partition *p, int64_t *number,
                                 int32_t *queue);

#endif
