#include "lib/cuda/device.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "lib/autotune/choices.h"
#include "lib/core/status.h"
#include "spkernels/cuda.h"

static char operations[SPKI_DEVICE_JOBS][SPKI_NAME_ROOM];

/* As in "iccg.H100_80GB_HBM3". */
static void name_operations(char *model)
{
    static const char maker[] = "NVIDIA ";
    static const char *const jobs[] = {
        [SPKI_SPMV_FROM_HOST] = "spmv",  [SPKI_SPMV_ON_DEVICE] = "spmv-on",
        [SPKI_JACOBI_FROM_HOST] = "jac", [SPKI_JACOBI_ON_DEVICE] = "jac-on",
        [SPKI_WAVE_STEPS] = "wave",      [SPKI_ICCG_FROM_HOST] = "iccg"};
    if (strncmp(model, maker, strlen(maker)) == 0)
        model += strlen(maker);
    for (char *c = model; *c; c++)
        if (!isascii(*c) || !isalnum(*c))
            *c = '_';
    for (int job = 0; job < SPKI_DEVICE_JOBS; job++)
        (void)snprintf(operations[job], SPKI_NAME_ROOM, "%s.%.23s", jobs[job], model);
}

static const char *operation(spki_device_job job)
{
    return operations[job];
}

static spk_status copy(void *to, const void *from, size_t bytes)
{
    spk_status status = SPK_OK;
    spki_cuda_copy(&status, to, from, bytes);
    return status;
}

spk_status spk_cuda_enable(void)
{
    static const spki_device device = {.operation = operation,
                                       .holds = spki_cuda_holds,
                                       .copy = copy,
                                       .wave = &spki_cuda_wave,
                                       .spmv = &spki_cuda_spmv,
                                       .jacobi = &spki_cuda_jacobi,
                                       .iccg = &spki_cuda_iccg};
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    char model[SPKI_MODEL_ROOM];
    spk_status status = SPK_OK;
    pthread_mutex_lock(&lock);
    if (!spki_get_device() && (status = spki_cuda_open(model)) == SPK_OK) {
        name_operations(model);
        spki_set_device(&device);
    }
    pthread_mutex_unlock(&lock);
    return status;
}

spk_status spki_look_up_block(const spki_key *key, int *block)
{
    spki_choice found;
    const spk_status status = spki_lookup(key, 1, (const char *[]){"block"}, &found);
    if (status != SPK_OK)
        return status;
    char *end;
    const long threads = strtol(found.value, &end, 10);
    if (!*end && threads > 0 && threads <= SPKI_LARGEST_BLOCK && threads % SPKI_WARP == 0)
        *block = (int)threads;
    else if (found.origin == SPKI_FROM_PIN)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "SPK_PIN: block must be a multiple of %d up to %d, not \"%s\"", SPKI_WARP,
                         SPKI_LARGEST_BLOCK, found.value);
    return SPK_OK;
}
