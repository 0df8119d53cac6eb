/* The factor and the matrix as the device's passes want them. They are packed on the device. */
#ifndef SPKI_CUDA_SWEEPS_H
#define SPKI_CUDA_SWEEPS_H

#include "lib/cuda/system.h"

typedef struct {
    const spki_cuda_system *system;
    spki_setup setup;
    int block, shift; /* see spki_launch and spki_slices */
    spki_numbering numbering;
    int32_t *level_end;
    int32_t stage_count;
    spki_stage *stages;               /* on the host */
    spki_slices lower, upper, matrix; /* the matrix only for the plain form */
    void *excess, *weight;            /* see spki_pass */
    double weight_unit;               /* by which the weights were divided */
} spki_cuda_sweeps;

/* Given the system, the set-up, the block and numbering.single, lays the rows out. */
void spki_cuda_sweeps_lay_out(spki_cuda_sweeps *sweeps);

void spki_cuda_sweeps_fill_factor(spki_cuda_sweeps *sweeps);
void spki_cuda_sweeps_fill_matrix(spki_cuda_sweeps *sweeps);

/* The most blocks in any pass. */
int32_t spki_cuda_sweeps_blocks(const spki_cuda_sweeps *sweeps);

/* Queues one pass, and the settling of its sums. Of `pass`, it reads the vectors and scalars. */
void spki_cuda_sweeps_run(spk_status *status, const spki_cuda_sweeps *sweeps, spki_launch how,
                          spki_pass_kind kind, spki_device_pass pass);

static inline size_t spki_cuda_real_size(const spki_cuda_sweeps *sweeps)
{
    return sweeps->numbering.single ? sizeof(float) : sizeof(double);
}

void spki_cuda_sweeps_free(spki_cuda_sweeps *sweeps);

#endif
