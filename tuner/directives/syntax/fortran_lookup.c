/* What a name means in a Fortran scope: by declaration, use, host association or first letter. */
#include <ctype.h>
#include <string.h>

#include "tuner/directives/syntax/index.h"

typedef struct {
    spki_index *index;
    const spki_symbol *symbol; /* that declares it */
    const spki_scope *owner;
    bool is_foreign;   /* it is, or may be, from a module or file that is not at hand */
    bool is_imported;  /* it is */
    bool sees_library; /* such as omp_lib, whose names have an underscore and hide none of the
                          user's */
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

static spki_name declared_name(const search *s, const spki_scope *from)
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
        return declared_name(&s, scope);
    if (!s.symbol && !s.is_imported && !s.is_variable &&
        spki_is_standard_function(index->source, name))
        return (spki_name){.kind = NAME_PURE_FUNCTION};
    if (s.is_foreign || (s.sees_library && strchr(name, '_')))
        return (spki_name){.may_alias = true};
    if (s.is_applied && !s.is_variable)
        return (spki_name){.kind = NAME_FUNCTION};
    spki_name result = implicit_type(scope, name);
    const spki_scope *unit = scope->procedure;
    result.kind = result.type ? NAME_SCALAR : NAME_UNKNOWN;
    result.is_local = result.type && unit && !unit->parent->procedure && !unit->saves_all;
    result.may_alias |= s.may_alias || !result.type;
    result.is_volatile = s.is_volatile;
    return result;
}

bool spki_may_be_foreign_function(spki_index *index, spki_scope *scope, const char *name)
{
    const search s = search_from(index, scope, name);
    return s.is_foreign && !s.symbol && !s.is_variable;
}
