/* The contract of the solver's passes over a matrix as it stands, a vector of one row at a time. */
#ifndef SPKI_KERNELS_ROWS_H
#define SPKI_KERNELS_ROWS_H

#include "kernels/isa.h"
#include "kernels/sparse.h"

/* Figures that add up over the rows. spki_survey has their meanings. */
enum {
    SPKI_COUPLED_ROWS,
    SPKI_NEGATIVE_ROWS,
    SPKI_PENALTY_ROWS,
    SPKI_GROUNDED_ROWS,
    SPKI_LOOSE_STARTS,
    SPKI_LOOSE_ENDS,
    SPKI_COUPLING,
    SPKI_WRONG_COUPLING,
    SPKI_ODD_ROWS, /* whose diagonal is zero or absent, or whose magnitudes' sum is not finite */
    SPKI_ROW_SUMS
};

/* Figures of which the most counts. */
enum { SPKI_MINUS_LEAST_DIAGONAL, SPKI_MOST_DIAGONAL, SPKI_LONGEST_ROW, SPKI_ROW_PEAKS };

typedef struct {
    double sum[SPKI_ROW_SUMS], peak[SPKI_ROW_PEAKS];

    /* A sum of hashes that are the same for (i, j) as for (j, i) but for their sign. Over a matrix
     * that is symmetric to the bit it comes to zero, and over any other almost surely not. */
    uint64_t asymmetry;
} spki_row_figures;

/* A row sums to zero, to within rounding or a file's 15 digits, if its sum is at most (its length
 * plus this) epsilons of the sum of its magnitudes. */
enum { SPKI_BALANCE_SLACK = 64 };

/* Several systems on one matrix. Row i of column c of x is at [i * SPKI_MAX_COLUMNS + c]. */
typedef struct {
    int count;
    const double *x;
    const double *b[SPKI_MAX_COLUMNS];
    double *r[SPKI_MAX_COLUMNS];
    double unit[SPKI_MAX_COLUMNS];
} spki_systems;

typedef struct {
    /* Also sets diagonal[i] for each row. An odd row gets zero if it is all zeros, and then counts
     * as a diagonal of 1; otherwise it gets NaN, and the figures mean nothing. */
    spki_row_figures (*survey)(const spki_crs *a, int64_t begin, int64_t end, double *diagonal);

    /* r = b - A x. Returns the sum of the squares of each row's likely rounding error, times `unit`
     * over epsilon. */
    double (*residual)(const spki_crs *a, int64_t begin, int64_t end, const double *b,
                       const double *x, double unit, double *r);

    /* The same for each system, adding to `noise`, in about the time of two. */
    void (*residuals)(const spki_crs *a, int64_t begin, int64_t end, const spki_systems *systems,
                      double noise[]);
} spki_row_kernels;

#define SPKI_DECLARE_ROWS(name, isa) extern const spki_row_kernels SPKI_JOIN(name, isa);
SPKI_EACH_ISA(SPKI_DECLARE_ROWS, spki_rows)

#endif
