/* The library's only timing loop: it runs a race on a region. */
#ifndef SPKI_AUTOTUNE_CONTEST_H
#define SPKI_AUTOTUNE_CONTEST_H

#include "lib/autotune/race.h"
#include "lib/autotune/region.h"

typedef struct {
    char choices[SPKI_CHOICES_ROOM];
    spki_verdict verdict; /* the incumbent's is SPKI_LEVEL */
    int rounds;
    double seconds[SPKI_MAX_ROUNDS]; /* of one run, in each round */
    double ratio;                    /* to the incumbent: the median over the rounds */
    double turn_seconds;             /* what its last turn took from the budget */
} spki_candidate;

typedef struct {
    double deadline; /* on the region's clock; no turn starts that is expected to pass it */

    /* If not NULL, hears each challenger's verdict. For SPKI_DECLINED and SPKI_WRONG,
     * spk_last_error() then has the reason. */
    void (*observe)(void *data, const spki_region *region, const spki_candidate *candidate);
    void *data;

    /* If not NULL, is given each contest as it ends: the incumbent, and then the challengers. */
    void (*recount)(const spki_region *region, int count, const spki_candidate candidates[]);
} spki_session;

/* Prepares a candidate, checks its first run, and adds one sample. A failure sets the verdict. */
spk_status spki_take_turn(const spki_region *region, spki_candidate *candidate);

/* Times up to SPKI_MAX_LANES candidates in turn, round after round, so that a change in the
 * machine's load meets all alike. The caller sets their choices and zeroes the rest; candidates[0]
 * is the incumbent, and *winner is 0 unless it is beaten. Returns SPK_STOPPED if the deadline comes
 * before a verdict is possible, and the incumbent's own failure if it cannot run or is wrong. */
spk_status spki_hold_contest(const spki_region *region, const spki_session *session, int count,
                             spki_candidate candidates[], int *winner);

#endif
