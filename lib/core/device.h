/* The accelerator, if another library has handed one over. The core knows it by this table alone.
 */
#ifndef SPKI_CORE_DEVICE_H
#define SPKI_CORE_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "spkernels/status.h"
#include "spkernels/variants.h"

/* What has tuning records of its own on a device. Their times include every transfer. */
typedef enum {
    SPKI_SPMV_FROM_HOST,
    SPKI_SPMV_ON_DEVICE, /* with vectors that are there already */
    SPKI_ICCG_FROM_HOST,
    SPKI_JACOBI_FROM_HOST,
    SPKI_JACOBI_ON_DEVICE,
    SPKI_WAVE_STEPS,
    SPKI_DEVICE_JOBS
} spki_device_job;

typedef struct {
    /* The operation in a job's records. It names the model, so no record serves another. */
    const char *(*operation)(spki_device_job job);

    /* Whether an address is in the device's memory. */
    bool (*holds)(const void *address);

    /* Between any two memories. It returns once the copy is done. */
    spk_status (*copy)(void *to, const void *from, size_t bytes);

    const struct spki_device_spmv *spmv;     /* lib/sparse/offload.h */
    const struct spki_device_iccg *iccg;     /* lib/iccg/offload.h */
    const struct spki_device_jacobi *jacobi; /* lib/jacobi/offload.h */
    const struct spki_device_wave *wave;     /* lib/fdm/wave_offload.h */
} spki_device;

void spki_set_device(const spki_device *device);

/* NULL if there is none. */
const spki_device *spki_get_device(void);

/* Fails unless the value is one of the enumeration's, and what it asks for is at hand. */
spk_status spki_check_device(spk_device device);

spk_status spki_parse_device(const char *name, spk_device *device);

bool spki_on_device(const void *address);

/* Fails if an array that only the CPU's kernels will see is on the device. */
spk_status spki_require_host(const void *array, const char *name);

/* The host's copies of one call's arrays. The most are those of spk_jacobi_sweep(). */
typedef struct {
    int count;
    void *copy[13];
} spki_host_copies;

/* Where the host can read a caller's array: itself, or a copy that lasts until spki_free_copies().
 * Only an empty one may be NULL. Does nothing once the status is a failure, and may make it one. */
const void *spki_take_array(spk_status *status, spki_host_copies *copies, const void *array,
                            const char *name, int64_t count, size_t size);

void spki_free_copies(spki_host_copies *copies);

/* From the host to either memory. */
spk_status spki_deliver(void *to, const void *from, size_t bytes);

/* For work on the CPU: a copy of an array that is on the device, or NULL for one that is not. */
spk_status spki_fetch(const double *array, int64_t count, double **copy);

/* Writes such a copy back. Accepts NULL. */
spk_status spki_put_back(double *array, int64_t count, const double *copy);

#endif
