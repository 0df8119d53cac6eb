/* A stand-in for the CUDA runtime, whose "device" is a list of blocks in the host's memory. With
 * kernels.c and passes.c it lets the whole GPU library run where there is no GPU. */
#include "lib/cuda/runtime.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/status.h"
#include "spkernels/cuda.h"
#include "tests/cuda/support.h"

enum { NO_MEMORY = 1, BROKEN };

typedef struct chunk {
    struct chunk *next;
    char *start;
    size_t bytes;
} chunk;

struct spki_graph {
    int block;
    spki_launches *launches;
    const void *context;
};

static chunk *blocks;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local long calls, failing_call;

void spk_cuda_set_stream(void *stream)
{
    (void)stream; /* all work is done at once */
}

spk_status spki_cuda_open(char model[SPKI_MODEL_ROOM])
{
    (void)snprintf(model, SPKI_MODEL_ROOM, "NVIDIA Stand-in \"1\"");
    return SPK_OK;
}

spk_status spki_cuda_status(int error, const char *doing)
{
    if (error == 0 && ++calls != failing_call)
        return SPK_OK;
    return SPKI_FAIL(error == NO_MEMORY ? SPK_OUT_OF_MEMORY : SPK_DEVICE_ERROR,
                     "the GPU failed while %s", doing);
}

static bool succeeds(spk_status *status, const char *doing)
{
    SPKI_CUDA(status, doing, 0);
    return *status == SPK_OK;
}

void spki_cuda_claim(spk_status *status, int *device)
{
    if (succeeds(status, "claiming") && *device < 0)
        *device = 0;
}

spki_launch spki_cuda_launch(int block)
{
    return (spki_launch){.block = block};
}

bool spki_cuda_holds(const void *address)
{
    pthread_mutex_lock(&lock);
    const chunk *b = blocks;
    while (b && (uintptr_t)address - (uintptr_t)b->start >= b->bytes)
        b = b->next;
    pthread_mutex_unlock(&lock);
    return b != NULL;
}

/* Fresh memory holds NaNs, so that reading it shows. */
void *spki_cuda_alloc(spk_status *status, int64_t count, size_t size)
{
    const size_t bytes = count > 0 ? (size_t)count * size : 1;
    SPKI_CUDA(status, "allocating", bytes > (size_t)1 << 32 ? NO_MEMORY : 0);
    if (*status != SPK_OK)
        return NULL;
    chunk *b = malloc(sizeof *b);
    char *start = malloc(bytes);
    if (!b || !start)
        abort();
    pthread_mutex_lock(&lock);
    *b = (chunk){blocks, memset(start, -1, bytes), bytes};
    blocks = b;
    pthread_mutex_unlock(&lock);
    return start;
}

void spki_cuda_free(void *block)
{
    if (!block)
        return;
    pthread_mutex_lock(&lock);
    chunk **link = &blocks;
    while ((*link)->start != block)
        link = &(*link)->next;
    chunk *b = *link;
    *link = b->next;
    pthread_mutex_unlock(&lock);
    free(block);
    free(b);
}

void spki_cuda_fill(spk_status *status, void *block, int byte, size_t bytes)
{
    if (succeeds(status, "clearing"))
        memset(block, byte, bytes);
}

void spki_cuda_wait(spk_status *status)
{
    (void)succeeds(status, "waiting");
}

void spki_cuda_copy(spk_status *status, void *to, const void *from, size_t bytes)
{
    if (succeeds(status, "copying") && bytes > 0)
        memcpy(to, from, bytes);
}

void spki_cuda_upload(spk_status *status, void *to, const void *from, size_t bytes, int parts)
{
    (void)parts;
    spki_cuda_copy(status, to, from, bytes);
}

spki_graph *spki_cuda_record(spk_status *status, int block, spki_launches *launches,
                             const void *context)
{
    spki_graph *graph = spki_cuda_alloc(status, 1, sizeof *graph);
    if (graph)
        *graph = (spki_graph){block, launches, context};
    return graph;
}

void spki_cuda_replay(spk_status *status, spki_graph *graph)
{
    if (succeeds(status, "replaying"))
        graph->launches(status, spki_cuda_launch(graph->block), graph->context);
}

void spki_cuda_discard(spki_graph *graph)
{
    spki_cuda_free(graph);
}

static long fail_call(long nth)
{
    const long made = calls;
    calls = 0;
    failing_call = nth;
    return made;
}

TEST(stand_in, a_failure_in_any_call_becomes_a_status)
{
    fail_each_in_turn(fail_call, SPK_DEVICE_ERROR);
}
