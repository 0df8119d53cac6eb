/* Conjugate gradients with incomplete Cholesky preconditioners, for symmetric systems A x = b that
 * are positive or negative definite, or singular and semidefinite.
 *
 * SPK_OK means that the residual b - A x, recomputed from the caller's matrix, meets the tolerance.
 * After SPK_NOT_CONVERGED and SPK_STOPPED, x is the last iterate; after SPK_STAGNATED, the best;
 * after SPK_INCONSISTENT, the least-squares solution. After any other status x is untouched.
 */
#ifndef SPKERNELS_ICCG_H
#define SPKERNELS_ICCG_H

#include <stdint.h>

#include "matrix.h"
#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The order of elimination, which decides both convergence and parallelism. */
typedef enum iccg_ordering {
    ICCG_ORDER_AUTO = 0,
    ICCG_ORDER_NATURAL,    /* "natural": the caller's numbering */
    ICCG_ORDER_MC,         /* "mc": multicolour, in about `colors` colours */
    ICCG_ORDER_CM,         /* "cm": Cuthill-McKee levels */
    ICCG_ORDER_RCM,        /* "rcm": the same, reversed */
    ICCG_ORDER_CMRCM,      /* "cmrcm": RCM levels dealt cyclically to `colors` colours */
    ICCG_ORDER_SUBDOMAINS, /* "subdomains": one for each thread, with separators between them */
    ICCG_ORDER_PIPELINE,   /* "pipeline": two subdomains, each a wavefront of tiles */
    ICCG_ORDER_BMC         /* "bmc": block multicolour, vectorised across the blocks of a colour */
} iccg_ordering;

/* Where rows lie in memory. It does not change the preconditioner. */
typedef enum iccg_layout {
    ICCG_LAYOUT_AUTO = 0,
    ICCG_LAYOUT_COALESCED, /* "coalesced": each colour is contiguous */
    ICCG_LAYOUT_SEQUENTIAL /* "sequential": each thread's rows are contiguous */
} iccg_layout;

/* The preconditioner. */
typedef enum iccg_factor {
    ICCG_FACTOR_AUTO = 0,
    ICCG_FACTOR_IC0,  /* "ic0": L D L^T on the pattern of A */
    ICCG_FACTOR_DIC,  /* "dic": only the diagonal differs from A */
    ICCG_FACTOR_SSOR, /* "ssor": symmetric Gauss-Seidel, which cannot break down */
    ICCG_FACTOR_RMIC, /* "rmic": DIC with `relaxation` of the dropped fill moved to the diagonal */
    ICCG_FACTOR_JACOBI,  /* "jacobi": diagonal scaling alone */
    ICCG_FACTOR_ICT,     /* "ict": keeps the fill above `drop_tolerance`, and cannot break down */
    ICCG_FACTOR_ICK,     /* "ick": L D L^T with the fill up to `fill_level` */
    ICCG_FACTOR_BDIC,    /* "bdic": DIC on 3x3 blocks, for a matrix with three unknowns a node */
    ICCG_FACTOR_DEFLATED /* "deflated": DIC, with smooth errors left to a coarse level */
} iccg_factor;

/* How the triangular sweeps store the factor. */
typedef enum iccg_format {
    ICCG_FORMAT_AUTO = 0,
    ICCG_FORMAT_CRS,       /* "crs": compressed rows */
    ICCG_FORMAT_ELL,       /* "ell": rows padded to one length */
    ICCG_FORMAT_SELL,      /* "sell": slices one vector high, with 16-bit column offsets */
    ICCG_FORMAT_SELL_RUNS, /* "sell-runs": slices that load runs of consecutive columns directly */
    ICCG_FORMAT_PANEL      /* "panel": slices stored dense over the columns that their rows share */
} iccg_format;

/* How an iteration applies the matrix and the preconditioner. */
typedef enum iccg_form {
    ICCG_FORM_AUTO = 0,
    ICCG_FORM_PLAIN,    /* "plain": two sweeps and a product with A */
    ICCG_FORM_EISENSTAT /* "eisenstat": the sweeps alone, if the factor's off-diagonals are A's */
} iccg_form;

/* Of the iterations. The residual that decides the status is always in double. */
typedef enum iccg_precision {
    ICCG_PRECISION_AUTO = 0,
    ICCG_PRECISION_DOUBLE, /* "double" */
    ICCG_PRECISION_MIXED   /* "mixed": single-precision iterations, corrected in double */
} iccg_precision;

/* Why a solve ended. */
typedef enum iccg_stop {
    ICCG_STOP_ERROR = 0, /* the status says which */
    ICCG_STOP_RTOL,      /* this and the next two: that tolerance was met */
    ICCG_STOP_ATOL,
    ICCG_STOP_REDUCTION,
    ICCG_STOP_MAX_ITERATIONS, /* with SPK_NOT_CONVERGED */
    ICCG_STOP_STAGNATION,     /* with SPK_STAGNATED */
    ICCG_STOP_MONITOR         /* with SPK_STOPPED */
} iccg_stop;

/* Called on the caller's thread with the first residual (iteration 0) and after each iteration,
 * for each right-hand side (counted from 0). `residual` is ||r|| / ||b|| by CG's recurrence. A
 * non-zero return stops that right-hand side. */
typedef int (*iccg_monitor)(void *data, int rhs, int iteration, double residual);

/* Zero means the default everywhere: start from `iccg_options options = {0}`. */
typedef struct iccg_options {
    /* Each solve reads these. It ends once ||b - A x|| is at most the largest of rtol ||b||, atol
     * and reduction ||b - A x0||. If all three are zero, rtol is 1e-8. */
    double rtol, atol, reduction;
    int min_iterations;    /* unless rounding leaves nothing to iterate on */
    int max_iterations;    /* default: 10 n, and at least 10,000 */
    int use_initial_guess; /* start from x; otherwise x is output only */
    int history_length;    /* the room in `history` for each right-hand side */
    double *history;       /* [rhs * history_length + iteration] gets what a monitor would see */
    iccg_monitor monitor;
    void *monitor_data;

    /* Set-up reads these. */
    int threads; /* the most to use; default: OpenMP's, and fewer on a small problem */
    /* 1 gives the same bits on any number of threads, from parts that depend on the matrix alone.
     * A larger value names the number of parts, which is the most threads that can work. */
    int reproducible;
    iccg_ordering ordering;
    iccg_layout layout;
    iccg_factor factor;
    iccg_format format;
    iccg_form form;
    iccg_precision precision;
    int colors;            /* for the MC and CM-RCM orderings; default 20 */
    int fill_level;        /* for IC(k); default 1 */
    double relaxation;     /* for RMIC, up to 1; default: chosen from the matrix */
    double drop_tolerance; /* for ICT, relative to the diagonal, up to 1; default 0.003 */

    /* A declared null space is removed from b, where an undeclared one makes b inconsistent. */
    const double *null_space; /* null_vectors vectors of length n, one after another; copied */
    int null_vectors;
    int null_constants; /* declares the constants on each connected part whose rows sum to zero */

    spk_device device;

    int64_t reserved[12];
} iccg_options;

/* Every member is set by every call, whatever its status. */
typedef struct iccg_result {
    spk_status status;
    iccg_stop stop;
    int iterations;
    int replans;             /* how often this solve moved to a stronger plan */
    double residual;         /* the true ||b - A x|| / ||b||; NaN if x was not written */
    double initial_residual; /* the same for the starting x */
    double removed;          /* the norm of b's part in the null space, over ||b|| */
    double condition;        /* of the preconditioned matrix, estimated from below; 0 if unknown */

    /* What was chosen. */
    iccg_ordering ordering;
    iccg_layout layout;
    iccg_factor factor;
    iccg_format format;
    iccg_form form;
    iccg_precision precision;
    int colors; /* or levels; 0 for an ordering that has neither */
    int stages; /* of independent work; each of an iteration's two sweeps meets a barrier a stage */
    int threads;
    int tuned;          /* a tuning record had a part in the choice */
    int aggregates;     /* the unknowns of the coarse level; 0 if there is none */
    int null_dimension; /* null vectors found or declared */
    spk_device device;
    double shift; /* the factor is that of A + shift diag(A), after a pivot failed */
    double relaxation;
    double balance; /* the mean thread's work over the busiest's, summed over the stages */

    double setup_seconds, solve_seconds; /* set-up is the latest analysis or refactoring */
    int64_t reserved[12];
} iccg_result;

/* Solves A x = b for A in compressed rows: the full matrix or either triangle. row_ptr starts at 0
 * or 1, and so do the columns, independently. b and x may be one array. `options` and `result` may
 * be NULL. */
spk_status iccg_solve(int n, const int *row_ptr, const int *col, const double *val, const double *b,
                      double *x, const iccg_options *options, iccg_result *result);

/* A solver that keeps its analysis, factor and workspace from one solve to the next. */
typedef struct iccg_solver iccg_solver;

/* Analyses and factors `a`, which holds the full matrix or either triangle. The solver shares the
 * matrix rather than copying it; the two may be destroyed in either order. */
spk_status iccg_create(spk_matrix *a, const iccg_options *options, iccg_solver **out);

/* After spk_matrix_set_values(): factors the new values, reusing the analysis. If the caller makes
 * neither this call nor the next, the next solve refactors. */
spk_status iccg_refactor(iccg_solver *solver);

/* After spk_matrix_set_values(): solves with the new values and the old preconditioner. */
spk_status iccg_keep_factor(iccg_solver *solver);

/* Solves A x = b; b and x may be one array. NULL options stand for those given to iccg_create().
 * Others replace all that a solve reads, use_initial_guess included. Allocates only to move to a
 * stronger plan, which the solver then keeps. */
spk_status iccg_run(iccg_solver *solver, const double *b, double *x, const iccg_options *options,
                    iccg_result *result);

/* Solves for `count` right-hand sides, column j at b + j ldb, sharing each pass over the matrix.
 * `results` is NULL or has `count` elements. Returns the status of the first column that failed.
 * The workspace grows on the first call with more columns than before. */
spk_status iccg_run_many(iccg_solver *solver, int count, const double *b, int ldb, double *x,
                         int ldx, const iccg_options *options, iccg_result *results);

/* Times other plans on this solver's matrix, and keeps the fastest for the life of the solver. It
 * aims to spend at most a quarter of the time of `expected_solves` solves, and does nothing if that
 * is too little. Options that were named stay as they are. `b` is a typical right-hand side, or
 * NULL. The result is also saved in the first folder of SPK_TUNE_PATH, if that is set. */
spk_status iccg_tune(iccg_solver *solver, const double *b, int expected_solves);

/* z = M^-1 r, for callers with their own Krylov method; M has no coarse level. r and z may be one
 * array. */
spk_status iccg_precondition(iccg_solver *solver, const double *r, double *z);

/* Fills in what was chosen, and the set-up time, without solving. */
spk_status iccg_get_plan(const iccg_solver *solver, iccg_result *result);

/* Accepts NULL. */
void iccg_destroy(iccg_solver *solver);

/* Sets an option by name, as in iccg_options_choose(&options, "ordering", "cmrcm"). The tables are
 * "ordering", "layout", "factor", "format", "form", "precision" and "device", and each accepts
 * "auto". */
spk_status iccg_options_choose(iccg_options *options, const char *table, const char *name);

#ifdef __cplusplus
}
#endif

#endif
