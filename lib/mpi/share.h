/* One rank's rows as its caller gave them, and the entries of theirs in other ranks' columns. */
#ifndef SPKI_MPI_SHARE_H
#define SPKI_MPI_SHARE_H

#include "lib/sparse/partition.h"
#include "lib/sparse/source.h"

/* An entry that joins two ranks. Its row and column are global, and count from 0. */
typedef struct {
    int64_t row, col;
    int64_t slot; /* in the caller's arrays */
} spki_crossing;

typedef struct {
    bool is_unsorted; /* or has repeats */
    bool has_lower, has_upper;
    int64_t crossings;
    spki_crossing *crossing; /* in the order given */
} spki_inspection;

/* Checks every column of the rows that start at p->first_row. The caller frees out->crossing, after
 * a failure too. */
spk_status spki_inspect_share(const spki_segment *given, const spki_partition *p, int parts,
                              spki_inspection *out);

#endif
