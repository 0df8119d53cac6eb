/* A Gaussian process over the costs measured so far. It remembers a bounded number of them, so a
 * step costs the same however long the search. */
#ifndef SPKI_AUTOTUNE_SEARCHER_MODEL_H
#define SPKI_AUTOTUNE_SEARCHER_MODEL_H

#include "lib/autotune/searcher.h"

enum { SPKI_MODEL_ROOM = 64, SPKI_MODEL_SAMPLES = 6 };

typedef struct {
    spki_point point;
    int count;
    double costs[SPKI_MODEL_SAMPLES];
    double least; /* infinite if the point was rejected */
} spki_known;

/* A model starts zeroed. */
typedef struct {
    int count;
    spki_known known[SPKI_MODEL_ROOM]; /* in order of least cost */

    /* Set by a fit. */
    double factor[SPKI_MODEL_ROOM][SPKI_MODEL_ROOM]; /* Cholesky's L of the correlations */
    double whitened[SPKI_MODEL_ROOM];                /* L^-1 (scores - the worst score) */
    double variance;
} spki_model;

/* Takes up to SPKI_MODEL_SAMPLES costs of a point. When full, it forgets one of the worse half. */
void spki_model_learn(spki_model *model, const spki_point *point, double cost,
                      uint64_t random_bits);

void spki_model_fit(spki_model *model, const spki_space *space, bool noisy);

/* The point's expected score, less `optimism` standard deviations, after a fit. Lower is better. */
double spki_model_hope(const spki_model *model, const spki_space *space, const spki_point *point,
                       double optimism);

#endif
