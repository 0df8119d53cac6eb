#include "lib/gemm/workspace.h"

#include <pthread.h>

#include "lib/core/memory.h"

/* From this size a block gets a whole huge page, and so meets every set of L2 equally. */
enum { LARGE = 256 << 10, HUGE_PAGE = 2 << 20 };

static pthread_key_t key;
static bool has_key;

static void make_key(void)
{
    has_key = pthread_key_create(&key, free) == 0;
}

void *spki_gemm_workspace(int64_t bytes)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Thread_local int64_t room;
    (void)pthread_once(&once, make_key);
    if (!has_key)
        return NULL;
    void *old = pthread_getspecific(key);
    if (old && bytes <= room)
        return old;
    bytes = bytes >= LARGE && bytes < HUGE_PAGE ? HUGE_PAGE : bytes;
    void *fresh = spki_alloc(bytes, 1);
    if (!fresh || pthread_setspecific(key, fresh) != 0) {
        free(fresh);
        return NULL;
    }
    free(old);
    room = bytes;
    return fresh;
}
