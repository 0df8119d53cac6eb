/* Reading a capture, and checking every byte of it. */
#ifndef SPKI_CAPTURE_READ_H
#define SPKI_CAPTURE_READ_H

#include "lib/capture/format.h"

typedef struct {
    char *memory, *start; /* the start is aligned as it was in the program */
    char *before;         /* a copy, if an argument in the block is written */
    int64_t bytes;
    uint64_t checksum;
} spki_captured_block;

typedef struct {
    spki_capture_head head;
    spk_launch launch; /* if the head says that it is one */
    const char *name, *kernel;
    int count;
    spki_capture_row rows[SPK_CAPTURE_MAX_ARGUMENTS];
    spk_argument arguments[SPK_CAPTURE_MAX_ARGUMENTS];     /* their data lie in the blocks */
    spki_captured_block blocks[SPK_CAPTURE_MAX_ARGUMENTS]; /* at their owners' places */
    char *after[SPK_CAPTURE_MAX_ARGUMENTS];                /* of the written arguments */
    char *texts;
} spki_captured;

/* Without `with_arrays`, they are checked but not kept, and their data are NULL. Free the result
 * even after a failure. */
spk_status spki_read_capture(const char *path, bool with_arrays, spki_captured **out);

void spki_free_captured(spki_captured *captured);

#endif
