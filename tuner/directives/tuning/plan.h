/* How a region will be tuned: all that is decided before a line is written. */
#ifndef SPKI_DIRECTIVES_PLAN_H
#define SPKI_DIRECTIVES_PLAN_H

#include "tuner/directives/loops/candidates.h"
#include "tuner/directives/tuning/effects.h"

typedef struct {
    const spki_marked *region;
    spki_span span; /* the statements that are tuned */
    spki_body body; /* the same, with a branch for each sub region */
    const char *visit;
    spki_effects effects;

    spki_candidates loops; /* none, unless it is a loop kind */
    int *numbers;          /* of each of those, as a visit gives it */
    spki_body on_device;   /* the OpenACC copies, if there are any */

    const char *size;   /* the variable, or NULL */
    bool size_is_named; /* and not guessed */
    bool size_varies;   /* a rehearsal has its own copy */
    bool estimated, surveyed;
    bool is_exclusive; /* nothing lies between its sub regions */

    /* Others can see such a variable, so it is assigned and put back, where a local is hidden. */
    bool assigned[SPK_MAX_PARAMETERS];
} spki_plan;

/* False if there is nothing to choose among. */
bool spki_plan_region(spki_source *source, const spki_markup *markup, const spki_marked *region,
                      spki_plan *plan);

/* Empty, with a message, if no nest can be copied. */
spki_body spki_device_body(spki_source *source, const spki_plan *plan);

/* Whether `device`, the last parameter, may be cpu as well as gpu. */
static inline bool spki_chooses_device(const spki_plan *plan)
{
    return plan->on_device.count > 0 && plan->region->allocation == ALLOCATE_AUTO;
}

/* For spk_site_enter(). It also numbers the loop candidates. */
const char *spki_describe(spki_source *source, spki_plan *plan);

void spki_write_region(spki_source *source, spki_plan *plan);

/* The test for a sub region, or for a fusion. */
const char *spki_is_chosen(spki_source *source, const spki_plan *plan, int sub);

/* Whether any estimate has the name. */
bool spki_estimates_use(const spki_source *source, const spki_marked *region, const char *name);

#endif
