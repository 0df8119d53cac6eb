/* Matrices, solvers and waves that are spread over MPI ranks. Link with -lspkernels_mpi
 * -lspkernels.
 *
 * These calls make ordinary handles. Every call on such a handle is then collective: all ranks make
 * it, in the same order and with the same options, and each passes its own part of every array.
 * All get the same status and message.
 *
 * The library works on its own duplicate of the communicator, and calls MPI only from the thread
 * that called it: MPI_THREAD_FUNNELED is enough. It never initialises, finalises or aborts MPI.
 */
#ifndef SPKERNELS_MPI_H
#define SPKERNELS_MPI_H

#include <mpi.h>

#include "iccg.h"
#include "wave.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A square matrix, of which each rank gives a block of `rows` consecutive rows, perhaps none, in
 * order of rank. row_ptr starts at 0 or 1. Columns are global; the flags are SPK_ONE_BASED and
 * SPK_SYMMETRIC. Vectors are divided as the rows are. */
spk_status spk_mpi_matrix_from_crs(MPI_Comm comm, int rows, const int64_t *row_ptr,
                                   const int64_t *col, const double *val, int flags,
                                   spk_matrix **out);

/* iccg_solve() for such a block of the full matrix or of either triangle. The diagonal entries
 * reveal whether the columns start at 0 or 1. */
spk_status iccg_mpi_solve(MPI_Comm comm, int rows, const int64_t *row_ptr, const int64_t *col,
                          const double *val, const double *b, double *x,
                          const iccg_options *options, iccg_result *result);

#ifdef __cplusplus
}
#endif

#endif
