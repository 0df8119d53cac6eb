/* Generated problems, shared by the tuner, the spk command, the benchmarks and the tests. */
#ifndef SPKI_TUNER_WORKLOADS_H
#define SPKI_TUNER_WORKLOADS_H

#include <stdint.h>

#include "spkernels/status.h"

/* A x = b as a caller would hold it: the full matrix in sorted, 0-based compressed rows. */
typedef struct {
    int n;
    int *row_ptr, *col;
    double *val, *b;
} spki_system;

/* A box of cells or nodes, x fastest. For a 2-D problem set ny = 1: with nz = 1 every cell of the
 * model problem would touch the held face. */
typedef struct {
    int nx, ny, nz;
    double dx, dy, dz; /* zero means 1 */
    uint64_t seed;     /* for the problems with random coefficients */
} spki_grid;

/* The model problem: cell-centred finite volumes, phi = 0 on the top face, b = i + j + k. */
spk_status spki_make_poisson(const spki_grid *grid, spki_system *out);

/* Consecutive rows of a system, with global columns. */
typedef struct {
    int64_t first_row;
    int rows;
    int64_t *row_ptr, *col;
    double *val, *b;
} spki_system_block;

/* One of `parts` nearly equal blocks of the model problem on cells^3 unit cells. The caller frees
 * it, after a failure too. */
spk_status spki_make_poisson_block(int cells, int part, int parts, spki_system_block *out);
void spki_system_block_free(spki_system_block *block);

/* The model problem, with conductivity varying over three decades from block to block and a little
 * from cell to cell. */
spk_status spki_make_jump(const spki_grid *grid, spki_system *out);

/* Trilinear finite elements, each with its own coefficient: heat conduction, and elasticity with
 * three unknowns a node. One face is held. */
spk_status spki_make_hex27(const spki_grid *grid, spki_system *out);
spk_status spki_make_elastic(const spki_grid *grid, spki_system *out);

/* The Laplacian of a graph, with uneven weights and a few nodes of each piece grounded. An edge may
 * be listed from either end or both; loops and repeats are ignored. */
spk_status spki_make_laplacian(int n, const int64_t *edge_ptr, const int *edge_to, uint64_t seed,
                               spki_system *out);

/* The same on a generated unstructured mesh: points scattered in the box, each joined to about a
 * dozen near ones. */
spk_status spki_make_mesh(const spki_grid *grid, spki_system *out);

/* Renumbers the unknowns of a symmetric system at random. */
spk_status spki_system_shuffle(spki_system *system, uint64_t seed);

/* ||b - A x|| / ||b|| by a plain loop in long double, independent of the library's kernels.
 * For b = 0, ||A x||. */
double spki_system_residual(const spki_system *system, const double *x);

/* Accepts a zeroed struct, and leaves one. */
void spki_system_free(spki_system *system);

#endif
