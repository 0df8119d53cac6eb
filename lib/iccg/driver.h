/* The one CG driver, over any back end. */
#ifndef SPKI_ICCG_DRIVER_H
#define SPKI_ICCG_DRIVER_H

#include "lib/iccg/cg.h"

/* Runs each unfinished column from its guess until all have finished or one needs another plan, and
 * says which. */
spki_verdict spki_cg_run(spki_backend *backend, const spki_cg_rules *rules, spki_cg columns[],
                         int count);

#endif
