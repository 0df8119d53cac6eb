/* The survey's state, which its two halves share: statements, and expressions. */
#ifndef SPKI_DIRECTIVES_SURVEY_H
#define SPKI_DIRECTIVES_SURVEY_H

#include "tuner/directives/loops/nest.h"

typedef struct {
    spki_nest *nest;
    spki_source *source;
    spki_scope *scope;
    int segment;
} spki_surveyor;

/* An event's address lasts until the next is added. */
spki_event *spki_add_event(spki_surveyor *s, spki_event_kind kind, const spki_token *at);
void spki_add_pin(spki_surveyor *s, spki_event_kind kind, const spki_token *at, const char *reason);
spki_variable *spki_add_variable(spki_surveyor *s, const spki_expr *root, bool is_array);

spki_scope *spki_enter_scope(spki_surveyor *s, bool is_branch);
void spki_leave_scope(spki_surveyor *s);

/* `expr` may be NULL. */
void spki_survey_expr(spki_surveyor *s, const spki_expr *expr);

/* `value` is NULL where it is not known. */
void spki_survey_store(spki_surveyor *s, const spki_expr *target, const spki_expr *value);

/* With temporaries replaced by their values. */
const spki_expr *spki_resolved(const spki_surveyor *s, const spki_expr *expr);

#endif
