/* Checking a model, and the extremes of its material. */
#ifndef SPKI_FDM_WAVE_MODEL_H
#define SPKI_FDM_WAVE_MODEL_H

#include "lib/fdm/wave_medium.h"

typedef struct {
    double speed_squared; /* the greatest (lambda + 2 mu) / density */
    double lambda, mu;    /* the greatest of each, and no less than zero */
    double density;       /* the least */
} spki_extremes;

/* Checks a grid's sizes. */
spk_status spki_check_wave_cells(int nx, int ny, int nz);

/* Checks all but dt and the values in the arrays. */
spk_status spki_check_wave_model(const spk_wave_model *model);

/* Checks every cell, and names the first that is unphysical. */
spk_status spki_survey_material(const spk_wave_model *model, const spki_medium *medium,
                                spki_extremes *extremes);

#endif
