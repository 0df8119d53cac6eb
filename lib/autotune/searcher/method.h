/* What a search method is, and what it sees of the searcher. */
#ifndef SPKI_AUTOTUNE_SEARCHER_METHOD_H
#define SPKI_AUTOTUNE_SEARCHER_METHOD_H

#include "lib/autotune/searcher/ledger.h"
#include "lib/autotune/searcher/space.h"

typedef struct {
    /* Sets `state` to one allocation, and the ledger's `room` to the most points it may propose. */
    spk_status (*begin)(spki_searcher *s);

    /* An allowed point that is not in the ledger or, in a noisy search, one that was not rejected.
     * False when there are no more. */
    bool (*next)(spki_searcher *s, spki_point *point);

    /* If not NULL, hears each cost that is measured outside a race. */
    void (*learn)(spki_searcher *s, const spki_point *point, double cost);

    /* If not NULL, a noisy search is nothing but races, and this lists each one's challengers: up
     * to `most` new points, and none at the end. It may add them to the ledger only. */
    int (*challengers)(spki_searcher *s, int most, int trials[]);
} spki_method;

struct spki_searcher {
    spki_space space;
    spki_search search; /* its budget is INT_MAX if there is none */
    const spki_method *method;
    void *state;
    spki_ledger ledger; /* the start is trial 0 */
    spki_race race;
    int spent, asked; /* measurements, and the trial that awaits one or -1 */
    int champion;     /* the trial that the races have left in front, or -1 */
    enum { SPKI_EXPLORING, SPKI_IN_FINAL, SPKI_SETTLED } stage;
};

extern const spki_method spki_by_model, spki_exhaustively, spki_by_parameter, spki_by_least_squares,
    spki_by_dspline;

/* The best point so far or, while there is none, the start. */
spki_point spki_searcher_base(const spki_searcher *s);

/* The next allowed point that is not in the ledger. */
bool spki_searcher_walk(const spki_searcher *s, spki_walk *walk, spki_point *point);

/* The points on one line along each dimension. */
int spki_searcher_line_points(const spki_searcher *s);

#endif
