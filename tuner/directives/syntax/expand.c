/* Expands macros as the preprocessor does, less # and ##. */
#include "tuner/directives/syntax/macros.h"

/* Macros may add MOST_TOKENS, and TOKENS_EACH for each token of the file. */
enum { MOST_TOKENS = 1 << 18, TOKENS_EACH = 16 };

/* The macros being expanded, which do not expand again within themselves. */
typedef struct active {
    const spki_macro *macro;
    const struct active *outer;
} active;

typedef struct {
    spki_token *tokens;
    int count;
} token_list;

typedef struct {
    spki_index *index;
    const spki_token *call; /* the outermost */
    long budget;
    int depth;
} expander;

static void expand_span(expander *e, spki_span span, const active *within, token_list *out);

static void add(expander *e, token_list *list, const spki_token *token)
{
    list->tokens = spki_extend(e->index->source, list->tokens, list->count, sizeof *token);
    list->tokens[list->count++] = *token;
}

static void spend(expander *e, long tokens)
{
    e->budget -= tokens;
    if (e->budget < 0)
        spki_error_at(e->index->source, e->call, "macros expand to more than %d tokens here",
                      MOST_TOKENS);
}

/* The macro that is called at span.begin, if any. Moves span.end to the end of the call. */
static const spki_macro *called(const expander *e, spki_span *span, const active *within)
{
    const spki_token *name = span->begin;
    const spki_macro *macro =
        name->kind == TOKEN_NAME ? spki_macro_at(e->index, e->call, name->text) : NULL;
    if (!macro || macro->kind != MACRO_EXPANDED)
        return NULL;
    for (; within; within = within->outer)
        if (within->macro == macro)
            return NULL;
    const spki_token *end = name + 1;
    if (macro->has_parameters) {
        if (end == span->end || !spki_is_symbol(end, "("))
            return NULL;
        end = spki_after_group(e->index->source, end);
        if (end > span->end || !spki_is_symbol(end - 1, ")"))
            return NULL;
    }
    span->end = end;
    return macro;
}

/* Only parentheses shield a comma. */
static spki_span argument(spki_span call, int number)
{
    spki_span found = {call.begin + 2, call.begin + 2};
    for (int depth = 0; found.end < call.end - 1; found.end++) {
        depth += spki_is_symbol(found.end, "(") - spki_is_symbol(found.end, ")");
        if (depth > 0 || !spki_is_symbol(found.end, ","))
            continue;
        if (number-- == 0)
            break;
        found.begin = found.end + 1;
    }
    return found;
}

static void expand_call(expander *e, const spki_macro *macro, spki_span call, const active *within,
                        token_list *out)
{
    spki_check_nesting(e->index->source, e->call, ++e->depth);
    if (macro->included && e->index->tokens) /* not while the index is being made */
        spki_restate(e->index, macro);
    token_list body = {0};
    for (const spki_token *token = macro->body.begin; token < macro->body.end; token++) {
        int number = spki_parameter_number(macro, token);
        if (number >= 0)
            expand_span(e, argument(call, number), within, &body);
        else
            add(e, &body, token);
    }
    add(e, &body, &(spki_token){.text = ""});
    expand_span(e, (spki_span){body.tokens, body.tokens + body.count - 1}, &(active){macro, within},
                out);
    e->depth--;
}

/* Expands the call at span.begin, or copies the token there. Returns the token after. */
static const spki_token *expand_first(expander *e, spki_span span, const active *within,
                                      token_list *out)
{
    const spki_macro *macro = called(e, &span, within);
    if (!macro) {
        add(e, out, span.begin);
        return span.begin + 1;
    }
    expand_call(e, macro, span, within, out);
    return span.end;
}

static void expand_span(expander *e, spki_span span, const active *within, token_list *out)
{
    spend(e, span.end - span.begin + 1);
    while (span.begin < span.end)
        span.begin = expand_first(e, span, within, out);
}

spki_expansion spki_expand(spki_index *index, spki_span span)
{
    expander e = {.index = index,
                  .budget = MOST_TOKENS + TOKENS_EACH * (long)index->source->token_count};
    token_list out = {0};
    spki_span *origin = NULL;
    const spki_token *directive_end = span.begin;
    for (const spki_token *token = span.begin, *next = NULL; token <= span.end; token = next) {
        int first = out.count;
        e.call = token;
        next = token + 1;
        if (spki_opens_directive(token))
            directive_end = spki_after_line(token);
        if (token == span.end)
            add(&e, &out, &(spki_token){.text = ""});
        else if (token < directive_end)
            add(&e, &out, token);
        else
            next = expand_first(&e, (spki_span){token, span.end}, NULL, &out);
        for (int k = first; k < out.count; k++) {
            origin = spki_extend(index->source, origin, k, sizeof *origin);
            origin[k] = (spki_span){token, next};
            out.tokens[k].begin = token->begin;
            out.tokens[k].end = next[-1].end;
            out.tokens[k].line = token->line;
        }
    }
    return (spki_expansion){out.tokens, origin, out.count - 1};
}
