/* What the two files of the CPU back end share. */
#ifndef SPKI_ICCG_CPU_H
#define SPKI_ICCG_CPU_H

#include "lib/core/memory.h"
#include "lib/iccg/coarse.h"
#include "lib/iccg/host.h"
#include "lib/iccg/sweeps.h"

typedef struct {
    spki_iterate *iterate;
    void *r, *p, *t, *x, *p_copy; /* see spki_pass */
    double gain, first_gain;      /* of the residual now loaded, and of the first */
    double direction_gain;        /* of the residual that p was made from */
    bool has_correction;
} spki_cpu_column;

typedef struct {
    spki_host host;
    spki_sweeps sweeps;
    spki_coarse coarse;
    iccg_form planned_form;
    double *woven; /* see spki_iterate_residuals() */
    spki_cpu_column column[SPKI_MAX_COLUMNS];
} spki_cpu;

static inline const spki_ranks *spki_cpu_ranks(const spki_cpu *self)
{
    return spki_ranks_of(self->host.problem->partition);
}

static inline spki_range spki_cpu_rows(const spki_cpu *self, int part)
{
    return spki_own_rows(self->host.problem, part, self->host.parts);
}

/* Zeroes a part's positions of the column's vectors. */
static inline void spki_cpu_clear(const spki_cpu *self, const spki_cpu_column *column, int part)
{
    void *const vectors[] = {column->r, column->p, column->t, column->x};
    for (int v = 0; v < SPKI_COUNT(vectors); v++)
        spki_sweeps_copy(&self->sweeps, part, NULL, vectors[v]);
}

/* The operations of spki_backend_ops that sweep. */
void spki_cpu_reload(spki_backend *backend, const spki_columns *columns, double rho[]);
void spki_cpu_advance(spki_backend *backend, const spki_columns *columns, int steps, bool measure,
                      const spki_step last[], spki_step out[][SPKI_MAX_COLUMNS]);
void spki_cpu_precondition(spki_backend *backend, const double *r, double *z);

#endif
