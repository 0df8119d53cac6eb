/* The handle behind spk_wave_create(). */
#ifndef SPKI_FDM_WAVE_H
#define SPKI_FDM_WAVE_H

#include "lib/fdm/wave_medium.h"
#include "lib/fdm/wave_plan.h"
#include "lib/fdm/wave_receivers.h"
#include "lib/fdm/wave_sources.h"

struct spk_wave {
    spki_medium medium;
    spki_wave_plan plan;
    spki_sources sources;
    spki_receivers receivers;
    int64_t step;
};

spk_status spki_check_field(const spk_wave *w, spk_wave_field field);

#endif
