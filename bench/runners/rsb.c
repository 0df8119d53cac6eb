/* librsb's product after its autotuner, on one triangle if the matrix is symmetric. */
#include <err.h>
#include <rsb.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/runners/runner.h"

static const double ONE = 1, ZERO = 0;
static const double TUNING_SECONDS = 0.01; /* for each layout tried */
enum { TUNING_ROUNDS = 2 };

typedef struct {
    const bench_exchange *problem;
    struct rsb_mtx_t *matrix;
} adapter;

static void require(rsb_err_t status)
{
    if (status != RSB_ERR_NO_ERROR) {
        (void)rsb_perror(NULL, status);
        exit(EXIT_FAILURE);
    }
}

static void multiply(void *data)
{
    const adapter *self = data;
    require(rsb_spmv(RSB_TRANSPOSITION_N, &ONE, self->matrix, self->problem->in, 1, &ZERO,
                     self->problem->out, 1));
}

static struct rsb_mtx_t *assemble(const bench_exchange *p)
{
    const bench_task *task = p->task;
    const rsb_flags_t flags =
        RSB_FLAG_DEFAULT_RSB_MATRIX_FLAGS | (task->symmetric ? RSB_FLAG_LOWER_SYMMETRIC : 0);
    int *row = calloc((size_t)task->entries, sizeof *row);
    int *col = calloc((size_t)task->entries, sizeof *col);
    double *val = calloc((size_t)task->entries, sizeof *val);
    if (!row || !col || !val)
        errx(EXIT_FAILURE, "out of memory");
    int count = 0;
    for (int i = 0; i < task->rows; i++)
        for (int k = p->row_ptr[i]; k < p->row_ptr[i + 1]; k++)
            if (!task->symmetric || p->col[k] <= i) {
                row[count] = i;
                col[count] = p->col[k];
                val[count++] = p->val[k];
            }
    rsb_err_t status = RSB_ERR_NO_ERROR;
    struct rsb_mtx_t *matrix =
        rsb_mtx_alloc_from_coo_const(val, row, col, count, RSB_NUMERICAL_TYPE_DOUBLE, task->rows,
                                     task->cols, 1, 1, flags, &status);
    require(status);
    free(row);
    free(col);
    free(val);
    return matrix;
}

bench_call bench_adapter_open(const bench_exchange *problem, const char *method)
{
    (void)method;
    static adapter self;
    require(rsb_lib_init(RSB_NULL_INIT_OPTIONS));
    self = (adapter){.problem = problem, .matrix = assemble(problem)};
    require(rsb_tune_spmm(&self.matrix, NULL, NULL, TUNING_ROUNDS, TUNING_SECONDS,
                          RSB_TRANSPOSITION_N, &ONE, NULL, 1, RSB_FLAG_WANT_COLUMN_MAJOR_ORDER,
                          problem->in, problem->task->cols, &ZERO, problem->out,
                          problem->task->rows));
    return (bench_call){.run = multiply, .data = &self};
}

void bench_adapter_close(const bench_exchange *problem, void *data)
{
    const adapter *self = data;
    (void)snprintf(problem->outcome->note, sizeof problem->outcome->note, "librsb %s",
                   RSB_LIBRSB_VER_STRING);
    (void)rsb_mtx_free(self->matrix);
    require(rsb_lib_exit(RSB_NULL_EXIT_OPTIONS));
}
