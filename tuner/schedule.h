/* Which jobs a tune runs, and in what order. */
#ifndef SPKI_TUNER_SCHEDULE_H
#define SPKI_TUNER_SCHEDULE_H

#include "tuner/load.h"
#include "tuner/progress.h"

enum { SPKI_MAX_FAMILIES = 32 };

/* What ties a run of the schedule to the runs before it, and to the machine. Zeroed, it saves
 * nothing, skips nothing and takes the cores to be free. */
typedef struct {
    const char *folder;           /* gets each record as soon as it is made */
    const spki_results *finished; /* a job that one of these serves is not run again */
    spki_load_gauge *gauge;       /* a job that was disturbed makes no record */

    double spent[SPKI_MAX_FAMILIES]; /* seconds, by each family */
    int surveyed;                    /* families whose survey has been started */
    bool busy;                       /* the cores stayed busy, so the run stopped */
} spki_campaign;

/* Tunes each family for each of its shapes, at rising sizes and on several thread counts. The
 * cheapest jobs go first and one that would miss the deadline is left out, so any budget gives
 * valid records. A job that fails is reported, and costs only its larger successors. `families`
 * ends in NULL. */
spk_status spki_tune_families(const spki_family *const families[], spki_campaign *campaign,
                              spki_progress *progress, spki_results *results);

#endif
