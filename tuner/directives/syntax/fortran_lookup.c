/* What a name means in a Fortran scope: by declaration, use, host association or first letter. */
#include <ctype.h>
#include <string.h>

#include "tuner/directives/syntax/index.h"
#include "tuner/directives/text/lexer.h"

typedef struct {
    spki_index *index;
    const spki_symbol *symbol; /* that declares it */
    spki_scope *owner;
    bool is_foreign;   /* it is, or may be, from a module or file that is not at hand */
    bool is_imported;  /* it is */
    bool sees_library; /* such as omp_lib, whose names have an underscore and hide none of the
                          user's */
    bool is_from_library;
    bool is_applied, is_variable, may_alias, is_volatile; /* by the scopes on the way */
} search;

/* Looks in a scope and the modules that it uses. Returns whether the search is over. */
static bool search_in(search *s, spki_scope *scope, const char *name, int depth)
{
    const spki_symbol *symbol = spki_find(s->index, scope, name);
    if (depth > 0) {
        bool is_hidden = symbol && (symbol->is_private || symbol->is_public) ? symbol->is_private
                                                                             : scope->is_private;
        if (is_hidden || scope->visit == s->index->visits)
            return false;
        scope->visit = s->index->visits;
    }
    if (depth > SPKI_MAX_NESTING)
        return s->is_foreign = s->is_imported = true;
    if (symbol) {
        s->is_applied |= symbol->is_applied;
        s->is_variable |= symbol->is_variable;
        s->may_alias |= symbol->name.may_alias;
        s->is_volatile |= symbol->name.is_volatile;
        if (symbol->remote) {
            s->index->visits++;
            s->is_from_library = symbol->is_from_library;
            s->is_imported = !symbol->module ||
                             !search_in(s, symbol->module, symbol->remote, depth + 1) ||
                             s->is_imported;
            s->is_foreign |= s->is_imported;
            return true;
        }
        if (symbol->is_declared) {
            s->symbol = symbol;
            s->owner = scope;
            return true;
        }
    }
    for (int k = 0; k < scope->used_count; k++)
        if ((!symbol || symbol->renamed_from != scope->used[k]) &&
            search_in(s, scope->used[k], name, depth + 1))
            return true;
    if (scope->ancestor && search_in(s, scope->ancestor, name, 0))
        return true;
    s->is_foreign |= scope->openness == OPEN_TO_ALL;
    s->sees_library |= scope->openness == OPEN_TO_LIBRARIES;
    return false;
}

static search search_from(spki_index *index, spki_scope *scope, const char *name)
{
    search s = {.index = index};
    index->visits++;
    for (; scope; scope = scope->parent) {
        bool may_be_hidden = s.is_foreign;
        if (search_in(&s, scope, name, 0)) {
            s.is_foreign = s.is_imported || may_be_hidden;
            break;
        }
    }
    return s;
}

static spki_name implicit_type(const spki_scope *scope, const char *name)
{
    int letter = tolower((unsigned char)name[0]);
    const spki_name *type = letter >= 'a' && letter <= 'z' ? scope->implicit[letter - 'a'] : NULL;
    return type ? *type : (spki_name){0};
}

/* A module's names for kinds and types may mean something else, or nothing, where it is used. */
static const char *type_seen_from(const search *s, spki_scope *from, const char *text,
                                  spki_name name)
{
    const spki_scope *host = from;
    while (host && host != s->owner)
        host = host->parent;
    const char *open = name.type ? strchr(name.type, '(') : NULL;
    if (host || !open)
        return name.type;
    spki_source *source = s->index->source;
    const char *kind = open + (strncasecmp(open, "(kind =", 7) == 0  ? 7
                               : strncasecmp(open, "(kind=", 6) == 0 ? 6
                                                                     : 1);
    kind += *kind == ' ';
    if (*spki_name_end(kind) == ')') {
        kind = spki_printed(source, "%.*s", (int)(spki_name_end(kind) - kind), kind);
        const spki_symbol *there = search_from(s->index, s->owner, kind).symbol;
        if (spki_is_digit(*kind) || (there && there == search_from(s->index, from, kind).symbol))
            return name.type;
    }
    /* Generated code may hide a scalar with one of its own name, which could not then ask so. */
    return name.is_derived || name.rank == 0
               ? NULL
               : spki_printed(source, "%.*s(kind(%s))", (int)(open - name.type), name.type, text);
}

static spki_name declared_name(const search *s, spki_scope *from, const char *text)
{
    const spki_symbol *symbol = s->symbol;
    const spki_scope *owner = s->owner;
    spki_name name = symbol->name;
    if (!symbol->is_typed && owner->openness != OPEN_TO_ALL) {
        spki_name type = implicit_type(owner, symbol->text);
        name.type = type.type;
        name.is_integer = type.is_integer;
    }
    if (name.kind == NAME_UNKNOWN && name.rank > 0)
        name.kind = NAME_ARRAY;
    else if (name.kind == NAME_UNKNOWN)
        name.kind = s->is_applied && (symbol->is_arithmetic || !symbol->is_typed) ? NAME_FUNCTION
                                                                                  : NAME_SCALAR;
    if (name.kind >= NAME_PURE_FUNCTION)
        return (spki_name){.kind = name.kind};
    name.type = type_seen_from(s, from, text, name);
    name.is_read_only |= name.kind == NAME_CONSTANT;
    name.is_local = owner->procedure == from->procedure && !owner->is_module && !symbol->is_saved &&
                    !owner->saves_all;
    /* An equivalence can reach on through a common block. */
    name.may_alias = s->may_alias || (symbol->is_saved && owner->has_equivalence);
    name.is_volatile = s->is_volatile;
    return name;
}

spki_name spki_fortran_name(spki_index *index, spki_scope *scope, const char *name)
{
    search s = search_from(index, scope, name);
    if (s.symbol && !s.is_foreign)
        return declared_name(&s, scope, name);
    if (!s.symbol && (!s.is_imported || s.is_from_library) && !s.is_variable &&
        spki_is_standard_function(index->source, name))
        return (spki_name){.kind = NAME_PURE_FUNCTION};
    /* A host's function that a module may hide is better taken for one than for an array. */
    const bool may_be_array =
        s.is_foreign && !s.is_from_library &&
        !(s.symbol && declared_name(&s, scope, name).kind >= NAME_PURE_FUNCTION);
    if (s.is_applied && !s.is_variable && !may_be_array)
        return (spki_name){.kind = NAME_FUNCTION};
    if (s.is_foreign || (s.sees_library && strchr(name, '_')))
        return (spki_name){.may_alias = true};
    spki_name result = implicit_type(scope, name);
    const spki_scope *unit = scope->procedure;
    result.kind = result.type ? NAME_SCALAR : NAME_UNKNOWN;
    result.is_local = result.type && unit && !unit->parent->procedure && !unit->saves_all;
    result.may_alias |= s.may_alias || !result.type;
    result.is_volatile = s.is_volatile;
    return result;
}
