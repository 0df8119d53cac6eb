/* Reading the logs of tunes (tuner/log.h) back. */
#ifndef SPKI_TUNER_LOG_READER_H
#define SPKI_TUNER_LOG_READER_H

#include <stdio.h>

#include "lib/autotune/contest.h"
#include "lib/autotune/records.h"
#include "lib/core/machine.h"
#include "tuner/peak.h"

enum { SPKI_MAX_LOGGED_COUNTERS = 16, SPKI_COUNTER_NAME_ROOM = 64 };

/* What one file says of its machine. */
typedef struct {
    spki_record id; /* only `cpu` and `isa` */
    int64_t time;   /* when the tune began, in seconds since 1970 */
    spki_topology topology;
    int threads; /* of the roofs; zero if they were not measured */
    double peak;
    spki_bandwidth bandwidth;
} spki_logged_tune;

typedef struct {
    int64_t size;
    int64_t first, count; /* among the candidates; the first is the incumbent */
} spki_logged_contest;

typedef struct {
    char name[SPKI_COUNTER_NAME_ROOM];
    double value; /* in one run; NaN if the machine lacks it */
} spki_logged_counter;

typedef struct {
    spki_record id; /* its key, and the search's winner in `choices` */
    int64_t tune;
    int64_t first, count; /* among the contests */
    int64_t searched;     /* how many of those came before the winner; the rest confirm it */
    bool is_survey, has_winner;
    double flops, bytes;
    int counter_count;
    spki_logged_counter counters[SPKI_MAX_LOGGED_COUNTERS];
} spki_logged_job;

/* Zeroed, it is empty. Each list is in the order of the lines. */
typedef struct {
    spki_logged_tune *tunes;
    spki_logged_job *jobs;
    spki_logged_contest *contests;
    spki_candidate *candidates; /* without ratios */
    int64_t tune_count, job_count, contest_count, candidate_count;
    int64_t tune_room, job_room, contest_room, candidate_room;
} spki_log;

/* Appends one file. A last line that was cut off is ignored, and so are lines of unknown kinds. Any
 * other damage fails, naming `path` and the line. */
spk_status spki_read_log(FILE *file, const char *path, spki_log *log);

/* Appends every log in the folder. A missing folder has none. */
spk_status spki_load_logs(const char *folder, spki_log *log);

void spki_free_log(const spki_log *log);

#endif
