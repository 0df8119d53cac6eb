#include "tuner/directives/profiling/launch.h"

#include <string.h>

#include "tuner/directives/profiling/places.h"

static bool ends_expression(const spki_token *t)
{
    return t->kind == TOKEN_END || t->kind >= TOKEN_BREAK || spki_is_among(t, "; ) ] }");
}

static const spki_token *after_brackets(const spki_token *t)
{
    const spki_token *close = spki_closing_bracket(t);
    return close + (close->kind != TOKEN_END);
}

/* What follows a name and, if it has them, its template's arguments. They are told from two
 * comparisons by the token after them. */
static const spki_token *after_name(const spki_token *name)
{
    if (!spki_is_among(name + 1, "<"))
        return name + 1;
    int depth = 0;
    for (const spki_token *t = name + 1; !ends_expression(t); t = after_brackets(t)) {
        depth += spki_is_among(t, "<") - (spki_is_among(t, "> >> >>>") ? (int)strlen(t->text) : 0);
        if (depth == 0 && spki_is_among(t + 1, "( { :: <<< , >>>"))
            return t + 1;
        if (depth <= 0)
            break;
    }
    return name + 1;
}

static const spki_token *after_operand(const spki_token *t)
{
    return t->kind == TOKEN_NAME ? after_name(t) : after_brackets(t);
}

/* Such as ns::k<T, 4>, table[i].k or (*k). */
static const spki_token *after_kernel(const spki_token *t)
{
    if (spki_is_among(t, "if for while switch else do return"))
        return t;
    for (bool follows_operand = false;; t = after_operand(t)) {
        const bool joins = spki_is_among(t, ":: . -> template");
        if (!joins && !spki_is_among(t, "( [") && (t->kind != TOKEN_NAME || follows_operand))
            return t;
        follows_operand = !joins;
    }
}

/* Returns the token that ends the last of them. */
static const spki_token *read_settings(const spki_token *t, spki_span setting[LAUNCH_SETTINGS])
{
    for (int i = 0; i < LAUNCH_SETTINGS; i++) {
        t += spki_is_among(t, "<<< ,");
        setting[i].begin = t;
        while (!ends_expression(t) && !spki_is_among(t, ", >>>"))
            t = after_operand(t);
        setting[i].end = t;
    }
    return t;
}

bool spki_read_launch(const spki_token *first, spki_launch_statement *launch)
{
    const spki_token *open = after_kernel(first);
    if (open == first || !spki_is_among(open, "<<<"))
        return false;
    const spki_token *close = read_settings(open, launch->setting);
    if (!spki_is_among(close, ">>>") || !spki_is_among(close + 1, "("))
        return false;
    launch->kernel = (spki_span){first, open};
    launch->configuration = (spki_span){open + 1, close};
    launch->arguments = (spki_span){close + 2, spki_closing_bracket(close + 1)};
    launch->last = after_brackets(close + 1);
    for (const spki_token *t = first; t < launch->last; t++)
        if (t->kind == TOKEN_BREAK)
            return false;
    const spki_span block = launch->setting[LAUNCH_BLOCK];
    return block.begin < block.end && spki_is_among(launch->last, ";");
}
