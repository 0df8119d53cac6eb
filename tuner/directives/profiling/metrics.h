/* The figures that a profiling directive may name. */
#ifndef SPKI_DIRECTIVES_METRICS_H
#define SPKI_DIRECTIVES_METRICS_H

#include "tuner/directives/text/cursor.h"

/* Gives the profiler's own name for it. */
const char *spki_expect_metric(spki_cursor *cursor);

bool spki_is_counter(const char *metric);

#endif
