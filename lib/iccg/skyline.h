/* Cholesky on a small semidefinite matrix, each row stored from its first non-zero to its diagonal.
 */
#ifndef SPKI_ICCG_SKYLINE_H
#define SPKI_ICCG_SKYLINE_H

#include <stdint.h>

typedef struct {
    int n;
    int *first;      /* the column at which each row starts */
    int64_t *origin; /* entry (i, j) is value[origin[i] + j] */
    double *value;
} spki_skyline;

/* Sets `origin` from `first`, and returns the number of values. */
int64_t spki_skyline_arrange(const spki_skyline *s);

/* In place. A row whose pivot is at most least_pivot[i] is left out, and its unknown is zero. */
void spki_skyline_factor(const spki_skyline *s, const double *least_pivot);

/* Overwrites the right-hand side g with the solution c, and returns g.c. */
double spki_skyline_solve(const spki_skyline *s, double *g);

#endif
