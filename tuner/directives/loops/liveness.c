/* A scalar's value is lost if the rest of its procedure only declares it, or counts loops with it.
 */
#include "tuner/directives/loops/kernels.h"
#include "tuner/directives/syntax/words.h"

/* The end of the `do` construct that starts here; NULL if a label may end it. */
static const spki_token *after_do(const spki_source *source, const spki_token *t)
{
    for (int depth = 0; t->kind != TOKEN_END; t = spki_after_line(t)) {
        if (t->kind == TOKEN_LABEL || spki_token_is(t + 1, ":"))
            return NULL;
        depth += spki_token_is(t, "do");
        depth -= spki_token_is(t, "enddo") ||
                 (spki_token_is(t, "end") && spki_among(source, t + 1, "do"));
        if (depth == 0)
            return t;
    }
    return NULL;
}

/* The end of the loop whose index this mention sets, or NULL. */
static const spki_token *after_counted_loop(spki_source *source, const spki_token *name)
{
    if (!spki_token_is(name + 1, "="))
        return NULL;
    for (const spki_token *t = name + 2;
         t->kind != TOKEN_BREAK && t->kind != TOKEN_END && !spki_token_is(t, ";"); t++)
        if (spki_same_name(source, t->text, name->text))
            return NULL;
    if (!spki_is_c(source))
        return spki_token_is(name - 1, "do") ? after_do(source, name - 1) : NULL;
    return spki_token_is(name - 1, "(") && spki_token_is(name - 2, "for")
               ? spki_after_c_statement(source, name - 2, 0)
               : NULL;
}

static bool is_fortran_declaration(const spki_source *source, const spki_token *t)
{
    for (; t > source->tokens && t[-1].kind != TOKEN_BREAK; t--)
        if (spki_token_is(t - 1, "function"))
            return false;
    return spki_among(source, t, "integer real double doubleprecision complex logical") &&
           !spki_token_is(t + 1, "=");
}

/* Text from elsewhere, or a contained procedure, may read it unseen. */
static bool hides_code(const spki_source *source, spki_span procedure, const char *name)
{
    bool in_macro = false;
    for (const spki_token *t = source->tokens; t < procedure.end; t++) {
        in_macro = t->kind == TOKEN_PREPROCESSOR || (in_macro && t->kind != TOKEN_BREAK);
        if (in_macro && t->kind == TOKEN_NAME && spki_same_name(source, t->text, name))
            return true;
        if (t >= procedure.begin && spki_token_is(t, "include"))
            return true;
    }
    return spki_token_is(procedure.end, "contains");
}

bool spki_may_be_read_later(spki_source *source, spki_span procedure, spki_span statement,
                            const spki_variable *scalar)
{
    if (!scalar->declared.is_local || scalar->declared.may_alias ||
        hides_code(source, procedure, scalar->name))
        return true;
    int mentions = 0;
    for (const spki_token *t = procedure.begin; t < procedure.end; t++) {
        if (t->kind != TOKEN_NAME || (t >= statement.begin && t < statement.end) ||
            !spki_same_name(source, t->text, scalar->name))
            continue;
        const spki_token *end =
            mentions || !spki_is_c(source) ? after_counted_loop(source, t) : NULL;
        if (end && (t > statement.begin || end <= statement.begin))
            t = end - 1;
        else if (spki_is_c(source) ? mentions++ > 0 || t > statement.begin
                                   : !is_fortran_declaration(source, t))
            return true;
    }
    return false;
}
