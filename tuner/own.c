#include "tuner/own.h"

#include <math.h>
#include <string.h>

#include "lib/autotune/budget.h"
#include "lib/autotune/search.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/iccg/tune.h"
#include "lib/sparse/spmv_tune.h"
#include "tuner/log.h"

enum { FINALISTS = 3 };

/* Of the time, the most that is kept back for the final. */
static const double FINAL_SHARE = 0.35;

static spk_status open_product(const spki_sample *problem, spki_region *region)
{
    spki_trial_product *trial = region->data = spki_alloc_zeroed(1, sizeof *trial);
    if (!trial)
        return SPK_OUT_OF_MEMORY;
    trial->a = problem->matrix;
    return spki_trial_product_open(trial, region);
}

static void close_product(void *trial)
{
    if (trial)
        spki_trial_product_close(trial);
    free(trial);
}

static spk_status open_solve(const spki_sample *problem, spki_region *region)
{
    return spki_trial_solve_open(problem->matrix, region);
}

const spki_family spki_own_spmv_family = {
    .operation = "spmv", .open = open_product, .close = close_product};
const spki_family spki_own_iccg_family = {
    .operation = "iccg", .open = open_solve, .close = spki_trial_solve_close};

static spk_status search(const spki_region *region, spki_session session, double turn_seconds,
                         spki_own_outcome *outcome)
{
    const double left = session.deadline - spki_region_clock(region);
    session.deadline -= fmin(FINAL_SHARE * left, FINALISTS * SPKI_MAX_ROUNDS * turn_seconds);
    bool contested = false;
    outcome->tried_all = true;
    for (int i = 0; i < region->parameter_count; i++) {
        spki_parameter offer = region->parameters[i];
        const int most = spki_affordable(region, session.deadline, turn_seconds);
        outcome->tried_all &= offer.count <= most;
        offer.count = offer.count < most ? offer.count : most;
        const spk_status status =
            offer.count > 0
                ? spki_search_parameter(region, &session, &offer, outcome->record.choices, NULL)
                : SPK_STOPPED;
        if (status != SPK_OK && status != SPK_STOPPED)
            return status;
        outcome->tried_all &= status == SPK_OK;
        contested |= status == SPK_OK;
    }
    return contested ? SPK_OK : SPK_STOPPED;
}

/* Without the record in force, a short tune could hide a better one. */
static spk_status hold_final(const spki_region *region, const spki_session *session,
                             const spki_candidate *first_turn, spki_own_outcome *outcome)
{
    spki_record *record = &outcome->record;
    spki_candidate finalists[FINALISTS] = {0};
    memcpy(finalists[1].choices, record->choices, SPKI_CHOICES_ROOM);
    int count = *record->choices ? 2 : 1, winner = 0;
    spk_status status = spki_choices_in_force(region, finalists[count].choices);
    count += *finalists[count].choices && strcmp(finalists[count].choices, record->choices) != 0;
    if (status == SPK_OK && count > 1)
        status = spki_hold_contest(region, session, count, finalists, &winner);
    if (status != SPK_OK)
        return status;
    spki_candidate standard = count > 1 ? finalists[0] : *first_turn;
    const double ratio = winner > 0 ? finalists[winner].ratio : 1;
    memcpy(record->choices, finalists[winner].choices, SPKI_CHOICES_ROOM);
    record->percent = (int)fmax(1, round(100 * ratio));
    outcome->default_seconds = spki_median(standard.rounds, standard.seconds);
    outcome->seconds = ratio * outcome->default_seconds;
    return SPK_OK;
}

static spk_status tune(const spki_region *region, const spki_session *session,
                       spki_own_outcome *outcome)
{
    if (spki_region_clock(region) >= session->deadline)
        return SPKI_FAIL(SPK_STOPPED, "no time was left");
    spki_candidate first_turn = {0};
    *outcome = (spki_own_outcome){.record = spki_record_for(&region->key, 1)};
    spk_status status = spki_take_turn(region, &first_turn);
    if (status != SPK_OK)
        return status;
    spki_log_job(&region->key);
    status = search(region, *session, first_turn.turn_seconds, outcome);
    if (status == SPK_OK) {
        spki_log_best(region, outcome->record.choices);
        /* The families' trials hide the records. */
        spki_put_on_trial(NULL);
        status = hold_final(region, session, &first_turn, outcome);
    }
    if (status != SPK_STOPPED)
        return status;
    return SPKI_FAIL(SPK_STOPPED, "too little time for a comparison, with turns of %.2g s",
                     first_turn.turn_seconds);
}

spk_status spki_tune_own(const spki_family *family, const spki_sample *problem,
                         const spki_session *session, spki_own_outcome *outcome)
{
    spki_region region = {0};
    /* A region offers the alternatives to its present plan, which should be the default. */
    spki_put_on_trial("");
    spk_status status = family->open(problem, &region);
    spki_put_on_trial(NULL);
    if (status == SPK_OK)
        status = tune(&region, session, outcome);
    family->close(region.data);
    return status;
}
