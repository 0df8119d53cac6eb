/* Users' text, which may hold any bytes. */
#ifndef SPKI_CORE_TEXT_H
#define SPKI_CORE_TEXT_H

#include <limits.h>
#include <stdio.h>

#include "spkernels/status.h"

/* The length of the UTF-8 character at `text`, or 0 if it is malformed (RFC 3629). */
int spki_utf8_length(const unsigned char *text);

/* With its quotes. Bytes that are not UTF-8 become U+FFFD. */
void spki_put_json_string(FILE *out, const char *text);

/* Replaces %p with the process's number, and %% with %. */
spk_status spki_expand_path(const char *pattern, char path[PATH_MAX]);

#endif
