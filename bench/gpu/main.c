#include <err.h>
#include <stdio.h>
#include <string.h>

#include "bench/common/ours.h"
#include "bench/gpu/bench.h"
#include "lib/core/machine.h"
#include "lib/core/memory.h"
#include "spkernels/cuda.h"

cudaStream_t bench_stream;
cusparseHandle_t bench_cusparse;

static void *blocks[64];
static int block_count;

static const struct {
    const char *name, *summary, *heading;
    bench_visitor *visit;                        /* for each sparse problem */
    void (*run)(const bench_settings *settings); /* or once */
} sections[] = {
    {"spmv", "one product, with x and y on the device",
     "problem         entries  ours            us  B/entry   cuSPARSE's best      us  ratio",
     bench_spmv, NULL},
    {"iccg", "set-up plus solve, from arrays on the host to x on the host",
     "problem            rows  set-up   solve   total ms   its    IC(0) ms   its  ratio"
     "  coloured ms   its  ratio",
     bench_iccg, NULL},
    {"himeno", "a Jacobi sweep and a call of 20, as shares of the copy rate",
     "size  sweep us  GFLOP/s  of copy   call ms  of copy  from host ms  plan", NULL, bench_himeno},
    {"wave", "a step of the elastic wave, by the least bytes that it must move",
     "grid           variant                   tile   Mcells/s    GB/s  copy GB/s  share", NULL,
     bench_wave},
};

void bench_must(int error, const char *call)
{
    if (error != 0)
        errx(EXIT_FAILURE, "%s failed with status %d", call, error);
}

void *bench_on_device(const void *host, int64_t count, size_t size)
{
    MUST(block_count == SPKI_COUNT(blocks));
    void **block = &blocks[block_count++];
    MUST(cudaMallocAsync(block, (size_t)count * size + 1, bench_stream));
    if (host)
        MUST(cudaMemcpyAsync(*block, host, (size_t)count * size, cudaMemcpyDefault, bench_stream));
    return *block;
}

int bench_blocks(void)
{
    return block_count;
}

void bench_release(int keep)
{
    while (block_count > keep)
        MUST(cudaFreeAsync(blocks[--block_count], bench_stream));
}

cusparseDnVecDescr_t bench_vector(int n, double *values)
{
    cusparseDnVecDescr_t vector;
    MUST(cusparseCreateDnVec(&vector, n, values, CUDA_R_64F));
    return vector;
}

cusparseSpMatDescr_t bench_csr(int rows, int cols, int entries, int *row_ptr, int *col, double *val)
{
    cusparseSpMatDescr_t matrix;
    MUST(cusparseCreateCsr(&matrix, rows, cols, entries, row_ptr, col, val, CUSPARSE_INDEX_32I,
                           CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    return matrix;
}

static void list_sections(void)
{
    (void)puts("Sections:");
    for (int k = 0; k < SPKI_COUNT(sections); k++)
        (void)printf("  %-16s  %s\n", sections[k].name, sections[k].summary);
}

/* The peer's memory comes from a pool that is never trimmed, so it pays nothing to allocate. */
static void open_device(const bench_settings *settings)
{
    struct cudaDeviceProp device;
    cudaMemPool_t pool;
    int version;
    MUST(cudaGetDeviceProperties(&device, 0));
    MUST(cudaDeviceGetDefaultMemPool(&pool, 0));
    MUST(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &(uint64_t){UINT64_MAX}));
    MUST(cudaStreamCreateWithFlags(&bench_stream, cudaStreamNonBlocking));
    MUST(cusparseCreate(&bench_cusparse));
    MUST(cusparseSetStream(bench_cusparse, bench_stream));
    MUST(cusparseGetVersion(bench_cusparse, &version));
    spk_cuda_set_stream(bench_stream);
    (void)printf("%s, CUDA %d, cuSPARSE %d; host: %s, %d cores\n", device.name, CUDART_VERSION,
                 version, spki_cpu_model(), settings->cores);
}

int main(int argc, char **argv)
{
    bench_settings settings;
    const int first = bench_read_settings(argc, argv, list_sections, &settings);
    unsigned wanted = first == argc ? ~0U : 0;
    for (int i = first, k; i < argc; i++, wanted |= 1U << k)
        for (k = 0; strcmp(argv[i], sections[k].name) != 0;)
            if (++k == SPKI_COUNT(sections))
                errx(EXIT_FAILURE, "there is no section '%s'; see --help", argv[i]);
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    bench_require(spk_cuda_enable());
    open_device(&settings);
    for (int k = 0; k < SPKI_COUNT(sections); k++) {
        if (!(wanted >> k & 1))
            continue;
        (void)printf("\n%s: %s\n%s\n", sections[k].name, sections[k].summary, sections[k].heading);
        if (sections[k].run)
            sections[k].run(&settings);
        else
            bench_visit_problems(&settings, BENCH_LARGE, sections[k].visit, NULL);
    }
    return EXIT_SUCCESS;
}
