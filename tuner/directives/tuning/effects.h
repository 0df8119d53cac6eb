/* What a region's statements write, and so what a rehearsal must put back. */
#ifndef SPKI_DIRECTIVES_EFFECTS_H
#define SPKI_DIRECTIVES_EFFECTS_H

#include "tuner/directives/tuning/region.h"

/* A name of the program's that the region uses, and how it is put back if it is a scalar that is
 * assigned. Taking its address could slow the timed code, and copying one that has no value yet
 * would draw a warning, so each is the last resort of the other. */
typedef enum {
    SCALAR_LEFT,     /* the real run overwrites it, or nothing else reads it */
    SCALAR_BY_VALUE, /* the region reads what it held */
    SCALAR_BY_ADDRESS
} spki_saving;

typedef struct {
    const char *name;
    spki_name declared;
    spki_saving saving;
    bool is_read, is_written;
    bool is_exposed, is_doubtful; /* read before the region has assigned it; or surely has */
    bool is_conditional;          /* assigned, other than as an index, where a run may not go */
    bool is_inner_index;          /* of a loop that a run may not reach */
} spki_scalar;

/* An assignment to memory that outlasts the region, or to a scalar. */
typedef struct {
    const spki_stmt *stmt;
    const spki_expr *target;
    const char *base; /* the name that it is reached from, or NULL */
    int scalar;       /* its index, or -1 */
} spki_store;

typedef struct {
    const spki_token *unseen; /* the first thing whose writes cannot be seen, or NULL */
    bool has_calls, has_openmp;
    int scalar_count, store_count, passed_count;
    spki_scalar *scalars;
    spki_store *stores;
    const char **passed; /* what a callee, or a statement that is not understood, may write */
} spki_effects;

/* `size` is the variable that rehearsals change, or NULL. */
spki_effects spki_find_effects(spki_source *source, const spki_marked *region, spki_span span,
                               spki_body body, const char *size);

bool spki_assigns(const spki_source *source, const spki_effects *effects, const char *name);

/* Whether a target's address can be taken ahead of its store. `region` is where that starts. */
bool spki_has_address(spki_source *source, const spki_token *region, const spki_expr *target);

/* Whether a Fortran assignment may allocate memory. The target is reached from `base`. */
bool spki_may_allocate(const spki_expr *target, spki_name base);

/* Writes what comes ahead of rehearsals: a serial copy of the body that keeps whatever it is about
 * to overwrite; or, where some writes are unseen, a keep of what `parameter` names. */
void spki_write_survey(spki_code *code, const spki_marked *region, const spki_effects *effects,
                       spki_body body, const char *visit);

/* Whether that copy is needed. */
bool spki_survey_runs(const spki_effects *effects);

/* Whether there can be such a survey. If not, it warns. */
bool spki_can_survey(spki_source *source, const spki_marked *region, const spki_effects *effects);

#endif
