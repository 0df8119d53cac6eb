/* One search of a region's candidates at one size, fed with runs of the body as they happen. */
#ifndef SPKI_REGION_EXPLORATION_H
#define SPKI_REGION_EXPLORATION_H

#include "lib/region/grid.h"

/* The worst is last. */
typedef enum { SPKI_NO_FAULT, SPKI_FAULT_COST, SPKI_FAULT_UNMET, SPKI_FAULT_WRONG } spki_fault;

/* Zeroed, it has not started. It must not move once it has. */
typedef struct {
    spk_region *region; /* NULL until it starts */
    int64_t size;
    spki_searcher *searcher; /* NULL again when it is over */
    spki_pick asked, best;
    bool has_best;
    bool is_split; /* it was given up, since the ranks that share it went different ways */
    double best_cost;

    bool warm;  /* the first run, which meets cold caches and fresh pages, is past */
    double sum; /* of the sample so far */
    int runs;
} spki_exploration;

spk_status spki_explore(spki_exploration *e, spk_region *region, int64_t size);

/* Adds one run to the sample. True if that fills it, and *cost is then the mean. */
bool spki_sample_run(spki_exploration *e, int most_runs, double *cost);

/* Prints it, if the region's options ask for that. */
void spki_trace_cost(const spk_region *region, spki_pick pick, int64_t size, double cost);

/* These move on from the candidate that was asked for. */
void spki_accept_asked(spki_exploration *e, double cost);
void spki_drop_asked(spki_exploration *e);

/* Fails if the search is over, and has found nothing. */
spk_status spki_exploration_status(const spki_exploration *e);

/* Leaves it as if it had not started. */
void spki_exploration_clear(spki_exploration *e);

/* What the caller's report in `run` holds against it. */
spki_fault spki_fault_of(const spk_region *region, const spk_run *run);

/* Traces and lists a rejection. A wrong candidate is barred from then on, at every size. */
spk_status spki_reject(spk_region *region, spki_pick pick, int64_t size, spki_fault fault);

bool spki_is_barred(const spk_region *region, spki_pick pick);

/* Allowed by the constraint, and not barred. */
bool spki_is_usable(const spk_region *region, spki_pick pick, int64_t size);

/* Leaves a usable pick alone, and replaces any other with the first usable candidate. */
spk_status spki_make_usable(const spk_region *region, int64_t size, spki_pick *pick);

#endif
