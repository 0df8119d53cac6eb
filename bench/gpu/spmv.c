/* SpMV beside each format and algorithm that cuSPARSE has. Products are replayed from a graph, so
 * that the host's cost of launching counts against nobody. */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bench/common/ours.h"
#include "bench/gpu/bench.h"

enum { PRODUCTS = 20, REPLAYS = 5 };

static const double ONE = 1, ZERO = 0;

typedef struct {
    const bench_settings *settings;
    const spki_system *s;
    int entries;
    double *x, *y; /* on the device */
    char best_name[32];
    double best;

    /* Whichever contender is running. */
    spk_matrix *ours;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t x_vector, y_vector;
    cusparseSpMVAlg_t algorithm;
    void *buffer;
    cusparseMatDescr_t general;
    int *block_ptr, *block_col;
    double *block_val;
} contest;

static void check_answer(const contest *c, const char *name)
{
    const spki_system *s = c->s;
    double *y = bench_alloc(s->n, sizeof *y);
    MUST(cudaMemcpy(y, c->y, (size_t)s->n * sizeof *y, cudaMemcpyDefault));
    for (int i = 0; i < s->n; i++) {
        double sum = 0, size = 0;
        for (int e = s->row_ptr[i]; e < s->row_ptr[i + 1]; e++) {
            sum += s->val[e] * s->b[s->col[e]];
            size += fabs(s->val[e] * s->b[s->col[e]]);
        }
        if (!(fabs(y[i] - sum) <= 1e-12 * size))
            errx(EXIT_FAILURE, "%s is wrong in row %d", name, i);
    }
    free(y);
}

static float replay(cudaGraphExec_t graph)
{
    cudaEvent_t began, ended;
    float milliseconds;
    MUST(cudaEventCreate(&began));
    MUST(cudaEventCreate(&ended));
    MUST(cudaGraphLaunch(graph, bench_stream));
    MUST(cudaEventRecord(began, bench_stream));
    for (int k = 0; k < REPLAYS; k++)
        MUST(cudaGraphLaunch(graph, bench_stream));
    MUST(cudaEventRecord(ended, bench_stream));
    MUST(cudaEventSynchronize(ended));
    MUST(cudaEventElapsedTime(&milliseconds, began, ended));
    MUST(cudaEventDestroy(began));
    MUST(cudaEventDestroy(ended));
    return milliseconds;
}

/* Microseconds for one product, in the best round. */
static double time_product(const contest *c, const char *name, void (*multiply)(const contest *))
{
    cudaGraph_t recorded;
    cudaGraphExec_t graph;
    multiply(c);
    MUST(cudaMemsetAsync(c->y, -1, (size_t)c->s->n * sizeof *c->y, bench_stream));
    MUST(cudaStreamBeginCapture(bench_stream, cudaStreamCaptureModeGlobal));
    for (int k = 0; k < PRODUCTS; k++)
        multiply(c);
    MUST(cudaStreamEndCapture(bench_stream, &recorded));
    MUST(cudaGraphInstantiateWithFlags(&graph, recorded, 0));
    double least = INFINITY;
    for (int round = 0; round < c->settings->rounds; round++)
        least = fmin(least, 1e3 * replay(graph) / (PRODUCTS * REPLAYS));
    MUST(cudaGraphExecDestroy(graph));
    MUST(cudaGraphDestroy(recorded));
    check_answer(c, name);
    if (c->settings->verbose)
        (void)printf("    %-16s %8.1f\n", name, least);
    return least;
}

/* ---- cuSPARSE ---- */

static void time_peer(contest *c, const char *name, void (*multiply)(const contest *))
{
    const double time = time_product(c, name, multiply);
    if (time < c->best) {
        c->best = time;
        (void)snprintf(c->best_name, sizeof c->best_name, "%s", name);
    }
}

#define OPERANDS(c)                                                                            \
    bench_cusparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &ONE, (c)->matrix, (c)->x_vector, &ZERO, \
        (c)->y_vector, CUDA_R_64F, (c)->algorithm

static void multiply_generic(const contest *c)
{
    MUST(cusparseSpMV(OPERANDS(c), c->buffer));
}

/* Uses up c->matrix, since preprocessing binds it to one algorithm. */
static void time_generic(contest *c, const char *name, cusparseSpMVAlg_t algorithm)
{
    size_t bytes;
    c->algorithm = algorithm;
    if (cusparseSpMV_bufferSize(OPERANDS(c), &bytes) == CUSPARSE_STATUS_SUCCESS) {
        c->buffer = bench_on_device(NULL, 1, bytes);
        (void)cusparseSpMV_preprocess(OPERANDS(c), c->buffer); /* not every format has it */
        time_peer(c, name, multiply_generic);
    } else {
        (void)printf("    (this cuSPARSE declines %s)\n", name);
    }
    MUST(cusparseDestroySpMat(c->matrix));
}

static void time_rows(contest *c)
{
    const spki_system *s = c->s;
    int *row_ptr = bench_on_device(s->row_ptr, s->n + 1, sizeof(int));
    int *col = bench_on_device(s->col, c->entries, sizeof(int));
    int *row = bench_on_device(NULL, c->entries, sizeof(int));
    double *val = bench_on_device(s->val, c->entries, sizeof(double));
    MUST(
        cusparseXcsr2coo(bench_cusparse, row_ptr, c->entries, s->n, row, CUSPARSE_INDEX_BASE_ZERO));
    for (int second = 0; second < 2; second++) {
        c->matrix = bench_csr(s->n, s->n, c->entries, row_ptr, col, val);
        time_generic(c, second ? "CSR, ALG2" : "CSR, ALG1",
                     second ? CUSPARSE_SPMV_CSR_ALG2 : CUSPARSE_SPMV_CSR_ALG1);
        MUST(cusparseCreateCoo(&c->matrix, s->n, s->n, c->entries, row, col, val,
                               CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
        time_generic(c, second ? "COO, ALG2" : "COO, ALG1",
                     second ? CUSPARSE_SPMV_COO_ALG2 : CUSPARSE_SPMV_COO_ALG1);
    }
}

static void time_slices(contest *c, int height)
{
    const spki_system *s = c->s;
    const int slices = (s->n + height - 1) / height;
    int *start = bench_alloc(slices + 1, sizeof *start);
    for (int i = 0; i < s->n; i++) {
        const int end = start[i / height] + (s->row_ptr[i + 1] - s->row_ptr[i]) * height;
        start[i / height + 1] = end > start[i / height + 1] ? end : start[i / height + 1];
    }
    const int slots = start[slices];
    int *col = memset(bench_alloc(slots, sizeof *col), -1, (size_t)slots * sizeof *col);
    double *val = bench_alloc(slots, sizeof *val);
    for (int i = 0; i < s->n; i++) {
        for (int e = s->row_ptr[i], at = start[i / height] + i % height; e < s->row_ptr[i + 1];
             e++, at += height) {
            col[at] = s->col[e];
            val[at] = s->val[e];
        }
    }
    MUST(cusparseCreateSlicedEll(&c->matrix, s->n, s->n, c->entries, slots, height,
                                 bench_on_device(start, slices + 1, sizeof *start),
                                 bench_on_device(col, slots, sizeof *col),
                                 bench_on_device(val, slots, sizeof *val), CUSPARSE_INDEX_32I,
                                 CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    char name[32];
    (void)snprintf(name, sizeof name, "SELL-%d", height);
    time_generic(c, name, CUSPARSE_SPMV_SELL_ALG1);
    free(start);
    free(col);
    free(val);
}

static void multiply_blocks(const contest *c)
{
    MUST(cusparseDbsrmv(bench_cusparse, CUSPARSE_DIRECTION_ROW, CUSPARSE_OPERATION_NON_TRANSPOSE,
                        c->s->n / 3, c->s->n / 3, c->entries / 9, &ONE, c->general, c->block_val,
                        c->block_ptr, c->block_col, 3, c->x, &ZERO, c->y));
}

/* For a matrix of full 3x3 blocks. */
static void time_blocks(contest *c)
{
    const spki_system *s = c->s;
    const int nodes = s->n / 3, count = c->entries / 9;
    int *ptr = bench_alloc(nodes + 1, sizeof *ptr), *col = bench_alloc(count, sizeof *col);
    double *val = bench_alloc(c->entries, sizeof *val);
    for (int i = 0; i < s->n; i++) {
        ptr[i / 3 + 1] = s->row_ptr[i / 3 * 3 + 3] / 9;
        for (int e = s->row_ptr[i], k = 0; e < s->row_ptr[i + 1]; e++, k++) {
            col[ptr[i / 3] + k / 3] = s->col[e] / 3;
            val[9 * (ptr[i / 3] + k / 3) + i % 3 * 3 + k % 3] = s->val[e];
        }
    }
    c->block_ptr = bench_on_device(ptr, nodes + 1, sizeof *ptr);
    c->block_col = bench_on_device(col, count, sizeof *col);
    c->block_val = bench_on_device(val, c->entries, sizeof *val);
    MUST(cusparseCreateMatDescr(&c->general));
    time_peer(c, "BSR, bsrmv", multiply_blocks);
    MUST(cusparseDestroyMatDescr(c->general));
    MUST(cusparseCreateBsr(&c->matrix, nodes, nodes, count, 3, 3, c->block_ptr, c->block_col,
                           c->block_val, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                           CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F, CUSPARSE_ORDER_ROW));
    time_generic(c, "BSR", CUSPARSE_SPMV_ALG_DEFAULT);
    free(ptr);
    free(col);
    free(val);
}

static void time_peers(contest *c, bool has_blocks)
{
    const int kept = bench_blocks();
    c->x_vector = bench_vector(c->s->n, c->x);
    c->y_vector = bench_vector(c->s->n, c->y);
    time_rows(c);
    for (int height = 32; height <= 512; height *= 4) {
        bench_release(kept);
        time_slices(c, height);
    }
    if (has_blocks)
        time_blocks(c);
    MUST(cusparseDestroyDnVec(c->x_vector));
    MUST(cusparseDestroyDnVec(c->y_vector));
}

/* ---- This library ---- */

static void multiply_ours(const contest *c)
{
    bench_require(spk_spmv(c->ours, 1, c->x, 0, c->y));
}

void bench_spmv(const bench_settings *settings, const bench_problem *problem, void *data)
{
    (void)data;
    const spki_system *s = &problem->system;
    contest c = {.settings = settings, .s = s, .entries = s->row_ptr[s->n], .best = INFINITY};
    c.x = bench_on_device(s->b, s->n, sizeof *c.x);
    c.y = bench_on_device(NULL, s->n, sizeof *c.y);
    bench_require(spk_matrix_from_crs(s->n, s->n, s->row_ptr, s->col, s->val, &c.ours));
    const char *name;
    for (int v = 0; settings->verbose && (name = spk_variant_name("spmv", v)); v++)
        if (strncmp(name, "gpu-", 4) == 0 && spk_matrix_set_variant(c.ours, name) == SPK_OK)
            (void)time_product(&c, name, multiply_ours);
    spk_spmv_plan plan;
    bench_require(spk_matrix_set_device(c.ours, SPK_DEVICE_GPU));
    bench_require(spk_spmv_prepare(c.ours, &plan));
    const double ours = time_product(&c, "the default", multiply_ours);
    spk_matrix_destroy(c.ours);
    if (!settings->ours_only)
        time_peers(&c, problem->elastic_nodes[0] > 0);
    (void)printf("%-12s %10d  %-13s %6.1f %6.1f", problem->name, c.entries, plan.variant + 4, ours,
                 (double)plan.bytes / c.entries);
    if (!settings->ours_only)
        (void)printf("   %-15s %7.1f %5.2fx", c.best_name, c.best, c.best / ours);
    (void)puts("");
    bench_release(0);
}
