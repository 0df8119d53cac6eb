/* The one builder, from any source to the internal compressed rows. */
#ifndef SPKI_SPARSE_ASSEMBLE_H
#define SPKI_SPARSE_ASSEMBLE_H

#include "lib/sparse/crs.h"
#include "lib/sparse/source.h"

/* Which slots of the source add up to each entry, kept so that new values need no new analysis. */
typedef struct {
    int64_t *ptr;  /* rows + 1; NULL if slot k is entry k */
    uint64_t *key; /* a column in the high bits and a slot in the low, sorted within each row */
    int segments;
    int64_t slots[SPKI_MAX_SEGMENTS];
} spki_value_map;

/* These rows need not be sorted. */
spki_source spki_source_of(const spki_crs *a, spki_mirroring mirroring);

/* Checks every index, then builds the pattern and the map; `a->val` is allocated but not filled.
 * The caller frees both, after a failure too. */
spk_status spki_assemble(const spki_source *source, int parts, spki_crs *a, spki_value_map *map);

/* Fills `a->val` from one array for each segment. */
void spki_gather_values(const spki_value_map *map, const double *const values[], int parts,
                        spki_crs *a);

void spki_value_map_free(spki_value_map *map);

#endif
