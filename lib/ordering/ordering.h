/* The orderings. Each takes a graph with a symmetric pattern, a full diagonal and at least one row,
 * and runs in time nearly linear in its size. The caller frees the schedule, after a failure too.
 */
#ifndef SPKI_ORDERING_ORDERING_H
#define SPKI_ORDERING_ORDERING_H

#include "lib/ordering/schedule.h"

typedef struct {
    const spki_crs *graph;
    int parts;
    int colors;    /* a wish, for the orderings that take one */
    bool renumber; /* those that may replace a scattered numbering should do so in any case */
} spki_ordering_request;

typedef spk_status spki_ordering(const spki_ordering_request *request, spki_schedule *out);

spki_ordering spki_order_natural, spki_order_multicolor, spki_order_cm, spki_order_rcm,
    spki_order_cmrcm, spki_order_subdomains, spki_order_pipeline, spki_order_blocks;

/* Turns a schedule of one rank's rows, own and ghost, into its part in a walk by all the ranks.
 * Unless `coupled`, the walk ignores the edges between ranks. Collective. */
spk_status spki_order_across_ranks(const spki_crs *graph, const spki_partition *partition,
                                   bool coupled, spki_schedule *schedule);

#endif
