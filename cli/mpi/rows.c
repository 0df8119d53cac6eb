/* Each rank holds a block of rows. */
#include "cli/mpi/commands.h"
#include "lib/mpi/market.h"
#include "lib/sparse/crs.h"
#include "spkernels/mpi.h"
#include "tuner/workloads.h"

/* An entry and its mirror image. */
static bool holds_a_pair(const spki_block *block)
{
    const spki_crs *a = &block->a;
    for (int i = 0; i < a->rows; i++)
        for (int64_t k = a->ptr[i]; k < a->ptr[i + 1]; k++) {
            const int j = a->col[k] - block->first;
            if (j >= 0 && j < i && spki_find_entry(a, j, block->first + i) >= 0)
                return true;
        }
    return false;
}

static spk_status read_matrix(const char *path, matrix_file *file)
{
    spki_block block;
    spk_status status = spki_block_read(world, path, &block);
    if (status == SPK_OK) {
        const spki_crs *a = &block.a;
        file->own_rows = a->rows;
        file->rows = a->cols;
        file->entries = (int64_t)spki_fold_one(world, SPKI_SUM, (double)a->ptr[a->rows]);
        /* Nearly always soon found, which spares the ranks sending each other every entry. */
        if (spki_fold_one(world, SPKI_SUM, holds_a_pair(&block)) == 0)
            status = spki_block_compare_mirrors(world, &block, false, &file->mirrors);
    }
    if (status == SPK_OK)
        status = spki_block_to_matrix(world, &block, &file->a);
    spki_block_free(&block);
    return status;
}

static spk_status read_vectors(const char *path, int rows, int *count, double **values)
{
    return spk_mpi_array_read(MPI_COMM_WORLD, path, rows, count, values);
}

static spk_status write_vectors(const char *path, int rows, int count, const double *values)
{
    return spk_mpi_array_write(MPI_COMM_WORLD, path, rows, count, values);
}

static spk_status solve_system(const void *system, double *x, const iccg_options *options,
                               iccg_result *result)
{
    const spki_system_block *s = system;
    return iccg_mpi_solve(MPI_COMM_WORLD, s->rows, s->row_ptr, s->col, s->val, s->b, x, options,
                          result);
}

static spk_status run_model(int cells, const iccg_options *options)
{
    spki_system_block s;
    spk_status status = agree(spki_make_poisson_block(cells, world->rank, world->size, &s));
    if (status == SPK_OK)
        status = solve_model(
            &(model_rows){cells, s.rows, s.first_row, s.row_ptr[s.rows], &s, solve_system},
            options);
    spki_system_block_free(&s);
    return status;
}

const row_holder block_of_rows = {read_matrix, read_vectors, write_vectors, run_model};
