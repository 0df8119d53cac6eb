/* Where a profile is written, now or when the program exits. */
#ifndef SPKI_PROFILE_OUTPUT_H
#define SPKI_PROFILE_OUTPUT_H

#include <limits.h>

#include "lib/profile/snapshot.h"

spk_status spki_check_destination(const char *path, spk_profile_format format);

/* The path and the format are as for spk_profile_write(). */
spk_status spki_write_snapshot(const char *pattern, spk_profile_format format,
                               const spki_snapshot *s);

typedef struct {
    char path[PATH_MAX]; /* empty for standard error */
    spk_profile_format format;
} spki_destination;

/* Of one of the profiles that are to be written at exit. False if there is none. */
bool spki_pending_destination(spki_destination *to);

/* Cancels that profile, and gives what it would now show: no rows, if none was to go there. */
spk_status spki_claim_pending(const spki_destination *to, spki_snapshot *snapshot);

#endif
