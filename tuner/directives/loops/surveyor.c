/* What a survey keeps: events, variables and scopes. */
#include "tuner/directives/loops/survey.h"

spki_event *spki_add_event(spki_surveyor *s, spki_event_kind kind, const spki_token *at)
{
    spki_nest *nest = s->nest;
    if (nest->event_count == SPKI_MAX_EVENTS)
        spki_error_at(s->source, at, "a nest may use variables in at most %d places",
                      SPKI_MAX_EVENTS);
    nest->events = spki_extend(s->source, nest->events, nest->event_count, sizeof(spki_event));
    spki_event *event = &nest->events[nest->event_count++];
    *event = (spki_event){.kind = kind, .at = at, .scope = s->scope, .segment = s->segment};
    return event;
}

void spki_add_pin(spki_surveyor *s, spki_event_kind kind, const spki_token *at, const char *reason)
{
    spki_add_event(s, kind, at)->reason = reason;
}

spki_variable *spki_add_variable(spki_surveyor *s, const spki_expr *root, bool is_array)
{
    spki_nest *nest = s->nest;
    const char *name = root->kind == EXPR_NAME ? root->text : spki_expr_text(s->source, root);
    spki_variable *variable = spki_find_variable(nest, name, is_array);
    if (variable)
        return variable;
    variable = spki_new(s->source, 1, sizeof *variable);
    *variable = (spki_variable){.name = name, .number = nest->variable_count, .is_array = is_array};
    if (root->kind == EXPR_NAME)
        variable->declared = spki_look_up(s->source, root->at, name);
    if (is_array && variable->declared.kind == NAME_UNKNOWN) {
        variable->declared.may_alias = true;
        variable->declared.row_pointers = spki_is_c(s->source);
    }
    nest->variables =
        spki_extend(s->source, nest->variables, nest->variable_count, sizeof(spki_variable *));
    return nest->variables[nest->variable_count++] = variable;
}

spki_scope *spki_enter_scope(spki_surveyor *s, bool is_branch)
{
    spki_scope *scope = spki_new(s->source, 1, sizeof *scope);
    *scope =
        (spki_scope){.parent = s->scope, .is_branch = is_branch, .begin = s->nest->event_count};
    return s->scope = scope;
}

void spki_leave_scope(spki_surveyor *s)
{
    s->scope->end = s->nest->event_count;
    for (int e = s->scope->begin; e < s->scope->end; e++)
        if (s->nest->events[e].kind == EVENT_WRITE)
            s->nest->events[e].variable->value = NULL;
    s->scope = s->scope->parent;
}
