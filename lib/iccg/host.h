/* What the back ends that run on the CPU have in common: each column's iterate and work vectors,
 * and the parts' sums. Parts are added in order, so any team gives the same bits. */
#ifndef SPKI_ICCG_HOST_H
#define SPKI_ICCG_HOST_H

#include "lib/iccg/iterate.h"

/* The first member of such a back end. */
typedef struct {
    spki_backend base;
    const spki_problem *problem;
    int parts;
    spki_sums *direction_sums, *update_sums; /* one for each part */
    int columns;
    spki_iterate iterate[SPKI_MAX_COLUMNS];
    void *work[SPKI_MAX_COLUMNS];
} spki_host;

/* A zeroed back end of `bytes`, with no columns yet; NULL if memory is short. */
void *spki_host_create(size_t bytes, spki_backend base, const spki_setup *setup);

/* Gives each column up to `columns` an iterate, and work for `vectors` of `bytes` each. */
spk_status spki_host_reserve(spki_host *host, int columns, int vectors, size_t bytes);

/* Operations of spki_backend_ops. */
void spki_host_keep(spki_backend *backend, int column);
void spki_host_finish(spki_backend *backend, int column, double *x);
void spki_host_destroy(spki_backend *backend);

/* Across ranks: leaves the grand totals in the first part's sums, and zero in the others'. The
 * first `riders` values of `message` are summed in the same reduction. It has room for two more for
 * each column. */
void spki_fold_sums(const spki_ranks *ranks, spki_sums sums[], int parts, int columns,
                    double message[], int64_t riders);

/* ---- From the sums to CG's scalars, for the c-th column of the latest pass ---- */

static inline double spki_host_total(const spki_host *host, const spki_sums sums[], int c,
                                     int which)
{
    double sum = 0;
    for (int part = 0; part < host->parts; part++)
        sum += sums[part].of[c][which];
    return sum;
}

/* The exact minimum along p, from sums of the curvature and the slope. It equals CG's rho over the
 * curvature until a reload changes r. */
static inline double spki_host_step_length(const spki_host *host, int c)
{
    const double curvature = spki_host_total(host, host->direction_sums, c, 0);
    return curvature > 0 ? spki_host_total(host, host->direction_sums, c, 1) / curvature : 0;
}

static inline double spki_host_rho(const spki_host *host, int c)
{
    return spki_host_total(host, host->update_sums, c, 0);
}

static inline double spki_host_norm(const spki_host *host, int c)
{
    return sqrt(spki_host_total(host, host->update_sums, c, 1));
}

static inline spki_step spki_next_step(const spki_step *last, double alpha, double rho, double norm)
{
    return (spki_step){
        .alpha = alpha, .rho = rho, .beta = last->rho > 0 ? rho / last->rho : 0, .norm = norm};
}

#endif
