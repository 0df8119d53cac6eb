/* Bytes to or from a file descriptor, through zlib where they are compressed. */
#ifndef SPKI_IO_CHANNEL_H
#define SPKI_IO_CHANNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "spkernels/status.h"

#define SPKI_ZLIB_REMEDY "install zlib1g-dev (or zlib-devel) and run configure again"

/* The descriptor stays the caller's to close, after spki_channel_end(). */
typedef struct {
    int descriptor;
    struct gzFile_s *gzip; /* for reading */
    bool compresses;
    uint32_t crc, length; /* of what it has compressed */
} spki_channel;

/* Gzip data is expanded, and anything else is passed through, as all is without this call. */
spk_status spki_channel_start_reading(spki_channel *channel);

/* Without this call, bytes are written as they are. */
spk_status spki_channel_start_compressing(spki_channel *channel);

/* Reads fewer than `room` bytes only at the end of the file. Sizes here are below 2 GiB. */
spk_status spki_channel_read(spki_channel *channel, char *bytes, size_t room, size_t *count);

/* Whether what has been read was gzip data. */
bool spki_channel_expands(spki_channel *channel);

spk_status spki_channel_write(spki_channel *channel, const char *bytes, size_t count);

/* The two halves of spki_channel_write(). Several threads may wrap at once, which compresses. A
 * parcel may point to `bytes`, and is sent once; unless `status` is SPK_OK, that only frees it. */
typedef struct {
    const char *bytes; /* NULL if memory ran out */
    size_t count, plain_count;
    uint32_t crc;
    void *owned;
} spki_parcel;

spki_parcel spki_channel_wrap(const spki_channel *channel, const char *bytes, size_t count);
spk_status spki_channel_send(spki_channel *channel, spki_parcel parcel, spk_status status);

/* Ends gzip data, in either direction. False, with errno set, if the last bytes were not written.
 */
bool spki_channel_end(spki_channel *channel);

/* SPK_IO_ERROR, with "cannot `action`" and the reason in errno as its message. */
spk_status spki_fail_with_errno(const char *action);

/* After a failure, puts the path in front of the message, or `standard` if the path is "-". */
spk_status spki_name_file(spk_status status, const char *path, const char *standard);

#endif
