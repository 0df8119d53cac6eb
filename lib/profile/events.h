/* The profile's list of counters, and each thread's meters. */
#ifndef SPKI_PROFILE_EVENTS_H
#define SPKI_PROFILE_EVENTS_H

#include "lib/profile/tree.h"
#include "spkernels/profile.h"

typedef struct {
    int count;
    char name[SPKI_MAX_COUNTERS][SPK_PROFILE_MAX_NAME + 1];
} spki_events;

/* Adds a list with commas, or NULL, to the counters; `afresh` drops the earlier ones. A failure
 * changes nothing. */
spk_status spki_add_events(const char *list, bool afresh);

void spki_get_events(spki_events *events);

/* Some events open and then never count. Only these, a bit for each, have been seen to. */
unsigned spki_live_events(void);

/* Runs the calling thread's counters, which it does only while it has a region open. */
void spki_start_meters(spki_thread *thread);

/* Whether the list has changed since the thread opened its counters. */
bool spki_meters_are_old(const spki_thread *thread);

void spki_read_meters(const spki_thread *thread, spki_reading *now);

/* Adds what the meters gained between two readings. */
void spki_charge(spki_tally *tally, const spki_reading *from, const spki_reading *to);

/* Makes the counts of a reading absent. */
void spki_blank_counts(spki_reading *reading);

#endif
