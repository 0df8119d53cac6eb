/* Kernels launched on a device, whose times arrive later. */
#ifndef SPKI_PROFILE_LAUNCHES_H
#define SPKI_PROFILE_LAUNCHES_H

#include <stdint.h>

#include "spkernels/profile.h"

typedef struct {
    int64_t count, untimed;
    double seconds;
    spk_profile_resources worst; /* the least occupancy, and the most of the others */
} spki_launches;

void spki_add_launches(spki_launches *to, const spki_launches *from);

/* Waits for the launches in every region that is so called, or for all if it is NULL. The caller
 * holds no thread's lock. */
void spki_await_launches(const char *region);

/* In a forked child, which may not use its parent's device. */
void spki_abandon_launches(void);

#endif
