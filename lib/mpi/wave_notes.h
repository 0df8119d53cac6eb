/* A receiver near a cut has taps on several ranks. Their values go to the one that keeps its trace,
 * which sums them in the order that a single process would. */
#ifndef SPKI_MPI_WAVE_NOTES_H
#define SPKI_MPI_WAVE_NOTES_H

#include "lib/fdm/wave.h"

/* For runs of at most this many steps. */
spk_status spki_prepare_notes(const spk_wave *w, int64_t steps);

void spki_pass_notes(const spk_wave *w, int64_t steps);

#endif
