/* The sections that race other libraries, and the settings that each peer gets. */
#include <stdio.h>

#include "bench/driver/contest.h"
#include "bench/sections/sections.h"

static const bench_runner PETSC = {"petsc", "libpetsc-real-dev", .uses_mpi = true};
static const bench_runner EIGEN = {"eigen", "libeigen3-dev", .uses_mpi = false};
static const bench_runner RSB = {"rsb", "librsb-dev", .uses_mpi = false};
static const bench_runner MKL = {"mkl", "conda-forge's mkl-devel, and MKL=its folder",
                                 .uses_mpi = false};
static const bench_runner LOOP = {"loop", "make bench-programs", .uses_mpi = false};

static bool is_symmetric(const bench_problem *problem)
{
    return problem->symmetric;
}

static bool is_elastic(const bench_problem *problem)
{
    return problem->elastic_nodes[0] > 0;
}

static bool is_unstructured(const bench_problem *problem)
{
    return problem->unstructured;
}

/* Small enough that one core might beat several. */
static bool is_small(const bench_problem *problem)
{
    return problem->system.row_ptr[problem->system.n] < 100000;
}

/* hypre's advice for three dimensions, with one sweep down and one up: PETSc's default of a
 * symmetric sweep each way took longer on these problems. */
#define BOOMER_OPTIONS                                                                  \
    "-pc_type hypre -pc_hypre_boomeramg_coarsen_type HMIS -pc_hypre_boomeramg_P_max 4 " \
    "-pc_hypre_boomeramg_interp_type ext+i -pc_hypre_boomeramg_agg_nl 1 "               \
    "-pc_hypre_boomeramg_strong_threshold 0.5 -pc_hypre_boomeramg_no_CF "               \
    "-pc_hypre_boomeramg_relax_type_down l1-Gauss-Seidel "                              \
    "-pc_hypre_boomeramg_relax_type_up backward-l1-Gauss-Seidel"

static const bench_contender ICC = {"icc", &PETSC, .method = "-pc_type icc", .cores = 1};
static const bench_contender ICC_RCM = {"icc-rcm", &PETSC,
                                        .method = "-pc_type icc -pc_factor_mat_ordering_type rcm",
                                        .applies = is_unstructured, .cores = 1};
static const bench_contender BLOCK_ICC = {"block-icc", &PETSC,
                                          .method = "-pc_type bjacobi -sub_pc_type icc"};
static const bench_contender JACOBI = {"jacobi", &PETSC, .method = "-pc_type jacobi"};
static const bench_contender SERIAL_JACOBI = {"serial jacobi", &PETSC, .method = "-pc_type jacobi",
                                              .applies = is_small, .cores = 1};
static const bench_contender BOOMER = {"boomeramg", &PETSC, .method = BOOMER_OPTIONS};
static const bench_contender GAMG = {"gamg", &PETSC, .method = "-pc_type gamg"};
static const bench_contender CHOLMOD = {
    "cholmod", &PETSC, .method = "-pc_type cholesky -pc_factor_mat_solver_type cholmod",
    .cores = 1};
static const bench_contender EIGEN_JACOBI = {"eigen-jacobi", &EIGEN, .method = "jacobi"};
static const bench_contender EIGEN_IC = {"eigen-ic", &EIGEN, .method = "ic"};
static const bench_contender EIGEN_IC_AMD = {"eigen-ic-amd", &EIGEN, .method = "ic-amd"};

static const bench_contender *const PRODUCT_PEERS[] = {
    &(bench_contender){"loop", &LOOP, .method = "parallel"},
    &(bench_contender){"serial loop", &LOOP, .method = "serial", .applies = is_small},
    &(bench_contender){"mkl", &MKL, .method = "general"},
    &(bench_contender){"mkl-symmetric", &MKL, .method = "symmetric", .applies = is_symmetric},
    &(bench_contender){"mkl-blocks", &MKL, .method = "blocks", .applies = is_elastic},
    &(bench_contender){"eigen", &EIGEN, .method = NULL},
    &(bench_contender){"librsb", &RSB, .method = NULL},
    NULL};

static void race(const bench_settings *settings, int families, bench_job job,
                 const bench_contender *const *peers)
{
    const bench_contender ours = bench_ours("default", &settings->options);
    bench_contest contest = {
        .job = job, .ours = (const bench_contender *[]){&ours, NULL}, .peers = peers};
    bench_contest_run(settings, families, &contest);
}

void bench_model(const bench_settings *settings)
{
    const iccg_options classic = {.factor = ICCG_FACTOR_IC0,
                                  .precision = ICCG_PRECISION_DOUBLE,
                                  .ordering = ICCG_ORDER_CMRCM,
                                  .colors = 20};
    const bench_contender textbook = bench_ours("textbook IC(0)", &classic);
    const bench_contender automatic = bench_ours("default", &settings->options);
    bench_contest contest = {.job = BENCH_SOLVE,
                             .ours = (const bench_contender *[]){&textbook, &automatic, NULL},
                             .peers = (const bench_contender *[]){&BLOCK_ICC, &ICC, NULL},
                             .patient = true};
    bench_contest_begin(settings, &contest);
    bench_visit_problem(settings, BENCH_GENERATED, "poisson", bench_contest_play, &contest);
}

void bench_large(const bench_settings *settings)
{
    race(settings, BENCH_LARGE, BENCH_SOLVE,
         (const bench_contender *[]){&BOOMER, &BLOCK_ICC, &GAMG, &JACOBI, &ICC, &ICC_RCM,
                                     &EIGEN_JACOBI, &EIGEN_IC, NULL});
}

void bench_real(const bench_settings *settings)
{
    race(settings, BENCH_SPD, BENCH_SOLVE,
         (const bench_contender *[]){&EIGEN_JACOBI, &EIGEN_IC, &EIGEN_IC_AMD, &BLOCK_ICC, &JACOBI,
                                     &SERIAL_JACOBI, &ICC, NULL});
}

void bench_multigrid(const bench_settings *settings)
{
    race(settings, BENCH_GENERATED, BENCH_SOLVE, (const bench_contender *[]){&BOOMER, NULL});
}

void bench_direct(const bench_settings *settings)
{
    race(settings, BENCH_SPD, BENCH_SOLVE, (const bench_contender *[]){&CHOLMOD, NULL});
}

static void count_iterations(const bench_settings *settings, const bench_problem *problem,
                             void *data)
{
    bench_contender ours = *(const bench_contender *)data;
    const bench_arena arena = bench_arena_open(settings, problem, BENCH_SOLVE);
    for (ours.threads = 1; ours.threads <= 16; ours.threads *= 2) {
        const bench_outcome outcome = bench_launch(&arena, &ours, 0);
        if (bench_expect_done(problem->name, &outcome))
            (void)printf("%5d %10d  %s\n", ours.threads, outcome.iterations, outcome.note);
    }
    bench_arena_close(&arena);
}

void bench_mpi(const bench_settings *settings)
{
    static const bench_runner runner = {.program = "mpi_solve", .uses_mpi = true};
    if (bench_mention_if_missing(&runner))
        return;
    bench_contender ranks = {.name = "ranks", .runner = &runner, .options = settings->options};
    const bench_contender threads = bench_ours("threads", &settings->options);
    bench_contest contest = {.job = BENCH_SOLVE,
                             .ours = (const bench_contender *[]){&ranks, NULL},
                             .peers = (const bench_contender *[]){&threads, NULL}};
    bench_contest_run(settings, BENCH_LARGE, &contest);
    if (!bench_is_selected(settings, "poisson"))
        return;
    contest.peers = (const bench_contender *[]){&BLOCK_ICC, NULL};
    bench_contest_begin(settings, &contest);
    bench_visit_problem(settings, BENCH_GENERATED, "poisson", bench_contest_play, &contest);
    (void)puts("ranks iterations  plan");
    bench_visit_problem(settings, BENCH_GENERATED, "poisson", count_iterations, &ranks);
}

void bench_spmv_large(const bench_settings *settings)
{
    race(settings, BENCH_LARGE, BENCH_MULTIPLY, PRODUCT_PEERS);
}

void bench_spmv_real(const bench_settings *settings)
{
    race(settings, BENCH_SPD | BENCH_GENERAL, BENCH_MULTIPLY, PRODUCT_PEERS);
}
