/* Allocating, renumbering and checking generated systems. */
#include "tuner/workloads.h"

#include <limits.h>
#include <math.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "tuner/random.h"
#include "tuner/workloads_build.h"

spk_status spki_box_from_grid(const spki_grid *grid, int entries_per_point, spki_box *box)
{
    *box = (spki_box){.size = {grid->nx, grid->ny, grid->nz},
                      .step = {grid->dx, grid->dy, grid->dz},
                      .seed = grid->seed};
    for (int axis = 0; axis < 3; axis++) {
        if (box->size[axis] < 1)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the grid's n%c is %d; it must be at least 1",
                             'x' + axis, box->size[axis]);
        if (!isfinite(box->step[axis]) || box->step[axis] < 0)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the grid's d%c is %g; it must be positive",
                             'x' + axis, box->step[axis]);
        if (box->step[axis] == 0)
            box->step[axis] = 1;
    }
    const int most_points = INT_MAX / entries_per_point;
    if ((double)grid->nx * grid->ny * grid->nz > most_points)
        return SPKI_FAIL(SPK_TOO_LARGE,
                         "a %d x %d x %d grid is too large: this problem takes at most %d points",
                         grid->nx, grid->ny, grid->nz, most_points);
    box->stride[0] = 1;
    box->stride[1] = grid->nx;
    box->stride[2] = grid->nx * grid->ny;
    box->points = box->stride[2] * grid->nz;
    return SPK_OK;
}

spk_status spki_system_allocate(int n, int64_t entries, spki_system *out)
{
    *out = (spki_system){.n = n,
                         .row_ptr = spki_alloc((int64_t)n + 1, sizeof(int)),
                         .col = spki_alloc(entries, sizeof(int)),
                         .val = spki_alloc(entries, sizeof(double)),
                         .b = spki_alloc(n, sizeof(double))};
    if (!out->row_ptr || !out->col || !out->val || !out->b) {
        spki_system_free(out);
        return SPK_OUT_OF_MEMORY;
    }
    out->row_ptr[0] = 0;
    return SPK_OK;
}

void spki_system_free(spki_system *system)
{
    free(system->row_ptr);
    free(system->col);
    free(system->val);
    free(system->b);
    *system = (spki_system){0};
}

/* Dealing each row out as a column leaves the new rows sorted, and symmetry makes it the same
 * matrix. `next` is indexed by the old numbers. */
static void renumber(const spki_system *from, const int *old_of, int *next, spki_system *to)
{
    for (int i = 0; i < from->n; i++) {
        const int old = old_of[i];
        next[old] = to->row_ptr[i];
        to->row_ptr[i + 1] = to->row_ptr[i] + (from->row_ptr[old + 1] - from->row_ptr[old]);
        to->b[i] = from->b[old];
    }
    for (int j = 0; j < from->n; j++)
        for (int k = from->row_ptr[old_of[j]]; k < from->row_ptr[old_of[j] + 1]; k++) {
            const int slot = next[from->col[k]]++;
            to->col[slot] = j;
            to->val[slot] = from->val[k];
        }
}

spk_status spki_system_shuffle(spki_system *system, uint64_t seed)
{
    const int n = system->n;
    int *old_of = spki_alloc(n, sizeof *old_of);
    int *next = spki_alloc(n, sizeof *next);
    spki_system shuffled;
    const spk_status status =
        old_of && next ? spki_system_allocate(n, system->row_ptr[n], &shuffled) : SPK_OUT_OF_MEMORY;
    if (status == SPK_OK) {
        spki_random random = {seed};
        for (int i = 0; i < n; i++) {
            const int j = spki_random_below(&random, i + 1);
            old_of[i] = j < i ? old_of[j] : i;
            old_of[j] = i;
        }
        renumber(system, old_of, next, &shuffled);
        spki_system_free(system);
        *system = shuffled;
    }
    free(old_of);
    free(next);
    return status;
}

double spki_system_residual(const spki_system *system, const double *x)
{
    long double rr = 0, bb = 0;
    for (int i = 0; i < system->n; i++) {
        long double r = (long double)system->b[i];
        bb += r * r;
        for (int k = system->row_ptr[i]; k < system->row_ptr[i + 1]; k++)
            r -= (long double)system->val[k] * (long double)x[system->col[k]];
        rr += r * r;
    }
    return (double)sqrtl(bb > 0 ? rr / bb : rr);
}
