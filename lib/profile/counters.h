/* PAPI events, counted on the calling thread. This is the library's only door to PAPI.
 *
 * Nothing here fails: an event that this build, this machine or the kernel cannot count is absent.
 * Every call on a set comes from the thread that opened it. */
#ifndef SPKI_PROFILE_COUNTERS_H
#define SPKI_PROFILE_COUNTERS_H

#include <stdbool.h>
#include <stdint.h>

enum { SPKI_MAX_COUNTERS = 8, SPKI_ABSENT = -1 };

/* All zero is a closed set. */
typedef struct {
    int count;
    int slot[SPKI_MAX_COUNTERS]; /* of each event in PAPI's set, or SPKI_ABSENT */
    int set;
    bool has_set, running;
} spki_counters;

/* Initialises PAPI, unless the program has, and says whether it works. PAPI takes the first thread
 * to do so for the program's main one. */
bool spki_counters_initialise(void);

/* Starts to count up to SPKI_MAX_COUNTERS events, such as "PAPI_TOT_CYC" or "perf::TASK-CLOCK".
 * It initialises PAPI if need be. */
void spki_counters_open(spki_counters *c, const char *const names[], int count);

/* Each event's count since the set was started, or SPKI_ABSENT. Some events open and then never
 * count, so a count of zero is absent too. */
void spki_counters_read(const spki_counters *c, int64_t counts[]);

/* The same with zeros kept, for a caller that takes differences. */
void spki_counters_sample(const spki_counters *c, int64_t counts[]);

/* PAPI runs one set at a time on a thread. Pausing lets the program run its own, and while that one
 * runs, restarting leaves every event absent. A restart counts from zero. */
void spki_counters_pause(spki_counters *c);
void spki_counters_restart(spki_counters *c);

void spki_counters_close(spki_counters *c);

/* For a thread that has opened a set and is about to end, since another may get its identifier. */
void spki_counters_forget_thread(void);

/* Why events may be absent here, as a clause for a message. */
const char *spki_counters_obstacle(void);

#endif
