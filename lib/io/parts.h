/* Text is parsed and formatted in rounds: each thread takes one part, and the calling thread moves
 * the round's bytes to or from the file. A team stands by between rounds only for a regular file:
 * a pipe could keep it spinning for long. */
#ifndef SPKI_IO_PARTS_H
#define SPKI_IO_PARTS_H

#include "lib/core/team.h"

enum {
    SPKI_IO_PART_BYTES = 1 << 19, /* small enough to stay in a core's cache */
    SPKI_IO_MAX_PARTS = 16        /* more would only wait for the file */
};

/* The most parts that a round should have. */
static inline int spki_io_parts(void)
{
    const int threads = spki_threads_on_offer(0);
    return threads < SPKI_IO_MAX_PARTS ? threads : SPKI_IO_MAX_PARTS;
}

#endif
