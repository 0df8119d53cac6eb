/* CG on cuSPARSE's IC(0) and triangular solves, given every advantage that a user could arrange:
 * page-locked arrays, pooled memory, scalars on the device, and, off the clock, its lower triangle
 * cut out and its rows sorted by colour. */
#define DISABLE_CUSPARSE_DEPRECATED /* IC(0) and the colouring have no successors */

#include <cublas_v2.h>
#include <math.h>

#include "bench/gpu/bench.h"
#include "bench/gpu/updates.h"
#include "lib/core/clock.h"

static const double ONE = 1, ZERO = 0, TOLERANCE = 1e-8;
#define AS_IT_IS CUSPARSE_OPERATION_NON_TRANSPOSE

typedef struct {
    int n, entries;
    int *row_ptr, *col;
    double *val;
} rows;

typedef struct {
    cusparseOperation_t operation;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t from, to;
    cusparseSpSVDescr_t analysis;
} sweep;

enum { X, R, Y, Z, P, Q, VECTORS };

typedef struct {
    int n;
    cublasHandle_t blas;
    double *v[VECTORS];
    cusparseDnVecDescr_t vector[VECTORS];
    cusparseSpMatDescr_t a;
    void *buffer;
    sweep forward, backward;
} solver;

static void *page_locked(int64_t count, size_t size)
{
    void *block;
    MUST(cudaMallocHost(&block, (size_t)count * size));
    return block;
}

static rows upload(const spki_system *s)
{
    const int entries = s->row_ptr[s->n];
    return (rows){s->n, entries, bench_on_device(s->row_ptr, s->n + 1, sizeof(int)),
                  bench_on_device(s->col, entries, sizeof(int)),
                  bench_on_device(s->val, entries, sizeof(double))};
}

/* Fills in the order, and returns the seconds that cuSPARSE took. */
static double order_by_color(const spki_system *s, cusparseMatDescr_t general, int *order)
{
    const rows a = upload(s);
    int colors, *color = bench_on_device(NULL, s->n, sizeof(int));
    int *its_order = bench_on_device(NULL, s->n, sizeof(int));
    cusparseColorInfo_t info;
    MUST(cusparseCreateColorInfo(&info));
    MUST(cudaStreamSynchronize(bench_stream));
    const double began = spki_seconds();
    MUST(cusparseDcsrcolor(bench_cusparse, s->n, a.entries, general, a.val, a.row_ptr, a.col, &ONE,
                           &colors, color, its_order, info));
    MUST(cudaStreamSynchronize(bench_stream));
    const double seconds = spki_seconds() - began;
    MUST(cudaMemcpy(order, its_order, (size_t)s->n * sizeof *order, cudaMemcpyDefault));
    MUST(cusparseDestroyColorInfo(info));
    bench_release(0);
    return seconds;
}

/* Taking the rows in their new order and writing them as columns leaves each row sorted. */
static spki_system arrange(const spki_system *s, const int *order, bool lower_only)
{
    const int n = s->n, entries = s->row_ptr[n];
    spki_system out = {n, page_locked(n + 1, sizeof(int)), page_locked(entries, sizeof(int)),
                       page_locked(entries, sizeof(double)), page_locked(n, sizeof(double))};
    int *rank = bench_alloc(n, sizeof *rank), *next = bench_alloc(n, sizeof *next);
    for (int k = 0; k < n; k++)
        rank[order[k]] = k;
    out.row_ptr[0] = 0;
    for (int k = 0; k < n; k++) {
        out.b[k] = s->b[order[k]];
        out.row_ptr[k + 1] = next[k] = out.row_ptr[k];
        for (int e = s->row_ptr[order[k]]; e < s->row_ptr[order[k] + 1]; e++)
            out.row_ptr[k + 1] += !lower_only || rank[s->col[e]] <= k;
    }
    for (int k = 0; k < n; k++) {
        for (int e = s->row_ptr[order[k]]; e < s->row_ptr[order[k] + 1]; e++) {
            const int row = rank[s->col[e]];
            if (lower_only && row < k)
                continue;
            out.col[next[row]] = k;
            out.val[next[row]++] = s->val[e];
        }
    }
    free(rank);
    free(next);
    return out;
}

static void factor(const rows *l, cusparseMatDescr_t general)
{
    csric02Info_t info;
    int bytes;
    MUST(cusparseCreateCsric02Info(&info));
    MUST(cusparseDcsric02_bufferSize(bench_cusparse, l->n, l->entries, general, l->val, l->row_ptr,
                                     l->col, info, &bytes));
    void *buffer = bench_on_device(NULL, bytes, 1);
    MUST(cusparseDcsric02_analysis(bench_cusparse, l->n, l->entries, general, l->val, l->row_ptr,
                                   l->col, info, CUSPARSE_SOLVE_POLICY_USE_LEVEL, buffer));
    MUST(cusparseDcsric02(bench_cusparse, l->n, l->entries, general, l->val, l->row_ptr, l->col,
                          info, CUSPARSE_SOLVE_POLICY_USE_LEVEL, buffer));
    MUST(cusparseDestroyCsric02Info(info));
}

static rows transpose(const rows *l)
{
    const rows u = {l->n, l->entries, bench_on_device(NULL, l->n + 1, sizeof(int)),
                    bench_on_device(NULL, l->entries, sizeof(int)),
                    bench_on_device(NULL, l->entries, sizeof(double))};
    size_t bytes;
#define TRANSPOSING                                                                              \
    bench_cusparse, l->n, l->n, l->entries, l->val, l->row_ptr, l->col, u.val, u.row_ptr, u.col, \
        CUDA_R_64F, CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_CSR2CSC_ALG1
    MUST(cusparseCsr2cscEx2_bufferSize(TRANSPOSING, &bytes));
    MUST(cusparseCsr2cscEx2(TRANSPOSING, bench_on_device(NULL, 1, bytes)));
    return u;
}

#define SWEEPING(s)                                                                    \
    bench_cusparse, (s)->operation, &ONE, (s)->matrix, (s)->from, (s)->to, CUDA_R_64F, \
        CUSPARSE_SPSV_ALG_DEFAULT, (s)->analysis
#define MULTIPLYING(cg)                                                                           \
    bench_cusparse, AS_IT_IS, &ONE, (cg)->a, (cg)->vector[P], &ZERO, (cg)->vector[Q], CUDA_R_64F, \
        CUSPARSE_SPMV_CSR_ALG1

static void analyse(sweep *s, const rows *t, cusparseFillMode_t fill)
{
    size_t bytes;
    s->matrix = bench_csr(t->n, t->n, t->entries, t->row_ptr, t->col, t->val);
    MUST(cusparseSpMatSetAttribute(s->matrix, CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill));
    MUST(cusparseSpSV_createDescr(&s->analysis));
    MUST(cusparseSpSV_bufferSize(SWEEPING(s), &bytes));
    MUST(cusparseSpSV_analysis(SWEEPING(s), bench_on_device(NULL, 1, bytes)));
}

static void set_up(solver *cg, const spki_system *whole, const spki_system *lower,
                   cusparseMatDescr_t general, bool transposes)
{
    const rows a = upload(whole), l = upload(lower);
    for (int k = 0; k < VECTORS; k++) {
        cg->v[k] = bench_on_device(k == R ? whole->b : NULL, a.n, sizeof(double));
        cg->vector[k] = bench_vector(a.n, cg->v[k]);
    }
    MUST(cudaMemsetAsync(cg->v[X], 0, (size_t)a.n * sizeof(double), bench_stream));
    size_t bytes;
    cg->a = bench_csr(a.n, a.n, a.entries, a.row_ptr, a.col, a.val);
    MUST(cusparseSpMV_bufferSize(MULTIPLYING(cg), &bytes));
    cg->buffer = bench_on_device(NULL, 1, bytes);
    MUST(cusparseSpMV_preprocess(MULTIPLYING(cg), cg->buffer));
    factor(&l, general);
    const rows u = transposes ? transpose(&l) : l;
    cg->forward = (sweep){.operation = AS_IT_IS, .from = cg->vector[R], .to = cg->vector[Y]};
    cg->backward = (sweep){.operation = transposes ? AS_IT_IS : CUSPARSE_OPERATION_TRANSPOSE,
                           .from = cg->vector[Y],
                           .to = cg->vector[Z]};
    analyse(&cg->forward, &l, CUSPARSE_FILL_MODE_LOWER);
    analyse(&cg->backward, &u, transposes ? CUSPARSE_FILL_MODE_UPPER : CUSPARSE_FILL_MODE_LOWER);
}

/* The host waits for the norm only every fourth iteration. */
static int iterate(const solver *cg, double deadline)
{
    double *rho = bench_on_device(NULL, 4, sizeof *rho), *curvature = rho + 2, *square = rho + 3;
    double *const *v = cg->v, first = 0, now = 0;
    for (int k = 0;; k++) {
        if (k % 4 == 0) {
            MUST(cublasDdot(cg->blas, cg->n, v[R], 1, v[R], 1, square));
            MUST(cudaMemcpyAsync(&now, square, sizeof now, cudaMemcpyDefault, bench_stream));
            MUST(cudaStreamSynchronize(bench_stream));
            first = k == 0 ? now : first;
            if (!(now > TOLERANCE * TOLERANCE * first) || spki_seconds() > deadline)
                return k;
        }
        MUST(cusparseSpSV_solve(SWEEPING(&cg->forward)));
        MUST(cusparseSpSV_solve(SWEEPING(&cg->backward)));
        MUST(cublasDdot(cg->blas, cg->n, v[R], 1, v[Z], 1, rho + k % 2));
        bench_new_direction(bench_stream, cg->n, rho + k % 2, k ? rho + 1 - k % 2 : NULL, v[Z],
                            v[P]);
        MUST(cusparseSpMV(MULTIPLYING(cg), cg->buffer));
        MUST(cublasDdot(cg->blas, cg->n, v[P], 1, v[Q], 1, curvature));
        bench_take_step(bench_stream, cg->n, rho + k % 2, curvature, v[P], v[Q], v[X], v[R]);
    }
}

static void tear_down(const solver *cg, spki_system arranged[2])
{
    const sweep *const sweeps[] = {&cg->forward, &cg->backward};
    for (int k = 0; k < 2; k++) {
        MUST(cusparseSpSV_destroyDescr(sweeps[k]->analysis));
        MUST(cusparseDestroySpMat(sweeps[k]->matrix));
        MUST(cudaFreeHost(arranged[k].row_ptr));
        MUST(cudaFreeHost(arranged[k].col));
        MUST(cudaFreeHost(arranged[k].val));
        MUST(cudaFreeHost(arranged[k].b));
    }
    for (int k = 0; k < VECTORS; k++)
        MUST(cusparseDestroyDnVec(cg->vector[k]));
    MUST(cusparseDestroySpMat(cg->a));
    bench_release(0);
}

static cublasHandle_t blas_handle(void)
{
    static cublasHandle_t handle;
    if (!handle) {
        MUST(cublasCreate(&handle));
        MUST(cublasSetStream(handle, bench_stream));
        MUST(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    }
    return handle;
}

bench_outcome bench_peer_solve(const spki_system *s, bench_peer_plan plan, double give_up)
{
    solver cg = {.n = s->n, .blas = blas_handle()};
    cusparseMatDescr_t general;
    MUST(cusparseCreateMatDescr(&general));
    int *order = bench_alloc(s->n, sizeof *order);
    for (int i = 0; i < s->n; i++)
        order[i] = i;
    const double coloring = plan.colored ? order_by_color(s, general, order) : 0;
    spki_system arranged[] = {arrange(s, order, false), arrange(s, order, true)};
    double *x = arranged[1].b;

    const double began = spki_seconds() - coloring;
    set_up(&cg, &arranged[0], &arranged[1], general, plan.transposes);
    bench_outcome outcome = {.iterations = iterate(&cg, began + give_up)};
    MUST(cudaMemcpy(x, cg.v[X], (size_t)s->n * sizeof *x, cudaMemcpyDefault));
    outcome.seconds = spki_seconds() - began;

    /* It stops on the recurrence's residual, which the true one may exceed a little. */
    if (!(spki_system_residual(&arranged[0], x) <= 2 * TOLERANCE))
        outcome.seconds = INFINITY;
    tear_down(&cg, arranged);
    MUST(cusparseDestroyMatDescr(general));
    free(order);
    return outcome;
}
