/* What write.c, variables.c and assumptions.c share while they write one region. */
#ifndef SPKI_DIRECTIVES_WRITER_H
#define SPKI_DIRECTIVES_WRITER_H

#include "tuner/directives/tuning/dialect.h"
#include "tuner/directives/tuning/plan.h"

typedef struct {
    spki_code code;
    const spki_plan *plan;
    const char **copies;                 /* of the scalars that are saved by value */
    const char *own[SPK_MAX_PARAMETERS]; /* a copy of an assigned variable; or Fortran's kind */
} writer;

static inline const char *member(const writer *w, const char *path)
{
    return spki_member(w->code.source, w->plan->visit, path);
}

static inline const char *value_of(const writer *w, int variable)
{
    return member(w, spki_printed(w->code.source, "run.value[%d]", variable));
}

typedef enum { SAVE, SET, PUT_BACK } action;

void spki_mention_implicit(writer *w);
void spki_declare_copies(writer *w);
void spki_check_assumptions(writer *w);
void spki_copy_scalars(writer *w, bool back);
void spki_assign_variables(writer *w, action what);
void spki_open_run(writer *w, bool for_estimate);

#endif
