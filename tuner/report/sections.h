/* The parts of the report. Each is given the records and jobs of one machine type, or of one of its
 * operations, in reading order. */
#ifndef SPKI_TUNER_REPORT_SECTIONS_H
#define SPKI_TUNER_REPORT_SECTIONS_H

#include <stdio.h>

#include "tuner/log_reader.h"

typedef struct {
    const spki_record *id; /* names the machine type and the operation */
    const spki_record *records, *records_end;
    const spki_logged_job *jobs, *jobs_end;
    const spki_log *log;
} spki_section;

typedef int spki_order(const spki_record *a, const spki_record *b);

/* Each refines the one before. A series is a shape and a thread count, and a key adds the size. */
spki_order spki_by_machine, spki_by_operation, spki_by_series, spki_by_key;

/* Moves the records and jobs that come first, and are alike in this order, from `rest` to `part`.
 * False if none are left. */
bool spki_next_section(spki_section *rest, spki_order *order, spki_section *part);

/* The record that the job made, and the job that made the record; or NULL. */
const spki_record *spki_record_of(const spki_section *s, const spki_logged_job *job);
const spki_logged_job *spki_job_of(const spki_section *s, const spki_record *record);

/* Of the machine type's tunes that measured roofs for fewer threads than `limit`, or none, the
 * latest with the most; or NULL. */
const spki_logged_tune *spki_roofs_below(const spki_section *machine, int64_t limit);

/* How many times as fast as the default. */
double spki_gain_of(const spki_record *record);

/* Of the rounds, or NaN if there were none. */
double spki_median_seconds(const spki_candidate *candidate);

/* The time of one run with the search's winner, or NaN. */
double spki_best_seconds(const spki_log *log, const spki_logged_job *job);

void spki_print_style(FILE *out);

/* Of a machine type. */
void spki_print_machine(FILE *out, const spki_section *machine);
spk_status spki_print_rooflines(FILE *out, const spki_section *machine);
void spki_print_gains(FILE *out, const spki_section *machine);
void spki_print_counters(FILE *out, const spki_section *machine);

/* Of an operation. */
void spki_print_winners(FILE *out, const spki_section *operation);
void spki_print_searches(FILE *out, const spki_section *operation);

#endif
