/* Sparse products and solves, beside the loops that a user would write. */
#include "bench/calls/calls.h"
#include "bench/common/ours.h"
#include "bench/driver/launch.h"

enum { MANY = 4 };

static const spki_system *const s = &bench_system;
static iccg_solver *solver;
static double *many;

/* y = A x, and returns x'y. */
static double multiply(const double *x, double *y)
{
    double dot = 0;
    for (int i = 0; i < s->n; i++) {
        double sum = 0;
        for (int k = s->row_ptr[i]; k < s->row_ptr[i + 1]; k++)
            sum += s->val[k] * x[s->col[k]];
        dot += x[i] * (y[i] = sum);
    }
    return dot;
}

static spk_status plain_product(void)
{
    (void)multiply(s->b, bench_x);
    return SPK_OK;
}

/* Conjugate gradients with diagonal scaling. */
static spk_status plain_cg(void)
{
    const int n = s->n;
    double *x = bench_x, *r = bench_alloc(4 * (int64_t)n, sizeof *r), *p = r + n, *q = p + n;
    double *scale = q + n, rho = 0, squares = 0;
    for (int i = 0; i < n; i++) {
        for (int k = s->row_ptr[i]; k < s->row_ptr[i + 1]; k++)
            scale[i] = s->col[k] == i ? 1 / s->val[k] : scale[i];
        x[i] = 0, r[i] = s->b[i], p[i] = scale[i] * r[i];
        rho += r[i] * p[i], squares += r[i] * r[i];
    }
    for (const double goal = BENCH_RTOL * BENCH_RTOL * squares; squares > goal;) {
        const double alpha = rho / multiply(p, q), old_rho = rho;
        rho = squares = 0;
        for (int i = 0; i < n; i++) {
            x[i] += alpha * p[i], r[i] -= alpha * q[i];
            rho += r[i] * scale[i] * r[i], squares += r[i] * r[i];
        }
        const double beta = rho / old_rho;
        for (int i = 0; i < n; i++)
            p[i] = scale[i] * r[i] + beta * p[i];
    }
    free(r);
    return SPK_OK;
}

static void with_solver(int edge)
{
    bench_set_up_matrix(edge);
    bench_require(iccg_create(bench_a, NULL, &solver));
    many = bench_alloc((int64_t)2 * MANY * s->n, sizeof *many);
    for (int i = 0; i < MANY * s->n; i++)
        many[i] = s->b[i / MANY] + i % 7;
}

static spk_status spmv(void)
{
    return spk_spmv(bench_a, 1, s->b, 0, bench_x);
}

static spk_status spmv_fortran(void)
{
    return bench_fortran_spmv ? bench_fortran_spmv(bench_a, s->b, bench_x) : SPK_UNSUPPORTED;
}

static spk_status solve(void)
{
    return iccg_solve(s->n, s->row_ptr, s->col, s->val, s->b, bench_x, NULL, NULL);
}

static spk_status solve_fortran(void)
{
    return bench_fortran_solve
               ? bench_fortran_solve(s->n, s->row_ptr, s->col, s->val, s->b, bench_x)
               : SPK_UNSUPPORTED;
}

static spk_status create(void)
{
    const spk_status status = iccg_create(bench_a, NULL, &solver);
    iccg_destroy(solver);
    return status;
}

static spk_status refactor(void)
{
    return iccg_refactor(solver);
}

static spk_status keep_factor(void)
{
    const spk_status status = spk_matrix_set_values(bench_a, s->val);
    return status == SPK_OK ? iccg_keep_factor(solver) : status;
}

static spk_status precondition(void)
{
    return iccg_precondition(solver, s->b, bench_x);
}

static spk_status run(void)
{
    return iccg_run(solver, s->b, bench_x, NULL, NULL);
}

static spk_status run_many(void)
{
    return iccg_run_many(solver, MANY, many, s->n, many + (size_t)MANY * (size_t)s->n, s->n, NULL,
                         NULL);
}

static double one_product(void)
{
    return bench_seconds_of(plain_product);
}

static double one_cg(void)
{
    return bench_seconds_of(plain_cg);
}

static double single_runs(void)
{
    return MANY * bench_seconds_of(run);
}

static double spmv_from_c(void)
{
    return bench_seconds_of(spmv);
}

static double solve_from_c(void)
{
    return bench_seconds_of(solve);
}

const bench_public_call bench_solves[] = {
    {"spmv", bench_set_up_matrix, spmv, "plain product", one_product},
    {"spmv-fortran", bench_set_up_matrix, spmv_fortran, "from C", spmv_from_c},
    {"iccg_solve", bench_set_up_system, solve, "plain CG", one_cg},
    {"iccg_solve-fortran", bench_set_up_system, solve_fortran, "from C", solve_from_c},
    {"iccg_create", bench_set_up_matrix, create, "plain product", one_product},
    {"iccg_refactor", with_solver, refactor, "plain product", one_product},
    {"iccg_keep_factor", with_solver, keep_factor, "plain product", one_product},
    {"iccg_precondition", with_solver, precondition, "plain product", one_product},
    {"iccg_run", with_solver, run, "plain CG", one_cg},
    {"iccg_run_many", with_solver, run_many, "4 of iccg_run", single_runs},
    {0}};
