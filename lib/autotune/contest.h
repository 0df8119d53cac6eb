/* The library's only timing loop: it runs a searcher's races on a region. */
#ifndef SPKI_AUTOTUNE_CONTEST_H
#define SPKI_AUTOTUNE_CONTEST_H

#include "lib/autotune/region.h"
#include "lib/autotune/searcher.h"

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

/* A space of a region's candidates, in which the origin is the first incumbent. */
typedef struct {
    spki_space space;
    /* NULL if there is one dimension, and the lanes already hold its candidates' choices. */
    spk_status (*describe)(void *data, const spki_point *point, char choices[SPKI_CHOICES_ROOM]);
    void *data;
    spki_candidate *lanes; /* for the race in progress: as many as the longest dimension has */
} spki_field;

/* Races the field, one dimension at a time. Fails as a contest does, and even then `best` is the
 * winner of the races that were decided. */
spk_status spki_race_field(const spki_region *region, const spki_session *session,
                           const spki_field *field, spki_point *best);

/* Times up to SPKI_MAX_LANES candidates in turn, round after round, so that a change in the
 * machine's load meets all alike. The caller sets their choices and zeroes the rest; candidates[0]
 * is the incumbent, and *winner is 0 unless it is beaten. Returns SPK_STOPPED if the deadline comes
 * before a verdict is possible, and the incumbent's own failure if it cannot run or is wrong. */
spk_status spki_hold_contest(const spki_region *region, const spki_session *session, int count,
                             spki_candidate candidates[], int *winner);

#endif
