/* Checking a call on the caller's arrays, and running its pass. */
#ifndef SPKI_FDM_PASS_H
#define SPKI_FDM_PASS_H

#include "kernels/fdm/pass.h"
#include "spkernels/stress.h"

/* Fills in the layout and the range, and leaves the other members alone. */
spk_status spki_pass_read_grid(spki_pass *pass, const spk_grid *grid);

/* Completes a pass whose arrays and step are set. `names` lists its outputs and then its inputs,
 * for messages; `damping` may be NULL. */
spk_status spki_pass_open(spki_pass *pass, const spk_grid *grid, const spk_damping *damping,
                          int outputs, int inputs, const char *const names[]);

static inline int64_t spki_pass_size(const spki_pass *pass, int axis)
{
    return pass->range.end[axis] - pass->range.begin[axis];
}

static inline int64_t spki_pass_cells(const spki_pass *pass)
{
    return spki_pass_size(pass, 0) * spki_pass_size(pass, 1) * spki_pass_size(pass, 2);
}

typedef struct {
    int rows;  /* of a block */
    int ahead; /* cells to prefetch, or zero */
    int threads;
} spki_pass_plan;

/* The defaults for a pass over this many arrays. */
spki_pass_plan spki_pass_default_plan(const spki_pass *pass, int arrays, int requested_threads);

/* Threads share the range, or else the `iterations` of a collapsed nest if those are not zero. */
void spki_pass_run(spki_pass *pass, const spki_pass_plan *plan, spki_pass_kernel *kernel,
                   int64_t iterations);

#endif
