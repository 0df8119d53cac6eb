/* The stand-in's memory: one mapping, which is out of the host's reach between calls to the device.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/cuda/stand_in/device.h"
#include "tests/cuda/support.h"

enum { CAPACITY = 1 << 30, ALIGNMENT = 256 };

/* In a build with AddressSanitizer, these tell it where blocks end. */
void poison(const void *start, size_t bytes) __asm__("__asan_poison_memory_region")
    __attribute__((weak));
void unpoison(const void *start, size_t bytes) __asm__("__asan_unpoison_memory_region")
    __attribute__((weak));

typedef struct chunk {
    struct chunk *next; /* by address */
    size_t start, bytes;
} chunk;

static char *arena;
static chunk *chunks;
static int visitors;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

__attribute__((constructor)) static void map_arena(void)
{
    arena = mmap(NULL, CAPACITY, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (arena == MAP_FAILED)
        abort();
    (void)madvise(arena, CAPACITY, MADV_HUGEPAGE); /* mprotect() takes time for each page */
}

static void count_visitors(int change)
{
    pthread_mutex_lock(&lock);
    const bool was_open = visitors > 0;
    visitors += change;
    if (was_open != (visitors > 0) &&
        mprotect(arena, CAPACITY, was_open ? PROT_NONE : PROT_READ | PROT_WRITE) != 0)
        abort();
    pthread_mutex_unlock(&lock);
}

void stand_in_enter(void)
{
    count_visitors(1);
}

void stand_in_leave(void)
{
    count_visitors(-1);
}

bool spki_cuda_holds(const void *address)
{
    return (uintptr_t)address - (uintptr_t)arena < CAPACITY;
}

/* With a gap before the next block. */
static size_t footprint(size_t bytes)
{
    return (bytes / ALIGNMENT + 2) * ALIGNMENT;
}

/* A fresh block and its gap hold NaNs, so that reading them shows. */
static int carve(size_t bytes, void **block)
{
    pthread_mutex_lock(&lock);
    size_t start = 0;
    chunk **link = &chunks;
    for (; *link && (*link)->start - start < footprint(bytes); link = &(*link)->next)
        start = (*link)->start + footprint((*link)->bytes);
    chunk *fresh = start + footprint(bytes) <= CAPACITY ? malloc(sizeof *fresh) : NULL;
    if (fresh) {
        *fresh = (chunk){*link, start, bytes};
        *link = fresh;
    }
    pthread_mutex_unlock(&lock);
    if (!fresh)
        return STAND_IN_IS_FULL;
    if (unpoison)
        unpoison(arena + start, footprint(bytes));
    *block = memset(arena + start, -1, footprint(bytes));
    if (poison)
        poison(arena + start + bytes, footprint(bytes) - bytes);
    return 0;
}

void spki_cuda_free(void *block)
{
    if (!block)
        return;
    pthread_mutex_lock(&lock);
    chunk **link = &chunks;
    while (arena + (*link)->start != block)
        link = &(*link)->next;
    chunk *old = *link;
    *link = old->next;
    if (poison)
        poison(block, old->bytes);
    pthread_mutex_unlock(&lock);
    free(old);
}

void *spki_cuda_alloc(spk_status *status, int64_t count, size_t size)
{
    void *block = NULL;
    SPKI_CUDA(status, "allocating", carve(count > 0 ? (size_t)count * size : 1, &block));
    if (*status == SPK_OK)
        return block;
    spki_cuda_free(block);
    return NULL;
}

/* The system refuses to read what would fault. */
TEST(stand_in, the_host_cannot_read_the_devices_memory)
{
    int ends[2];
    double value = 1, *there = to_device(&value, 1);
    REQUIRE(pipe(ends) == 0);
    CHECK(write(ends[1], there, sizeof *there) < 0);
    CHECK(close(ends[0]) == 0 && close(ends[1]) == 0);
    from_device(&value, there, 1);
}
