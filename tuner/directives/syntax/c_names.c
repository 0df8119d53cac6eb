/* Indexes the declarations of a C file, and notes how each name is used. */
#include <string.h>

#include "tuner/directives/syntax/c_types.h"
#include "tuner/directives/syntax/macros.h"

spki_symbol *spki_c_symbol(const spki_index *index, const spki_token *at, const char *name)
{
    for (const spki_scope *scope = spki_scope_at(index, at); scope; scope = scope->parent) {
        spki_symbol *symbol = spki_find(index, scope, name);
        if (symbol && symbol->from <= at->begin)
            return symbol;
    }
    return NULL;
}

static bool is_address_taken(const spki_index *index, const spki_token *token)
{
    const spki_token *first = index->tokens;
    while (token > first && spki_is_symbol(token - 1, "("))
        token--;
    if (token == first || !spki_is_symbol(--token, "&"))
        return false;
    /* A ) may end a cast. */
    return token == first || spki_among(index->source, token - 1, "return") ||
           (token[-1].kind == TOKEN_SYMBOL && !spki_is_symbol(token - 1, "]"));
}

static bool keeps_pure(const spki_index *index, const spki_token *token)
{
    spki_source *source = index->source;
    if (spki_among(source, token,
                   "return if else for while do break continue switch case default "
                   "sizeof") ||
        spki_names_type(index, token))
        return true;
    spki_name name = spki_look_up(source, token, token->text);
    return name.kind == NAME_CONSTANT || name.kind == NAME_PURE_FUNCTION ||
           (!name.is_volatile && !name.row_pointers &&
            (name.kind == NAME_SCALAR || name.kind == NAME_ARRAY) &&
            (name.is_local || name.is_read_only));
}

static void note_use(spki_index *index, const spki_token *token, bool is_referred_to)
{
    spki_source *source = index->source;
    spki_scope *procedure = index->scope->procedure;
    if (token->kind != TOKEN_NAME)
        return;
    bool is_member = token > index->tokens && spki_among(source, token - 1, ". ->");
    if (procedure && !procedure->is_impure)
        procedure->is_impure = is_member || !keeps_pure(index, token);
    spki_symbol *symbol = is_member ? NULL : spki_c_symbol(index, token, token->text);
    if (!symbol || symbol->is_type || symbol->name.kind < NAME_SCALAR ||
        symbol->name.kind > NAME_POINTER)
        return;
    int subscripts = 0;
    const spki_token *next = token + 1;
    for (; spki_is_symbol(next, "["); next = spki_after_group(source, next))
        subscripts++;
    if (subscripts > symbol->name.rank) /* a header's type that hides a pointer */
        symbol->name = (spki_name){.is_local = symbol->name.is_local};
    symbol->name.may_alias |= subscripts != symbol->name.rank || is_referred_to ||
                              spki_among(source, next, ". ->") || is_address_taken(index, token);
}

/* Of two declarations, as under #if and #else, only what they agree on is known. */
static void reconcile(spki_name *name, const spki_name *other)
{
    if (name->kind != other->kind || name->rank != other->rank) {
        *name = (spki_name){.may_alias = true};
        return;
    }
    if (!name->type || !other->type || strcmp(name->type, other->type) != 0)
        name->type = NULL;
    name->is_integer &= other->is_integer;
    name->is_unsigned |= other->is_unsigned;
    name->row_pointers |= other->row_pointers;
    name->is_local &= other->is_local;
    name->is_read_only &= other->is_read_only;
    name->is_volatile |= other->is_volatile;
    name->may_alias |= other->may_alias;
}

static spki_symbol *declare(spki_index *index, const spki_token *from, const char *text,
                            spki_name name)
{
    spki_symbol *symbol = spki_symbol_in(index, index->scope, text);
    if (!symbol->is_declared) {
        symbol->from = from->begin;
        symbol->name = name;
    } else if (name.kind != NAME_FUNCTION)
        reconcile(&symbol->name, &name);
    symbol->is_declared = true;
    return symbol;
}

static spki_symbol *declare_variable(spki_index *index, const spki_token *from,
                                     const spki_specifiers *base, const spki_declarator *d,
                                     bool is_parameter)
{
    spki_name name = d->name;
    if (is_parameter && name.kind == NAME_ARRAY) {
        name.kind = NAME_POINTER;
        name.may_alias |= !d->is_restrict;
    }
    if (!base->is_typedef && name.kind != NAME_FUNCTION) {
        name.is_local = index->scope->procedure && !base->is_static && !d->is_reference;
        name.may_alias |= !name.is_local || name.kind == NAME_UNKNOWN;
    }
    if (is_parameter && !(name.kind == NAME_SCALAR && base->is_arithmetic && name.is_local))
        index->scope->is_impure = true;
    spki_symbol *symbol = declare(index, from, d->word->text, name);
    symbol->is_type = base->is_typedef;
    symbol->is_arithmetic = base->is_arithmetic;
    return symbol;
}

/* The names within a class or a lambda are not indexed, and must not be taken for outer ones. */
static void leave_unknown(spki_index *index, spki_span span)
{
    spki_scope *outer = index->scope;
    spki_open_scope(index, span.begin)->parent = NULL;
    spki_move_to(index, span.end - 1, outer);
}

static void declare_enumerators(spki_index *index, spki_span braces)
{
    const spki_name constant = {
        .kind = NAME_CONSTANT, .type = "int", .is_integer = true, .is_read_only = true};
    for (const spki_token *token = braces.begin + 1; token < braces.end;
         token = spki_after_group(index->source, token) + (token->kind == TOKEN_BREAK))
        if (token->kind == TOKEN_NAME && spki_among(index->source, token - 1, "{ ,"))
            declare(index, token, token->text, constant);
}

static const spki_token *read_declaration(spki_index *index, const spki_token *token,
                                          bool is_parameter);

static const spki_token *read_parameter(spki_index *index, const spki_token *token)
{
    spki_cursor cursor = {index->source, token};
    spki_specifiers base = spki_read_specifiers(index, &cursor);
    spki_declarator d = spki_read_declarator(&cursor, &base);
    if (d.word && !spki_find(index, index->scope, d.word->text))
        declare_variable(index, token, &base, &d, true);
    spki_take_until(&cursor, ",");
    return cursor.at;
}

/* If a body follows the declarator, opens its scope and moves past its {. */
static bool open_function(spki_index *index, const spki_declarator *d, spki_symbol *function,
                          spki_cursor *cursor)
{
    const spki_token *token = cursor->at;
    spki_source *source = index->source;
    while (spki_among(source, token, "const noexcept override") || spki_opens_directive(token))
        token = spki_after_group(source, token);
    bool is_old_style = d->parameters[1].kind == TOKEN_NAME &&
                        spki_among(source, d->parameters + 2, ", )") &&
                        spki_starts_declaration(index, token);
    if (index->scope->procedure || (!is_old_style && !spki_is_symbol(token, "{")))
        return false;
    spki_scope *scope = spki_open_scope(index, d->parameters);
    scope->procedure = scope;
    scope->function = function;
    scope->is_impure = function->is_defined && function->name.kind != NAME_PURE_FUNCTION;
    function->is_defined = true;
    while (is_old_style && spki_starts_declaration(index, token)) {
        token = read_declaration(index, token, true);
        token += spki_is_symbol(token, ";");
    }
    const spki_token *next = d->parameters;
    do
        next = read_parameter(index, next + 1);
    while (spki_is_symbol(next, ","));
    cursor->at = token + spki_is_symbol(token, "{");
    return true;
}

static const spki_token *pass_initialiser(spki_index *index, const spki_token *first,
                                          bool is_reference)
{
    const spki_token *token = first;
    while (token->kind != TOKEN_END && !spki_among(index->source, token, ", ; ) }")) {
        const spki_token *end = spki_after_group(index->source, token);
        if (spki_is_symbol(token, "{") && token > first + 1)
            leave_unknown(index, (spki_span){token, end});
        do
            note_use(index, token++, is_reference);
        while (token < end);
    }
    return token;
}

/* Returns the token at which it stopped, which is past `token`. */
static const spki_token *read_declaration(spki_index *index, const spki_token *token,
                                          bool is_parameter)
{
    spki_source *source = index->source;
    spki_cursor cursor = {source, token};
    spki_specifiers base = spki_read_specifiers(index, &cursor);
    if (base.members.begin)
        leave_unknown(index, base.members);
    if (base.enumerators.begin)
        declare_enumerators(index, base.enumerators);
    const spki_token *from = token;
    do {
        spki_declarator d = spki_read_declarator(&cursor, &base);
        if (!d.word)
            break;
        spki_symbol *symbol = declare_variable(index, from, &base, &d, is_parameter);
        if (d.name.kind == NAME_FUNCTION && d.parameters &&
            open_function(index, &d, symbol, &cursor))
            return cursor.at;
        cursor.at = pass_initialiser(index, cursor.at, d.is_reference);
        from = cursor.at;
    } while (spki_take_symbol(&cursor, ","));
    return cursor.at + (cursor.at == token);
}

static void close_scope(spki_index *index, const spki_token *token)
{
    spki_scope *scope = index->scope;
    if (scope->function)
        scope->function->name =
            (spki_name){.kind = scope->is_impure ? NAME_FUNCTION : NAME_PURE_FUNCTION};
    if (scope->parent)
        spki_move_to(index, token, scope->parent);
}

/* Each branch of an #if starts in the same scope, so that each may open a brace. */
typedef struct {
    spki_scope *scope[SPKI_MAX_NESTING + 1];
    int depth;
} branches;

static void follow_branches(spki_index *index, const spki_token *line, branches *open)
{
    int nesting = spki_conditional_nesting(line);
    if (nesting > 0) {
        spki_check_nesting(index->source, line, open->depth);
        open->scope[open->depth++] = index->scope;
    } else if (open->depth > 0 && nesting < 0)
        open->depth--;
    else if (open->depth > 0 && spki_ends_group(line))
        spki_move_to(index, line, open->scope[open->depth - 1]);
}

/* Reads from the start of a statement, if it declares anything. Returns where it stopped. */
static const spki_token *start_statement(spki_index *index, const spki_token *token)
{
    spki_source *source = index->source;
    if (spki_among(source, token, "for") && spki_is_symbol(token + 1, "(") &&
        spki_starts_declaration(index, token + 2)) {
        const spki_token *end = spki_after_c_statement(source, token, 0);
        spki_open_scope(index, token)->until = end ? end : spki_after_group(source, token + 1);
        const spki_token *next = read_declaration(index, token + 2, false);
        for (spki_symbol *symbol = index->scope->symbols; symbol; symbol = symbol->next)
            symbol->from = token->begin;
        return next;
    }
    if (spki_among(source, token, "extern") && token[1].kind == TOKEN_STRING)
        return spki_is_symbol(token + 2, "{") ? token + 2 : start_statement(index, token + 2);
    bool has_implicit_int =
        !index->scope->procedure && token->kind == TOKEN_NAME && spki_is_symbol(token + 1, "(");
    return has_implicit_int || spki_starts_declaration(index, token)
               ? read_declaration(index, token, false)
               : token;
}

void spki_index_c(spki_index *index)
{
    spki_source *source = index->source;
    branches open = {0};
    bool at_start = true;
    for (const spki_token *token = index->tokens; token->kind != TOKEN_END;) {
        while (index->scope->until && token >= index->scope->until)
            close_scope(index, token);
        if (spki_opens_directive(token)) {
            follow_branches(index, token, &open);
            token = spki_after_line(token);
            continue;
        }
        const spki_token *next =
            at_start || spki_among(source, token, "for") ? start_statement(index, token) : token;
        if (next == token) {
            /* What a namespace or an extern "C" declares stays in sight after it. */
            if (spki_is_symbol(token, "{") && (index->scope->procedure || token == index->tokens ||
                                               spki_among(source, token - 1, ") const"))) {
                spki_scope *scope = spki_open_scope(index, token);
                scope->procedure = scope->procedure ? scope->procedure : scope;
            } else if (spki_is_symbol(token, "}"))
                close_scope(index, token);
            note_use(index, next++, false);
        }
        at_start = spki_among(source, next - 1, "; { } : >") &&
                   (!spki_among(source, next - 1, ": >") || !index->scope->procedure);
        token = next;
    }
}
