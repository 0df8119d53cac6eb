/* The factor and the matrix as the CPU's passes want them: scaled, laid out and packed. */
#ifndef SPKI_ICCG_SWEEPS_H
#define SPKI_ICCG_SWEEPS_H

#include <stddef.h>

#include "kernels/iccg/passes.h"
#include "lib/iccg/backend.h"
#include "lib/ordering/layout.h"
#include "lib/sparse/pack.h"

/* One matrix in one pack for each part. */
typedef struct {
    spki_pack *pack;
    spki_mark *mark; /* of each range */
    int32_t *slot;
} spki_packed;

typedef struct {
    spki_setup setup;
    const spki_pass_kernels *kernels;
    iccg_format format;
    bool single;
    spki_layout layout;
    spki_packed factor, matrix; /* the matrix only for the plain form */
    void *excess, *weight;      /* see spki_pass */
    double weight_unit;         /* by which the weights were divided */
} spki_sweeps;

/* NULL past the last. */
const char *spki_format_name(iccg_format format);

/* Packs the factor's pattern, but no values. The caller frees, after a failure too. */
spk_status spki_sweeps_create(spki_sweeps *sweeps, const spki_setup *setup,
                              const iccg_options *plan);

/* Packs the matrix's pattern too, unless that has been done. */
spk_status spki_sweeps_pack_matrix(spki_sweeps *sweeps);

void spki_sweeps_fill_factor(spki_sweeps *sweeps);
void spki_sweeps_fill_matrix(spki_sweeps *sweeps);

/* to = gain S from, for these rows, where S is the factor's scale. */
void spki_sweeps_scatter(const spki_sweeps *sweeps, spki_range rows, const double *from,
                         double gain, void *to);

/* to = base + |S| from / gain. `base` may be NULL. */
void spki_sweeps_gather(const spki_sweeps *sweeps, spki_range rows, const void *from, double gain,
                        const double *base, double *to);

/* Frees what only filling needs. */
void spki_sweeps_forget_slots(spki_sweeps *sweeps);

/* Runs one pass on this thread's parts, adding to their sums. Barriers separate the stages, and the
 * caller supplies the one after the last. */
void spki_sweeps_run(const spki_sweeps *sweeps, spki_pass_kind kind, const spki_pass *pass,
                     const spki_team *team, spki_sums sums[]);

static inline size_t spki_real_size(const spki_sweeps *sweeps)
{
    return sweeps->single ? sizeof(float) : sizeof(double);
}

static inline double spki_real_at(bool single, const void *vector, int64_t k)
{
    return single ? (double)((const float *)vector)[k] : ((const double *)vector)[k];
}

static inline void spki_set_real(bool single, void *vector, int64_t k, double value)
{
    if (single)
        ((float *)vector)[k] = (float)value;
    else
        ((double *)vector)[k] = value;
}

/* Copies a part's positions of a vector, or zeroes them if `from` is NULL. The first write places
 * them near the part's thread. */
void spki_sweeps_copy(const spki_sweeps *sweeps, int part, const void *from, void *to);

void spki_sweeps_free(spki_sweeps *sweeps);

#endif
