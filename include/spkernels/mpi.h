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
#include "io.h"
#include "profile.h"
#include "region.h"
#include "wave.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A square matrix, of which each rank gives a block of `rows` consecutive rows, perhaps none, in
 * order of rank. row_ptr starts at 0 or 1. Columns are global; the flags are SPK_ONE_BASED and
 * SPK_SYMMETRIC. Vectors are divided as the rows are. If the blocks are scattered through the
 * graph, solvers work on a regrouped copy, which the matrix keeps up to date. */
spk_status spk_mpi_matrix_from_crs(MPI_Comm comm, int rows, const int64_t *row_ptr,
                                   const int64_t *col, const double *val, int flags,
                                   spk_matrix **out);

/* Reads a square matrix as spk_matrix_read() does, and divides it into blocks of about equal work,
 * of which this rank's has *rows rows. The first rank's path is the one that counts. Each rank
 * reads a part of a plain file that all can see; anything else is read by the first, and passed on.
 */
spk_status spk_mpi_matrix_read(MPI_Comm comm, const char *path, int *rows, spk_matrix **out);

/* Reads this rank's `rows` rows of the *cols vectors in a file, as spk_array_read() would give
 * them. The ranks' rows must add up to the file's. A single vector may also be saved as a row. */
spk_status spk_mpi_array_read(MPI_Comm comm, const char *path, int rows, int *cols,
                              double **values);

/* spk_array_write() for such blocks of rows. The first rank writes the file. */
spk_status spk_mpi_array_write(MPI_Comm comm, const char *path, int rows, int cols,
                               const double *values);

/* iccg_solve() for a block of rows of the full matrix or of either triangle. The diagonal entries
 * reveal whether the columns start at 0 or 1. */
spk_status iccg_mpi_solve(MPI_Comm comm, int rows, const int64_t *row_ptr, const int64_t *col,
                          const double *val, const double *b, double *x,
                          const iccg_options *options, iccg_result *result);

/* One rank's share of a grid. Each member is along x, y and z. */
typedef struct spk_wave_block {
    int grid[3];  /* the whole grid's cells */
    int ranks[3]; /* that share it; any past their product have an empty block */
    int first[3]; /* the block's first cell, from 0 */
    int size[3];  /* all zero if it is empty */
} spk_wave_block;

/* Divides a grid among the ranks, x fastest. `ranks` gives how many lie along each axis; NULL or a
 * zero leaves that to the library, which keeps rows whole where it can. Cuts across x lie at
 * multiples of 16 cells and others at least 4 cells apart, so a small grid may use fewer ranks. */
spk_status spk_mpi_wave_divide(MPI_Comm comm, int nx, int ny, int nz, const int ranks[3],
                               spk_wave_block *block);

/* spk_wave_create() and spk_wave_stable_dt() for a block from spk_mpi_wave_divide(). The model has
 * the whole grid's sizes, but its arrays hold this rank's block alone, and may be NULL if that is
 * empty. So do those of spk_wave_set() and spk_wave_get(). Every rank adds every source and
 * receiver, and gets every trace. The fields and traces have the bits of a single process's. */
spk_status spk_mpi_wave_create(MPI_Comm comm, const spk_wave_model *model,
                               const spk_wave_block *block, spk_wave **out);
spk_status spk_mpi_wave_stable_dt(MPI_Comm comm, const spk_wave_model *model,
                                  const spk_wave_block *block, float *dt);

/* spk_wave_get() for a velocity, moved to the grid's nodes: the mean of its values on either side
 * of each, or the one value beside the first node of its axis. */
spk_status spk_mpi_wave_get_at_nodes(const spk_wave *w, spk_wave_field field, float *values);

/* Each rank writes or reads its block of an array over the whole grid, through MPI-IO. The array
 * starts `offset` bytes into the file and has `cell_bytes` for each cell, x fastest. Writing
 * creates the file if need be and keeps its other bytes. A file too short to read is refused,
 * and so is a path of more than 230 bytes. */
spk_status spk_mpi_write_block(MPI_Comm comm, const spk_wave_block *block, const char *path,
                               int64_t offset, int cell_bytes, const void *cells);
spk_status spk_mpi_read_block(MPI_Comm comm, const spk_wave_block *block, const char *path,
                              int64_t offset, int cell_bytes, void *cells);

/* Makes the ranks tune a region together, once each has described it in the same way. They then run
 * the same candidates, so the body may communicate. A run costs what it cost the slowest rank, and
 * one that any rank rejects is rejected by all. Rank 0 reads and writes the records.
 *
 * Every call but the two queries becomes collective, with the same sizes and basic parameters on
 * all ranks, and is made by one thread. A settled call compares sizes in one reduction. */
spk_status spk_mpi_region_share(MPI_Comm comm, spk_region *region);

/* One figure of a profile, over the ranks that have it. */
typedef struct spk_mpi_figure {
    double least, mean, most;
    int ranks;
    int64_t reserved[2];
} spk_mpi_figure;

/* spk_profile_get() and spk_profile_write() across ranks, which need not have the same regions.
 * Every rank gets the figure, and rank 0 writes. */
spk_status spk_mpi_profile_get(MPI_Comm comm, const char *region, const char *metric,
                               spk_mpi_figure *figure);
spk_status spk_mpi_profile_write(MPI_Comm comm, const char *path, spk_profile_format format,
                                 const char *region);

/* Stops the profiler, and writes across ranks whatever each would have written at exit, as for
 * SPK_PROFILE. Call it just before MPI_Finalize(). */
spk_status spk_mpi_profile_finish(MPI_Comm comm);

#ifdef __cplusplus
}
#endif

#endif
