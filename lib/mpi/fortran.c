/* What spkernels_mpi.f90 calls: mpi.h, with Fortran's communicators and strings. */
#include <limits.h>
#include <stdio.h>

#include "lib/mpi/runtime.h"
#include "spkernels/mpi.h"

/* Only the module calls these, so no header declares them. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

/* Converting needs a running MPI. Without one, the call that follows says so. */
static MPI_Comm from_fortran(int comm)
{
    return spki_mpi_is_running() ? MPI_Comm_f2c(comm) : MPI_COMM_NULL;
}

/* What is cut short here is still too long for a path or a name. */
typedef struct {
    char text[PATH_MAX + 1];
} room;

static const char *trim(const char *padded, int length, room *trimmed)
{
    if (!padded)
        return NULL;
    while (length > 0 && padded[length - 1] == ' ')
        length--;
    (void)snprintf(trimmed->text, sizeof trimmed->text, "%.*s", length, padded);
    return trimmed->text;
}

spk_status spk_mpi_matrix_from_crs_f(int comm, int rows, const int64_t *row_ptr, const int64_t *col,
                                     const double *val, int flags, spk_matrix **out)
{
    return spk_mpi_matrix_from_crs(from_fortran(comm), rows, row_ptr, col, val, flags, out);
}

spk_status iccg_mpi_solve_f(int comm, int rows, const int64_t *row_ptr, const int64_t *col,
                            const double *val, const double *b, double *x,
                            const iccg_options *options, iccg_result *result)
{
    return iccg_mpi_solve(from_fortran(comm), rows, row_ptr, col, val, b, x, options, result);
}

spk_status spk_mpi_matrix_read_f(int comm, const char *path, int path_length, int *rows,
                                 spk_matrix **out)
{
    return spk_mpi_matrix_read(from_fortran(comm), trim(path, path_length, &(room){0}), rows, out);
}

spk_status spk_mpi_array_read_f(int comm, const char *path, int path_length, int rows, int *cols,
                                double **values)
{
    return spk_mpi_array_read(from_fortran(comm), trim(path, path_length, &(room){0}), rows, cols,
                              values);
}

spk_status spk_mpi_array_write_f(int comm, const char *path, int path_length, int rows, int cols,
                                 const double *values)
{
    return spk_mpi_array_write(from_fortran(comm), trim(path, path_length, &(room){0}), rows, cols,
                               values);
}

spk_status spk_mpi_region_share_f(int comm, spk_region *region)
{
    return spk_mpi_region_share(from_fortran(comm), region);
}

spk_status spk_mpi_profile_get_f(int comm, const char *region, int region_length,
                                 const char *metric, int metric_length, spk_mpi_figure *figure)
{
    return spk_mpi_profile_get(from_fortran(comm), trim(region, region_length, &(room){0}),
                               trim(metric, metric_length, &(room){0}), figure);
}

spk_status spk_mpi_profile_write_f(int comm, const char *path, int path_length,
                                   const spk_profile_format *format, const char *region,
                                   int region_length)
{
    return spk_mpi_profile_write(from_fortran(comm), trim(path, path_length, &(room){0}),
                                 format ? *format : SPK_PROFILE_AUTO,
                                 trim(region, region_length, &(room){0}));
}

spk_status spk_mpi_profile_finish_f(int comm)
{
    return spk_mpi_profile_finish(from_fortran(comm));
}

spk_status spk_mpi_wave_divide_f(int comm, int nx, int ny, int nz, const int ranks[3],
                                 spk_wave_block *block)
{
    return spk_mpi_wave_divide(from_fortran(comm), nx, ny, nz, ranks, block);
}

spk_status spk_mpi_wave_create_f(int comm, const spk_wave_model *model, const spk_wave_block *block,
                                 spk_wave **out)
{
    return spk_mpi_wave_create(from_fortran(comm), model, block, out);
}

spk_status spk_mpi_wave_stable_dt_f(int comm, const spk_wave_model *model,
                                    const spk_wave_block *block, float *dt)
{
    return spk_mpi_wave_stable_dt(from_fortran(comm), model, block, dt);
}

spk_status spk_mpi_move_block_f(int comm, const spk_wave_block *block, const char *padded_path,
                                int length, int64_t offset, int cell_bytes, void *cells,
                                int writing)
{
    const char *path = trim(padded_path, length, &(room){0});
    return writing ? spk_mpi_write_block(from_fortran(comm), block, path, offset, cell_bytes, cells)
                   : spk_mpi_read_block(from_fortran(comm), block, path, offset, cell_bytes, cells);
}
