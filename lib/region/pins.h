/* The settings of SPK_PIN that name a region, as in "transpose.block=16". */
#ifndef SPKI_REGION_PINS_H
#define SPKI_REGION_PINS_H

#include "lib/region/grid.h"

/* Obeys those of this region. A pin that no region has taken is reported as the program exits. */
spk_status spki_obey_pins(spki_grid *grid, const char *region);

#endif
