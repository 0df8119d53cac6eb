/* Matrices and vectors for tests, built without the library. All last until the test ends. */
#ifndef SPKI_TESTS_SPARSE_MATRICES_H
#define SPKI_TESTS_SPARSE_MATRICES_H

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/sparse/crs.h"
#include "spkernels.h"
#include "tests/harness.h"
#include "tuner/random.h"
#include "tuner/workloads.h"

typedef struct {
    int row, col;
    double val;
} triplet;

/* A matrix under assembly: `triplets t = {0}`. */
typedef struct {
    triplet *entry;
    int count, room;
} triplets;

void add_entry(triplets *t, int row, int col, double val);

/* Adds a conductance between two rows, which leaves their sums at zero. */
void add_edge(triplets *t, int i, int j, double weight);

/* Adds the matrix with its rows and columns renumbered by `place`, or if that is NULL shifted. */
void add_matrix(triplets *t, const spki_system *s, const int *place, int shift);

/* Sorted rows with repeats added, and b all ones. Columns may run past n. */
spki_system assembled(triplets *t, int n);

/* The non-zeros of an array stored by rows. */
spki_system from_dense(int n, const double *a);

/* The 5-point Laplacian on m by m cells: with held walls, and with no flux through them. With a
 * seed other than zero the weights are uneven. */
spki_system held_grid(int m);
spki_system floating_grid(int m, uint64_t seed);

/* A diagonal, and a full row and column at `hub`. */
spki_system arrow(int n, int hub);

/* A definite matrix on a random graph, which may have bands, hubs, triangles and several pieces. */
spki_system random_graph(int n, spki_random *random);

/* One of the generators in tuner/workloads.h, on a cube. */
spki_system generated(spk_status (*make)(const spki_grid *, spki_system *), int side);

spki_system side_by_side(const spki_system *first, const spki_system *second);
spki_system renumbered(const spki_system *s, const int *place);

/* The entries on the diagonal and below it (side -1) or above it (1); with 0, all. */
spki_system triangle_of(const spki_system *s, int side);

double *entry_at(const spki_system *s, int row, int col);
spk_matrix *matrix_of(const spki_system *s);
spki_crs graph_of(const spki_system *s);

double *filled(int n, double value);
double *random_vector(int n, uint64_t seed);
double *copy_of(int n, const double *v);
double *times(int n, const double *v, double factor);
int *plus(int n, const int *v, int offset);
int64_t *widened(int n, const int *v);
int *random_permutation(int n, uint64_t seed);

/* A x, summed in long double. */
double *product(const spki_system *s, const double *x);

double norm(int n, const double *v);
double mean(int n, const double *v);
bool identical(int n, const double *u, const double *v);

/* The largest difference, over the largest element of `exact`. NaN if either holds one. */
double error_in(int n, const double *v, const double *exact);

/* Sets SPK_ISA to level 0, 1, ...; false past the best that this CPU has. */
bool use_isa(int level);

#endif
