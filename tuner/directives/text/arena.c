/* A translation's memory, which is all released at once. */
#include <stdalign.h>
#include <stdarg.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "tuner/directives/text/source.h"

/* The fuzzer makes this 0, so that the sanitizer sees each request as a block of its own. */
#ifndef BLOCK_BYTES
#define BLOCK_BYTES (64 << 10)
#endif

enum { FIRST_ROOM = 4 };

struct spki_block {
    spki_block *next;
    size_t used, room;
    alignas(max_align_t) char bytes[];
};

static spki_block *add_block(spki_source *source, size_t room)
{
    spki_block *block = spki_alloc((int64_t)(sizeof *block + room), 1);
    if (!block)
        spki_give_up(source, SPK_OUT_OF_MEMORY);
    /* A block made for one large request goes behind the one in use. */
    spki_block **link =
        source->memory && room != BLOCK_BYTES ? &source->memory->next : &source->memory;
    *block = (spki_block){.next = *link, .room = room};
    return *link = block;
}

void *spki_new(spki_source *source, size_t count, size_t size)
{
    const size_t unit = alignof(max_align_t);
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) ||
        bytes > ((size_t)SPKI_MAX_MEMORY_MIB << 20) - source->memory_used)
        spki_give_up(source, SPKI_FAIL(SPK_TOO_LARGE, "%s: translating it takes more than %d MiB",
                                       source->path, SPKI_MAX_MEMORY_MIB));
    bytes = (bytes + unit - 1) / unit * unit;
    source->memory_used += bytes;

    spki_block *block = source->memory;
    if (!block || bytes > block->room - block->used)
        block = add_block(source, bytes > BLOCK_BYTES / 4 ? bytes : BLOCK_BYTES);
    block->used += bytes;
    return memset(block->bytes + block->used - bytes, 0, bytes);
}

/* The room is the next power of two, so it need not be stored. */
void *spki_extend(spki_source *source, void *array, int count, size_t size)
{
    if (!array)
        return spki_new(source, FIRST_ROOM, size);
    if (count < FIRST_ROOM || (count & (count - 1)) != 0)
        return array;
    return memcpy(spki_new(source, 2 * (size_t)count, size), array, (size_t)count * size);
}

const char *spki_vprinted(spki_source *source, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    const size_t bytes = (size_t)(unsigned)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = spki_new(source, bytes, 1);
    (void)vsnprintf(text, bytes, format, arguments);
    return text;
}

const char *spki_printed(spki_source *source, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = spki_vprinted(source, format, arguments);
    va_end(arguments);
    return text;
}

void spki_source_release(spki_source *source)
{
    if (source->scanned_file)
        (void)fclose(source->scanned_file);
    if (source->scanned_folder)
        (void)closedir(source->scanned_folder);
    while (source->memory) {
        spki_block *block = source->memory;
        source->memory = block->next;
        free(block);
    }
}
