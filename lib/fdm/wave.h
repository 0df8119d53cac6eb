/* The handle behind spk_wave_create(). */
#ifndef SPKI_FDM_WAVE_H
#define SPKI_FDM_WAVE_H

#include "lib/fdm/wave_medium.h"
#include "lib/fdm/wave_offload.h"
#include "lib/fdm/wave_plan.h"
#include "lib/fdm/wave_receivers.h"
#include "lib/fdm/wave_sources.h"

struct spk_wave {
    spki_medium medium;
    spki_wave_plan plan;
    spki_sources sources;
    spki_receivers receivers;
    spki_wave_offload offload;
    int64_t step;
};

/* spk_wave_create() and spk_wave_stable_dt() for a model that has been checked. It is of the medium
 * at `place`, which is NULL on one process. After a success the handle owns the place's `spread`.
 */
spk_status spki_wave_create(const spk_wave_model *model, const spki_place *place, spk_wave **out);
spk_status spki_wave_stable_dt(const spk_wave_model *model, const spki_place *place, float *dt);

/* Checks all but dt and the values in the arrays, as a task. */
spk_status spki_vet_wave_model(const spk_wave_model *model);

/* spk_wave_get() for a velocity, moved to the grid's nodes. `values` is on the host. */
spk_status spki_wave_get_at_nodes(const spk_wave *w, spk_wave_field field, float *values);

spk_status spki_check_field(spk_wave_field field);

/* Between the host's fields and an array of this rank's cells, with no checks. */
int64_t spki_own_cells(const spki_medium *m);
void spki_read_field(const spki_medium *m, int field, float *values);
void spki_write_field(const spki_medium *m, int field, const float *values);

#endif
