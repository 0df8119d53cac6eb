/* Tuning a wave on its own grid. */
#include <string.h>

#include "lib/autotune/budget.h"
#include "lib/autotune/tune_path.h"
#include "lib/core/status.h"
#include "lib/fdm/wave_trial.h"
#include "lib/profile/phase.h"

/* Less than this repays no contest, which takes a dozen runs of milliseconds each. */
enum { FEWEST_STEPS = 100 * SPKI_WAVE_TRIAL_STEPS };
static const double FEWEST_UPDATES = 1e8;

static spk_status search(const spk_wave *w, int expected_steps, spki_record *record)
{
    spki_wave_trial trial = {0};
    spki_region region;
    spk_status status = spki_wave_trial_open(&trial, w, &region);
    if (status == SPK_OK)
        status = spki_tune_for_calls(&region, w->plan.is_tuned ? w->plan.tuned : NULL,
                                     expected_steps / SPKI_WAVE_TRIAL_STEPS, record);
    spki_wave_trial_close(&trial);
    return status;
}

spk_status spk_wave_tune(spk_wave *w, int expected_steps)
{
    SPKI_PHASE("spk_wave_tune");
    if (!w)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "w is NULL");
    if (expected_steps < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "expected_steps is negative: %d", expected_steps);
    const int64_t *n = w->medium.cells, cells = n[SPKI_X] * n[SPKI_Y] * n[SPKI_Z];
    if (expected_steps < FEWEST_STEPS || (double)cells * expected_steps < FEWEST_UPDATES)
        return SPK_OK;

    spki_record record = {0};
    spk_status status = search(w, expected_steps, &record);
    if (status != SPK_OK || record.threads == 0)
        return status;
    spki_wave_plan tuned = w->plan;
    tuned.is_tuned = true;
    memcpy(tuned.tuned, record.choices, sizeof tuned.tuned);
    status = spki_wave_replan(&w->medium, &tuned);
    if (status != SPK_OK)
        return status;
    w->plan = tuned;
    /* What suits a named choice says nothing of the automatic one. */
    return *tuned.named ? SPK_OK : spki_save_to_tune_path(&record);
}
