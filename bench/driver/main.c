/* bench: runs the sections named on the command line. docs/benchmarks.md gives the method. */
#include <err.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

#include "bench/common/ours.h"
#include "bench/driver/report.h"
#include "bench/sections/sections.h"
#include "lib/core/clock.h"
#include "lib/core/machine.h"
#include "lib/core/memory.h"

typedef struct {
    const char *name;
    void (*run)(const bench_settings *settings);
    const char *title;
    bool on_request; /* too slow to run unless it is named */
} section;

static const section SECTIONS[] = {
    {"model", bench_model, "the model problem, against PETSc's ICC", false},
    {"large", bench_large, "large systems, against the best peer, multigrid included", false},
    {"real", bench_real, "real systems, against the best of PETSc's and Eigen's CG", false},
    {"spmv-large", bench_spmv_large, "y = A x on the large systems, against the best peer", false},
    {"spmv-real", bench_spmv_real, "y = A x on real matrices, against the best peer", false},
    {"hard", bench_hard, "hard inputs that concern speed or need a real matrix", false},
    {"handle", bench_handle, "refactoring, several right-hand sides and reproducibility", false},
    {"files", bench_files, "reading and writing Matrix Market files, against SciPy", false},
    {"memory", bench_memory, "the peak memory of a solve, against the matrix in CRS", false},
    {"scaling", bench_scaling, "set-up and one iteration, from 10^6 to 10^7 rows", false},
    {"stages", bench_stages, "each ordering's stages, barriers and balance at 64 threads", false},
    {"plans", bench_plans, "the automatic plan, against the best of all plans", false},
    {"searches", bench_searches, "each search on recorded times, with a fifth of them", false},
    {"limits", bench_limits, "the machine's FMA peak and streaming bandwidth", false},
    {"regions", bench_regions, "what a settled region adds to a call, in C and Fortran", false},
    {"profiler", bench_profiler, "what the profiler costs, off and on", false},
    {"himeno", bench_himeno, "Jacobi sweeps, against sweep and copy", false},
    {"stress", bench_stress, "the stress update alone, against the memory bandwidth", false},
    {"stress-variants", bench_stress_variants, "each of its variants, likewise", false},
    {"gemm-small", bench_gemm_small, "dense products from 4 to 32, against each peer", false},
    {"gemm-medium", bench_gemm_medium, "33 to 128 and skinny, against the best peer", false},
    {"gemm-large", bench_gemm_large, "1000 and up, against the best peer and the peak", false},
    {"gemm-sweep", bench_gemm_sweep, "1 to 2048 and random shapes, in every transpose", false},
    {"gemm-batch", bench_gemm_batch, "strided batches, against batch calls and loops", false},
    {"wave", bench_wave, "the wave propagator, against Devito and the published passes", false},
    {"mpi", bench_mpi, "ICCG on ranks, against threads and PETSc's block ICC", false},
    {"mpi-wave", bench_mpi_wave, "waves on ranks, against threads", false},
    {"gemm", bench_gemm, "the dense products that --shape lists (only if named)", true},
    {"calls", bench_calls, "every public call, at three sizes (only if named)", true},
    {"directives", bench_directives, "translated loops, against -O3 (only if named)", true},
    {"tuning", bench_tuning, "tunes on unseen problems, and the next too (only if named)", true},
    {"bad-defaults", bench_bad_defaults, "a tune from the worst defaults (only if named)", true},
    {"searches-record", bench_searches_record, "records the --tables anew (only if named)", true},
    {"multigrid", bench_multigrid, "against BoomerAMG alone, at any --size (only if named)", true},
    {"direct", bench_direct, "real systems, against CHOLMOD (only if named)", true},
    {"plans-real", bench_plans_real, "the same on the matrices from files (only if named)", true},
};

static void list_sections(void)
{
    (void)puts("Sections:");
    for (int i = 0; i < SPKI_COUNT(SECTIONS); i++)
        (void)printf("  %-17s %s\n", SECTIONS[i].name, SECTIONS[i].title);
}

static const section *find_section(const char *name)
{
    for (int i = 0; i < SPKI_COUNT(SECTIONS); i++)
        if (strcmp(SECTIONS[i].name, name) == 0)
            return &SECTIONS[i];
    errx(EXIT_FAILURE, "no section is called '%s'; see bench --help", name);
}

static void run_section(const section *s, const bench_settings *settings)
{
    (void)printf("\n== %s: %s\n", s->name, s->title);
    const double start = spki_seconds();
    s->run(settings);
    (void)printf("(took %.0f s)\n", spki_seconds() - start);
}

int main(int argc, char **argv)
{
    bench_settings settings;
    const int first = bench_read_settings(argc, argv, list_sections, &settings);
    for (int i = first; i < argc; i++)
        (void)find_section(argv[i]);

    spki_isa isa;
    bench_require(spki_choose_isa(&isa));
    omp_set_num_threads(settings.cores);
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    (void)printf("libspkernels %s with %s kernels, on %d cores of %s\n", spk_version(),
                 spki_isa_name(isa), settings.cores, spki_cpu_model());

    for (int i = first; i < argc; i++)
        run_section(find_section(argv[i]), &settings);
    for (int i = 0; first == argc && i < SPKI_COUNT(SECTIONS); i++)
        if (!SECTIONS[i].on_request)
            run_section(&SECTIONS[i], &settings);
    if (bench_fault_count() > 0)
        errx(EXIT_FAILURE, "faults found: %d", bench_fault_count());
    return EXIT_SUCCESS;
}
