/* The contract of the solver's passes over a matrix as it stands, a vector of one row at a time. */
#ifndef SPKI_KERNELS_ROWS_H
#define SPKI_KERNELS_ROWS_H

#include "kernels/isa.h"
#include "kernels/sparse.h"

/* Element k of each array is for row begin + k. */
typedef struct {
    double *sum, *magnitude; /* of the entries, and of their absolute values */
    double *diagonal;        /* zero if there is none */
} spki_row_totals;

/* Several systems on one matrix. Row i of column c of x is at [i * SPKI_MAX_COLUMNS + c]. */
typedef struct {
    int count;
    const double *x;
    const double *b[SPKI_MAX_COLUMNS];
    double *r[SPKI_MAX_COLUMNS];
    double unit[SPKI_MAX_COLUMNS];
} spki_systems;

typedef struct {
    /* Also returns a sum of hashes that is the same for (i, j) as for (j, i) but for its sign. Over
     * a matrix that is symmetric to the bit it comes to zero, and over any other almost surely
     * not. */
    uint64_t (*total)(const spki_crs *a, int64_t begin, int64_t end, spki_row_totals out);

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
