/* A site's description, whose words spkernels/site.h lists. */
#ifndef SPKI_OAT_DESCRIPTION_H
#define SPKI_OAT_DESCRIPTION_H

#include <stdbool.h>

#include "lib/autotune/choices.h"
#include "spkernels/region.h"

enum { SPKI_SURVEY_NONE, SPKI_SURVEY_SIZE, SPKI_SURVEY_CANDIDATE };

/* The pointers are into the text, which must last. */
typedef struct {
    int count;
    int first[SPK_MAX_PARAMETERS];
    unsigned base[SPK_MAX_PARAMETERS];
    const char *parameters[SPK_MAX_PARAMETERS];
    int moment, cost, search, order, trace, code, survey, any_size, calls;
    const char *samples, *only;
    uint64_t *exists; /* a bit for each candidate, once a region has been made from an `only` */
    char name[SPKI_NAME_ROOM], guess[SPKI_NAME_ROOM];
} spki_description;

/* Allocates nothing, so that the first candidate is known whatever else fails. */
spk_status spki_read_description(const char *text, spki_description *out);

spk_status spki_described_region(spki_description *description, spk_moment moment,
                                 spk_region **out);

static inline int spki_candidate_of(const spki_description *description, const int value[])
{
    unsigned number = 0;
    for (int i = 0; i < description->count; i++)
        number = number * description->base[i] + (unsigned)value[i];
    return (int)number;
}

#endif
