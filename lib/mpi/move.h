/* Moving a spread matrix's rows, and the elements of its vectors, to the places that a new
 * numbering gives them. Each rank keeps its count of rows. Every call but the last is collective.
 */
#ifndef SPKI_MPI_MOVE_H
#define SPKI_MPI_MOVE_H

#include "lib/mpi/halo.h"

/* Numbers of rows and columns travel as values do. */
typedef union {
    int64_t number;
    double value;
} spki_item;

typedef struct {
    int32_t rows;
    spki_routes of_rows, of_entries;
    int32_t *departure; /* the old own row of each that is sent, and so by ascending new number */
    int32_t *arrival;   /* the new own row of each that is received */
    int64_t *ptr;       /* of the new own rows */
    int32_t *order;     /* for each row received, its entries by ascending new column */
    spki_item *outbox, *inbox; /* for the more of the rows and entries, old or new */
} spki_move;

/* `number` has the new global number of each own row, whose entries start at `ptr`, and `departure`
 * is set. The caller frees the move, after a failure too. */
spk_status spki_move_plan(spki_move *m, const spki_halo *halo, const int64_t *ptr,
                          const int64_t *number);

/* An item for each own row, in place: to the new numbering, or back. */
void spki_move_rows(const spki_move *m, const spki_ranks *ranks, bool back, void *items);

/* Writes the new rows' columns, sorted. `old` holds the own rows alone, and `number` has the new
 * global number of each of its columns. */
void spki_move_columns(const spki_move *m, const spki_ranks *ranks, const spki_crs *old,
                       const int64_t *number, int64_t *col);

/* Returns the values that go with those columns. They last until the move is next used. */
const double *spki_move_values(const spki_move *m, const spki_ranks *ranks, const spki_crs *old);

void spki_move_free(spki_move *m);

#endif
