/* The library's one allocator. Release with free(). */
#ifndef SPKI_CORE_MEMORY_H
#define SPKI_CORE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* Room for `count` items, aligned to a cache line, on huge pages if large, and untouched so that
 * the thread that first writes a page places it. NULL means failure, even for a count of zero; the
 * message is then set, and the caller returns SPK_OUT_OF_MEMORY. */
void *spki_alloc(int64_t count, size_t size) __attribute__((malloc));

/* The same, zeroed by the calling thread. */
void *spki_alloc_zeroed(int64_t count, size_t size) __attribute__((malloc));

/* An array with room for `more` items after the first `count`, which it keeps. The room at least
 * doubles when it must grow. After a failure, which returns NULL, the old array is still there. */
void *spki_grow(void *array, int64_t count, int64_t more, size_t size, int64_t *room);

static inline bool spki_overlap(const double *x, int64_t x_count, const double *y, int64_t y_count)
{
    return x_count > 0 && y_count > 0 && (uintptr_t)x < (uintptr_t)(y + y_count) &&
           (uintptr_t)y < (uintptr_t)(x + x_count);
}

#define SPKI_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

#endif
