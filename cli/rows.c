/* One process holds every row. */
#include "cli/rows.h"

#include "lib/io/market.h"
#include "spkernels/io.h"
#include "tuner/workloads.h"

static spk_status read_matrix(const char *path, matrix_file *file)
{
    spk_matrix_info info;
    spk_status status = spk_matrix_read(path, &file->a);
    if (status == SPK_OK)
        status = spk_matrix_get_info(file->a, &info);
    if (status == SPK_OK)
        status = spki_name_file(spki_check_square(info.rows, info.cols), path, "standard input");
    if (status != SPK_OK)
        return status;
    file->own_rows = file->rows = info.rows;
    file->entries = info.entries;
    if (!spki_has_mirrored_pair(file->a))
        file->mirrors = spki_compare_mirrors(file->a, false);
    return SPK_OK;
}

static spk_status read_vectors(const char *path, int length, int *count, double **values)
{
    int rows, cols;
    const spk_status status = spk_array_read(path, &rows, &cols, values);
    if (status != SPK_OK)
        return status;
    return spki_name_file(spki_count_vectors(rows, cols, length, count), path, "standard input");
}

static spk_status solve_system(const void *system, double *x, const iccg_options *options,
                               iccg_result *result)
{
    const spki_system *s = system;
    return iccg_solve(s->n, s->row_ptr, s->col, s->val, s->b, x, options, result);
}

static spk_status run_model(int cells, const iccg_options *options)
{
    spki_system s;
    spk_status status = spki_make_poisson(&(spki_grid){.nx = cells, .ny = cells, .nz = cells}, &s);
    if (status == SPK_OK)
        status =
            solve_model(&(model_rows){cells, s.n, 0, s.row_ptr[s.n], &s, solve_system}, options);
    spki_system_free(&s);
    return status;
}

static const row_holder all_rows = {read_matrix, read_vectors, spk_array_write, run_model};

const row_holder *rows_held = &all_rows;
