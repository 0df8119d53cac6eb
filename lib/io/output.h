/* An output file that appears whole or not at all. */
#ifndef SPKI_IO_OUTPUT_H
#define SPKI_IO_OUTPUT_H

#include <limits.h>

#include "lib/io/channel.h"

typedef struct {
    spki_channel channel;
    char target[PATH_MAX]; /* the path with its symbolic links followed */
    char draft[PATH_MAX];  /* the file being written; empty if that is the target itself */
} spki_output;

/* A regular file is drafted beside its target. Standard output ("-"), devices and pipes cannot be
 * replaced, and are written directly. Close the output even after a failure. */
spk_status spki_output_open(spki_output *output, const char *path);

/* Has the disk start on what has been written, so that closing waits for less. */
void spki_output_start_saving(const spki_output *output);

/* If `status` is SPK_OK, puts the draft in place; otherwise removes it. Returns the outcome. */
spk_status spki_output_close(spki_output *output, spk_status status);

#endif
