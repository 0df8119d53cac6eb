/* What the CG driver asks of a back end, which owns every vector. The driver sees scalars only.
 *
 * A back end keeps the iterate x in double. CG solves for a correction to it, in the working
 * precision; computing the true residual folds that correction in, and reloading hands the true
 * residual back to the recurrence. Right-hand sides are called columns.
 */
#ifndef SPKI_ICCG_BACKEND_H
#define SPKI_ICCG_BACKEND_H

#include <stdlib.h>

#include "kernels/iccg/passes.h"
#include "lib/iccg/factor.h"

enum { SPKI_MAX_BATCH = 32 };

typedef struct {
    int count;
    int column[SPKI_MAX_COLUMNS];
} spki_columns;

/* Norms are multiplied by a power of two that brings b near 1, so no square overflows. */
typedef struct {
    double norm; /* of r = b - A x */
    double
        scaled; /* of diag(A)^-1 r, which rows of huge entries cannot swamp; it has its own unit */
    double noise; /* the size of the rounding errors in `norm` */
} spki_residual;

typedef struct {
    spki_residual b;          /* once its part in the null space is gone */
    double unit;              /* the power of two */
    double removed;           /* that part */
    double undeclared;        /* as much of it as lies outside the declared null space */
    double undeclared_scaled; /* a lower bound on that over the diagonal, in the unit of b.scaled */
    struct {
        bool found, in_guess;
        int64_t row;
        double value;
    } not_finite;
} spki_rhs;

/* The power of two that brings a magnitude near 1. */
static inline double spki_unit_for(double largest)
{
    enum { SAFE_EXPONENT = 1000 };
    const int exponent = largest > 0 ? ilogb(largest) : 0;
    if (abs(exponent) > SAFE_EXPONENT)
        return ldexp(1, exponent > 0 ? -SAFE_EXPONENT : SAFE_EXPONENT);
    return ldexp(1, -exponent);
}

/* Completes `out`, whose unit and b are set, from the norms of the parts of b that lay in the
 * declared null space and in the rest of it. What is mere rounding error becomes zero. */
static inline void spki_note_removal(const spki_null_space *space, double declared, double rest,
                                     double scaled_unit, spki_rhs *out)
{
    out->removed = hypot(declared, rest);
    out->undeclared = space->constants_declared || rest < 1e-12 * declared ? 0 : rest;
    if (space->total_pieces > 0)
        out->undeclared_scaled = out->undeclared / out->unit / space->most_diagonal * scaled_unit;
    if (out->undeclared <= 4 * DBL_EPSILON * out->b.norm &&
        out->undeclared_scaled <= 4 * DBL_EPSILON * out->b.scaled)
        out->undeclared = out->undeclared_scaled = 0;
    if (out->b.norm <= 4 * DBL_EPSILON * out->removed)
        out->b = (spki_residual){0};
}

/* One iteration. */
typedef struct {
    double alpha; /* zero if the curvature was not positive, and then x has not moved */
    double rho;   /* r.(M^-1 r) after it, in a unit that is fixed for the column */
    double beta;  /* for the next direction; zero restarts the recurrence */
    double norm;  /* of the recurrence's residual, or negative if not measured */
} spki_step;

typedef struct spki_backend spki_backend;

/* Arrays that go with `columns` have one element for each of them, in order. */
typedef struct {
    /* Makes room for this many columns. The only call that allocates, with `refill`. */
    spk_status (*reserve)(spki_backend *self, int columns);

    /* `guess` may be NULL. Both arrays stay valid and unchanged until `finish`. */
    void (*start)(spki_backend *self, int column, const double *b, const double *guess,
                  spki_rhs *out);

    /* With `exact`, free of the rounding errors in its own sums. */
    void (*true_residual)(spki_backend *self, const spki_columns *columns, bool exact,
                          spki_residual out[]);

    /* Marks the current x as the one that `finish` returns. */
    void (*keep)(spki_backend *self, int column);

    /* Replaces the recurrence's residual with the last true one, and keeps the direction. */
    void (*reload)(spki_backend *self, const spki_columns *columns, double rho[]);

    /* Makes `steps` <= `batch` iterations, following on from each column's `last`. Step s of the
     * c-th column goes to out[s][c]. With `measure`, each has its norm. */
    void (*advance)(spki_backend *self, const spki_columns *columns, int steps, bool measure,
                    const spki_step last[], spki_step out[][SPKI_MAX_COLUMNS]);

    void (*finish)(spki_backend *self, int column, double *x);

    /* z = M^-1 r. */
    void (*precondition)(spki_backend *self, const double *r, double *z);

    /* Takes in the problem's new values and, unless `keep_factor`, the factor's. */
    spk_status (*refill)(spki_backend *self, bool keep_factor);

    void (*destroy)(spki_backend *self);
} spki_backend_ops;

struct spki_backend {
    const spki_backend_ops *ops;
    int batch;
    spk_status failure; /* a device may fail in any call, and then sets this and the message */

    /* What it runs, some of which it may have chosen itself. */
    iccg_layout layout;
    iccg_format format;
    iccg_form form;
    iccg_precision precision;
    int aggregates; /* of its coarse level */
};

/* Everything here outlives the back end. */
typedef struct {
    const spki_problem *problem;
    const spki_schedule *schedule;
    const spki_factor *factor;
    spki_isa isa;
} spki_setup;

/* `plan` names the layout, form and precision, and the format unless that is left to the back
 * end. */
spk_status spki_cpu_backend_create(const spki_setup *setup, const iccg_options *plan,
                                   spki_backend **out);

/* For a factor with no sweeps. */
spk_status spki_jacobi_backend_create(const spki_setup *setup, spki_backend **out);

#endif
