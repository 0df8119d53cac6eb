/* The one builder, from any source to the internal compressed rows. */
#ifndef SPKI_SPARSE_ASSEMBLE_H
#define SPKI_SPARSE_ASSEMBLE_H

#include "lib/sparse/value_map.h"

/* These rows need not be sorted. */
spki_source spki_source_of(const spki_crs *a, spki_mirroring mirroring);

/* Checks every index, then builds the pattern and the map; `a->val` is allocated but not filled.
 * The caller frees both, after a failure too. */
spk_status spki_assemble(const spki_source *source, int parts, spki_crs *a, spki_value_map *map);

#endif
