#include "lib/fdm/pass.h"

#include "lib/core/machine.h"
#include "lib/core/team.h"
#include "lib/fdm/walk.h"

/* A thread repays waking it at about this many bytes. */
enum { GRAIN_BYTES = 256 << 10 };

/* A block's plane fits the second cache of most recent processors. A thread's share that stays in
 * the last cache gains nothing from prefetching. */
enum { BLOCK_BYTES = 512 << 10, CACHED_BYTES = 4 << 20, AHEAD = 384 };

spki_pass_plan spki_pass_default_plan(const spki_pass *pass, int arrays, int requested_threads)
{
    const int64_t cell = arrays * (int64_t)sizeof(float), bytes = spki_pass_cells(pass) * cell;
    const int threads = spki_parts_for(bytes, GRAIN_BYTES, requested_threads);
    const bool cached =
        bytes / threads <= CACHED_BYTES || bytes <= spki_get_topology()->l3_bytes / 2;
    return (spki_pass_plan){.rows = (int)(BLOCK_BYTES / (spki_pass_size(pass, 0) * cell + 1)) + 1,
                            .ahead = cached ? 0 : AHEAD,
                            .threads = threads};
}

/* Rows with wide gaps between them are prefetched by whole rows, so as not to fetch the gaps. */
static int64_t prefetch_offset(const spki_pass *pass, int64_t cells)
{
    const int64_t width = spki_pass_size(pass, 0), gap = pass->stride[1] - width;
    return gap <= 16 || width > 8 * cells ? cells : (cells + width - 1) / width * pass->stride[1];
}

typedef struct {
    const spki_pass *pass;
    spki_pass_kernel *kernel;
    const int64_t *origin;
} job;

static void run_box(void *context, int64_t level, const spki_box *box)
{
    (void)level;
    const job *j = context;
    spki_box moved;
    for (int axis = 0; axis < 3; axis++) {
        moved.begin[axis] = box->begin[axis] + j->origin[axis];
        moved.end[axis] = box->end[axis] + j->origin[axis];
    }
    j->kernel(j->pass, &moved);
}

void spki_pass_run(spki_pass *pass, const spki_pass_plan *plan, spki_pass_kernel *kernel,
                   int64_t iterations)
{
    if (spki_pass_cells(pass) == 0)
        return;
    pass->ahead = prefetch_offset(pass, plan->ahead);
    static const int64_t zero[3];
    job j = {pass, kernel, iterations ? zero : pass->range.begin};
    spki_stencil s = {.size = {1, 1, iterations}, .update = run_box, .context = &j};
    for (int axis = 0; !iterations && axis < 3; axis++)
        s.size[axis] = spki_pass_size(pass, axis);
    const spki_tiling tiling = {{s.size[0], plan->rows, 1}, .threads = plan->threads};
    spki_walk_slabs(&s, &tiling, 1);
}
