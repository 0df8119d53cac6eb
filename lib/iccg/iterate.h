/* The CPU back end's double-precision side: b, x and the true residual, in the caller's numbering
 * and on the caller's matrix, so that nothing done for speed can touch the verdict. */
#ifndef SPKI_ICCG_ITERATE_H
#define SPKI_ICCG_ITERATE_H

#include "lib/iccg/backend.h"

/* Each part's sums are kept on the stack. */
enum { SPKI_MOST_SUMMED_PARTS = 128 };

static inline int spki_summed_parts(const spki_problem *problem)
{
    return problem->parts < SPKI_MOST_SUMMED_PARTS ? problem->parts : SPKI_MOST_SUMMED_PARTS;
}

typedef struct {
    const double *b;
    const double *x, *kept; /* NULL for zero */
    const double *residual;
    double unit, scaled_unit;
    double gain; /* brings |diag(A)|^-1/2 residual to a norm of 1 */
    double *x_room[2], *residual_room, *b_room;
} spki_iterate;

spk_status spki_iterate_allocate(spki_iterate *it, int32_t n);

/* Between the caller's vectors, which hold the own rows alone, and the local numbering. */
double *spki_import_rows(const spki_problem *problem, const double *callers, double *local);
void spki_export_rows(const spki_problem *problem, const double *local, double *callers);

void spki_iterate_start(spki_iterate *it, const spki_problem *problem, const double *b,
                        const double *guess, spki_rhs *out);

/* Where the next x may be written without losing the kept one. It may be the current x. */
static inline double *spki_iterate_spare(const spki_iterate *it)
{
    return it->x_room[it->kept == it->x_room[0]];
}

/* Makes the spare x the current one, less its part in the null space. */
void spki_iterate_move(spki_iterate *it, const spki_problem *problem, double *spare);

/* Brings x into the spare, which it returns, and the residual into its room, to be updated
 * there. */
double *spki_iterate_make_writable(spki_iterate *it, const spki_problem *problem);

/* From this many iterates on, their products share vector registers as well as cache. */
enum { SPKI_LEAST_WOVEN = 4 };

/* The true residuals of several iterates, in one pass over the matrix. `woven` is NULL, or scratch
 * for SPKI_MAX_COLUMNS vectors. */
void spki_iterate_residuals(spki_iterate *const its[], int count, const spki_problem *problem,
                            bool exact, double *woven, spki_residual out[]);

void spki_iterate_finish(const spki_iterate *it, const spki_problem *problem, double *x);

void spki_iterate_free(spki_iterate *it);

#endif
