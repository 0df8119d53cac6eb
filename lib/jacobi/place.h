/* Whether a call's sweeps run on the CPU or the GPU, and the keys of the GPU's records. */
#ifndef SPKI_JACOBI_PLACE_H
#define SPKI_JACOBI_PLACE_H

#include "lib/core/device.h"
#include "lib/jacobi/plan.h"

/* The sweeps must repay the transfers, so the GPU's records are kept by their number. */
typedef struct {
    const char *shape;
    int fewest_sweeps;
} spki_jacobi_class;

enum { SPKI_JACOBI_DEVICE_CLASSES = 4 };
extern const spki_jacobi_class spki_jacobi_device_classes[SPKI_JACOBI_DEVICE_CLASSES];

/* By where most of the coefficients are. */
spki_device_job spki_jacobi_device_job(const spk_jacobi_stencil *s);

/* From the CPU's key for the same call. A GPU must be enabled. */
spki_key spki_jacobi_device_key(int sweeps, spki_device_job job, spki_key key);

/* Sets `on_device`, and `tuned` if a record chose that, in a plan that has the CPU's key. */
spk_status spki_jacobi_place(const spk_jacobi_stencil *s, int sweeps, spki_jacobi_plan *plan);

#endif
