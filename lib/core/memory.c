#include "lib/core/memory.h"

#include <string.h>
#include <sys/mman.h>

#include "lib/core/status.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

static size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

void *spki_alloc(int64_t count, size_t size)
{
    void *block = NULL;
    ptrdiff_t bytes;
    if (count >= 0 && !__builtin_mul_overflow(count, size, &bytes)) {
        const size_t unit = bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
        const size_t rounded = round_up(bytes > 0 ? (size_t)bytes : 1, unit);
        if (posix_memalign(&block, unit, rounded) != 0)
            block = NULL;
#ifdef MADV_HUGEPAGE
        /* One fault for 512 pages: on large problems, faults would otherwise dominate set-up. */
        if (block && unit == HUGE_PAGE)
            (void)madvise(block, rounded, MADV_HUGEPAGE);
#endif
    }
    if (!block)
        spki_set_error("out of memory: could not allocate %.0f bytes",
                       (double)count * (double)size);
    return block;
}

void *spki_alloc_zeroed(int64_t count, size_t size)
{
    void *block = spki_alloc(count, size);
    return block ? memset(block, 0, (size_t)count * size) : NULL;
}

void *spki_grow(void *array, int64_t count, int64_t more, size_t size, int64_t *room)
{
    if (array && count + more <= *room)
        return array;
    const int64_t wanted = count + more > 2 * *room ? count + more : 2 * *room;
    void *larger = spki_alloc(wanted, size);
    if (!larger)
        return NULL;
    if (array)
        memcpy(larger, array, (size_t)count * size);
    free(array);
    *room = wanted;
    return larger;
}
