/* Solves across ranks. Every rank builds the whole of a small system and hands the library its
 * block, so that each can check the whole answer by itself. */
#ifndef SPKI_TESTS_MPI_ICCG_BLOCKS_H
#define SPKI_TESTS_MPI_ICCG_BLOCKS_H

#include "spkernels/mpi.h"
#include "tests/iccg/solving.h"

typedef enum { EVEN, UNEVEN, FIRST_EMPTY, MIDDLE_EMPTY, LAST_EMPTY, ALL_ON_ONE, CUTS } cut;

#define EACH_CUT(c) for (cut(c) = EVEN; (c) < CUTS; (c)++)

/* A system's rows on this rank, in the form that the library takes. */
typedef struct {
    int first, rows;
    int64_t *row_ptr, *col;
    const double *val;
    int *firsts, *counts; /* of every rank */
} row_block;

int this_rank(void);
int rank_count(void);
bool is_last_rank(void);

/* Of n rows. The rank may be one past the last. */
int first_row_of(int n, cut how, int rank);

row_block row_block_of(const spki_system *s, cut how);

/* Fills in the other ranks' elements of a whole vector. */
double *completed(const row_block *block, double *whole);

/* Checks that all ranks have the same status, and the same message if it is a failure. */
spk_status agreed(spk_status status);

/* solved(), by iccg_mpi_solve(). It also checks that all ranks have the same result. Vectors are
 * whole, the declared null vectors too. */
solution solved_across(const spki_system *s, cut how, iccg_options options, const double *guess);

/* Checks the status under default options: as given in even blocks, and scattered in uneven ones.
 * A whole solve must give it too. Returns the first. */
solution check_status_across(const spki_system *s, spk_status expected);

spk_matrix *matrix_of_block(const row_block *block);

/* Checks that the handle solves `s`, and returns the whole of x. */
double *check_run_across(iccg_solver *solver, const spki_system *s, const row_block *block);

#endif
