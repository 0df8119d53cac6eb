/* How a scalar that a rehearsal assigns is put back. */
#include "tuner/directives/tuning/walker.h"

/* Whether its next mention after the region is anything but an assignment. */
static bool is_read_next(const walker *w, const char *name, spki_span procedure)
{
    for (const spki_token *t = w->span.end; t < procedure.end; t = spki_step_over(t))
        if (t->kind == TOKEN_NAME && spki_same_name(w->source, t->text, name))
            return !spki_token_is(t + 1, "=");
    return false;
}

spki_saving spki_saving_of(const walker *w, const spki_scalar *s, spki_span procedure)
{
    const bool may_be_absent =
        !spki_is_c(w->source) && spki_count_name(w->source, w->span, "present") > 0;
    if (s->declared.is_local && s->declared.kind == NAME_POINTER && s->is_exposed)
        return SCALAR_BY_VALUE;
    if (!s->declared.is_local || s->declared.may_alias || may_be_absent)
        return SCALAR_BY_ADDRESS;
    if (s->is_exposed)
        return spki_is_c(w->source) || s->declared.type ? SCALAR_BY_VALUE : SCALAR_BY_ADDRESS;
    if (s->is_inner_index && is_read_next(w, s->name, procedure))
        return SCALAR_BY_ADDRESS;
    const int elsewhere = spki_count_name(w->source, procedure, s->name) -
                          spki_count_name(w->source, w->span, s->name);
    return s->is_doubtful || w->found.unseen ||
                   (s->is_conditional && elsewhere > spki_is_c(w->source))
               ? SCALAR_BY_ADDRESS
               : SCALAR_LEFT;
}
