#include "bench/gemm/contenders.h"

#include <string.h>

#include "lib/core/memory.h"

#define FROM_CONDA(package) "conda-forge's " package ", and BLAS=its folder"
static const bench_runner OURS = {.program = "gemm_spkernels"};
static const bench_runner OPENBLAS = {"gemm_openblas", FROM_CONDA("openblas"), .uses_mpi = false};
static const bench_runner BLIS = {"gemm_blis", FROM_CONDA("blis"), .uses_mpi = false};
static const bench_runner XSMM = {"gemm_xsmm", FROM_CONDA("libxsmm 2"), .uses_mpi = false};
static const bench_runner MKL = {"gemm_mkl", "conda-forge's mkl-devel, and MKL=its folder",
                                 .uses_mpi = false};

static const struct {
    bench_column column;
    const bench_runner *runner;
    const char *method;
} PEERS[] = {{BENCH_OPENBLAS, &OPENBLAS, "call"}, {BENCH_BLIS, &BLIS, "widest"},
             {BENCH_BLIS, &BLIS, "avx2"},         {BENCH_MKL, &MKL, "call"},
             {BENCH_MKL, &MKL, "batch"},          {BENCH_MKL, &MKL, "as-intel"},
             {BENCH_MKL, &MKL, "as-intel batch"}, {BENCH_XSMM, &XSMM, "call"},
             {BENCH_XSMM_KERNEL, &XSMM, "kernel"}};

const char *bench_column_name(bench_column column)
{
    static const char *const names[BENCH_COLUMNS] = {"spkernels", "OpenBLAS", "BLIS",    "MKL",
                                                     "libxsmm",   "plan",     "xsmm-jit"};
    return names[column];
}

static bench_entrant entrant(bench_column column, const bench_runner *runner, const char *method,
                             int cores)
{
    return (bench_entrant){column,
                           {bench_column_name(column), runner, .method = method, .cores = cores}};
}

int bench_gemm_entrants(const bench_settings *settings, bool batches, bool prepared,
                        bench_entrant entrants[BENCH_MOST_ENTRANTS])
{
    /* This library gets all the cores, and must decide for itself how many to use. */
    int count = 0;
    const char *choices = settings->choices;
    entrants[count++] = entrant(BENCH_OURS, &OURS, "call", settings->cores);
    if (prepared && !batches)
        entrants[count++] = entrant(BENCH_PLAN, &OURS, choices ? choices : "", settings->cores);

    const bench_runner *missing = NULL;
    for (int i = 0; !settings->ours_only && i < SPKI_COUNT(PEERS); i++) {
        const bench_runner *runner = PEERS[i].runner;
        if (runner == missing || bench_mention_if_missing(runner)) {
            missing = runner;
            continue;
        }
        if ((!batches && strstr(PEERS[i].method, "batch")) ||
            (!prepared && PEERS[i].column == BENCH_XSMM_KERNEL))
            continue;
        entrants[count++] = entrant(PEERS[i].column, runner, PEERS[i].method, 1);
        if (settings->cores > 1 && (batches || runner != &XSMM))
            entrants[count++] = entrant(PEERS[i].column, runner, PEERS[i].method, settings->cores);
    }
    return count;
}

bool bench_gemm_suits(const bench_settings *settings, const bench_entrant *entrant,
                      const bench_gemm_shape *shape)
{
    if (entrant->contender.runner == &XSMM &&
        bench_gemm_flops(shape) > BENCH_GEMM_LARGE * bench_gemm_count(shape))
        return false;
    return entrant->contender.cores == settings->cores ||
           bench_gemm_flops(shape) <= BENCH_GEMM_LARGE;
}
