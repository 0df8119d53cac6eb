#include "tuner/directives/loops/assumptions.h"

#include <string.h>

enum { MOST_LISTED = 200 }; /* characters */

typedef struct {
    spki_source *source;
    const spki_token *first;
    const char *names;
} strangers;

static bool has_section(const spki_expr *element)
{
    for (int i = 1; i < element->count; i++)
        if (element->operand[i]->kind == EXPR_SECTION)
            return true;
    return false;
}

static bool note_stranger(const spki_expr *expr, void *context)
{
    strangers *s = context;
    if (!spki_is_c(s->source)) {
        if (expr->kind != EXPR_ELEMENT || has_section(expr))
            return true;
        expr = expr->operand[0];
    }
    if (expr->kind != EXPR_NAME || strlen(s->names) > MOST_LISTED ||
        !spki_may_hide_code(s->source, expr->at, expr->text))
        return true;
    const char *name = spki_printed(s->source, "'%s'", expr->text);
    if (!strstr(s->names, name))
        s->names = spki_printed(s->source, "%s%s%s", s->names, s->first ? ", " : "", name);
    s->first = s->first ? s->first : expr->at;
    return true;
}

void spki_warn_of_assumptions(const spki_nest *nest)
{
    spki_source *source = nest->source;
    strangers s = {source, NULL, ""};
    spki_visit_exprs(nest->body, note_stranger, &s);
    if (s.first && spki_is_c(source))
        spki_warning_at(source, s.first,
                        "\"%s\" was not read; a macro that hides a variable of this nest would "
                        "change the answer, so check %s",
                        spki_unread_header(source), s.names);
    else if (s.first)
        spki_warning_at(source, s.first,
                        "taken to be arrays from another file: %s; a function that has effects, or "
                        "reads what this nest writes, would change the answer",
                        s.names);
}
