/* Which slots of a source add up to each entry, kept so that new values need no new analysis. */
#ifndef SPKI_SPARSE_VALUE_MAP_H
#define SPKI_SPARSE_VALUE_MAP_H

#include "lib/sparse/crs.h"
#include "lib/sparse/source.h"

/* A key has a column above these bits, and a slot in them. */
enum { SPKI_SLOT_BITS = 34 };

/* A slot past any source's, which holds zero. */
#define SPKI_ZERO_SLOT ((UINT64_C(1) << SPKI_SLOT_BITS) - 1)

typedef struct {
    uint64_t *key; /* sorted within each row; NULL if slot k is entry k */
    int64_t *ptr;  /* where each row's keys start; NULL if key k is entry k's only one */
    int segments;
    int64_t slots[SPKI_MAX_SEGMENTS];
} spki_value_map;

/* Fills `a->val` from one array for each segment. */
void spki_gather_values(const spki_value_map *map, const double *const values[], int parts,
                        spki_crs *a);

/* The same for values that will never change. It uses the map up, and may replace `a->val`. */
void spki_gather_last_values(spki_value_map *map, const double *const values[], int parts,
                             spki_crs *a);

void spki_value_map_free(spki_value_map *map);

#endif
