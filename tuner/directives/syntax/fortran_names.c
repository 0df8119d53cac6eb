/* Indexes the scopes of a Fortran file, and notes how each name is used. */
#include <string.h>

#include "tuner/directives/syntax/files.h"
#include "tuner/directives/syntax/fortran_types.h"

static const char keywords[] =
    "if then else elseif end endif do enddo while exit cycle return continue select case default "
    "endselect";

static void open_scope(spki_index *index, const spki_token *at, bool is_unit)
{
    const spki_scope *host = index->scope;
    spki_scope *scope = spki_open_scope(index, at);
    memcpy(scope->implicit, host->implicit, sizeof scope->implicit);
    if (is_unit)
        scope->procedure = scope;
}

static bool is_inert(spki_index *index, spki_scope *scope, const char *text)
{
    spki_name name = spki_fortran_name(index, scope, text);
    return name.kind == NAME_CONSTANT || name.kind == NAME_PURE_FUNCTION;
}

/* Even a pure function may read a variable of its host or of a module, which a loop may write. */
static bool reads_only_arguments(spki_index *index, spki_scope *scope)
{
    for (const spki_symbol *symbol = scope->symbols; symbol; symbol = symbol->next) {
        if (!symbol->is_used || is_inert(index, scope, symbol->text))
            continue;
        spki_name name = spki_fortran_name(index, scope, symbol->text);
        if (!name.is_local || name.may_alias || name.kind == NAME_FUNCTION)
            return false;
    }
    return true;
}

static void close_scope(spki_index *index, const spki_token *at)
{
    spki_scope *scope = index->scope;
    if (scope->function && !scope->is_impure && reads_only_arguments(index, scope))
        scope->function->name.kind = NAME_PURE_FUNCTION;
    if (scope->parent)
        spki_move_to(index, spki_after_line(at) - 1, scope->parent);
}

static spki_symbol *declare(spki_index *index, spki_scope *scope, const spki_token *name,
                            spki_name_kind kind)
{
    spki_symbol *symbol = spki_symbol_in(index, scope, name->text);
    symbol->is_declared = true;
    symbol->name.kind = kind;
    return symbol;
}

static bool open_procedure(spki_index *index, spki_cursor cursor)
{
    const spki_token *first = cursor.at;
    spki_name type = {0};
    bool is_pure = false, is_impure = false, is_typed = false;
    for (;;) {
        is_pure |= spki_among(index->source, cursor.at, "pure elemental");
        is_impure |= spki_token_is(cursor.at, "impure");
        if (spki_take_fortran_type(&cursor, false, &type))
            is_typed = true;
        else if (!spki_take(&cursor, "pure impure elemental recursive module"))
            break;
    }
    if (!spki_take(&cursor, "function subroutine") || cursor.at->kind != TOKEN_NAME)
        return false;
    spki_scope *host = index->scope;
    bool is_interface = host->is_interface;
    const spki_token *name = cursor.at++;
    spki_symbol *function =
        host->parent ? declare(index, is_interface ? host->parent : host, name, NAME_FUNCTION)
                     : NULL;
    open_scope(index, first, true);
    index->scope->function = function;
    index->scope->is_impure = !is_pure || is_impure || is_interface;
    const spki_token *result = spki_token_is(name - 1, "function") ? name : NULL;
    for (; cursor.at->kind != TOKEN_BREAK && cursor.at->kind != TOKEN_END; cursor.at++)
        if (spki_accept(&cursor, ") result (") && cursor.at->kind == TOKEN_NAME)
            result = cursor.at;
        else if (cursor.at->kind == TOKEN_NAME)
            declare(index, index->scope, cursor.at, NAME_UNKNOWN);
        else if (cursor.at->kind != TOKEN_SYMBOL && cursor.at->kind != TOKEN_STRING)
            break;
    if (result) {
        spki_symbol *symbol = declare(index, index->scope, result, NAME_UNKNOWN);
        symbol->name = type;
        symbol->is_typed = is_typed;
    }
    return true;
}

/* The source's own comes before another file's of the same name. */
static void name_module(spki_index *index, const char *name)
{
    spki_scope **module = spki_enter(index, &index->modules, name, sizeof(void *));
    if (!*module || index->reading->file == index->source)
        *module = index->scope;
}

static bool open_unit(spki_index *index, spki_cursor cursor)
{
    const spki_token *first = cursor.at;
    if (spki_accept(&cursor, "module procedure")) {
        if (!index->scope->is_interface) {
            open_scope(index, first, true);
            index->scope->openness = OPEN_TO_ALL;
        }
        return true;
    }
    if (open_procedure(index, cursor))
        return true;
    if (index->scope->parent || !spki_take_keyword(&cursor, "program module submodule blockdata"))
        return false;
    open_scope(index, first, true);
    spki_scope *scope = index->scope;
    scope->is_module = spki_among(index->source, first, "module submodule");
    if (spki_token_is(first, "module")) {
        name_module(index, cursor.at->text);
    } else if (scope->is_module) {
        if (spki_take_symbol(&cursor, "(") && cursor.at->kind == TOKEN_NAME)
            scope->ancestor = spki_module(index, cursor.at);
        if (!scope->ancestor || !spki_is_symbol(cursor.at + 1, ")"))
            scope->openness = OPEN_TO_ALL;
    }
    return true;
}

static void note_uses(spki_index *index, const spki_token *token)
{
    spki_source *source = index->source;
    const spki_token *first = token;
    for (int depth = 0; token->kind != TOKEN_BREAK && token->kind != TOKEN_END; token++) {
        depth += spki_is_symbol(token, "(") - spki_is_symbol(token, ")");
        if (token->kind != TOKEN_NAME || (depth > 0 && spki_is_symbol(token + 1, "=")) ||
            (token > first && spki_is_symbol(token - 1, "%")) ||
            spki_among(source, token, keywords))
            continue;
        spki_symbol *symbol = spki_symbol_in(index, index->scope, token->text);
        bool is_applied = spki_is_symbol(token + 1, "(");
        symbol->is_used = true;
        symbol->is_applied |= is_applied;
        symbol->is_variable |= !is_applied || (depth == 0 && spki_is_assignment(source, token));
        if (symbol->is_variable) /* outside this construct too */
            spki_symbol_in(index, index->scope->procedure, token->text)->is_variable = true;
    }
}

/* f(x, y) = ..., where f is surely no array. It is pure if it reads no other variable. */
static bool define_statement_function(spki_index *index, const spki_token *name)
{
    spki_scope *scope = index->scope;
    if (scope->has_actions || !spki_is_symbol(name + 1, "("))
        return false;
    const spki_token *equals = spki_after_group(index->source, name + 1);
    for (const spki_token *token = name + 2; token < equals; token++) {
        if (token->kind == TOKEN_NAME)
            spki_enter(index, name, token->text, 1);
        else if (!spki_among(index->source, token, ", )"))
            return false;
    }
    spki_name known = spki_fortran_name(index, scope, name->text);
    if (known.kind != NAME_SCALAR && known.kind != NAME_PURE_FUNCTION)
        return false;
    bool is_pure = scope->openness != OPEN_TO_ALL;
    if (!is_pure && known.kind == NAME_PURE_FUNCTION)
        return false;
    for (const spki_token *token = equals; token->kind != TOKEN_BREAK && token->kind; token++)
        is_pure &= token->kind != TOKEN_NAME || spki_find(index, name, token->text) ||
                   is_inert(index, scope, token->text);
    declare(index, scope, name, is_pure ? NAME_PURE_FUNCTION : NAME_FUNCTION);
    return true;
}

/* An associate name and its selector are two names for one thing. */
static void associate(spki_index *index, const spki_token *token)
{
    for (; token->kind != TOKEN_BREAK && token->kind != TOKEN_END; token++)
        if (spki_is_symbol(token, "=>") && token[1].kind == TOKEN_NAME)
            spki_symbol_in(index, index->scope, token[1].text)->name.may_alias = true;
        else if (token->kind == TOKEN_NAME && spki_is_symbol(token + 1, "=>"))
            spki_symbol_in(index, index->scope, token->text)->remote = token->text;
}

static bool follow_construct(spki_index *index, spki_cursor cursor)
{
    const spki_token *first = cursor.at;
    if (spki_take_keyword(&cursor, "endprogram endmodule endsubmodule endsubroutine endfunction "
                                   "endprocedure endblockdata endblock endinterface "
                                   "endassociate endselect") ||
        (spki_token_is(first, "end") && first[1].kind == TOKEN_BREAK)) {
        close_scope(index, first);
        return true;
    }
    if (spki_take_keyword(&cursor, "interface abstractinterface")) {
        if (cursor.at->kind == TOKEN_NAME)
            declare(index, index->scope, cursor.at, NAME_FUNCTION);
        open_scope(index, first, false);
        index->scope->is_interface = true;
        return true;
    }
    if (!spki_take_keyword(&cursor, "block associate selectcase selecttype selectrank"))
        return false;
    index->scope->procedure->is_impure = true; /* the uses inside are not gathered */
    note_uses(index, cursor.at);
    open_scope(index, first, false);
    associate(index, cursor.at);
    return true;
}

/* Returns the last line of a type's definition, or NULL if none starts here. */
static const spki_token *skip_type(spki_index *index, const spki_token *token)
{
    spki_source *source = index->source;
    if (!spki_token_is(token, "type") || spki_is_symbol(token + 1, "(") ||
        (spki_token_is(token + 1, "is") && spki_is_symbol(token + 2, "(")))
        return NULL;
    for (; token->kind != TOKEN_END; token = spki_after_line(token)) {
        if (spki_take_keyword(&(spki_cursor){source, token}, "endtype"))
            break;
        if (spki_among(source, token, "procedure generic"))
            for (const spki_token *word = token; word->kind && word->kind != TOKEN_BREAK; word++)
                spki_enter(index, &index->bindings, word->text, 1);
    }
    return token;
}

static void include(spki_index *index, const spki_token *at, const char *quoted)
{
    if (spki_index_included(index, at, quoted))
        return;
    if (!index->scope->procedure && spki_token_is(at, "include"))
        open_scope(index, at, true);
    spki_open_to(index, spki_unquoted(index->source, quoted));
}

/* Returns a token of the last line that it read. */
static const spki_token *read_statement(spki_index *index, const spki_token *token)
{
    spki_cursor cursor = {index->source, token + (token->kind == TOKEN_LABEL)};
    spki_take_construct_name(&cursor);
    bool is_assignment = spki_is_assignment(index->source, cursor.at);
    if (!is_assignment && open_unit(index, cursor))
        return token;
    if (!index->scope->procedure) /* a main program needs no heading */
        open_scope(index, token, true);
    const spki_token *first = cursor.at, *last = is_assignment ? NULL : skip_type(index, first);
    if (last)
        return last;
    if (is_assignment ? define_statement_function(index, first)
                      : follow_construct(index, cursor) || spki_index_specification(index, &cursor))
        return token;
    if (is_assignment || !spki_take_keyword(&(spki_cursor){index->source, first},
                                            "data format contains namelist enum endenum import")) {
        index->scope->has_actions = true;
        note_uses(index, first);
    } else if (spki_token_is(first, "data"))
        index->scope->saves_all = true;
    return token;
}

void spki_index_fortran_lines(spki_index *index, const spki_source *file, const spki_token *tokens)
{
    const spki_reading reading = {file, index->reading};
    index->reading = &reading;
    for (const spki_token *line = tokens; line->kind; line = spki_after_line(line)) {
        const char *quoted = spki_token_is(line, "include") && line[1].kind == TOKEN_STRING
                                 ? line[1].text
                                 : spki_include_operand(index->source, line);
        if (quoted)
            include(index, line, quoted);
        else if (!spki_opens_directive(line))
            line = read_statement(index, line);
        else if (line->kind == TOKEN_PREPROCESSOR && line->text[0] != '#')
            spki_index_specification(index, &(spki_cursor){index->source, line + 1});
    }
    index->reading = reading.outer;
}

void spki_index_fortran(spki_index *index)
{
    static const spki_name real = {.type = "real"};
    static const spki_name integer = {.type = "integer", .is_integer = true};
    for (int letter = 'a'; letter <= 'z'; letter++)
        index->scope->implicit[letter - 'a'] = letter >= 'i' && letter <= 'n' ? &integer : &real;
    spki_index_fortran_lines(index, index->source, index->tokens);
}
