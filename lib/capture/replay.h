/* Running a kernel on a capture, and judging what it writes. */
#ifndef SPKI_CAPTURE_REPLAY_H
#define SPKI_CAPTURE_REPLAY_H

#include "lib/capture/device.h"
#include "lib/capture/numbers.h"

typedef struct {
    int64_t changed;   /* by the captured call; a kernel that skips the others passes too */
    long double scale; /* the largest magnitude among those */
    int64_t wrong, first, worst;
    double difference, relative; /* the largest; infinite where one side is not finite */
    char got[SPKI_ELEMENT_TEXT], expected[SPKI_ELEMENT_TEXT]; /* at the worst */
    bool overwritten;                                         /* though it is only to be read */
} spki_comparison;

typedef struct {
    int repeat;
    double tolerance;
    const spki_staged *device; /* if not NULL, it is launched in place of the kernel */
    bool has_outputs, matches; /* with no output, there is no match */
    double least, median;      /* seconds */
    spki_comparison of[SPK_CAPTURE_MAX_ARGUMENTS];
} spki_replay;

/* Fails unless the capture has the arguments that a driver was made for. */
spk_status spki_check_signature(const spki_captured *c, int count, const spk_argument expected[]);

/* Applies NAME=VALUE to an input. */
spk_status spki_override(spki_captured *c, const char *setting);

/* The caller sets the repeat count, the tolerance and the device, and zeroes the rest. Each
 * argument's comparison is that of the first run in which it was wrong, or else of the least exact.
 */
spk_status spki_run_replay(const spki_captured *c, spk_replay_kernel kernel, spki_replay *replay);

#endif
