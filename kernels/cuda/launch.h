/* Starting the device's kernels from C. Each call returns a cudaError_t, and does not wait. */
#ifndef SPKI_KERNELS_CUDA_LAUNCH_H
#define SPKI_KERNELS_CUDA_LAUNCH_H

#include "kernels/cuda/chores.h"
#include "kernels/cuda/products.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    void *stream;
    int block;     /* threads: a multiple of SPKI_WARP, up to SPKI_LARGEST_BLOCK */
    bool overlaps; /* a kernel may start before the one ahead of it ends */
} spki_launch;

enum { SPKI_LARGEST_BLOCK = 512 };

/* Fails if the kernels were not built for the current device. */
int spki_probe_kernels(bool *overlaps);

int spki_launch_product(spki_launch how, const spki_device_rows *a, const spki_device_product *p);

/* Writes SPKI_CHORE_SUMS sums for each of SPKI_CHORE_BLOCKS blocks. */
int spki_launch_chore(spki_launch how, const spki_chore *chore, double *sums);

int spki_launch_pass(spki_launch how, spki_pass_kind kind, const spki_device_pass *pass,
                     spki_stage stage);
int spki_launch_pass_single(spki_launch how, spki_pass_kind kind, const spki_device_pass *pass,
                            spki_stage stage);

/* Adds up the sums that a pass left, in a fixed order, and calls spki_settle(). */
int spki_launch_settling(spki_launch how, spki_pass_kind kind, const spki_device_pass *pass);

#ifdef __cplusplus
}
#endif

#endif
