#include "tuner/directives/syntax/macros.h"

#include <limits.h>
#include <string.h>

#include "tuner/directives/syntax/c_types.h"
#include "tuner/directives/syntax/files.h"
#include "tuner/directives/text/code.h"
#include "tuner/directives/text/lexer.h"

/* A #define, or an #undef. It is certain up to the end of its branch of an #if; after that, all
 * that is known is what it has in common with the earlier definitions. */
typedef struct {
    int from;
    const int *until;
    const spki_macro *certain, *possible;
} definition;

typedef struct {
    definition *all;
    int count;
} history;

const spki_macro *spki_macro_at(const spki_index *index, const spki_token *at, const char *name)
{
    const history *known = spki_find(index, &index->macros, name);
    int low = 0, high = known ? known->count : 0;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (known->all[middle].from < at->begin)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return NULL;
    const definition *last = &known->all[low - 1];
    return at->begin < *last->until ? last->certain : last->possible;
}

int spki_parameter_number(const spki_macro *macro, const spki_token *token)
{
    const spki_token *first = macro->parameters.begin + 1;
    for (const spki_token *name = first; name < macro->parameters.end; name += 2)
        if (token->kind == TOKEN_NAME && strcmp(name->text, token->text) == 0)
            return (int)(name - first) / 2;
    return -1;
}

/* Whether no operator beside it can take a part of it. */
static bool is_one_operand(const spki_source *source, spki_span body)
{
    const spki_token *token = body.begin;
    token += source->language == LANGUAGE_C && spki_among(source, token, "+ -");
    token += token->kind == TOKEN_NAME && spki_is_symbol(token + 1, "(");
    return token < body.end && spki_after_group(source, token) == body.end;
}

static bool is_plain_integer(const spki_token *token)
{
    return token->text[strspn(token->text, "0123456789")] == '\0' && strlen(token->text) < 10;
}

/* Whether the token is fit for a body that only computes. Clears `is_int` unless it keeps it so. */
static bool only_computes(const spki_index *index, const spki_macro *macro, const spki_token *token,
                          bool *is_int)
{
    const spki_source *source = index->source;
    if (token->kind == TOKEN_SYMBOL) {
        bool is_infix = token > macro->body.begin &&
                        (token[-1].kind != TOKEN_SYMBOL || spki_is_symbol(token - 1, ")"));
        return spki_among(source, token, "( ) + - / % , ? : < <= > >= == != && || ! << >> | ^ ~") ||
               (is_infix && spki_among(source, token, "* ** &"));
    }
    if (token->kind != TOKEN_NAME) {
        *is_int &= is_plain_integer(token);
        return true;
    }
    const spki_macro *inner =
        spki_macro_at(index, macro->included ? macro->included + 1 : token, token->text);
    *is_int &= inner && inner->kind == MACRO_CONSTANT && inner->name.is_integer;
    if (spki_parameter_number(macro, token) >= 0)
        return !spki_is_symbol(token + 1, "(");
    if (inner)
        return inner->kind < MACRO_EXPANDED;
    return spki_is_type_keyword(source, token) || spki_is_standard_constant(source, token->text) ||
           (spki_is_standard_function(source, token->text) && spki_is_symbol(token + 1, "(") &&
            source->language == LANGUAGE_C);
}

/* Without its parentheses, a parameter would make the macro something other than a function. */
static bool is_bare_parameter(const spki_source *source, const spki_macro *macro,
                              const spki_token *token)
{
    return spki_parameter_number(macro, token) >= 0 &&
           !(spki_among(source, token - 1, "( ,") && spki_among(source, token + 1, ") ,"));
}

/* What may be said of it without expanding it. */
static void classify(const spki_index *index, spki_macro *macro)
{
    const spki_source *source = index->source;
    bool computes = is_one_operand(source, macro->body), is_int = true, is_real = false;
    bool is_type = !macro->has_parameters && macro->body.begin < macro->body.end;
    for (const spki_token *token = macro->body.begin; token < macro->body.end; token++) {
        computes = computes && only_computes(index, macro, token, &is_int) &&
                   !is_bare_parameter(source, macro, token);
        is_type &= spki_is_type_keyword(source, token);
        is_real |= token->kind == TOKEN_NUMBER && strchr(token->text, '.');
    }
    const char *integer = source->language == LANGUAGE_C ? "int" : "integer";
    const char *other = is_real && spki_is_c(source) ? "double" : NULL;
    if (is_type) {
        macro->kind = MACRO_TYPE;
        spki_describe_keywords(source, macro->body, &macro->name);
    } else if (!computes)
        macro->kind = MACRO_HIDDEN;
    else if (macro->has_parameters) {
        macro->kind = MACRO_PURE;
        macro->name.kind = NAME_PURE_FUNCTION;
    } else
        macro->name = (spki_name){.kind = NAME_CONSTANT,
                                  .type = is_int ? integer : other,
                                  .is_integer = is_int,
                                  .is_read_only = true};
}

static bool can_expand(const spki_source *source, const spki_macro *macro)
{
    for (const spki_token *token = macro->parameters.begin; token < macro->body.end; token++)
        if (spki_among(source, token, "# ## ..."))
            return false;
    return true;
}

static void allow_for(spki_macro *macro, const spki_macro *other)
{
    if (other->kind != macro->kind)
        macro->kind = MACRO_HIDDEN;
    macro->has_parameters &= other->has_parameters;
    macro->name.is_integer &= other->name.is_integer;
    macro->name.is_unsigned |= other->name.is_unsigned;
    if (!other->name.type)
        macro->name.type = NULL;
}

static void define(spki_index *index, const spki_token *line, const int *until,
                   const spki_token *included)
{
    spki_source *source = index->source;
    const spki_token *name = line + 2, *end = spki_after_line(line) - 1;
    history *known = spki_enter(index, &index->macros, name->text, sizeof *known);
    const spki_macro *before = known->count ? known->all[known->count - 1].possible : NULL;
    definition now = {(included ? included : end)->begin, until, NULL,
                      *until == INT_MAX ? NULL : before};
    if (spki_token_is(line + 1, "define")) {
        spki_macro *macro = spki_new(source, 2, sizeof *macro);
        macro->has_parameters = spki_is_symbol(name + 1, "(") && name[1].begin == name->end;
        macro->parameters.begin = name + 1;
        macro->parameters.end =
            macro->has_parameters ? spki_after_group(source, name + 1) : name + 1;
        macro->body = (spki_span){macro->parameters.end, end};
        macro->included = included;
        classify(index, macro);
        macro[1] = macro[0];
        if (now.possible)
            allow_for(&macro[1], now.possible);
        if (macro->kind >= MACRO_PURE && can_expand(source, macro))
            macro->kind = MACRO_EXPANDED;
        now.certain = &macro[0];
        now.possible = &macro[1];
    }
    known->all = spki_extend(source, known->all, known->count, sizeof *known->all);
    known->all[known->count++] = now;
}

void spki_restate(spki_index *index, const spki_macro *macro)
{
    spki_source *source = index->source;
    const char *text =
        spki_span_text(source, (spki_span){macro->parameters.begin - 1, macro->body.end});
    if (spki_find(index, &index->restated, text))
        return;
    spki_enter(index, &index->restated, text, 1);
    spki_code code = {.source = source, .origin = macro->included->line};
    spki_emit(&code, "#define %s", text);
    spki_replace(&code, macro->included->end + 1, macro->included->end + 1);
}

/* Where lines come from. A header's take effect at the file's own #include. */
typedef struct {
    const spki_source *file;
    const spki_token *included;
    const int *until;
    int depth; /* of headers */
} origin;

/* The lines within a header's include guard, or all if it has none. */
static spki_span guarded_lines(const spki_source *header)
{
    const spki_span all = {header->tokens, header->tokens + header->token_count - 1};
    const spki_token *test = all.begin;
    if (spki_conditional_nesting(test) <= 0 || !spki_token_is(test + 1, "ifndef"))
        return all;
    const spki_token *first = spki_after_line(test), *last = first;
    for (int depth = 0; last < all.end && (depth > 0 || !spki_ends_group(last)); last++)
        depth += spki_conditional_nesting(last);
    /* #ifndef N, #define N 8, #endif gives a default instead. */
    const bool is_guard = last < all.end && spki_after_line(last) == all.end &&
                          first->kind == TOKEN_PREPROCESSOR && spki_token_is(first + 1, "define") &&
                          strcmp(first[2].text, test[2].text) == 0 && spki_after_line(first) < last;
    return is_guard ? (spki_span){spki_after_line(first), last} : all;
}

static void index_lines(spki_index *index, spki_span lines, origin from);

/* NOLINTBEGIN(misc-no-recursion): spki_check_nesting limits the depth. */

static void include(spki_index *index, const spki_token *line, const char *quoted, origin from)
{
    if (*quoted == '<' &&
        spki_is_standard_header(index->source, spki_unquoted(index->source, quoted)))
        return;
    const spki_source *header = spki_read_included(index, from.file, quoted);
    index->has_unread_header |= !header;
    if (!header || spki_find(index, &index->headers, header->path))
        return;
    spki_enter(index, &index->headers, header->path, 1);
    from.file = header;
    from.included = from.included ? from.included : spki_after_line(line) - 1;
    spki_check_nesting(index->source, from.included, ++from.depth);
    for (const spki_token *token = header->tokens; token->kind != TOKEN_END; token++)
        if (token->kind == TOKEN_NAME)
            spki_enter(index, &index->words, token->text, 1);
    index_lines(index, guarded_lines(header), from);
}

static void index_lines(spki_index *index, spki_span lines, origin from)
{
    spki_source *source = index->source;
    int *branch_end[SPKI_MAX_NESTING + 1];
    int depth = 0;
    bool is_past_directive = false; /* where an #include may lie in text that will be replaced */
    for (const spki_token *line = lines.begin; line < lines.end; line++) {
        const spki_token *place = from.included ? from.included : line;
        bool ends_branch = depth > 0 && spki_ends_group(line);
        if (ends_branch)
            *branch_end[--depth] = place->begin;
        if (spki_conditional_nesting(line) + ends_branch > 0) {
            spki_check_nesting(source, place, depth + 1);
            branch_end[depth] = spki_new(source, 1, sizeof(int));
            *branch_end[depth++] = INT_MAX - 1;
        }
        origin here = from;
        here.until = depth > 0 ? branch_end[depth - 1] : from.until;
        is_past_directive |= !from.included && spki_is_own_directive(line->kind);
        const char *header = line->text[0] == '#' ? spki_include_operand(source, line) : NULL;
        if (header && !is_past_directive)
            include(index, line, header, here);
        else if (header)
            index->has_unread_header = true;
        else if (line->kind == TOKEN_PREPROCESSOR && spki_among(source, line + 1, "define undef") &&
                 line[2].kind == TOKEN_NAME)
            define(index, line, here.until, from.included);
    }
}

/* NOLINTEND(misc-no-recursion) */

void spki_index_macros(spki_index *index)
{
    static const int never = INT_MAX;
    const spki_source *source = index->source;
    index_lines(index, (spki_span){source->tokens, source->tokens + source->token_count - 1},
                (origin){.file = source, .until = &never});
}
