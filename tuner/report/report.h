/* One HTML page that shows what tunes measured and chose. It needs no script and no other file. */
#ifndef SPKI_TUNER_REPORT_REPORT_H
#define SPKI_TUNER_REPORT_REPORT_H

#include <stdio.h>

#include "tuner/log_reader.h"

/* The page's name in a folder of results. */
#define SPKI_REPORT_NAME "report.html"

/* Zeroed, it is empty. */
typedef struct {
    spki_results results;
    spki_log log;
} spki_findings;

/* Appends a folder's records and logs. */
spk_status spki_load_findings(const char *folder, spki_findings *findings);
void spki_free_findings(const spki_findings *findings);

/* Sorts the findings, and drops the jobs that later ones repeated. The caller checks the stream. */
spk_status spki_print_report(FILE *out, spki_findings *findings);

/* Replaces the file whole or not at all; "-" is standard output. */
spk_status spki_write_report(const char *path, spki_findings *findings);

/* Writes the folder's own page, and gives its path. */
spk_status spki_report_folder(const char *folder, char *path, size_t room);

#endif
