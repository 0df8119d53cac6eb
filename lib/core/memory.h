/* The library's one allocator. Release with free(). */
#ifndef SPKI_CORE_MEMORY_H
#define SPKI_CORE_MEMORY_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* Room for `count` items, aligned to a cache line, on huge pages if large, and untouched so that
 * the thread that first writes a page places it. NULL means failure, even for a count of zero; the
 * message is then set, and the caller returns SPK_OUT_OF_MEMORY. */
void *spki_alloc(int64_t count, size_t size) __attribute__((malloc));

/* The same, zeroed by the calling thread. */
void *spki_alloc_zeroed(int64_t count, size_t size) __attribute__((malloc));

#define SPKI_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

#endif
