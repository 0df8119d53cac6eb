/* A Gaussian process over the costs measured so far. It remembers a bounded number of them, so a
 * step costs the same however long the search. */
#ifndef SPKI_AUTOTUNE_SEARCHER_MODEL_H
#define SPKI_AUTOTUNE_SEARCHER_MODEL_H

#include "lib/autotune/searcher/ledger.h"

enum { SPKI_MODEL_ROOM = 64 };

/* A model starts zeroed. */
typedef struct {
    int count;
    spki_trial known[SPKI_MODEL_ROOM];

    /* Set by a fit. */
    double step[SPKI_MAX_DIMENSIONS];                /* the distance between neighbouring indices */
    double factor[SPKI_MODEL_ROOM][SPKI_MODEL_ROOM]; /* Cholesky's L of the correlations */
    double whitened[SPKI_MODEL_ROOM];                /* L^-1 (scores - mean) */
    double variance;
    double best; /* the least of the known points' scores, without the noise */
} spki_model;

/* Keeps `known` in order of cost. When full, it forgets one of the worse half. */
void spki_model_learn(spki_model *model, const spki_trial *trial, uint64_t random_bits);

void spki_model_fit(spki_model *model, const spki_space *space, bool noisy);

/* By how much the point is expected to improve on the best known, after a fit. */
double spki_model_promise(const spki_model *model, const spki_space *space,
                          const spki_point *point);

#endif
