/* The versions of a loop nest among which a region chooses. */
#ifndef SPKI_DIRECTIVES_CANDIDATES_H
#define SPKI_DIRECTIVES_CANDIDATES_H

#include "tuner/directives/syntax/tree.h"

#define SPKI_MAX_UNROLLED 6

/* varied (index) from first to last step step */
typedef struct {
    const spki_token *index;
    int first, last, step;
} spki_depths;

typedef struct {
    const char *name;             /* of a fusion or a split, as a region's alternative */
    int depth[SPKI_MAX_UNROLLED]; /* of an unrolling, in the order in which they were asked for */
    bool as_written;              /* the user's own text serves, and `body` is not used */
    spki_body body;               /* of a fusion or a split */
    spki_body uncollapsed;        /* the same, before */
    int collapse;                 /* at most this many loops became one */
} spki_candidate;

/* Those that are unsafe are left out, with a warning. The first is always the nest as written.
 * The others leave every variable as it does, indices too. */
typedef struct {
    int count;
    spki_candidate *candidate;

    /* Unrollings share one body, and so their remainders. It reads each depth from an integer of
     * this name, which the caller declares; the name is NULL if the depth does not vary. */
    spki_body unrolled;
    const char *depth_name[SPKI_MAX_UNROLLED];
    spki_depths depths[SPKI_MAX_UNROLLED];

    /* What only the running program can tell, such as whether two pointers overlap. `check` sets
     * the logical variable `safe`, which the caller declares, and changes nothing else. Where it is
     * false, only the nest as written may run. `safe` is NULL if there is nothing to check. */
    const char *safe;
    spki_body check;
} spki_candidates;

/* `at` is the directive, for messages. */
spki_candidates spki_unrollings(spki_source *source, const spki_token *at, spki_body nest,
                                int count, const spki_depths *depths);
spki_candidates spki_fusions(spki_source *source, const spki_token *at, spki_body nest, bool split);

#endif
