/* Every public call that computes, converts, reads or writes, as a row of a table. A process times
 * one row, so a table keeps its operands in static variables. */
#ifndef BENCH_CALLS_CALLS_H
#define BENCH_CALLS_CALLS_H

#include <stddef.h>

#include "spkernels.h"
#include "tuner/workloads.h"

typedef struct {
    const char *name;         /* NULL ends a table */
    void (*set_up)(int edge); /* calls no more of the library than `run` needs */
    spk_status (*run)(void);
    const char *against;
    double (*reference)(void); /* the seconds of that peer or limit, on one core */
} bench_public_call;

extern const bench_public_call bench_conversions[], bench_solves[], bench_file_calls[],
    bench_products[], bench_stencils[];

/* Row `index` of all the tables, or NULL. */
const bench_public_call *bench_public_call_at(int index);

/* The lower quartile of a few runs. */
double bench_seconds_of(spk_status (*run)(void));

/* What memcpy takes for so many bytes, into memory in use or into newly allocated memory. */
double bench_seconds_to_copy(size_t bytes);
double bench_seconds_to_clone(size_t bytes);

/* The sparse problem, of about edge^3 rows, and room for its solution. */
extern spki_system bench_system;
extern double *bench_x;
void bench_set_up_system(int edge);

/* The same, with the library's matrix of it. */
extern spk_matrix *bench_a;
void bench_set_up_matrix(int edge);

static inline int bench_entries(void)
{
    return bench_system.row_ptr[bench_system.n];
}

/* Calls made from Fortran. Without a Fortran compiler they are not linked. */
#define BENCH_FORTRAN __attribute__((weak)) spk_status
BENCH_FORTRAN bench_fortran_spmv(const spk_matrix *a, const double *x, double *y);
BENCH_FORTRAN bench_fortran_solve(int n, const int *row_ptr, const int *col, const double *val,
                                  const double *b, double *x);
BENCH_FORTRAN bench_fortran_dgemm(int m, int n, int k, const double *a, const double *b, double *c);

#endif
