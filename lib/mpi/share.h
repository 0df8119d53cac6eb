/* One rank's rows as its caller gave them. */
#ifndef SPKI_MPI_SHARE_H
#define SPKI_MPI_SHARE_H

#include "lib/sparse/partition.h"
#include "lib/sparse/source.h"

typedef struct {
    bool is_unsorted; /* or has repeats */
    bool has_lower, has_upper;
    int64_t borders;
    int32_t *border; /* the rows with an entry in another rank's column, ascending */
} spki_inspection;

/* Checks every column of the rows that start at p->first_row. The caller frees out->border, after
 * a failure too. */
spk_status spki_inspect_share(const spki_segment *given, const spki_partition *p, int parts,
                              spki_inspection *out);

#endif
