/* The log of what a tune measured, from which the report is drawn. Each tune makes a file of its
 * own beside the results; docs/report.md describes the format.
 *
 * A process has one log, which its children inherit. Every line is appended by one write, so a
 * process may die at any moment. While no log is open, the calls that add to it do nothing. */
#ifndef SPKI_TUNER_LOG_H
#define SPKI_TUNER_LOG_H

#include "lib/autotune/contest.h"

#define SPKI_LOG_HEADING "spkernels-log 1"
#define SPKI_LOG_SUFFIX ".tunelog"

/* Starts a file in a folder that exists, and describes the machine. It starts no threads. */
spk_status spki_open_log(const char *folder);
void spki_close_log(void);

/* Measures the peak and the bandwidth of the threads on offer, in a fraction of a second. */
void spki_log_roofs(void);

/* The contests that follow belong to a job on this problem, or to a survey of a whole table. */
void spki_log_job(const spki_key *key);
void spki_log_survey(const spki_key *key);

/* A session's `recount` hook. */
void spki_log_contest(const spki_region *region, int count, const spki_candidate candidates[]);

/* Runs a search's winner once more, for its work and its counters. */
void spki_log_best(const spki_region *region, const char *choices);

/* A verdict's word in the log; NULL past the last. */
const char *spki_verdict_name(int verdict);

#endif
