/* Choosing a plan: the caller's options first, then pins, then a tuning record, then the defaults.
 * The choice is a pure function of those, the matrix and the thread count. */
#ifndef SPKI_ICCG_PLAN_H
#define SPKI_ICCG_PLAN_H

#include "lib/autotune/lookup.h"
#include "lib/iccg/problem.h"

typedef struct {
    iccg_options wanted;   /* what the caller and the pins fixed */
    iccg_options chosen;   /* with nothing left automatic but the format; `threads` is the parts */
    bool is_triangle_free; /* known only if the factor is IC(0) */
    bool tuned;
    int strength; /* how far it has climbed from the first automatic factor */
    int patience; /* see spki_cg_rules */
    spki_key key;
} spki_plan;

/* Fails on options that make no sense whatever the matrix. NULL is valid. */
spk_status spki_check_options(const iccg_options *options);

/* The same on every rank, and fails too if they differ in what they must share. `status` is this
 * rank's so far. */
spk_status spki_agree_on_options(const spki_ranks *ranks, spk_status status,
                                 const iccg_options *options, int columns);

/* Unless NULL, `tuned` is a list of choices that stands in place of any record. */
spk_status spki_choose_plan(const spki_problem *problem, const iccg_options *options,
                            const char *tuned, spki_plan *plan);

/* Ranks may order and pack as they please, but take the rest of the plan from the first. */
spk_status spki_agree_on_plan(const spki_problem *problem, spki_plan *plan);

/* Gives up single precision or, failing that, deflation. */
void spki_steady_plan(spki_plan *plan);

/* Moves to the plan to try when this one is too slow. Only if its patience is not zero. */
void spki_strengthen_plan(const spki_problem *problem, spki_plan *plan);

#endif
