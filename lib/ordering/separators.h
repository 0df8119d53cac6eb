/* Colouring the rows between ranks, so that one order of elimination can span them all. */
#ifndef SPKI_ORDERING_SEPARATORS_H
#define SPKI_ORDERING_SEPARATORS_H

#include "lib/sparse/partition.h"

/* Gives every row, own or ghost, a phase: still zero in a rank's interior, and negative or positive
 * in its separator, which is the rows that touch a higher rank's. No edge joins two ranks within a
 * phase. `reversed` says that this rank should take its rows last first. Collective. */
spk_status spki_find_phases(const spki_crs *graph, const spki_partition *p, int parts,
                            int32_t *phase, bool *reversed);

#endif
