/* Users' text, which may hold any bytes. */
#ifndef SPKI_CORE_TEXT_H
#define SPKI_CORE_TEXT_H

#include <stdio.h>

/* The length of the UTF-8 character at `text`, or 0 if it is malformed (RFC 3629). */
int spki_utf8_length(const unsigned char *text);

/* With its quotes. Bytes that are not UTF-8 become U+FFFD. */
void spki_put_json_string(FILE *out, const char *text);

#endif
