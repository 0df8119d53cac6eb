/* The largest stable time step. */
#ifndef SPKI_FDM_WAVE_STABILITY_H
#define SPKI_FDM_WAVE_STABILITY_H

#include "lib/fdm/wave_medium.h"
#include "lib/fdm/wave_model.h"

/* A step that is certainly stable, and no more than the limit for a smooth medium. The search ends
 * as soon as it reaches `enough`. The medium must be undamped, and be loaded afterwards. */
spk_status spki_stable_step(spki_medium *m, const spk_wave_model *model,
                            const spki_extremes *extremes, double enough, double *dt);

/* 6/7 of the time that the fastest wave takes between the grid's diagonal planes. */
double spki_smooth_limit(const spki_medium *m, double speed_squared);

#endif
