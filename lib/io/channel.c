#include "lib/io/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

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

static spk_status write_plain(int descriptor, const char *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        const ssize_t step = TEMP_FAILURE_RETRY(write(descriptor, bytes + done, count - done));
        if (step < 0)
            return spki_fail_with_errno("write");
        done += (size_t)step;
    }
    return SPK_OK;
}

#ifdef SPKI_HAVE_ZLIB

#include <zlib.h>

static spk_status start_zlib(spki_channel *channel, const char *mode)
{
    const int copy = fcntl(channel->descriptor, F_DUPFD_CLOEXEC, 0); /* zlib closes what it gets */
    if (copy < 0)
        return spki_fail_with_errno("open");
    channel->gzip = gzdopen(copy, mode);
    if (!channel->gzip) {
        (void)close(copy);
        return SPKI_FAIL(SPK_OUT_OF_MEMORY, "out of memory in zlib");
    }
    (void)gzbuffer(channel->gzip, 1 << 15);
    return SPK_OK;
}

static spk_status check_zlib(spki_channel *channel, const char *action)
{
    int code;
    (void)gzerror(channel->gzip, &code);
    if (code == Z_OK)
        return SPK_OK;
    if (code == Z_ERRNO)
        return spki_fail_with_errno(action);
    if (code == Z_MEM_ERROR)
        return SPKI_FAIL(SPK_OUT_OF_MEMORY, "out of memory in zlib");
    return SPKI_FAIL(SPK_BAD_FILE, "the gzip data is %s",
                     code == Z_BUF_ERROR ? "cut short" : "damaged");
}

spk_status spki_channel_start_reading(spki_channel *channel)
{
    return start_zlib(channel, "rb");
}

spk_status spki_channel_start_compressing(spki_channel *channel)
{
    return start_zlib(channel, "wb1"); /* digits hardly repeat, so higher levels gain little */
}

spk_status spki_channel_read(spki_channel *channel, char *bytes, size_t room, size_t *count)
{
    if (!channel->gzip)
        return read_plain(channel->descriptor, bytes, room, count);
    const int got = gzread(channel->gzip, bytes, (unsigned)room);
    *count = got > 0 ? (size_t)got : 0;
    return check_zlib(channel, "read");
}

bool spki_channel_expands(spki_channel *channel)
{
    return channel->gzip && !gzdirect(channel->gzip);
}

spk_status spki_channel_write(spki_channel *channel, const char *bytes, size_t count)
{
    if (!channel->gzip)
        return write_plain(channel->descriptor, bytes, count);
    (void)gzwrite(channel->gzip, bytes, (unsigned)count);
    return check_zlib(channel, "write");
}

bool spki_channel_end(spki_channel *channel)
{
    const bool flushed = !channel->gzip || gzclose(channel->gzip) == Z_OK;
    channel->gzip = NULL;
    return flushed;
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

spk_status spki_channel_write(spki_channel *channel, const char *bytes, size_t count)
{
    return write_plain(channel->descriptor, bytes, count);
}

bool spki_channel_end(spki_channel *channel)
{
    (void)channel;
    return true;
}

#endif
