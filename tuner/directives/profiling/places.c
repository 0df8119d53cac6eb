#include "tuner/directives/profiling/places.h"

#include <string.h>

static bool opens_directive(const spki_token *token)
{
    return token->kind >= TOKEN_OAT;
}

static const spki_token *after(const spki_token *token)
{
    return token + (token->kind != TOKEN_END);
}

const spki_token *spki_code_from(const spki_token *token)
{
    while (opens_directive(token))
        token = after(spki_directive_end(token));
    return token;
}

static const spki_token *next_code(const spki_token *token)
{
    return spki_code_from(after(token));
}

static const spki_token *code_before(const spki_source *source, const spki_token *token)
{
    while (token > source->tokens && token[-1].kind == TOKEN_BREAK)
        for (token--; token > source->tokens && !opens_directive(token);)
            token--;
    return token > source->tokens ? token - 1 : NULL;
}

bool spki_walk_to(spki_directive_walk *walk, spki_token_kind kind)
{
    const spki_token *t =
        walk->directive ? spki_directive_end(walk->directive) : walk->source->tokens;
    for (; t->kind != kind && t->kind != TOKEN_END; t = after(t)) {
        if (opens_directive(t))
            t = spki_directive_end(t);
        walk->depth += spki_is_among(t, "{") - spki_is_among(t, "}");
    }
    walk->directive = t;
    return t->kind == kind;
}

const spki_token *spki_closing_bracket(const spki_token *open)
{
    const spki_token *t = open;
    for (int depth = 0; t->kind != TOKEN_END; t = next_code(t)) {
        depth += spki_is_among(t, "( [ {") - spki_is_among(t, ") ] }");
        if (depth <= 0)
            break;
    }
    return t;
}

/* The next `stop` outside brackets, or else the bracket or the end that comes first. */
static const spki_token *find(const spki_token *t, const char *stop)
{
    while (t->kind != TOKEN_END && !spki_is_among(t, stop) && !spki_is_among(t, ") ] }"))
        t = next_code(spki_closing_bracket(t));
    return t;
}

static bool is_label(const spki_token *t)
{
    return t->kind == TOKEN_NAME && spki_is_among(t + 1, ":");
}

const spki_token *spki_after_head(const spki_token *first)
{
    if (spki_is_among(first, "if for while switch"))
        return next_code(
            spki_closing_bracket(next_code(first + spki_is_among(first + 1, "constexpr"))));
    if (spki_is_among(first, "case") || is_label(first))
        return next_code(find(first, ":"));
    return spki_is_among(first, "do else") ? next_code(first) : NULL;
}

/* Each if and do whose rest may yet come. */
typedef struct {
    bool *is_do;
    int count, room;
} unfinished;

/* Passes the heads of a statement, and finds the end of the block or expression under them. */
static const spki_token *last_of_body(spki_source *source, const spki_token *t, unfinished *u)
{
    for (const spki_token *body; (body = spki_after_head(t)); t = body) {
        if (!spki_is_among(t, "if do"))
            continue;
        if (u->count == u->room)
            u->is_do = spki_extend(source, u->is_do, u->room++, sizeof *u->is_do);
        u->is_do[u->count++] = spki_is_among(t, "do");
    }
    const bool is_block = spki_is_among(t, "{");
    const spki_token *last = is_block ? spki_closing_bracket(t) : find(t, ";");
    if (!spki_is_among(last, is_block ? "}" : ";"))
        spki_error_at(source, t, "expected a whole statement");
    return last;
}

const spki_token *spki_last_of_statement(spki_source *source, const spki_token *first)
{
    unfinished u = {0};
    const spki_token *last = last_of_body(source, spki_code_from(first), &u);
    while (u.count > 0) {
        const spki_token *next = next_code(last);
        if (u.is_do[--u.count] || spki_is_among(next, "else"))
            last = last_of_body(source, next, &u);
    }
    return last;
}

/* Whether an OpenMP or OpenACC directive applies to the statement after it. */
static bool takes_statement(const spki_token *directive)
{
    if (directive->kind != TOKEN_OPENMP && directive->kind != TOKEN_PRAGMA)
        return false;
    const spki_token *word = directive + 1;
    if (directive->kind == TOKEN_PRAGMA && !spki_is_among(word, "acc"))
        return false;
    word += spki_is_among(word, "acc target");
    return !spki_is_among(word, "barrier flush taskwait taskyield cancel cancellation update enter "
                                "exit wait declare threadprivate");
}

void spki_check_place(const spki_directive_walk *walk)
{
    const spki_token *at = walk->directive, *before = code_before(walk->source, at);
    if (walk->depth <= 0 || !before)
        spki_error_at(walk->source, at, "this directive must be inside a function");
    if (!spki_is_among(before, "; { } :") || spki_is_among(spki_code_from(at), "else )"))
        spki_error_at(walk->source, at,
                      "no statement can be added here; if this is the body of an if or a loop, put "
                      "it in braces");
    for (const spki_token *t = before + 1; t < at; t++)
        if (takes_statement(t))
            spki_error_at(walk->source, at,
                          "the directive on line %d would apply to this one; put this before it, "
                          "or inside braces",
                          t->line);
}

static bool has_label(const spki_token *begin, const spki_token *end, const char *name)
{
    for (const spki_token *t = spki_code_from(begin); t < end; t = next_code(t))
        if (is_label(t) && strcmp(t->text, name) == 0 && !spki_is_among(t - 1, "? case"))
            return true;
    return false;
}

/* Labels belong to a function, so only the region's own counts. */
static void check_entries(spki_source *source, const spki_token *begin, const spki_token *end)
{
    const spki_token *jump = NULL;
    int depth = 0;
    for (const spki_token *t = spki_code_from(source->tokens); t->kind != TOKEN_END;
         t = next_code(t)) {
        depth += spki_is_among(t, "{") - spki_is_among(t, "}");
        if (depth == 0 && t > end)
            break;
        if (depth == 0)
            jump = NULL;
        if ((t < begin || t > end) && spki_is_among(t, "goto") && t[1].kind == TOKEN_NAME &&
            has_label(begin, end, t[1].text))
            jump = t;
    }
    if (jump)
        spki_error_at(source, jump, "this goto enters the region that begins on line %d",
                      begin->line);
}

typedef struct {
    const spki_token *begin, *end;
    const spki_token *loop_end, *switch_end; /* of the outermost that began in the region */
} reach;

static bool crosses(const reach *r, const spki_token *t)
{
    if (spki_is_among(t, "goto"))
        return t[1].kind != TOKEN_NAME || !has_label(r->begin, r->end, t[1].text);
    if (spki_is_among(t, "case default"))
        return t > r->switch_end && !spki_is_among(t - 1, ","); /* as in a _Generic */
    if (spki_is_among(t, "break"))
        return t > r->loop_end && t > r->switch_end;
    return spki_is_among(t, "return") || (spki_is_among(t, "continue") && t > r->loop_end);
}

void spki_check_region(spki_source *source, const spki_token *begin, const spki_token *end)
{
    reach r = {begin, end, begin, begin};
    int depth = 0;
    bool has_labels = false;
    for (const spki_token *t = spki_code_from(begin); t < end && depth >= 0; t = next_code(t)) {
        depth += spki_is_among(t, "{") - spki_is_among(t, "}");
        has_labels |= is_label(t);
        if (spki_is_among(t, "for while do") && t > r.loop_end)
            r.loop_end = spki_last_of_statement(source, t);
        if (spki_is_among(t, "switch") && t > r.switch_end)
            r.switch_end = spki_last_of_statement(source, t);
        if (crosses(&r, t))
            spki_error_at(source, t,
                          "this %s jumps across an edge of the region on lines %d to %d; move it, "
                          "or the directives",
                          t->text, begin->line, end->line);
    }
    if (depth != 0)
        spki_error_at(source, end, "this end is not in the same block as its begin, on line %d",
                      begin->line);
    if (has_labels)
        check_entries(source, begin, end);
}
