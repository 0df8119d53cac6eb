/* Recording at every step. A receiver's cells may lie in several tiles, so each tap's values are
 * noted as they pass and summed in order afterwards: no tiling changes a bit of a trace. */
#ifndef SPKI_FDM_WAVE_RECEIVERS_H
#define SPKI_FDM_WAVE_RECEIVERS_H

#include "lib/fdm/wave_taps.h"

typedef struct {
    float *samples;
    int64_t first, count, room; /* in steps */
    int keeper;                 /* the one rank that has the samples, and all the taps */
    bool kept;                  /* by this one */
} spki_trace;

/* Zeroed, there are none. */
typedef struct {
    spki_trace *traces;
    int64_t count, room;
    spki_taps taps[2]; /* of velocities, and of stresses */
    float *noted;      /* every tap's value at each step of a run */
    int64_t noted_room;
} spki_receivers;

spk_status spki_add_receiver(spki_receivers *r, const spki_medium *m, int field,
                             const double point[3], int64_t step);

/* Makes room for `steps` more samples, to be taken in runs of at most `run` steps. */
spk_status spki_prepare_receivers(spki_receivers *r, int64_t steps, int64_t run);

/* `step` counts from the start of the run. */
void spki_note_values(const spki_receivers *r, const spki_medium *m, bool stresses, int64_t step,
                      const spki_box *box);

void spki_extend_traces(spki_receivers *r, int64_t steps);

void spki_free_receivers(spki_receivers *r);

#endif
