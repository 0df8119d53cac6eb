/* What a callee, or a statement that is not understood, may write. */
#include "tuner/directives/tuning/walker.h"

static void add_passed(walker *w, const char *name)
{
    const spki_name found = declaration_of(w, name);
    if (local_named(w, name) || is_tuners(w, name) || found.is_read_only ||
        found.kind == NAME_CONSTANT || found.kind >= NAME_PURE_FUNCTION)
        return;
    spki_effects *f = &w->found;
    f->passed =
        (const char **)spki_extend(w->source, (void *)f->passed, f->passed_count, sizeof name);
    f->passed[f->passed_count++] = name;
}

/* Fortran passes any variable by reference, and C only what is an address. */
void spki_note_argument(walker *w, const spki_expr *argument)
{
    const spki_expr *e = argument->kind == EXPR_KEYWORD ? argument->operand[0] : argument,
                    *base = base_of(e);
    if (!base)
        return;
    const spki_name name = declaration_of(w, base->text);
    const bool is_c_value =
        !(e->kind == EXPR_PREFIX && e->text[0] == '&') &&
        (name.kind == NAME_SCALAR || (e->kind == EXPR_ELEMENT && e->count > name.rank));
    if (spki_is_c(w->source)
            ? !is_c_value
            : e->kind == EXPR_NAME || e->kind == EXPR_ELEMENT || e->kind == EXPR_MEMBER)
        add_passed(w, base->text);
}

/* Any array in it may be written, and any scalar that is assigned or read in. */
void spki_note_opaque(walker *w, spki_span span)
{
    bool is_input = false;
    for (const spki_token *t = span.begin; t < span.end; t = spki_step_over(t)) {
        if (t->kind == TOKEN_NAME && !spki_token_among(t - 1, ". -> %")) {
            const spki_name_kind kind = declaration_of(w, t->text).kind;
            const bool is_assigned =
                spki_token_among(t + 1, "= => += -= *= /= %= |= &= ^= <<= >>= ++ --")
                    ? spki_is_c(w->source) || !spki_token_among(t - 1, "( ,")
                    : is_input || spki_token_among(t - 1, "++ -- &");
            if (kind == NAME_ARRAY || kind == NAME_POINTER || is_assigned)
                add_passed(w, t->text);
        }
        is_input = t->kind != TOKEN_BREAK && !spki_is_c(w->source) &&
                   (is_input || spki_token_is(t, "read"));
    }
}
