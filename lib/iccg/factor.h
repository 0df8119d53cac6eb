/* Incomplete factors M = (D + F) D^-1 (D + F^T), with F strictly lower in the order of elimination.
 * They are computed in double, in the caller's numbering, and know nothing of formats. */
#ifndef SPKI_ICCG_FACTOR_H
#define SPKI_ICCG_FACTOR_H

#include "kernels/isa.h"
#include "lib/iccg/problem.h"
#include "lib/ordering/schedule.h"

typedef struct spki_factor spki_factor;

/* One try at the factor of A + shift diag(A). */
typedef struct {
    const spki_problem *problem;
    const spki_schedule *schedule;
    spki_factor *factor;
    double shift;
    atomic_bool broke_down;
} spki_attempt;

typedef struct {
    const char *name;
    bool keeps_off_diagonals; /* F is A's own triangle, so Eisenstat's form is legal */
    bool is_deflated;         /* the back end adds a coarse level */
    bool has_no_sweeps;       /* F is empty */

    /* The bytes that each row leaves in `work` for its later neighbours. */
    size_t legacy;

    /* Sets the pattern and takes workspace; optional. */
    spk_status (*analyse)(spki_attempt *attempt);

    /* NULL if the pattern follows the values. Then `analyse` finds both, and new values need a new
     * factor. */
    void (*eliminate)(void *attempt, int part, spki_range ranks);
} spki_factor_method;

struct spki_factor {
    const spki_factor_method *method;
    const spki_crs *entries; /* F and F^T, in no order within a row; the diagonal is ignored */
    double *scale;           /* 1 / sqrt|d_i|, with the sign of d_i */
    spki_isa isa;
    int fill_level;
    double relaxation, drop_tolerance;
    double shift;         /* that the pivots needed */
    bool fell_to_ssor;    /* no small shift would do */
    spki_crs own;         /* `entries`, if those are not A's */
    int64_t *first_later; /* in each row of `own` */
    int64_t reach;        /* no entry of `own` is further from the diagonal */
    double *work;
    int64_t work_per_part;
    spki_crs block; /* the matrix less its entries between ranks, if the factor cannot span them */
};

extern const spki_factor_method spki_factor_ic0, spki_factor_dic, spki_factor_ssor,
    spki_factor_rmic, spki_factor_jacobi, spki_factor_ict, spki_factor_ick, spki_factor_bdic,
    spki_factor_deflated;

/* Whether F has A's entries between ranks. Otherwise each rank factors its own block. */
static inline bool spki_spans_ranks(const spki_factor_method *method)
{
    return method->keeps_off_diagonals;
}

/* The caller frees the factor, after a failure too. */
spk_status spki_factor_create(spki_factor *factor, const spki_factor_method *method,
                              const iccg_options *plan, spki_isa isa, const spki_problem *problem,
                              const spki_schedule *schedule);

/* Factors the problem's current values. Never fails: a failed pivot leads to a shift, or to
 * SSOR. */
void spki_factor_compute(spki_factor *factor, const spki_problem *problem,
                         const spki_schedule *schedule);

/* The last resort: SSOR, on whatever pattern the factor has. */
void spki_fall_to_ssor(spki_attempt *attempt);

void spki_factor_free(spki_factor *factor);

/* Gives the factor the matrix's pattern, and room for values of its own. */
spk_status spki_copy_pattern(spki_attempt *attempt);

/* The two phases of incomplete Cholesky on the factor's own pattern, which includes the
 * matrix's. */
spk_status spki_ic_analyse(spki_attempt *attempt);
void spki_ic_eliminate(void *context, int part, spki_range ranks);

/* Whether at least half of the rows come in threes that share their columns. */
bool spki_has_blocks(const spki_crs *a);

/* Whether three rows all touch each other. If none do, IC(0) is DIC. */
bool spki_has_triangle(const spki_crs *graph, int parts);

/* The pivot to use for a row whose diagonal has magnitude `size`, noting a breakdown. The last
 * pivot of a singular piece may vanish harmlessly, as no row is divided by it. */
static inline double spki_accept_pivot(spki_attempt *attempt, double pivot, double size,
                                       bool has_later)
{
    /* A shift that only just succeeds leaves pivots near zero, and a useless factor. */
    const double least = (0.5 * attempt->shift + 1e-10) * size;
    if (pivot > least)
        return pivot;
    if (has_later || !(pivot > -least))
        atomic_store_explicit(&attempt->broke_down, true, memory_order_relaxed);
    return size;
}

#endif
