/* Sweeps between p and a second array, as the levels of a walk. Even levels read p and odd ones
 * write it. A level that is not a sweep copies the second array back. */
#include <string.h>

#include "kernels/least.h"
#include "lib/core/memory.h"
#include "lib/fdm/walk.h"
#include "lib/jacobi/job.h"

typedef struct {
    const spki_jacobi_job *job;
    spki_jacobi_planes arrays[2];
    int64_t first_k;             /* where the walk's rows start */
    int64_t lifetime;            /* of the second array's faces, in levels */
    spki_jacobi_window *windows; /* NULL, or `depth` of them for each thread */
    int64_t depth;
} relay;

static void copy_patch(const spki_jacobi_patch *patch, int64_t nk)
{
    const int64_t joined = patch->columns == nk ? patch->rows : 1;
    for (int64_t j = patch->j; j < patch->j + patch->rows; j += joined)
        memcpy(patch->to + j * nk + patch->k, patch->from + j * nk + patch->k,
               (size_t)(joined * patch->columns) * sizeof(float));
}

static spki_jacobi_patch patch_of(const relay *r, int64_t level, const spki_box *box, int64_t i)
{
    const spki_jacobi_planes *from = &r->arrays[level % 2], *to = &r->arrays[1 - level % 2];
    return (spki_jacobi_patch){.i = i,
                               .j = box->begin[1] + 1,
                               .k = box->begin[0] + r->first_k,
                               .rows = box->end[1] - box->begin[1],
                               .columns = box->end[0] - box->begin[0],
                               .from = from->first + i * from->stride,
                               .stride = from->stride,
                               .to = to->first + i * to->stride};
}

/* The second array gets the faces beside a box when it first gets the box. */
static void copy_faces(const relay *r, const spki_box *box)
{
    const int64_t ni = r->job->ni, nj = r->job->grid.nj, nk = r->job->grid.nk;
    const bool first_row = box->begin[1] == 0, last_row = box->end[1] == nj - 2;
    const int64_t end = box->end[2] == ni - 2 ? ni : box->end[2] + 1;
    for (int64_t i = box->begin[2] == 0 ? 0 : box->begin[2] + 1; i < end; i++) {
        spki_jacobi_patch patch = patch_of(r, 0, box, i);
        if (i == 0 || i == ni - 1)
            copy_patch(&patch, nk);
        patch.rows = 1;
        patch.j = 0;
        if (first_row)
            copy_patch(&patch, nk);
        patch.j = nj - 1;
        if (last_row)
            copy_patch(&patch, nk);
    }
}

static void update(void *context, int64_t level, const spki_box *box)
{
    const relay *r = context;
    const spki_jacobi_job *job = r->job;
    const bool always_copies = job->plan.schedule == SPKI_SWEEP_AND_COPY;
    const bool copies = always_copies ? level % 2 : level == job->sweeps;
    if (level % r->lifetime == 0 && !always_copies && job->sweeps > 1)
        copy_faces(r, box);
    for (int64_t i = box->begin[2] + 1; i <= box->end[2]; i++) {
        spki_jacobi_patch patch = patch_of(r, level, box, i);
        if (r->windows && patch.columns == job->grid.nk)
            patch.window = &r->windows[spki_walker() * r->depth + i % r->depth];
        if (copies)
            copy_patch(&patch, job->grid.nk);
        else
            spki_jacobi_sweep_patch(job, always_copies ? level / 2 : level, &patch);
    }
}

/* A tile is at work on one plane for each of its levels, and drifts by a row at each. */
static spk_status walk_with_windows(relay *r, const spki_stencil *stencil,
                                    const spki_tiling *tiling, int64_t levels)
{
    const int64_t deepest = spki_band_depth(tiling, levels);
    const int64_t rows = least(tiling->tile[1] + deepest - 1, stencil->size[1]);
    const int64_t room = (rows * stencil->size[0] / SPKI_LINE_FLOATS + 1) * SPKI_LINE_FLOATS;
    r->depth = least(deepest, stencil->size[2]);
    const int64_t count = r->depth * tiling->threads;
    float *values = spki_alloc(count * room, SPKI_COEFFICIENTS * sizeof *values);
    r->windows = values ? spki_alloc(count, sizeof *r->windows) : NULL;
    const spk_status status = r->windows ? SPK_OK : SPK_OUT_OF_MEMORY;
    for (int64_t w = 0; status == SPK_OK && w < count; w++)
        r->windows[w] =
            (spki_jacobi_window){.values = values + w * room * SPKI_COEFFICIENTS, .room = room};
    if (status == SPK_OK)
        spki_walk_skewed(stencil, tiling, levels);
    free(r->windows);
    free(values);
    return status;
}

static spki_tiling skewed_tiling(const spki_jacobi_plan *plan, const int64_t size[3])
{
    spki_tiling t = {{plan->columns, plan->rows, 1}, plan->levels, plan->threads};
    if (spki_front_axis(size) == 1) {
        /* The same points to a move, as a few rows of several planes. */
        t.tile[1] = least(plan->rows, size[2]);
        t.tile[2] = plan->rows / t.tile[1];
    }
    return t;
}

spk_status spki_jacobi_with_second_array(const spki_jacobi_job *job)
{
    const spki_jacobi_plan *plan = &job->plan;
    const int64_t nj = job->grid.nj, nk = job->grid.nk;
    const bool always_copies = plan->schedule == SPKI_SWEEP_AND_COPY;
    const int64_t levels = always_copies ? 2 * job->sweeps : job->sweeps + job->sweeps % 2;
    relay r = {job, {{.first = job->p, .stride = nj * nk}}, always_copies, .lifetime = levels};
    const spki_stencil stencil = {{nk - 2 * r.first_k, nj - 2, job->ni - 2}, {1, 1, 1}, update, &r};
    const spki_tiling tiling = skewed_tiling(plan, stencil.size);
    const bool skewed = plan->schedule >= SPKI_SKEWED;
    const bool in_strips = skewed && plan->columns == nk && spki_front_axis(stencil.size) == 2;

    /* After an even number of levels all is back in p. The second array then matters only in the
     * rows that the threads' tiles lean over, and its planes can overlap by the rest. */
    const int64_t depth = spki_band_depth(&tiling, levels);
    const int64_t live_rows = tiling.threads * tiling.tile[1] + depth + 2;
    const bool overlap = in_strips && depth % 2 == 0 && live_rows < nj;
    if (overlap)
        r.lifetime = depth;
    r.arrays[1] = spki_jacobi_spare_planes(job, job->ni, overlap ? live_rows : nj);
    if (!r.arrays[1].block)
        return SPK_OUT_OF_MEMORY;

    spk_status status = SPK_OK;
    if (in_strips && plan->schedule == SPKI_WINDOWED)
        status = walk_with_windows(&r, &stencil, &tiling, levels);
    else if (skewed)
        spki_walk_skewed(&stencil, &tiling, levels);
    else
        spki_walk_slabs(&stencil, &(spki_tiling){{nk, nj, 1}, 1, plan->threads}, levels);
    free(r.arrays[1].block);
    return status;
}
