/* Puts events around the CUDA launches in exprof's regions. */
#ifndef SPKI_DIRECTIVES_TIMING_H
#define SPKI_DIRECTIVES_TIMING_H

#include "tuner/directives/text/cursor.h"

/* The regions are in order, and none holds another. The source's first `earlier_edits` edits are
 * those of other families of directives. */
void spki_time_launches(spki_source *source, const spki_span regions[], int count,
                        int earlier_edits);

#endif
