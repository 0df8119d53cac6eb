/* Searches of a grid of candidates, turned inside out: the caller asks what to measure next and
 * tells what it cost. So one search serves rehearsals, a program's real calls, and a table of
 * recorded times. A searcher reads no clock and is deterministic. */
#ifndef SPKI_AUTOTUNE_SEARCHER_H
#define SPKI_AUTOTUNE_SEARCHER_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/autotune/race.h"
#include "spkernels/status.h"

enum { SPKI_MAX_DIMENSIONS = 12 };

/* An index along each dimension. */
typedef struct {
    int at[SPKI_MAX_DIMENSIONS];
} spki_point;

typedef struct {
    int dimensions;
    int count[SPKI_MAX_DIMENSIONS];
    const double *values[SPKI_MAX_DIMENSIONS];           /* rising; NULL for unordered names */
    bool (*allows)(void *data, const spki_point *point); /* NULL allows all */
    void *data;
} spki_space;

typedef enum {
    SPKI_SEARCH_DEFAULT,
    SPKI_SEARCH_EXHAUSTIVE,
    SPKI_SEARCH_BY_PARAMETER,
    SPKI_SEARCH_LEAST_SQUARES,
    SPKI_SEARCH_DSPLINE
} spki_search_method;

typedef struct {
    spki_search_method method;
    spki_point start; /* measured first if it is allowed, and kept unless it is clearly beaten */
    bool noisy;       /* costs are times: contenders are measured again, and clear losers are not */
    int budget;       /* the most measurements; zero leaves it to the method */
    int order;        /* of the least-squares polynomial */
    int sample_count; /* the values at which least squares samples a dimension that has them */
    const double *samples;
    uint64_t seed; /* of the default search's random draws */
} spki_search;

typedef struct spki_searcher spki_searcher;

/* Copies both structs, but not what they point to. Fails if it finds no allowed point.
 * Only a noisy search measures a point twice. */
spk_status spki_searcher_create(const spki_space *space, const spki_search *search,
                                spki_searcher **out);

/* False once the search has settled. Neither this nor the next allocates, or can fail. */
bool spki_searcher_ask(spki_searcher *s, spki_point *point);

/* The cost of the point last asked for. One that is not finite rejects the point for good. */
void spki_searcher_tell(spki_searcher *s, double cost);

/* The best measured point so far. False if there is none that was not rejected. */
bool spki_searcher_best(const spki_searcher *s, spki_point *point, double *cost);

/* Accepts NULL. */
void spki_searcher_destroy(spki_searcher *s);

#endif
