#include "tuner/counted_run.h"

#include <math.h>

#include "lib/core/clock.h"
#include "lib/core/team.h"
#include "lib/profile/counters.h"

/* Shorter runs are repeated, so that starting and stopping the counters is a small part. */
static const double LEAST_SECONDS = 4e-3;

const char *const spki_run_events[SPKI_RUN_EVENTS] = {"PAPI_TOT_CYC", "PAPI_TOT_INS",
                                                      "PAPI_L1_DCM",  "PAPI_L2_DCM",
                                                      "PAPI_BR_MSP",  "perf::TASK-CLOCK"};

typedef struct {
    _Atomic int64_t of[SPKI_RUN_EVENTS];
} tally;

static _Thread_local spki_counters counters;

static void start(void *context, const spki_team *team)
{
    (void)context;
    spki_counters_open(&counters, spki_run_events, SPKI_RUN_EVENTS);
    spki_counters_pause(&counters);
    spki_team_barrier(team);
    spki_counters_restart(&counters);
}

static void stop(void *context, const spki_team *team)
{
    tally *totals = context;
    int64_t counts[SPKI_MAX_COUNTERS] = {0};
    spki_counters_read(&counters, counts);
    spki_team_barrier(team);
    spki_counters_close(&counters);
    for (int i = 0; i < SPKI_RUN_EVENTS; i++)
        if (counts[i] != SPKI_ABSENT)
            atomic_fetch_add(&totals->of[i], counts[i]);
}

spk_status spki_count_run(const spki_region *region, const char *choices,
                          double counts[SPKI_RUN_EVENTS])
{
    spk_status status = region->prepare(region->data, choices);
    if (status != SPK_OK)
        return status;
    tally totals = {0};
    int runs = 0;
    spki_team_run(region->key.threads, start, NULL);
    const double end = spki_seconds() + LEAST_SECONDS;
    do {
        status = region->run(region->data);
        runs++;
    } while (status == SPK_OK && spki_seconds() < end);
    spki_team_run(region->key.threads, stop, &totals);
    for (int i = 0; i < SPKI_RUN_EVENTS; i++)
        counts[i] = totals.of[i] > 0 ? (double)totals.of[i] / runs : (double)NAN;
    return status;
}
