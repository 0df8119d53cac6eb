/* A stand-in for the CUDA runtime. With the kernels beside it, and memory.c, it lets the whole GPU
 * library run where there is no GPU. */
#include "lib/cuda/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/status.h"
#include "spkernels/cuda.h"
#include "tests/cuda/stand_in/device.h"
#include "tests/cuda/support.h"

struct spki_graph {
    int block;
    spki_launches *launches;
    const void *context;
};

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

bool spki_cuda_proceeds(spk_status so_far)
{
    if (so_far == SPK_OK)
        stand_in_enter();
    return so_far == SPK_OK;
}

static spk_status outcome(int error, const char *doing)
{
    if (error == 0 && ++calls != failing_call)
        return SPK_OK;
    return SPKI_FAIL(error == STAND_IN_IS_FULL ? SPK_OUT_OF_MEMORY : SPK_DEVICE_ERROR,
                     "the GPU failed while %s", doing);
}

spk_status spki_cuda_status(int error, const char *doing)
{
    stand_in_leave();
    return outcome(error, doing);
}

/* For a call that touches no memory. */
static bool succeeds(spk_status *status, const char *doing)
{
    if (*status == SPK_OK)
        *status = outcome(0, doing);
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

static int fill(void *block, int byte, size_t bytes)
{
    if (bytes > 0 && !spki_cuda_holds(block))
        return STAND_IN_REFUSES;
    memset(block, byte, bytes);
    return 0;
}

void spki_cuda_fill(spk_status *status, void *block, int byte, size_t bytes)
{
    SPKI_CUDA(status, "clearing", fill(block, byte, bytes));
}

void spki_cuda_wait(spk_status *status)
{
    (void)succeeds(status, "waiting");
}

static int copy(void *to, const void *from, size_t bytes)
{
    if (bytes > 0)
        memcpy(to, from, bytes);
    return 0;
}

void spki_cuda_copy(spk_status *status, void *to, const void *from, size_t bytes)
{
    SPKI_CUDA(status, "copying", copy(to, from, bytes));
}

/* The real one reads a large array on the host. */
void spki_cuda_upload(spk_status *status, void *to, const void *from, size_t bytes, int parts)
{
    (void)parts;
    const bool strays = bytes > 0 && (spki_cuda_holds(from) || !spki_cuda_holds(to));
    SPKI_CUDA(status, "uploading", strays ? STAND_IN_REFUSES : copy(to, from, bytes));
}

spki_graph *spki_cuda_record(spk_status *status, int block, spki_launches *launches,
                             const void *context)
{
    spki_graph *graph = spki_cuda_alloc(status, 1, sizeof *graph);
    spki_cuda_copy(status, graph, &(spki_graph){block, launches, context}, sizeof *graph);
    if (*status == SPK_OK)
        return graph;
    spki_cuda_free(graph);
    return NULL;
}

static int replay(const spki_graph *graph)
{
    spk_status status = SPK_OK;
    graph->launches(&status, spki_cuda_launch(graph->block), graph->context);
    return status == SPK_OK ? 0 : STAND_IN_REFUSES;
}

void spki_cuda_replay(spk_status *status, spki_graph *graph)
{
    SPKI_CUDA(status, "replaying", replay(graph));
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
