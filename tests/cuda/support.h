/* What the GPU's tests share. The GPU is enabled before the first of them runs. */
#ifndef SPKI_TESTS_CUDA_SUPPORT_H
#define SPKI_TESTS_CUDA_SUPPORT_H

#include <stdbool.h>

#include "lib/autotune/region.h"
#include "spkernels.h"
#include "tests/harness.h"
#include "tuner/workloads.h"

typedef spk_status system_maker(const spki_grid *grid, spki_system *out);

spki_system make_system(system_maker *make, int nx, int ny, int nz);
spk_matrix *matrix_of(const spki_system *s);

/* Release with free(). */
double *filled(int count, double value) __attribute__((returns_nonnull));

/* A copy in the device's memory, and the way back, which releases it. */
double *to_device(const double *host, int count);
void from_device(double *host, double *device, int count);

/* ||x - y|| / ||y|| */
double distance(const double *x, const double *y, int count);

/* `arm` makes the nth of some kind of call fail, or with 0 none, and returns how many were made
 * since it was last called. Each that a product and a solve make fails in turn, and must give the
 * `expected` status, leak nothing and leave the handles usable. */
void fail_each_in_turn(long (*arm)(long nth), spk_status expected);

/* The part of that for Jacobi sweeps, which must also leave p and gosa as they were. */
void fail_each_in_jacobi(long (*arm)(long nth), spk_status expected);

/* Runs the default and each value on offer, whose checks must fail before the run and pass after.
 */
void check_each_candidate(const spki_region *region);

/* The same for a wave. fail_each_in_turn() calls it. */
void fail_each_in_a_wave(long (*arm)(long nth), spk_status expected);

/* The `arm` for allocations on the device. */
long fail_on_device(long nth);

#endif
