/* Loops that do nothing useful as fast as the machine can, to measure its limits. */
#ifndef SPKI_KERNELS_PROBE_H
#define SPKI_KERNELS_PROBE_H

#include <stdint.h>

#include "kernels/isa.h"

enum { SPKI_PROBE_BLOCK = 128 }; /* a stream's length is a multiple of this */

typedef struct {
    int flops_per_step;
    /* Takes `steps` steps of x = (x + 1) / 2 on many lanes, from below 1, and returns their mean.
     */
    double (*multiply_add)(int64_t steps);
    double (*sum)(int64_t length, const double *x);
    void (*add)(int64_t length, const double *x, double *y); /* y += x */
} spki_probe_kernels;

#define SPKI_DECLARE_PROBE(name, isa) extern const spki_probe_kernels SPKI_JOIN(name, isa);
SPKI_EACH_ISA(SPKI_DECLARE_PROBE, spki_probe)

#endif
