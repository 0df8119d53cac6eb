/* Finding allowed points. A constraint is a black box, so every hunt has a limit. */
#ifndef SPKI_AUTOTUNE_SEARCHER_SPACE_H
#define SPKI_AUTOTUNE_SEARCHER_SPACE_H

#include "lib/autotune/searcher.h"
#include "lib/core/random.h"

/* The most points that a walk visits. */
enum { SPKI_WALK_LIMIT = 1 << 24 };

/* The grid in order, the last dimension fastest. A walk starts zeroed. */
typedef struct {
    spki_point next;
    int visited;
    bool ended;
} spki_walk;

/* Allowed or not. */
double spki_space_size(const spki_space *space);

/* The next allowed point, if there is one. */
bool spki_space_walk(const spki_space *space, spki_walk *walk, spki_point *point);

/* Allowed points, counted no further than `most`. */
int spki_space_count(const spki_space *space, int most);

spki_point spki_space_draw(const spki_space *space, spki_random *random);

/* Makes a point allowed, by the least change to one dimension other than `held`. That lets a search
 * move along a constraint such as a * b = 64. False, with the point unchanged, if there is none. */
bool spki_space_mend(const spki_space *space, int held, spki_point *point);

/* Replaces the point, unless it is allowed. */
bool spki_space_find(const spki_space *space, spki_point *point);

#endif
