/* A text file, plain or gzipped, seen through a window of whole lines. */
#ifndef SPKI_IO_INPUT_H
#define SPKI_IO_INPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/core/status.h"
#include "lib/io/channel.h"

typedef struct {
    const char *next, *end; /* whole lines that the caller has yet to take, then padding */
    int64_t line;           /* the number of the line at `next`; the caller advances both */
    int64_t stored_bytes;   /* the file's size on disk, or 0 if unknown */
    bool is_part;           /* then `stored_bytes` is the part's size */

    spki_channel channel;
    char *buffer;
    size_t capacity, filled;
    int64_t offset; /* of the buffer, from where reading began */
    bool drained;
} spki_input;

/* Opens `path`, or standard input for "-", with a window of `capacity` bytes, which is also the
 * longest line. Refuses archives and other encodings by name. Close it even after a failure. */
spk_status spki_input_open(spki_input *input, const char *path, size_t capacity);

/* The same for some lines of a plain file: those that start from byte `begin` > 0 up to `end`. */
spk_status spki_input_open_part(spki_input *input, const char *path, size_t capacity, int64_t begin,
                                int64_t end);

/* The number of bytes before `next`. */
static inline int64_t spki_input_position(const spki_input *input)
{
    return input->offset + (input->next - input->buffer);
}

/* Moves the window on if it is used up. It is then empty only at the end of the file. */
spk_status spki_input_refill(spki_input *input);

void spki_input_close(spki_input *input);

/* SPKI_FAIL, with the number of the current line in front. */
#define SPKI_FAIL_AT(input, status, ...) \
    (spki_set_error(__VA_ARGS__),        \
     SPKI_FAIL(status, "line %lld: %s", (long long)(input)->line, spk_last_error()))

#endif
