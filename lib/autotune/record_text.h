/* The text of a results file. docs/tuning.md describes the format. */
#ifndef SPKI_AUTOTUNE_RECORD_TEXT_H
#define SPKI_AUTOTUNE_RECORD_TEXT_H

#include <stdio.h>

#include "lib/autotune/records.h"

/* Of all the files read into one list. */
enum { SPKI_MAX_RECORDS = 100000 };

/* Appends the file's records. A failure names `path` and the line. */
spk_status spki_read_records(FILE *file, const char *path, spki_results *results);

/* Errors are left in the stream's indicator. */
void spki_write_records(FILE *file, const spki_results *results);

#endif
