/* Finding a rank's ghosts and neighbours. Each entry that joins two ranks is sent to the owner of
 * its column, so both ends know it, whatever the symmetry of the pattern. */
#ifndef SPKI_MPI_HALO_H
#define SPKI_MPI_HALO_H

#include "lib/mpi/routes.h"
#include "lib/mpi/share.h"

/* An entry that joins two ranks. It travels with its row and column counted from their ranks' first
 * rows. In a finished plan the one that is a ghost has its local number. */
typedef struct {
    int32_t row, col;
} spki_crossing;

typedef struct {
    spki_partition partition;
    int64_t *first_row; /* of each rank, and the total */
    spki_routes routes;
    int64_t sends, receives;
    spki_crossing *sent, *received; /* by rank, and then by ascending row */
    int64_t *slot;                  /* of each that is sent, in the caller's arrays */
} spki_halo;

/* These two are collective, and agree on failures. */

/* Numbers the ranks' rows, given a zeroed halo whose partition knows its ranks. */
spk_status spki_halo_count_rows(spki_halo *halo, int rows);

/* Completes the partition, but for what it says of the entries. */
spk_status spki_halo_plan(spki_halo *halo, const spki_segment *given, const spki_inspection *found);

static inline int32_t spki_ghosts(const spki_partition *p)
{
    return p->rows - (int32_t)(p->own.end - p->own.begin);
}

/* The place among the ghosts of one of them. */
static inline int64_t spki_ghost_index(const spki_partition *p, int64_t local)
{
    return local < p->own.begin ? local : local - (p->own.end - p->own.begin);
}

static inline int64_t spki_shared_count(const spki_partition *p)
{
    return p->neighbors > 0 ? p->neighbor[p->neighbors - 1].shared.end : 0;
}

/* Starts to send the partition's outbox, with a double for each of `shared`, and to receive one for
 * each ghost. */
void spki_halo_start(const spki_partition *p, double *ghost_values);

/* If MPI has failed, the values become NaN. */
void spki_halo_finish(const spki_partition *p, double *ghost_values);

/* Frees the lists of crossings, and keeps their counts. */
void spki_halo_drop_crossings(spki_halo *halo);

/* The partition's ranks remain the caller's. */
void spki_halo_free(spki_halo *halo);

#endif
