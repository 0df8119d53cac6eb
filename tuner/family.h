/* A family is one operation as the tuner sees it: problems to try, each opened as a region. */
#ifndef SPKI_TUNER_FAMILY_H
#define SPKI_TUNER_FAMILY_H

#include "lib/autotune/region.h"

typedef struct {
    int workload; /* which of the family's generators */
    int64_t size; /* roughly, in the family's own unit */
    int instance; /* each has other proportions and coefficients */

    /* Table choices are asked for by name, so that one that declines the problem fails. Otherwise
     * they act as a record does, which the library may pass over. */
    bool by_name;
} spki_sample;

typedef struct {
    const char *operation;
    int workloads;
    int64_t first_size, last_size;
    int delay; /* how many steps in size dearer than a product with the same matrix */

    /* Parameters that change the arithmetic, so that their gain depends on a problem's values as
     * well as on its shape. NULL ends the list. */
    const char *const *numerical;

    /* Fills a zeroed region, for as many threads as OpenMP now offers. Its `data` is closed even
     * after a failure. */
    spk_status (*open)(const spki_sample *problem, spki_region *region);
    void (*close)(void *data);
} spki_family;

extern const spki_family spki_spmv_family, spki_iccg_family;

/* From now on this thread's look-ups find these choices and nothing else; NULL ends that. */
void spki_put_on_trial(const char *choices);

/* Offers every CPU variant in the table but `current`, which the default plan has anyway. */
spk_status spki_offer_table(spki_region *region, const char *table, const char *current);

spk_status spki_offer_number(spki_region *region, const char *parameter, int value);

/* Offers all the key's threads, a half, a quarter and one, except `current`. */
spk_status spki_offer_threads(spki_region *region, int current);

#endif
