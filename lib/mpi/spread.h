/* An spk_matrix whose rows are spread over ranks. */
#ifndef SPKI_MPI_SPREAD_H
#define SPKI_MPI_SPREAD_H

#include "lib/mpi/move.h"
#include "lib/sparse/matrix.h"

/* The local matrix takes its values from three segments. */
enum { SPKI_LOWER_GHOSTS, SPKI_OWN_ROWS, SPKI_HIGHER_GHOSTS, SPKI_SPREAD_SEGMENTS };

typedef struct {
    spki_provenance origin; /* first, so that the partition points at all this */
    spki_move move;
} spki_regrouping;

typedef struct {
    spk_matrix matrix; /* first, so that the handle points at all this */
    spki_halo halo;
    double *sent_values, *received_values;
    double *ghost_entries; /* the two segments of the ghosts' rows */
    double *ghost_values;  /* one for each ghost */

    /* Made with the own block: the own rows' other entries, with a column for each ghost. */
    spki_crs border;
    int32_t *border_row; /* the own row that each of its rows belongs to */

    bool transient;
    bool is_weighed;            /* for regrouping */
    spk_matrix *regrouped;      /* the copy that solvers work on, or NULL */
    spki_regrouping regrouping; /* of such a copy, which may outlive the matrix */
} spki_spread;

static inline spki_spread *spki_spread_of(const spk_matrix *a)
{
    return spki_unconst(a);
}

/* Builds the local matrix's pattern and its map of values, on this rank alone. Unless it
 * `assembles`, every rank's rows are sorted and stand as given. */
spk_status spki_spread_lay_out(spki_spread *s, const spki_source *given, bool assembles, int parts);

/* Collective. */
void spki_spread_fill(spki_spread *s, const double *val);

/* A matrix with the ranks, counts of rows, threads and use of another, from columns that start at
 * 0. Collective. */
spk_status spki_spread_create_like(const spk_matrix *model, const int64_t *row_ptr,
                                   const int64_t *col, const double *val, spk_matrix **out);

/* Three of spki_spread_ops. */
spk_status spki_spread_for_solver(spk_matrix *a, spk_matrix **out);
spk_status spki_spread_own_block(const spk_matrix *a, spk_matrix **out);
spk_status spki_spread_multiply(const spk_matrix *a, spk_status checked, double alpha,
                                const double *x, double beta, double *y);

/* Gives the own block and the border, which exist, the local matrix's new values. */
void spki_spread_refill_own_block(const spk_matrix *a);

/* The same for the regrouped copy. Collective. */
spk_status spki_spread_refill_regrouped(const spk_matrix *a);

void spki_regrouping_free(spki_regrouping *r);

#endif
