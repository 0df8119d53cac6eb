/* From the threads' tallies to a region's figures. */
#ifndef SPKI_PROFILE_FIGURES_H
#define SPKI_PROFILE_FIGURES_H

#include "lib/profile/events.h"

/* Counter i is figure SPKI_FIRST_COUNTER + i. */
typedef enum {
    SPKI_CALLS,
    SPKI_THREADS,
    SPKI_SECONDS,
    SPKI_OWN_SECONDS,
    SPKI_TOTAL_SECONDS,
    SPKI_WAIT_SECONDS,
    SPKI_IMBALANCE,
    SPKI_SHORTEST_CALL,
    SPKI_MEAN_CALL,
    SPKI_LONGEST_CALL,
    SPKI_LAST_CALL,
    SPKI_COMPUTATION_SECONDS, /* these five are written only in a profile of several ranks */
    SPKI_COMMUNICATION_SECONDS,
    SPKI_MESSAGES,
    SPKI_BYTES,
    SPKI_REDUCTIONS,
    SPKI_LAUNCHES, /* and these six only in one that has launches */
    SPKI_DEVICE_SECONDS,
    SPKI_REGISTERS,
    SPKI_STATIC_SHARED_BYTES,
    SPKI_DYNAMIC_SHARED_BYTES,
    SPKI_OCCUPANCY,
    SPKI_FIRST_COUNTER,
    SPKI_FIGURES = SPKI_FIRST_COUNTER + SPKI_MAX_COUNTERS
} spki_metric;

static inline bool spki_is_of_launches(int metric)
{
    return metric >= SPKI_LAUNCHES && metric < SPKI_FIRST_COUNTER;
}

const char *spki_metric_name(const spki_events *events, int metric);

/* -1 if there is no such figure. */
int spki_find_metric(const spki_events *events, const char *name);

/* The same for a user's name, with a message. */
spk_status spki_check_metric(const char *name, int *metric);

/* A sum of nodes, which come thread by thread. It starts as all zero. */
typedef struct {
    const spki_thread *thread;
    spki_tally this_thread, all;
    int64_t threads, most_time, most_own, most_busy, most_communicating;
} spki_sum;

/* The thread's lock is held. A node that is `nested` in another of the sum adds only its calls and
 * its own time, since the other's figures include the rest. */
void spki_add_node(spki_sum *sum, const spki_thread *thread, const spki_node *node, bool nested,
                   int64_t now);

/* A figure that is absent is NaN. */
void spki_finish_sum(spki_sum *sum, double figures[SPKI_FIGURES]);

/* The sum of every region that is so called. It waits for a device only if `wanted` needs that. */
void spki_figures_of(const char *region, int wanted, double figures[SPKI_FIGURES]);

static inline bool spki_was_entered(const spki_node *node)
{
    return node->tally.calls > 0 || node->tally.helped > 0;
}

#endif
