/* One rank's share of a square matrix whose rows are spread over ranks.
 *
 * A ghost is another rank's row that one of this rank's touches, or is touched by. The local
 * numbering follows the global one: the ghosts of lower ranks, the own rows, the ghosts of higher
 * ranks. A rank with neither has one ghost that belongs to nobody, so that no array is empty. */
#ifndef SPKI_SPARSE_PARTITION_H
#define SPKI_SPARSE_PARTITION_H

#include "lib/core/ranks.h"
#include "lib/sparse/crs.h"

typedef struct {
    int rank;
    spki_range ghosts; /* its rows here */
    spki_range shared; /* the elements of the partition's `shared` that are ghosts there */
} spki_neighbor;

typedef struct spki_partition spki_partition;

/* Where the caller has rows that were regrouped among the ranks. Each has as many as before. */
typedef struct {
    int64_t *row; /* the caller's global number of each local row */
    void (*carry)(const spki_partition *p, bool back, double *own);
} spki_provenance;

/* Being neighbours is mutual, and both ends list the rows that they exchange in ascending order. */
struct spki_partition {
    spki_ranks *ranks;
    int64_t total_rows, total_entries;
    bool has_both_triangles;
    int64_t first_row; /* the global number of own.begin, from 0 */
    int32_t rows;      /* own and ghost */
    spki_range own;
    int64_t *ghost_row; /* the global number of each ghost, in order */
    int neighbors;
    spki_neighbor *neighbor;       /* by ascending rank */
    int32_t *shared;               /* local numbers of own rows */
    spki_message *messages;        /* room for two a neighbour */
    void *outbox;                  /* room for SPKI_MOST_SHARED_BYTES for each of `shared` */
    const spki_provenance *origin; /* NULL if the rows are where the caller gave them */
};

enum { SPKI_MOST_SHARED_BYTES = 16 };

/* These take NULL for a whole matrix. */

static inline const spki_ranks *spki_ranks_of(const spki_partition *p)
{
    return p ? p->ranks : NULL;
}

/* All the rows of a whole matrix. */
static inline spki_range spki_own_span(const spki_crs *a, const spki_partition *p)
{
    return p ? p->own : (spki_range){0, a->rows};
}

static inline spki_range spki_own_among(const spki_partition *p, int32_t rows)
{
    return p ? p->own : (spki_range){0, rows};
}

/* spki_share_rows(), less the ghosts. */
static inline spki_range spki_share_own_rows(const spki_crs *a, const spki_partition *p, int part,
                                             int parts)
{
    const spki_range share = spki_share_rows(a, part, parts);
    if (!p)
        return share;
    const int64_t begin = share.begin > p->own.begin ? share.begin : p->own.begin;
    const int64_t end = share.end < p->own.end ? share.end : p->own.end;
    return (spki_range){begin, end > begin ? end : begin};
}

/* In the own rows of all ranks. Collective. */
int64_t spki_count_entries(const spki_crs *a, const spki_partition *p);

static inline int64_t spki_whole_entries(const spki_crs *a, const spki_partition *p)
{
    return p ? p->total_entries : spki_entries(a);
}

/* A rank's mean share of a total. Choices that all ranks must make alike rest on it. */
static inline int64_t spki_mean_share(const spki_partition *p, int64_t total)
{
    return p ? total / p->ranks->size : total;
}

/* From 0. */
int64_t spki_global_row(const spki_partition *p, int64_t local);

/* The same in the caller's numbering, for messages. */
static inline int64_t spki_callers_row(const spki_partition *p, int64_t local)
{
    return p && p->origin ? p->origin->row[local] : spki_global_row(p, local);
}

/* These turn a vector of the caller's rows into one of the own rows, in place, and back.
 * Collective. */

static inline void spki_from_callers_rows(const spki_partition *p, double *vector)
{
    if (p && p->origin)
        p->origin->carry(p, false, vector);
}

static inline void spki_to_callers_rows(const spki_partition *p, double *vector)
{
    if (p && p->origin)
        p->origin->carry(p, true, vector);
}

/* Brings each ghost's element of an array in the local numbering from its owner. Collective. */
void spki_update_ghosts(const spki_partition *p, void *array, size_t element_bytes);

#endif
