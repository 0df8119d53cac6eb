#include "lib/jacobi/job.h"

#include <stdalign.h>

#include "lib/core/memory.h"

enum { PAGE_FLOATS = 1024 };

void spki_jacobi_sweep_patch(const spki_jacobi_job *job, int64_t sweep,
                             const spki_jacobi_patch *patch)
{
    if (sweep < job->sweeps - 1) {
        job->plan.sweep(&job->grid, patch);
        return;
    }
    alignas(64) float changes[SPKI_JACOBI_PATCH];
    const int64_t columns = patch->columns < SPKI_JACOBI_PATCH ? patch->columns : SPKI_JACOBI_PATCH;
    const int64_t rows = SPKI_JACOBI_PATCH / columns;
    const int64_t j_end = patch->j + patch->rows, k_end = patch->k + patch->columns;
    const int64_t first_k = job->plan.schedule == SPKI_SWEEP_AND_COPY;
    spki_jacobi_patch piece = *patch;
    piece.changes = changes;
    for (piece.j = patch->j; piece.j < j_end; piece.j += rows)
        for (piece.k = patch->k; piece.k < k_end; piece.k += columns) {
            piece.rows = j_end - piece.j < rows ? j_end - piece.j : rows;
            piece.columns = k_end - piece.k < columns ? k_end - piece.k : columns;
            job->plan.sweep(&job->grid, &piece);
            double *sums = job->row_sums + (piece.i - 1) * (job->grid.nj - 2) + piece.j - 1;
            for (int64_t row = 0; row < piece.rows; row++)
                sums[row] = (piece.k == first_k ? 0 : sums[row]) +
                            job->plan.sum_of_squares(changes + row * piece.columns, piece.columns);
        }
}

spki_jacobi_planes spki_jacobi_spare_planes(const spki_jacobi_job *job, int64_t count, int64_t rows)
{
    const int64_t plane = job->grid.nj * job->grid.nk, apart = rows * job->grid.nk;
    const int64_t stride =
        plane + (apart + apart / 32 - plane) / SPKI_LINE_FLOATS * SPKI_LINE_FLOATS;
    float *block = spki_alloc((count - 1) * stride + plane + PAGE_FLOATS, sizeof *block);
    /* Half a page from p: a load waits for any store to the same place in another page. */
    const size_t shift =
        (((uintptr_t)job->p - (uintptr_t)block) / sizeof *block + PAGE_FLOATS / 2) % PAGE_FLOATS;
    return (spki_jacobi_planes){block, block ? block + shift : NULL, stride};
}
