/* The points that a search has tried, in order. They also form a digital search tree, which needs
 * no table to be cleared: room that is not used is never touched. */
#ifndef SPKI_AUTOTUNE_SEARCHER_LEDGER_H
#define SPKI_AUTOTUNE_SEARCHER_LEDGER_H

#include "lib/autotune/searcher.h"

typedef struct {
    spki_point point;
    double cost; /* infinite until it is measured, and once it is rejected */
    int child[2];
} spki_trial;

typedef struct {
    int count, room;
    spki_trial *trials;
} spki_ledger;

/* The point's trial, or -1. */
int spki_ledger_find(const spki_ledger *ledger, const spki_point *point);

/* For a new point, in a ledger that has room. */
int spki_ledger_add(spki_ledger *ledger, const spki_point *point);

/* Lists up to `most` trials from `first` on, the cheapest first, and returns how many. */
int spki_ledger_leaders(const spki_ledger *ledger, int first, int most, int leaders[]);

#endif
