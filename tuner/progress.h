/* What a tune tells its user: progress, and the closing table. */
#ifndef SPKI_TUNER_PROGRESS_H
#define SPKI_TUNER_PROGRESS_H

#include <stdio.h>

#include "tuner/job.h"

typedef struct {
    spki_session session;
    FILE *out;
    bool verbose; /* show every candidate */
    double start;
    int timed, wrong;        /* candidates */
    int out_of_time, failed; /* series of jobs that ended early */
} spki_progress;

/* Starts the clock, and a session that reports here. */
void spki_start_progress(spki_progress *progress, FILE *out, double seconds, bool verbose);

void spki_show_job(const spki_progress *progress, const spki_job *job, const char *shape,
                   int threads);

void spki_note_unfinished(spki_progress *progress, spk_status status);

/* Each takes the share of the time in which a thread had no core. */
void spki_note_disturbed(const spki_progress *progress, double lost);
void spki_note_busy(const spki_progress *progress, double lost);

void spki_show_untuned(const spki_progress *progress, const spki_family *family);

/* Sorts the records, and lists each with its gain over the default. */
void spki_show_winners(const spki_progress *progress, spki_results *results);

#endif
