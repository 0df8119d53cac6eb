#include "lib/capture/launch.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/status.h"

bool spki_shape_is_sound(const spk_launch *launch)
{
    for (int d = 0; d < 3; d++)
        if (launch->grid[d] < 1 || launch->block[d] < 1)
            return false;
    return launch->shared >= 0;
}

static char *put_extent(char *text, const char *label, const int extent[3])
{
    const int rank = extent[2] != 1 ? 3 : 1 + (extent[1] != 1);
    for (int d = 0; d < rank; d++)
        text += sprintf(text, "%s%d", d == 0 ? label : "x", extent[d]);
    return text;
}

const char *spki_shape_text(const spk_launch *launch, char text[SPKI_SHAPE_TEXT])
{
    char *end = put_extent(put_extent(text, "grid ", launch->grid), ", block ", launch->block);
    (void)sprintf(end, ", shared %" PRId64, launch->shared);
    return text;
}

/* These two return what follows, or NULL. */
static const char *read_number(const char *text, int least, int *out)
{
    char *end;
    const long long number = strtoll(text, &end, 10);
    if (!isdigit((unsigned char)*text) || number < least || number > INT_MAX)
        return NULL;
    *out = (int)number;
    return end;
}

static const char *read_extent(const char *text, int extent[3])
{
    extent[1] = extent[2] = 1;
    text = read_number(text, 1, &extent[0]);
    for (int d = 1; d < 3 && text && *text == 'x'; d++)
        text = read_number(text + 1, 1, &extent[d]);
    return text;
}

spk_status spki_take_grid(spki_shape_options *options, const char *value)
{
    const char *rest = read_extent(value, options->grid);
    if (!rest || *rest)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "--grid takes one shape, such as 100 or 8x4x2, not \"%s\"", value);
    return SPK_OK;
}

spk_status spki_take_blocks(spki_shape_options *options, const char *value)
{
    for (const char *rest = value;; rest++) {
        if (options->block_count == SPKI_MAX_SHAPES)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "--block takes at most %d shapes",
                             SPKI_MAX_SHAPES);
        rest = read_extent(rest, options->blocks[options->block_count++]);
        if (!rest || (*rest && *rest != ','))
            return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                             "--block takes shapes such as 256 or 16x16,32x8, not \"%s\"", value);
        if (!*rest)
            return SPK_OK;
    }
}

spk_status spki_take_shared(spki_shape_options *options, const char *value)
{
    const char *rest = read_number(value, 0, &options->shared);
    options->has_shared = true;
    options->is_per_thread = rest && strcmp(rest, "/thread") == 0;
    if (!rest || (*rest && !options->is_per_thread))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "--shared takes bytes, such as 4096 or 8/thread, not \"%s\"", value);
    return SPK_OK;
}

int spki_shape_count(const spki_shape_options *options)
{
    return options->block_count > 0 ? options->block_count : 1;
}

spk_status spki_reshape(const spk_launch *captured, const spki_shape_options *options, int index,
                        spk_launch *out)
{
    const int *block = options->block_count > 0 ? options->blocks[index] : captured->block;
    *out = (spk_launch){.shared = options->has_shared ? options->shared : captured->shared};
    for (int d = 0; d < 3; d++) {
        const int64_t threads = (int64_t)captured->grid[d] * captured->block[d];
        const int64_t blocks =
            options->grid[d] > 0 ? options->grid[d] : (threads + block[d] - 1) / block[d];
        if (blocks > INT_MAX)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                             "%" PRId64 " threads in blocks of %d need a grid past %d", threads,
                             block[d], INT_MAX);
        out->grid[d] = (int)blocks;
        out->block[d] = block[d];
        if (options->is_per_thread && (out->shared *= block[d]) > INT_MAX)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "--shared comes to over %d bytes", INT_MAX);
    }
    return SPK_OK;
}
