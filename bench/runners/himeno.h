/* The peer of the section "himeno". */
#ifndef BENCH_RUNNERS_HIMENO_H
#define BENCH_RUNNERS_HIMENO_H

#include "spkernels/jacobi.h"

/* Returns gosa. `work` is as large as p, and the caller keeps it from call to call. */
double bench_sweep_and_copy(const spk_jacobi_stencil *s, float *p, float *work, int sweeps);

#endif
