/* The table "stress", and the key of its records. */
#ifndef SPKI_FDM_STRESS_H
#define SPKI_FDM_STRESS_H

#include "lib/autotune/lookup.h"

const char *spki_stress_variant_name(int index);

spki_key spki_stress_key(int64_t width, int64_t cells, int threads, spki_isa isa);

#endif
