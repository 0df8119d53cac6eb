/* Fortran's specification statements. */
#include "tuner/directives/syntax/fortran_types.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool spki_is_assignment(const spki_source *source, const spki_token *token)
{
    while (token->kind == TOKEN_NAME) {
        for (token++; spki_among(source, token, "( [");)
            token = spki_after_group(source, token);
        if (!spki_is_symbol(token, "%"))
            return spki_among(source, token, "= =>");
        token++;
    }
    return false;
}

const spki_token *spki_take_construct_name(spki_cursor *cursor)
{
    if (cursor->at->kind != TOKEN_NAME || !spki_is_symbol(cursor->at + 1, ":"))
        return NULL;
    cursor->at += 2;
    return cursor->at - 2;
}

static void skip_group(spki_cursor *cursor)
{
    cursor->at = spki_after_group(cursor->source, cursor->at);
}

bool spki_take_fortran_type(spki_cursor *cursor, bool letters_follow, spki_name *name)
{
    spki_source *source = cursor->source;
    const spki_token *first = cursor->at;
    bool is_derived = spki_among(source, first, "type class") && spki_is_symbol(first + 1, "(");
    if (!spki_take_keyword(cursor, is_derived ? "type class"
                                              : "integer real logical complex character "
                                                "doubleprecision doublecomplex"))
        return false;
    const char *sized = NULL;
    if (spki_take_symbol(cursor, "*")) {
        long bytes = strtol(cursor->at->text, NULL, 10);
        sized = spki_printed(source, "%s(%ld)", first->text,
                             spki_token_is(first, "complex") ? bytes / 2 : bytes);
        skip_group(cursor);
    } else if (spki_is_symbol(cursor->at, "(") &&
               (!letters_follow || spki_is_symbol(spki_after_group(source, cursor->at), "(")))
        skip_group(cursor);
    name->type = sized ? sized : spki_joined(source, (spki_span){first, cursor->at});
    if (spki_among(source, first, "character class"))
        name->type = NULL;
    name->is_integer = spki_token_is(first, "integer");
    name->may_alias = name->is_derived = is_derived; /* through its pointer components */
    return true;
}

static void read_shape(spki_cursor *cursor, spki_name *name)
{
    if (!spki_take_symbol(cursor, "("))
        return;
    name->rank = 0;
    do {
        spki_span extent = spki_take_until(cursor, ",");
        name->assumed_size = spki_is_symbol(extent.end - 1, "*");
        name->rank++;
    } while (spki_take_symbol(cursor, ","));
    spki_take_symbol(cursor, ")");
}

static const char attributes[] = "dimension allocatable pointer target parameter external "
                                 "intrinsic intent optional value save volatile asynchronous "
                                 "contiguous public private protected bind";

static void read_attribute(spki_cursor *cursor, spki_symbol *with)
{
    const spki_source *source = cursor->source;
    const spki_token *word = cursor->at;
    skip_group(cursor);
    with->is_declared |= !spki_among(source, word, "volatile asynchronous public private");
    with->name.may_alias |= spki_among(source, word, "pointer target");
    with->name.is_volatile |= spki_among(source, word, "volatile asynchronous");
    with->name.is_allocatable |= spki_token_is(word, "allocatable");
    with->name.is_optional |= spki_token_is(word, "optional");
    with->is_saved |= spki_token_is(word, "save");
    with->is_public |= spki_token_is(word, "public");
    with->is_private |= spki_token_is(word, "private");
    if (spki_token_is(word, "parameter"))
        with->name.kind = NAME_CONSTANT;
    else if (spki_among(source, word, "external intrinsic"))
        with->name.kind = spki_token_is(word, "external") ? NAME_FUNCTION : NAME_PURE_FUNCTION;
    if (spki_token_is(word, "dimension"))
        read_shape(cursor, &with->name);
    else if (spki_among(source, word, "intent bind")) {
        with->name.is_read_only |= spki_accept(cursor, "( in )");
        if (spki_is_symbol(cursor->at, "("))
            skip_group(cursor);
    }
}

static void apply(spki_symbol *symbol, const spki_symbol *with)
{
    spki_name *name = &symbol->name;
    if (with->is_typed) {
        /* Two types mean that an #if chooses between them. */
        bool agrees = !symbol->is_typed || (name->type && with->name.type &&
                                            strcasecmp(name->type, with->name.type) == 0);
        name->type = agrees ? with->name.type : NULL;
        name->is_integer = with->name.is_integer && (!symbol->is_typed || name->is_integer);
        symbol->is_arithmetic = with->name.type && !with->name.may_alias;
        symbol->is_typed = true;
    }
    if (with->name.rank > 0) {
        name->rank = with->name.rank;
        name->assumed_size = with->name.assumed_size;
    }
    if (with->name.kind != NAME_UNKNOWN)
        name->kind = with->name.kind;
    name->may_alias |= with->name.may_alias;
    name->is_allocatable |= with->name.is_allocatable;
    name->is_optional |= with->name.is_optional;
    name->is_derived |= with->name.is_derived;
    name->is_volatile |= with->name.is_volatile;
    name->is_read_only |= with->name.is_read_only;
    symbol->is_declared |= with->is_declared;
    symbol->is_saved |= with->is_saved;
    symbol->is_public |= with->is_public;
    symbol->is_private |= with->is_private;
}

/* Also takes the /names/ of common blocks, and the brackets of a parameter statement. */
static void read_entities(spki_index *index, spki_cursor *cursor, const spki_symbol *with)
{
    spki_take_symbol(cursor, "::");
    while (cursor->at->kind != TOKEN_BREAK && cursor->at->kind != TOKEN_END) {
        if (spki_take_symbol(cursor, "/")) {
            spki_take_until(cursor, "/");
            spki_take_symbol(cursor, "/");
        } else if (cursor->at->kind == TOKEN_NAME) {
            spki_symbol own = *with;
            const char *text = cursor->at++->text;
            read_shape(cursor, &own.name);
            if (spki_take_symbol(cursor, "*")) {
                own.name.type = NULL;
                skip_group(cursor);
            }
            if (spki_take(cursor, "= =>")) {
                own.is_saved = true;
                spki_take_until(cursor, ",");
            }
            apply(spki_symbol_in(index, index->scope, text), &own);
        } else
            cursor->at++;
    }
}

static void read_implicit(spki_index *index, spki_cursor *cursor)
{
    const spki_name **rule = index->scope->implicit;
    if (spki_take(cursor, "none")) {
        memset(rule, 0, sizeof index->scope->implicit);
        return;
    }
    do {
        spki_name *type = spki_new(index->source, 1, sizeof *type);
        if (!spki_take_fortran_type(cursor, true, type) || !spki_take_symbol(cursor, "("))
            return;
        while (cursor->at->kind == TOKEN_NAME) {
            int first = tolower((unsigned char)cursor->at++->text[0]), last = first;
            if (spki_take_symbol(cursor, "-") && cursor->at->kind == TOKEN_NAME)
                last = tolower((unsigned char)cursor->at++->text[0]);
            for (int letter = first; letter <= last; letter++)
                if (letter >= 'a' && letter <= 'z')
                    rule[letter - 'a'] = type;
            spki_take_symbol(cursor, ",");
        }
    } while (spki_accept(cursor, ") ,"));
}

static void read_use(spki_index *index, spki_cursor *cursor)
{
    spki_scope *scope = index->scope;
    if (spki_take_symbol(cursor, ","))
        skip_group(cursor);
    spki_take_symbol(cursor, "::");
    if (cursor->at->kind != TOKEN_NAME)
        return;
    const char *name = cursor->at->text;
    spki_scope *found = spki_module(index, cursor->at++);
    bool is_partial = spki_accept(cursor, ", only :");
    if (!is_partial && found) {
        scope->used = spki_extend(index->source, scope->used, scope->used_count, sizeof(void *));
        scope->used[scope->used_count++] = found;
    } else if (!is_partial)
        spki_open_to(index, name);
    spki_take_symbol(cursor, ",");
    while (cursor->at->kind == TOKEN_NAME) {
        const char *local = cursor->at++->text, *remote = local;
        if (spki_take_symbol(cursor, "=>") && cursor->at->kind == TOKEN_NAME) {
            remote = cursor->at++->text;
            if (found)
                spki_symbol_in(index, scope, remote)->renamed_from = found;
        }
        spki_symbol *symbol = spki_symbol_in(index, scope, local);
        symbol->module = found;
        symbol->is_from_library = !found && spki_is_library(index, name);
        symbol->remote = remote;
        spki_take_until(cursor, ",");
        spki_take_symbol(cursor, ",");
    }
}

/* An equivalence, or a Cray pointer and what it points to. */
static void read_overlays(spki_index *index, spki_cursor *cursor)
{
    index->scope->has_equivalence = true;
    read_entities(index, cursor, &(spki_symbol){.name.may_alias = true, .is_declared = true});
}

bool spki_index_specification(spki_index *index, spki_cursor *cursor)
{
    spki_source *source = index->source;
    const spki_token *word = cursor->at;
    spki_symbol with = {0};
    if (spki_take(cursor, "implicit"))
        read_implicit(index, cursor);
    else if (spki_take(cursor, "use"))
        read_use(index, cursor);
    else if (spki_take(cursor, "equivalence") || spki_accept(cursor, "pointer ("))
        read_overlays(index, cursor);
    else if (spki_take(cursor, "common"))
        read_entities(index, cursor, &(spki_symbol){.is_declared = true, .is_saved = true});
    else if (spki_take(cursor, "enumerator"))
        read_entities(index, cursor,
                      &(spki_symbol){.is_declared = true,
                                     .is_typed = true,
                                     .name = {NAME_CONSTANT, "integer", .is_integer = true}});
    else if (spki_among(source, word, attributes)) {
        bool is_blanket = word[1].kind == TOKEN_BREAK;
        index->scope->saves_all |= is_blanket && spki_token_is(word, "save");
        index->scope->is_private |= is_blanket && spki_token_is(word, "private");
        read_attribute(cursor, &with);
        read_entities(index, cursor, &with);
    } else {
        with.is_typed = with.is_declared = spki_take_fortran_type(cursor, false, &with.name);
        if (!with.is_typed && !spki_accept(cursor, "procedure ("))
            return false;
        if (!with.is_typed) {
            with = (spki_symbol){.is_declared = true, .name.kind = NAME_FUNCTION};
            cursor->at = spki_after_group(source, cursor->at - 1);
        }
        while (spki_take_symbol(cursor, ","))
            read_attribute(cursor, &with);
        read_entities(index, cursor, &with);
    }
    return true;
}
