#include "tuner/directives/syntax/index.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

#include "lib/core/hash.h"
#include "tuner/directives/syntax/macros.h"

struct spki_slot {
    const void *table;
    const char *name;
    void *entry;
    spki_slot *next;
};

static spki_slot **chain_of(const spki_index *index, const void *table, const char *name)
{
    uint64_t hash = (uintptr_t)table;
    for (; *name; name++)
        hash = spki_hash(hash, &(char){(char)tolower((unsigned char)*name)}, 1);
    return &index->slots[(hash ^ hash >> 32) % index->slot_count];
}

void *spki_find(const spki_index *index, const void *table, const char *name)
{
    for (const spki_slot *slot = *chain_of(index, table, name); slot; slot = slot->next)
        if (slot->table == table && spki_same_name(index->source, slot->name, name) &&
            (table != &index->macros || strcmp(slot->name, name) == 0))
            return slot->entry;
    return NULL;
}

static void add_slot(spki_index *index, spki_slot *slot)
{
    spki_slot **chain = chain_of(index, slot->table, slot->name);
    slot->next = *chain;
    *chain = slot;
}

static void resize(spki_index *index, size_t slot_count)
{
    spki_slot **old = index->slots;
    const size_t old_count = index->slot_count;
    index->slots = spki_new(index->source, slot_count, sizeof(spki_slot *));
    index->slot_count = slot_count;
    for (size_t i = 0; i < old_count; i++)
        for (spki_slot *slot = old[i], *next; slot; slot = next) {
            next = slot->next;
            add_slot(index, slot);
        }
}

void *spki_enter(spki_index *index, const void *table, const char *name, size_t size)
{
    void *entry = spki_find(index, table, name);
    if (entry)
        return entry;
    if (++index->entry_count > index->slot_count)
        resize(index, 4 * index->slot_count);
    spki_slot *slot = spki_new(index->source, 1, sizeof *slot);
    *slot = (spki_slot){table, name, spki_new(index->source, 1, size), NULL};
    add_slot(index, slot);
    return slot->entry;
}

void spki_move_to(spki_index *index, const spki_token *from, spki_scope *scope)
{
    index->marks = spki_extend(index->source, index->marks, index->mark_count, sizeof(spki_mark));
    index->marks[index->mark_count++] = (spki_mark){from->begin, scope};
    index->scope = scope;
}

spki_scope *spki_open_scope(spki_index *index, const spki_token *from)
{
    spki_scope *scope = spki_new(index->source, 1, sizeof *scope), *parent = index->scope;
    if (parent) {
        *scope = (spki_scope){
            .parent = parent, .procedure = parent->procedure, .depth = parent->depth + 1};
        spki_check_nesting(index->source, from, scope->depth);
    }
    spki_move_to(index, from, scope);
    return scope;
}

spki_scope *spki_scope_at(const spki_index *index, const spki_token *at)
{
    int low = 0, high = index->mark_count;
    while (high - low > 1) {
        int middle = low + (high - low) / 2;
        if (index->marks[middle].from <= at->begin)
            low = middle;
        else
            high = middle;
    }
    return index->marks[low].scope;
}

spki_symbol *spki_symbol_in(spki_index *index, spki_scope *scope, const char *name)
{
    spki_symbol *symbol = spki_enter(index, scope, name, sizeof *symbol);
    if (!symbol->text) {
        *symbol = (spki_symbol){.text = name, .next = scope->symbols};
        scope->symbols = symbol;
    }
    return symbol;
}

spki_index *spki_index_of(spki_source *source)
{
    if (source->index)
        return source->index;
    spki_index *index = source->index = spki_new(source, 1, sizeof *index);
    index->source = source;
    const spki_token *end = source->tokens + source->token_count - 1;
    resize(index, (size_t)source->token_count);
    for (const spki_token *token = source->tokens; token < end; token++)
        if (token->kind == TOKEN_NAME)
            spki_enter(index, &index->words, token->text, 1);

    spki_index_macros(index);
    spki_open_scope(index, source->tokens);
    index->tokens = spki_expand(index, (spki_span){source->tokens, end}).tokens;
    (source->language == LANGUAGE_C ? spki_index_c : spki_index_fortran)(index);
    return index;
}

spki_name spki_look_up(spki_source *source, const spki_token *at, const char *name)
{
    spki_index *index = spki_index_of(source);
    const spki_macro *macro = spki_macro_at(index, at, name);
    if (macro && (macro->kind == MACRO_CONSTANT || macro->kind == MACRO_PURE))
        return macro->name;
    if (source->language != LANGUAGE_C)
        return spki_fortran_name(index, spki_scope_at(index, at), name);

    const spki_symbol *symbol = spki_c_symbol(index, at, name);
    bool is_prototype = symbol && symbol->name.kind == NAME_FUNCTION && !symbol->is_defined;
    if ((!symbol || is_prototype) && spki_is_standard_function(source, name))
        return (spki_name){.kind = NAME_PURE_FUNCTION};
    if (!symbol && spki_is_standard_constant(source, name))
        return (spki_name){.kind = NAME_CONSTANT, .is_read_only = true};
    return symbol && !symbol->is_type ? symbol->name : (spki_name){.may_alias = true};
}

bool spki_may_be_unread_macro(spki_source *source, const spki_token *at, const char *name)
{
    const spki_index *index = spki_index_of(source);
    if (spki_look_up(source, at, name).kind != NAME_UNKNOWN || spki_macro_at(index, at, name))
        return false;
    if (!spki_is_c(source))
        return index->has_unread_header;
    return !strchr(name, ':') && !spki_c_symbol(index, at, name) &&
           !spki_may_be_standard_macro(source, name);
}

const char *spki_unread_file(spki_source *source)
{
    return spki_index_of(source)->unread;
}

const char *spki_fresh_name(spki_source *source, const char *stem)
{
    spki_index *index = spki_index_of(source);
    stem = spki_printed(source, "%.52s", stem); /* Fortran allows 63 characters */
    int *uses = spki_enter(index, &index->stems, stem, sizeof *uses);
    const char *name = stem;
    while (spki_find(index, &index->words, name))
        name = spki_printed(source, "%s_%d", stem, ++*uses + 1);
    spki_enter(index, &index->words, name, 1);
    return name;
}
