#include "lib/io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernels/least.h"
#include "lib/core/memory.h"
#include "lib/io/decimal.h"
#include "lib/io/parts.h"
#include "lib/io/text.h"

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1
#define UTF_16 "UTF-16 or UTF-32 text; save it as UTF-8"

/* What people pass by mistake, known by its first bytes. */
static const struct {
    size_t offset;
    const char *bytes;
    size_t length;
    const char *description;
} foreign_formats[] = {
    {0, SIGNATURE("\xff\xfe"), UTF_16},
    {0, SIGNATURE("\xfe\xff"), UTF_16},
    {0, SIGNATURE("%\0"), UTF_16},
    {0, SIGNATURE("\0%"), UTF_16},
    {257, SIGNATURE("ustar"), "a tar archive; unpack it and name the .mtx file inside"},
    {0, SIGNATURE("PK\3\4"), "a zip archive; unpack it and name the .mtx file inside"},
    {0, SIGNATURE("BZh"), "compressed with bzip2; pipe it through bzcat and read \"-\""},
    {0, SIGNATURE("\3757zXZ"), "compressed with xz; pipe it through xzcat and read \"-\""},
    {0, SIGNATURE("\x28\xb5\x2f\xfd"),
     "compressed with zstd; pipe it through zstdcat and read \"-\""},
    {0, SIGNATURE("MATLAB "), "a MATLAB file; export the matrix with mmwrite"},
#ifdef SPKI_HAVE_ZLIB
    {0, SIGNATURE("\x1f\x8b\x08"), "compressed twice with gzip; gunzip it once"},
#else
    {0, SIGNATURE("\x1f\x8b"), "compressed with gzip; gunzip it, or " SPKI_ZLIB_REMEDY},
#endif
};

static bool holds(const spki_input *input, size_t offset, const char *bytes, size_t length)
{
    return input->filled >= offset + length && memcmp(input->buffer + offset, bytes, length) == 0;
}

static spk_status check_encoding(spki_input *input)
{
    for (int i = 0; i < SPKI_COUNT(foreign_formats); i++)
        if (holds(input, foreign_formats[i].offset, foreign_formats[i].bytes,
                  foreign_formats[i].length))
            return SPKI_FAIL(SPK_UNSUPPORTED, "this is %s", foreign_formats[i].description);
    if (holds(input, 0, SIGNATURE("\xef\xbb\xbf"))) /* UTF-8's byte-order mark */
        input->next = input->end = input->buffer + 3;
    return SPK_OK;
}

/* Moves the unfinished line to the front of the buffer, and reads on behind it. */
static spk_status read_more(spki_input *input)
{
    size_t count = 0;
    input->offset += input->end - input->buffer;
    input->filled -= (size_t)(input->end - input->buffer);
    input->next = input->end = memmove(input->buffer, input->end, input->filled);
    if (!input->drained) {
        const int64_t held = (int64_t)input->filled;
        const int64_t most = input->is_part ? input->stored_bytes - input->offset : INT64_MAX;
        const size_t room = (size_t)(least((int64_t)input->capacity, most) - held);
        const spk_status status =
            spki_channel_read(&input->channel, input->buffer + held, room, &count);
        if (status != SPK_OK)
            return status;
        input->filled += count;
        input->drained = input->filled < input->capacity;
        if (input->drained && input->filled > 0 && input->buffer[input->filled - 1] != '\n')
            input->buffer[input->filled++] = '\n';
    }
    memset(input->buffer + input->filled, 0, SPKI_TEXT_PADDING);
    return SPK_OK;
}

static spk_status find_whole_lines(spki_input *input)
{
    input->end = input->buffer + input->filled;
    if (input->drained)
        return SPK_OK;
    input->end--; /* a CR here could be half of a CRLF */
    while (input->end > input->next && !spki_closes_line(input->end - 1))
        input->end--;
    if (input->end == input->next)
        return SPKI_FAIL_AT(input, SPK_BAD_FILE, "the line runs on for more than %zu KiB",
                            input->capacity / 1024 - 1);
    return SPK_OK;
}

spk_status spki_input_refill(spki_input *input)
{
    if (input->next < input->end)
        return SPK_OK;
    const spk_status status = read_more(input);
    return status == SPK_OK ? find_whole_lines(input) : status;
}

static spk_status open_file(spki_input *input, const char *path, size_t capacity)
{
    const int descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                  : open(path, O_RDONLY | O_CLOEXEC);
    *input = (spki_input){.line = 1, .channel.descriptor = descriptor, .capacity = capacity};
    struct stat file;
    if (descriptor < 0 || fstat(descriptor, &file) != 0)
        return spki_fail_with_errno("open");
    input->stored_bytes = S_ISREG(file.st_mode) ? file.st_size : 0;
    input->next = input->end = input->buffer = spki_alloc((int64_t)capacity + SPKI_TEXT_PADDING, 1);
    return input->buffer ? SPK_OK : SPK_OUT_OF_MEMORY;
}

spk_status spki_input_open(spki_input *input, const char *path, size_t capacity)
{
    spk_status status = open_file(input, path, capacity);
    if (status == SPK_OK)
        status = spki_channel_start_reading(&input->channel);
    if (status == SPK_OK)
        status = read_more(input);
    if (status == SPK_OK)
        status = check_encoding(input);
    return status == SPK_OK ? find_whole_lines(input) : status;
}

/* Moves *offset on to the start of a line, or to the end of the file. It stops short only in a line
 * that is too long for any window, which is refused by the part in which it starts. */
static spk_status find_line_start(int descriptor, int64_t *offset)
{
    const int64_t last = *offset + (int64_t)SPKI_IO_MAX_PARTS * SPKI_IO_PART_BYTES;
    while (*offset < last) {
        char text[4096];
        const ssize_t count = TEMP_FAILURE_RETRY(pread(descriptor, text, sizeof text, *offset - 1));
        if (count < 2)
            return count < 0 ? spki_fail_with_errno("read") : SPK_OK;
        for (const char *c = text; c < text + count - 1; c++, ++*offset)
            if (spki_closes_line(c))
                return SPK_OK;
    }
    return SPK_OK;
}

spk_status spki_input_open_part(spki_input *input, const char *path, size_t capacity, int64_t begin,
                                int64_t end)
{
    spk_status status = open_file(input, path, capacity);
    if (status == SPK_OK)
        status = find_line_start(input->channel.descriptor, &begin);
    if (status == SPK_OK)
        status = find_line_start(input->channel.descriptor, &end);
    if (status == SPK_OK && lseek(input->channel.descriptor, begin, SEEK_SET) < 0)
        status = spki_fail_with_errno("read");
    input->is_part = true;
    input->stored_bytes = end - begin;
    return status;
}

void spki_input_close(spki_input *input)
{
    (void)spki_channel_end(&input->channel);
    if (input->channel.descriptor >= 0)
        (void)close(input->channel.descriptor);
    free(input->buffer);
}
