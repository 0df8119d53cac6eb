/* Deflation (Nicolaides; Saad, Yeung, Erhel and Guyomarc'h), with a constant on each aggregate.
 *
 * With Z those constants, W = A Z and E = Z^T A Z, CG runs on A - W E^-1 W^T, which has lost the
 * smooth modes that an incomplete factor leaves slow. x gains Z c beside each correction. W is zero
 * inside an aggregate, so it is a short list.
 *
 * Across ranks an aggregate lies within one, and every rank holds all of E.
 */
#ifndef SPKI_ICCG_COARSE_H
#define SPKI_ICCG_COARSE_H

#include "lib/iccg/skyline.h"
#include "lib/iccg/sweeps.h"

/* A term of W c at a position: value (c[column] - c[row_aggregate]), scaled as the sweeps' vectors
 * are. A row that does not sum to zero is also linked to the column of no aggregate, where c is
 * zero. */
typedef struct {
    int32_t position;
    uint16_t column, row_aggregate;
    double value;
} spki_link;

typedef struct {
    spki_link *link;
    int64_t count; /* or -1, if there were too many */
} spki_links;

typedef struct {
    const spki_sweeps *sweeps;
    int aggregates; /* zero if there is no coarse level */
    uint16_t *aggregate;
    spki_links *links; /* of each part */
    spki_skyline matrix;

    /* Coarse vectors, `stride` apart: for each column its latest c and its correction to x, and for
     * each column and part two partial sums. `message` has room for two a column. */
    int64_t stride;
    double *latest, *correction, *message, *partial;
} spki_coarse;

/* Finds the aggregates. The caller frees, after a failure too. */
spk_status spki_coarse_create(spki_coarse *coarse, const spki_sweeps *sweeps);

/* Computes W and factors E. Leaves no coarse level if that would cost more than it saves. */
spk_status spki_coarse_fill(spki_coarse *coarse);

void spki_coarse_free(spki_coarse *coarse);

/* The rest is for a whole team to call together. `index` gives the back end's number of each of the
 * pass's columns. */

/* c = E^-1 W^T direction; target -= W c; and the curvatures in `sums` lose c.(E c). */
void spki_coarse_deflate(const spki_coarse *coarse, const spki_team *team,
                         const spki_columns *index, void *const direction[], void *const target[],
                         spki_sums *sums);

/* Starts the correction at c = gain E^-1 Z^T residual, and takes W c from `loaded`. */
void spki_coarse_load(const spki_coarse *coarse, const spki_team *team, const spki_columns *index,
                      const double *const residual[], const double gain[], void *const loaded[]);

/* By one thread: the correction takes a step of length alpha. */
void spki_coarse_step(const spki_coarse *coarse, int column, double alpha);

/* By each part: x += Z correction / gain, on these rows. */
void spki_coarse_add(const spki_coarse *coarse, int column, double gain, spki_range rows,
                     double *x);

#endif
