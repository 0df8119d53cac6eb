/* What the tuning engine is given: code with named parameters, behind callbacks. */
#ifndef SPKI_AUTOTUNE_REGION_H
#define SPKI_AUTOTUNE_REGION_H

#include "lib/autotune/choices.h"
#include "lib/autotune/lookup.h"
#include "lib/core/ranks.h"

enum { SPKI_MAX_PARAMETERS = 12, SPKI_MAX_VALUES = 31 };

typedef struct {
    const char *name;
    int count;
    char values[SPKI_MAX_VALUES][SPKI_NAME_ROOM];
} spki_parameter;

typedef struct {
    spki_key key;
    int parameter_count;
    spki_parameter parameters[SPKI_MAX_PARAMETERS];
    int warm_ups; /* runs before each sample, for work that in real use finds its data in cache */
    void *data;   /* for the callbacks */

    /* If not NULL, these processes tune together, and the engine's calls are collective. All make
     * the same callbacks in the same order: a time is the slowest rank's, a failure on one is a
     * failure on all, and the key, the offers and the starting plan are rank 0's. A callback that
     * communicates must still return on every rank. */
    const spki_ranks *ranks;

    /* Makes `choices` the ones that run() uses. It is called before each of a candidate's turns and
     * is not timed, so only one candidate is ever in memory. A failure declines the problem. */
    spk_status (*prepare)(void *data, const char *choices);

    /* The work to time. It may abandon a hopeless candidate with SPK_STOPPED. Any other failure
     * declines the problem. */
    spk_status (*run)(void *data);

    /* Fails, with a message, if the last run's answer is wrong. */
    spk_status (*check)(void *data);

    /* In seconds, for costs and deadlines alike. NULL stands for spki_seconds(). */
    double (*clock)(void *data);

    /* For the roofline: the useful operations of one run, and the least that it must move if no
     * cache holds its data. If `passes` is not NULL, they are of one pass, and it counts the last
     * run's. */
    double flops, bytes;
    int (*passes)(void *data);
} spki_region;

/* Adds a value for the search to try, and the parameter too if it is new. Parameters are searched
 * in the order in which they first come. `parameter` is not copied. */
spk_status spki_region_offer(spki_region *region, const char *parameter, const char *value);

spk_status spki_offer_number(spki_region *region, const char *parameter, int value);

/* Offers all the key's threads, a half, a quarter and one, except `current`. */
spk_status spki_offer_threads(spki_region *region, int current);

double spki_region_clock(const spki_region *region);

/* Since a reading of that clock, on the slowest rank. */
double spki_region_elapsed(const spki_region *region, double start);

/* Until a reading of that clock, on the rank that has least. */
double spki_region_time_left(const spki_region *region, double deadline);

#endif
