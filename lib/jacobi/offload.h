/* Sweeps on a device, and sweeps on the CPU of arrays that are on a device. */
#ifndef SPKI_JACOBI_OFFLOAD_H
#define SPKI_JACOBI_OFFLOAD_H

#include "lib/core/device.h"
#include "lib/jacobi/job.h"

typedef struct spki_device_jacobi {
    const char *(*variant_name)(int index); /* the first is the default; NULL past the last */

    /* Each array may be in either memory. A gosa that is not finite is no failure here. */
    spk_status (*sweep)(const spki_jacobi_job *job, double *gosa);
} spki_device_jacobi;

/* The first coefficient with the same address as this one, which may be itself. */
int spki_jacobi_first_alias(const spki_jacobi_job *job, int name);

spk_status spki_jacobi_on_device(const spki_jacobi_job *job, double *gosa);

/* Copies across whichever arrays are on the device, and p back. */
spk_status spki_jacobi_on_host(const spki_jacobi_job *job, double *gosa);

#endif
