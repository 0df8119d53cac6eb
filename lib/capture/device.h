/* A capture's arrays on a device, which is reached only through the caller's hooks. */
#ifndef SPKI_CAPTURE_DEVICE_H
#define SPKI_CAPTURE_DEVICE_H

#include "lib/capture/read.h"

typedef struct {
    const spk_capture_device *hooks;
    spk_replay_launcher launcher;
    spk_launch launch;                                 /* of the next run */
    void *memory[SPK_CAPTURE_MAX_ARGUMENTS];           /* of the blocks, at their owners' places */
    spk_argument arguments[SPK_CAPTURE_MAX_ARGUMENTS]; /* the scalars stay on the host */
    char *chunk;
} spki_staged;

/* Turns what a hook returns into a status, with the message "WHAT NAME: REASON". */
spk_status spki_device_status(const char *reason, const char *what, const char *name);

/* The caller sets the hooks and the launcher, and zeroes the rest. Unstage even after a failure. */
spk_status spki_stage(const spki_captured *c, spki_staged *s);
void spki_unstage(spki_staged *s);

/* Sends the written blocks, or with `is_first` all, launches, and fetches the written ones. */
spk_status spki_launch_staged(const spki_captured *c, const spki_staged *s, bool is_first,
                              double *seconds);

/* Of a block on the device. The host's copy stays as it is, to be sent again. */
spk_status spki_staged_checksum(const spki_captured *c, const spki_staged *s, int owner,
                                uint64_t *sum);

#endif
