#include "tuner/job.h"

#include <math.h>
#include <string.h>

#include "lib/autotune/search.h"
#include "lib/core/clock.h"
#include "lib/core/status.h"
#include "tuner/guard.h"
#include "tuner/log.h"

typedef struct {
    const spki_job *job;
    const spki_session *session;
    spki_record *record;
    double gain;            /* of the winner there, over the default */
    double opening_seconds; /* of the problem that was searched */
} inquiry;

enum { FURTHER_SWEEPS = 2 };
static const double LARGE_GAIN = 1.3;

/* A value may pay only once a later parameter is right, as more threads do with the right split. So
 * each parameter is tried again until all have been tried on the final plan. */
static spk_status revisit(const spki_region *region, const spki_session *session,
                          char best[SPKI_CHOICES_ROOM])
{
    const int count = region->parameter_count;
    char value[SPKI_NAME_ROOM], before[SPKI_CHOICES_ROOM];
    int stale = 0; /* the first that many were tried on an earlier plan */
    for (int i = 0; i < count; i++)
        if (spki_find_choice(best, region->parameters[i].name, value))
            stale = i;
    spk_status status = SPK_OK;
    for (int i = 0; status == SPK_OK && stale > 0 && i < FURTHER_SWEEPS * count; i++) {
        memcpy(before, best, sizeof before);
        status = spki_search_parameter(region, session, &region->parameters[i % count], best);
        stale = strcmp(before, best) == 0 ? stale - 1 : count - 1;
    }
    return status;
}

static spk_status search(inquiry *q, char best[SPKI_CHOICES_ROOM])
{
    const spki_sample problem = {
        .workload = q->job->workloads[0], .size = q->job->size, .by_name = true};
    spki_region region = {0};
    const double start = spki_seconds();
    spk_status status = q->job->family->open(&problem, &region);
    q->opening_seconds = spki_seconds() - start;
    if (status == SPK_OK) {
        *q->record = spki_record_for(&region.key, SPKI_REACH);
        spki_guard_region(&region);
        spki_log_job(&region.key);
        status = spki_search_by_parameter(&region, q->session, best);
    }
    if (status == SPK_OK)
        status = revisit(&region, q->session, best);
    if (status == SPK_OK)
        spki_log_best(&region, best);
    spki_candidate outcome = {0};
    if (status == SPK_OK && *best)
        status = spki_compare_with_default(&region, q->session, best, &outcome);
    q->gain = outcome.ratio > 0 ? 1 / outcome.ratio : 1;
    q->job->family->close(region.data);
    spki_end_turns();
    return status;
}

/* The sizes that a record is to serve, as multiples of the job's. */
typedef struct {
    double low, high;
} reach;

static const reach WHOLE = {1.0 / SPKI_REACH, SPKI_REACH}, LOWER = {1.0 / SPKI_REACH, 1},
                   UPPER = {1, SPKI_REACH};

/* Times the choices on a problem that the search never saw. Witnesses take the workloads in turn,
 * and the two ends of the reach. One that turns out to have another shape stays undecided. */
static spk_status hear_witness(const inquiry *q, int index, reach r, const char *choices,
                               spki_candidate *outcome)
{
    const spki_job *job = q->job;
    const spki_sample problem = {.workload = job->workloads[(index + 1) % job->workload_count],
                                 .size =
                                     (int64_t)((double)job->size * (index % 2 ? r.high : r.low)),
                                 .instance = index + 1};
    /* Generating a problem cannot be interrupted. */
    if (spki_seconds() + 2 * SPKI_REACH * q->opening_seconds > q->session->deadline)
        return SPKI_FAIL(SPK_STOPPED, "no time is left to confirm the winner");
    spki_region region = {0};
    spk_status status = job->family->open(&problem, &region);
    if (status == SPK_OK && strcmp(region.key.shape, q->record->shape) == 0) {
        spki_guard_region(&region);
        status = spki_compare_with_default(&region, q->session, choices, outcome);
    }
    job->family->close(region.data);
    spki_end_turns();
    return status;
}

/* Enters the choices in the record if they lose on no witness and win on one. Numerical choices
 * must win on every witness, and on two at least. *dissenter is the witness that they lost on. */
static spk_status confirm(const inquiry *q, reach r, const char choices[SPKI_CHOICES_ROOM],
                          bool numerical, int *dissenter)
{
    /* Small problems differ most among themselves, and are cheap to hear. */
    const int fewest = q->opening_seconds < 0.01 ? 6 : 2;
    const int witnesses = q->job->workload_count > fewest ? q->job->workload_count : fewest;
    /* A burst of the machine's other work can sway a hearing. It should not undo a large gain. */
    int appeals = q->gain > LARGE_GAIN ? 4 : 0, heard = 0, wins = 0;
    double product = 1;
    for (int i = 0; i < witnesses; i++) {
        spki_candidate outcome = {.verdict = SPKI_UNDECIDED};
        spk_status status = hear_witness(q, i, r, choices, &outcome);
        for (; status == SPK_OK && appeals > 0 &&
               (outcome.verdict == SPKI_LEVEL || outcome.verdict == SPKI_SLOWER);
             appeals--)
            status = hear_witness(q, i, r, choices, &outcome);
        if (status != SPK_OK)
            return status;
        if (outcome.verdict == SPKI_UNDECIDED)
            continue;
        if (outcome.verdict != SPKI_FASTER && (numerical || outcome.verdict != SPKI_LEVEL)) {
            *dissenter = i;
            return SPK_OK;
        }
        heard++;
        wins += outcome.verdict == SPKI_FASTER;
        product *= outcome.ratio;
    }
    if (wins >= (numerical ? 2 : 1)) {
        memcpy(q->record->choices, choices, SPKI_CHOICES_ROOM);
        q->record->percent = (int)fmax(1, round(100 * pow(product, 1.0 / heard)));
        q->record->smallest = r.low < 1 ? q->record->smallest : q->record->size;
        q->record->largest = r.high > 1 ? q->record->largest : q->record->size;
    }
    return SPK_OK;
}

/* Choices that lose at one end of the reach may have a crossover within it, as more threads do. */
static spk_status confirm_where_possible(const inquiry *q, const char choices[SPKI_CHOICES_ROOM],
                                         bool numerical)
{
    int dissenter = -1;
    const spk_status status = confirm(q, WHOLE, choices, numerical, &dissenter);
    if (status != SPK_OK || dissenter < 0 || (dissenter > 1 && q->gain <= LARGE_GAIN))
        return status;
    return confirm(q, dissenter % 2 == 0 ? UPPER : LOWER, choices, numerical, &dissenter);
}

spk_status spki_run_job(const spki_job *job, const spki_session *session, spki_record *record)
{
    inquiry q = {.job = job, .session = session, .record = record};
    char best[SPKI_CHOICES_ROOM] = "", safe[SPKI_CHOICES_ROOM];
    spk_status status = search(&q, best);
    memcpy(safe, best, sizeof safe);
    for (const char *const *name = job->family->numerical; status == SPK_OK && *name; name++)
        status = spki_set_choice(safe, *name, NULL);

    if (status == SPK_OK && strcmp(best, safe) != 0)
        status = confirm_where_possible(&q, best, true);
    if (status == SPK_OK && !*record->choices && *safe)
        status = confirm_where_possible(&q, safe, false);
    return status;
}
