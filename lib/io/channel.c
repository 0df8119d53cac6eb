#include "lib/io/channel.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"

spk_status spki_fail_with_errno(const char *action)
{
    char reason[128];
    return SPKI_FAIL(SPK_IO_ERROR, "cannot %s: %s", action,
                     strerror_r(errno, reason, sizeof reason));
}

spk_status spki_name_file(spk_status status, const char *path, const char *standard)
{
    if (status != SPK_OK)
        spki_set_error("%.400s: %s", strcmp(path, "-") == 0 ? standard : path, spk_last_error());
    return status;
}

static spk_status read_plain(int descriptor, char *bytes, size_t room, size_t *count)
{
    ssize_t step = 1;
    for (*count = 0; *count < room && step > 0; *count += (size_t)step) {
        step = TEMP_FAILURE_RETRY(read(descriptor, bytes + *count, room - *count));
        if (step < 0)
            return spki_fail_with_errno("read");
    }
    return SPK_OK;
}

static bool write_all(int descriptor, const char *bytes, size_t count)
{
    ssize_t step = 0;
    for (size_t done = 0; done < count && step >= 0; done += (size_t)step)
        step = TEMP_FAILURE_RETRY(write(descriptor, bytes + done, count - done));
    return step >= 0;
}

static spk_status write_plain(int descriptor, const char *bytes, size_t count)
{
    return write_all(descriptor, bytes, count) ? SPK_OK : spki_fail_with_errno("write");
}

#ifdef SPKI_HAVE_ZLIB

#define ZLIB_CONST
#include <zlib.h>

spk_status spki_channel_start_reading(spki_channel *channel)
{
    const int copy = fcntl(channel->descriptor, F_DUPFD_CLOEXEC, 0); /* zlib closes what it gets */
    if (copy < 0)
        return spki_fail_with_errno("open");
    channel->gzip = gzdopen(copy, "rb");
    if (!channel->gzip) {
        (void)close(copy);
        return SPKI_FAIL(SPK_OUT_OF_MEMORY, "out of memory in zlib");
    }
    (void)gzbuffer(channel->gzip, 1 << 15);
    return SPK_OK;
}

static spk_status check_zlib(spki_channel *channel)
{
    int code;
    (void)gzerror(channel->gzip, &code);
    if (code == Z_OK)
        return SPK_OK;
    if (code == Z_ERRNO)
        return spki_fail_with_errno("read");
    if (code == Z_MEM_ERROR)
        return SPKI_FAIL(SPK_OUT_OF_MEMORY, "out of memory in zlib");
    return SPKI_FAIL(SPK_BAD_FILE, "the gzip data is %s",
                     code == Z_BUF_ERROR ? "cut short" : "damaged");
}

spk_status spki_channel_read(spki_channel *channel, char *bytes, size_t room, size_t *count)
{
    if (!channel->gzip)
        return read_plain(channel->descriptor, bytes, room, count);
    const int got = gzread(channel->gzip, bytes, (unsigned)room);
    *count = got > 0 ? (size_t)got : 0;
    return check_zlib(channel);
}

bool spki_channel_expands(spki_channel *channel)
{
    return channel->gzip && !gzdirect(channel->gzip);
}

/* Parcels are deflated apart, so the header and the trailer of RFC 1952 are written here. */
spk_status spki_channel_start_compressing(spki_channel *channel)
{
    static const char header[] = {'\x1f', '\x8b', 8, 0, 0, 0, 0, 0, 0, 3};
    channel->compresses = true;
    return write_plain(channel->descriptor, header, sizeof header);
}

/* Leaves blocks that end on a byte and that others may follow. Digits hardly repeat, so levels
 * above the first gain little. */
static void compress_parcel(spki_parcel *parcel)
{
    enum { LEVEL = 1, USUAL_MEMORY = 8, FLUSH_BYTES = 16 };
    z_stream z = {.next_in = (const Bytef *)parcel->bytes, .avail_in = (uInt)parcel->count};
    parcel->crc = (uint32_t)crc32(0, z.next_in, z.avail_in);
    parcel->bytes = NULL;
    if (deflateInit2(&z, LEVEL, Z_DEFLATED, -MAX_WBITS, USUAL_MEMORY, Z_DEFAULT_STRATEGY) != Z_OK)
        return;
    z.avail_out = (uInt)deflateBound(&z, z.avail_in) + FLUSH_BYTES;
    z.next_out = parcel->owned = spki_alloc(z.avail_out, 1);
    if (parcel->owned && deflate(&z, Z_SYNC_FLUSH) == Z_OK && z.avail_out > 0)
        parcel->bytes = parcel->owned;
    parcel->count = z.total_out;
    (void)deflateEnd(&z);
}

static void add_to_trailer(spki_channel *channel, const spki_parcel *parcel)
{
    channel->crc = (uint32_t)crc32_combine(channel->crc, parcel->crc, (z_off_t)parcel->plain_count);
    channel->length += (uint32_t)parcel->plain_count;
}

bool spki_channel_end(spki_channel *channel)
{
    char trailer[10] = {3}; /* an empty last block, then these */
    const uint32_t sums[] = {htole32(channel->crc), htole32(channel->length)};
    memcpy(trailer + 2, sums, sizeof sums);
    const bool ended =
        !channel->compresses || write_all(channel->descriptor, trailer, sizeof trailer);
    if (channel->gzip)
        (void)gzclose(channel->gzip);
    *channel = (spki_channel){.descriptor = channel->descriptor};
    return ended;
}

#else

spk_status spki_channel_start_reading(spki_channel *channel)
{
    (void)channel;
    return SPK_OK;
}

spk_status spki_channel_start_compressing(spki_channel *channel)
{
    (void)channel;
    return SPKI_FAIL(SPK_UNSUPPORTED, "this build cannot write gzip; " SPKI_ZLIB_REMEDY);
}

spk_status spki_channel_read(spki_channel *channel, char *bytes, size_t room, size_t *count)
{
    return read_plain(channel->descriptor, bytes, room, count);
}

bool spki_channel_expands(spki_channel *channel)
{
    (void)channel;
    return false;
}

static void compress_parcel(const spki_parcel *parcel)
{
    (void)parcel;
}

static void add_to_trailer(const spki_channel *channel, const spki_parcel *parcel)
{
    (void)channel, (void)parcel;
}

bool spki_channel_end(spki_channel *channel)
{
    (void)channel;
    return true;
}

#endif

spki_parcel spki_channel_wrap(const spki_channel *channel, const char *bytes, size_t count)
{
    spki_parcel parcel = {.bytes = count > 0 ? bytes : "", .count = count, .plain_count = count};
    if (channel->compresses)
        compress_parcel(&parcel);
    return parcel;
}

spk_status spki_channel_send(spki_channel *channel, spki_parcel parcel, spk_status status)
{
    if (status == SPK_OK && !parcel.bytes)
        status = SPKI_FAIL(SPK_OUT_OF_MEMORY, "out of memory in zlib");
    if (status == SPK_OK)
        status = write_plain(channel->descriptor, parcel.bytes, parcel.count);
    if (channel->compresses)
        add_to_trailer(channel, &parcel);
    free(parcel.owned);
    return status;
}

spk_status spki_channel_write(spki_channel *channel, const char *bytes, size_t count)
{
    return spki_channel_send(channel, spki_channel_wrap(channel, bytes, count), SPK_OK);
}
