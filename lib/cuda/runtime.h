/* The library's only door to the CUDA runtime, so that the rest builds, and is tested, without it.
 *
 * Each call takes the status so far. It does nothing once that is a failure, and otherwise may make
 * it one and set the message. So a sequence of calls needs one check, at its end.
 */
#ifndef SPKI_CUDA_RUNTIME_H
#define SPKI_CUDA_RUNTIME_H

#include <stddef.h>

#include "kernels/cuda/launch.h"
#include "spkernels/status.h"

enum { SPKI_MODEL_ROOM = 256 };

/* Finds the current device, and names its model. Not for two threads at once. */
spk_status spki_cuda_open(char model[SPKI_MODEL_ROOM]);

/* The status for a cudaError_t. */
spk_status spki_cuda_status(int error, const char *doing);

/* Whether the next call is made. From a yes until spki_cuda_status(), and at no other time, the
 * tests' stand-in lets the device's memory be touched. */
bool spki_cuda_proceeds(spk_status so_far);

#define SPKI_CUDA(status, doing, call) \
    (void)(spki_cuda_proceeds(*(status)) && (*(status) = spki_cuda_status(call, doing)))

/* Sets a handle's device if that is negative, and otherwise checks that it is the current one. */
void spki_cuda_claim(spk_status *status, int *device);

/* On this thread's stream. */
spki_launch spki_cuda_launch(int block);

bool spki_cuda_holds(const void *address);

void *spki_cuda_alloc(spk_status *status, int64_t count, size_t size);

/* Accepts NULL. Waits for the work that may use the block. */
void spki_cuda_free(void *block);

void spki_cuda_fill(spk_status *status, void *block, int byte, size_t bytes);

/* For all that is on the stream. */
void spki_cuda_wait(spk_status *status);

/* Between any two memories. It returns once the copy, and all before it on the stream, is done. */
void spki_cuda_copy(spk_status *status, void *to, const void *from, size_t bytes);

/* The same from the host to the device, faster for large arrays if there are several `parts`. */
void spki_cuda_upload(spk_status *status, void *to, const void *from, size_t bytes, int parts);

/* Launches that were recorded once, and can be queued again at the cost of one. */
typedef struct spki_graph spki_graph;

typedef void spki_launches(spk_status *status, spki_launch how, const void *context);

/* `context` stays as it is for as long as the graph is used. */
spki_graph *spki_cuda_record(spk_status *status, int block, spki_launches *launches,
                             const void *context);

void spki_cuda_replay(spk_status *status, spki_graph *graph);

/* Accepts NULL. */
void spki_cuda_discard(spki_graph *graph);

#endif
