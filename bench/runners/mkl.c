/* MKL's inspector-executor product, told to expect many calls. The methods are "general",
 * "symmetric" (one triangle is read) and "blocks" (3x3). */
#include <err.h>
#include <mkl_service.h>
#include <mkl_spblas.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/runners/runner.h"

enum { EXPECTED_CALLS = 1000000 };

typedef struct {
    const bench_exchange *problem;
    sparse_matrix_t matrix;
    struct matrix_descr kind;
} adapter;

static void require(sparse_status_t status)
{
    if (status != SPARSE_STATUS_SUCCESS)
        errx(EXIT_FAILURE, "MKL returned status %d", (int)status);
}

static void multiply(void *data)
{
    const adapter *self = data;
    require(mkl_sparse_d_mv(SPARSE_OPERATION_NON_TRANSPOSE, 1, self->matrix, self->kind,
                            self->problem->in, 0, self->problem->out));
}

bench_call bench_adapter_open(const bench_exchange *problem, const char *method)
{
    static adapter self;
    self.problem = problem;
    self.kind = (struct matrix_descr){.type = strcmp(method, "symmetric") == 0
                                                  ? SPARSE_MATRIX_TYPE_SYMMETRIC
                                                  : SPARSE_MATRIX_TYPE_GENERAL,
                                      .mode = SPARSE_FILL_MODE_UPPER,
                                      .diag = SPARSE_DIAG_NON_UNIT};

    /* MKL works on a copy of its own, which may lie on huge pages as the exchange does not. */
    sparse_matrix_t view;
    require(mkl_sparse_d_create_csr(&view, SPARSE_INDEX_BASE_ZERO, problem->task->rows,
                                    problem->task->cols, problem->row_ptr, problem->row_ptr + 1,
                                    problem->col, problem->val));
    if (strcmp(method, "blocks") == 0)
        require(mkl_sparse_convert_bsr(view, 3, SPARSE_LAYOUT_ROW_MAJOR,
                                       SPARSE_OPERATION_NON_TRANSPOSE, &self.matrix));
    else
        require(mkl_sparse_convert_csr(view, SPARSE_OPERATION_NON_TRANSPOSE, &self.matrix));
    require(mkl_sparse_destroy(view));

    require(mkl_sparse_set_mv_hint(self.matrix, SPARSE_OPERATION_NON_TRANSPOSE, self.kind,
                                   EXPECTED_CALLS));
    require(mkl_sparse_set_memory_hint(self.matrix, SPARSE_MEMORY_AGGRESSIVE));
    require(mkl_sparse_optimize(self.matrix));
    return (bench_call){.run = multiply, .data = &self};
}

void bench_adapter_close(const bench_exchange *problem, void *data)
{
    const adapter *self = data;
    MKLVersion version;
    mkl_get_version(&version);
    (void)snprintf(problem->outcome->note, sizeof problem->outcome->note,
                   "MKL %d.%d, %d thr, kernels for %s", version.MajorVersion, version.UpdateVersion,
                   mkl_get_max_threads(), version.Processor);
    require(mkl_sparse_destroy(self->matrix));
}
