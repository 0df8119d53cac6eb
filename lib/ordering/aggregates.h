/* Compact groups of strongly connected rows, for a coarse level. */
#ifndef SPKI_ORDERING_AGGREGATES_H
#define SPKI_ORDERING_AGGREGATES_H

#include "lib/sparse/crs.h"

enum { SPKI_NO_AGGREGATE = 0, SPKI_MAX_AGGREGATES = UINT16_MAX - 2 };

/* Numbers the aggregates from 1 to `*count`, so that neighbours have near numbers. Each has about
 * `size` rows. Rows outside `rows`, and scraps with no aggregate beside them, belong to none. */
spk_status spki_find_aggregates(const spki_crs *a, spki_range rows, const double *diagonal,
                                int32_t size, uint16_t *aggregate, int *count);

#endif
