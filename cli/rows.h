/* What `solve` and `poisson` do differently when the rows are spread over ranks. */
#ifndef SPK_CLI_ROWS_H
#define SPK_CLI_ROWS_H

#include <stdint.h>

#include "lib/io/symmetry.h"
#include "spkernels/iccg.h"

typedef struct {
    spk_matrix *a; /* the caller's to destroy, after a failure too */
    int own_rows, rows;
    int64_t entries;
    spki_mirrors mirrors; /* may be left empty if some entry has a mirror image */
} matrix_file;

/* `rows` counts those that this process holds. */
typedef struct {
    spk_status (*read_matrix)(const char *path, matrix_file *file);
    spk_status (*read_vectors)(const char *path, int rows, int *count, double **values);
    spk_status (*write_vectors)(const char *path, int rows, int count, const double *values);

    /* Makes this process's rows of the model problem, and passes them to solve_model(). */
    spk_status (*run_model)(int cells, const iccg_options *options);
} row_holder;

/* Holds every row, unless main() says otherwise. */
extern const row_holder *rows_held;

typedef struct {
    int cells, count;
    int64_t first, entries;
    const void *system;
    spk_status (*solve)(const void *system, double *x, const iccg_options *options,
                        iccg_result *result);
} model_rows;

spk_status solve_model(const model_rows *model, const iccg_options *options);

#endif
