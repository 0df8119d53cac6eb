/* The profiler's text. Numbers have a decimal point whatever the locale, and names stay text. */
#ifndef SPKI_PROFILE_WRITERS_H
#define SPKI_PROFILE_WRITERS_H

#include <stdio.h>

#include "lib/profile/snapshot.h"

/* The format is not SPK_PROFILE_AUTO. */
void spki_print_profile(FILE *out, spk_profile_format format, const spki_snapshot *snapshot);

/* One line on standard error. */
void spki_print_alert(const char *region, const char *metric, double value, const char *relation,
                      double threshold);

#endif
