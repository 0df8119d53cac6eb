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
    const spki_ranks *ranks = w->medium.place.ranks;
    spk_status status = SPK_OK;
    if (expected_steps < 0)
        status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "expected_steps is negative: %d", expected_steps);
    status = spki_agree_on(ranks, status, "steps", &expected_steps, sizeof expected_steps);
    const double cells = (double)spki_wave_key(&w->medium, w->plan.threads).size;
    if (status != SPK_OK || w->offload.resident || expected_steps < FEWEST_STEPS ||
        cells * expected_steps < FEWEST_UPDATES)
        return status;

    spki_record record = {0};
    status = search(w, expected_steps, &record);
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
    return *tuned.named ? SPK_OK : spki_save_for_ranks(ranks, &record);
}
