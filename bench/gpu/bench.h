/* The GPU benchmark: this library beside cuSPARSE, in one process and on one stream. */
#ifndef BENCH_GPU_BENCH_H
#define BENCH_GPU_BENCH_H

#include <cuda_runtime_api.h>
#include <cusparse.h>

#include "bench/driver/problems.h"

extern cudaStream_t bench_stream;
extern cusparseHandle_t bench_cusparse;

/* Exits unless a call to CUDA, cuSPARSE or cuBLAS succeeds. */
#define MUST(call) bench_must((int)(call), #call)
void bench_must(int error, const char *call);

/* Device memory, holding a copy of `host` unless that is NULL. */
void *bench_on_device(const void *host, int64_t count, size_t size);

/* How many blocks it has given. bench_release() frees all but the first `keep`. */
void bench_release(int keep);
int bench_blocks(void);

cusparseDnVecDescr_t bench_vector(int n, double *values);
cusparseSpMatDescr_t bench_csr(int rows, int cols, int entries, int *row_ptr, int *col,
                               double *val);

bench_visitor bench_spmv, bench_iccg;
void bench_himeno(const bench_settings *settings);
void bench_wave(const bench_settings *settings);

typedef struct {
    bool colored;    /* reordered by cusparseDcsrcolor() */
    bool transposes; /* stores L^T, rather than solving with L transposed */
} bench_peer_plan;

typedef struct {
    double seconds; /* infinite if it failed or gave up */
    int iterations;
} bench_outcome;

/* CG on cuSPARSE's IC(0), from the host's arrays to x on the host. */
bench_outcome bench_peer_solve(const spki_system *s, bench_peer_plan plan, double give_up);

#endif
