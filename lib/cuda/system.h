/* The problem on the device, as the caller gave it: in double and in the caller's numbering, so
 * that nothing done for speed can touch the verdict. */
#ifndef SPKI_CUDA_SYSTEM_H
#define SPKI_CUDA_SYSTEM_H

#include "lib/cuda/runtime.h"
#include "lib/iccg/backend.h"

typedef struct {
    spk_status *status; /* the back end's, which every call here and in sweeps.h goes by */
    const spki_problem *problem;
    spki_crs a;
    double *diagonal;
    double *chore_sums;

    /* The null space. Each span's amount and its mirror on the host are scratch. */
    double *declared, *rest;
    int32_t spans;
    spki_span *span, *host_span;
    double *amount, *host_amount;
} spki_cuda_system;

/* One right-hand side. Its vectors are on the device. */
typedef struct {
    double *b, *residual, *x_room[2];
    const double *x, *kept; /* NULL for zero */
    double unit, scaled_unit;
    double gain; /* brings |diag(A)|^-1/2 residual to a norm of 1 */
} spki_cuda_iterate;

/* A copy of an array of the host's. `block` is its room from an earlier call, or NULL. */
void *spki_system_send(const spki_cuda_system *s, void *block, const void *from, int64_t count,
                       size_t size);

/* Sends the values, and on the first call the pattern. `to` starts zeroed. */
void spki_system_send_matrix(const spki_cuda_system *s, const spki_crs *from, spki_crs *to);

void spki_system_free_matrix(spki_crs *a);

/* Brings the device up to date with the problem. */
void spki_system_refresh(spki_cuda_system *s);

/* Queues a chore. If `sums` is not NULL, waits for it and gives its totals. */
void spki_system_do(const spki_cuda_system *s, spki_chore chore, double sums[SPKI_CHORE_SUMS]);

/* Removes v's part in the null space, and returns that part's norm. */
double spki_system_project(const spki_cuda_system *s, double *v);

/* These two keep the contracts of the back end's `start` and `true_residual`. */
void spki_system_start(const spki_cuda_system *s, spki_cuda_iterate *it, const double *b,
                       const double *guess, spki_rhs *out);
spki_residual spki_system_residual_of(const spki_cuda_system *s, spki_cuda_iterate *it, bool exact);

void spki_system_release(spki_cuda_system *s);

#endif
