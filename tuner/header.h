/* Generating include/spkernels_tuned.h. */
#ifndef SPKI_TUNER_HEADER_H
#define SPKI_TUNER_HEADER_H

#include "spkernels/status.h"

/* Writes all the folder's records, for every type of machine, as the data that
 * lib/autotune/compiled.c includes. After a failure the old header is as it was. */
spk_status spki_write_tuned_header(const char *folder, const char *path);

#endif
