#include "tuner/directives/syntax/c_types.h"

#include <string.h>

#include "tuner/directives/syntax/macros.h"

static const char type_keywords[] =
    "void char short int long float double signed unsigned _Bool bool _Complex";
static const char signed_types[] = "ptrdiff_t ssize_t off_t intptr_t intmax_t int8_t int16_t "
                                   "int32_t int64_t int_fast32_t int_fast64_t";
static const char unsigned_types[] = "size_t uintptr_t uintmax_t uint8_t uint16_t uint32_t "
                                     "uint64_t uint_fast32_t uint_fast64_t";
static const char restricts[] = "restrict __restrict __restrict__";
static const char qualifiers[] = "const constexpr volatile register _Atomic";
static const char storage[] = "static extern typedef _Thread_local thread_local __thread "
                              "__shared__ __constant__ __device__ __managed__";
static const char decorations[] = "inline __inline __inline__ __forceinline__ _Noreturn __global__ "
                                  "__host__ __extension__ typename";
static const char attributes[] = "__attribute__ __declspec _Alignas alignas __launch_bounds__";
static const char typeofs[] = "typeof __typeof __typeof__ decltype";
static const char tags[] = "struct union enum class";

bool spki_is_type_keyword(const spki_source *source, const spki_token *token)
{
    return source->language == LANGUAGE_C && spki_among(source, token, type_keywords);
}

static void describe_word(const spki_source *source, const char *word, spki_name *name)
{
    word += strncmp(word, "std::", 5) == 0 ? 5 : 0;
    name->is_unsigned |= spki_listed(source, word, unsigned_types) || !strcmp(word, "unsigned");
    name->is_integer |= name->is_unsigned || spki_listed(source, word, signed_types) ||
                        spki_listed(source, word, "char short int long signed");
}

void spki_describe_keywords(const spki_source *source, spki_span span, spki_name *name)
{
    bool is_real = false;
    for (const spki_token *token = span.begin; token < span.end; token++) {
        describe_word(source, token->text, name);
        is_real |= spki_among(source, token, "float double");
    }
    name->is_integer &= !is_real;
}

bool spki_names_type(const spki_index *index, const spki_token *token)
{
    const spki_source *source = index->source;
    if (token->kind != TOKEN_NAME)
        return false;
    const spki_macro *macro = spki_macro_at(index, token, token->text);
    const spki_symbol *symbol = spki_c_symbol(index, token, token->text);
    if (macro || symbol)
        return macro ? macro->kind == MACRO_TYPE : symbol->is_type;
    return spki_is_type_keyword(source, token) || spki_among(source, token, signed_types) ||
           spki_among(source, token, unsigned_types) || spki_among(source, token, tags) ||
           spki_among(source, token, qualifiers) || spki_among(source, token, typeofs);
}

/* Passes a name such as std::vector<double>. */
static const spki_token *after_type_name(const spki_source *source, const spki_token *token)
{
    while (spki_is_symbol(token + 1, "::") && token[2].kind == TOKEN_NAME)
        token += 2;
    const spki_token *end = ++token;
    int depth = 0;
    do {
        if (spki_among(source, end, "< > >> >>>"))
            depth += end->text[0] == '<' ? 1 : -(int)strlen(end->text);
        else if (depth == 0 || (end->kind != TOKEN_NAME && end->kind != TOKEN_NUMBER &&
                                !spki_among(source, end, ":: , *")))
            return token;
        end++;
    } while (depth > 0 && end - token < SPKI_MAX_NESTING);
    return depth == 0 ? end : token;
}

bool spki_starts_declaration(const spki_index *index, const spki_token *token)
{
    const spki_source *source = index->source;
    if (token->kind != TOKEN_NAME ||
        spki_among(source, token, "return goto else do case sizeof delete throw using namespace"))
        return false;
    if (spki_names_type(index, token) || spki_among(source, token, storage) ||
        spki_among(source, token, decorations) || spki_among(source, token, attributes))
        return true;
    if (spki_c_symbol(index, token, token->text))
        return false;
    /* A header's type: a product would be no use as a statement. */
    const spki_token *next = after_type_name(source, token);
    if (spki_is_symbol(next, "("))
        return spki_is_symbol(next + 1, "*") && spki_is_symbol(spki_after_group(source, next), "[");
    return next->kind == TOKEN_NAME || spki_among(source, next, "* &");
}

static void read_tag(spki_cursor *cursor, spki_specifiers *base)
{
    const spki_token *tag = cursor->at++;
    if (cursor->at->kind == TOKEN_NAME)
        base->name.type = spki_printed(cursor->source, "%s %s", tag->text, cursor->at++->text);
    if (spki_is_symbol(cursor->at, ":"))
        while (cursor->at->kind != TOKEN_END && !spki_among(cursor->source, cursor->at, "{ ;"))
            cursor->at++;
    if (!spki_is_symbol(cursor->at, "{"))
        return;
    spki_span *inside = strcmp(tag->text, "enum") == 0 ? &base->enumerators : &base->members;
    *inside = (spki_span){cursor->at, spki_after_group(cursor->source, cursor->at)};
    cursor->at = inside->end;
    base->is_plain = false;
}

static void read_type_name(const spki_index *index, spki_cursor *cursor, spki_specifiers *base)
{
    spki_source *source = cursor->source;
    spki_span span = {cursor->at, after_type_name(source, cursor->at)};
    const spki_macro *macro = spki_macro_at(index, span.begin, span.begin->text);
    const spki_symbol *symbol = spki_c_symbol(index, span.begin, span.begin->text);
    const char *text = spki_joined(source, span);
    cursor->at = span.end;
    if (symbol && symbol->is_type) {
        base->name = symbol->name;
        base->is_arithmetic = symbol->is_arithmetic;
        if (symbol->name.rank > 0 || symbol->name.is_read_only)
            return;
    } else if (macro && macro->kind == MACRO_TYPE) {
        base->name = macro->name;
        base->name.kind = NAME_SCALAR;
        base->is_arithmetic = true;
    } else {
        describe_word(source, text, &base->name);
        base->is_arithmetic = base->name.is_integer;
    }
    if (strcmp(text, "auto") == 0)
        base->name.kind = NAME_UNKNOWN;
    else
        base->name.type = text;
}

static void read_keywords(spki_cursor *cursor, spki_specifiers *base)
{
    spki_source *source = cursor->source;
    spki_span span = {cursor->at, cursor->at};
    while (spki_take(cursor, type_keywords) || spki_take(cursor, "complex"))
        span.end++;
    const char *text = spki_joined(source, span);
    base->name.type = base->name.type ? spki_printed(source, "%s %s", base->name.type, text) : text;
    spki_describe_keywords(source, span, &base->name);
    base->is_arithmetic = true;
}

static bool skip_attribute(spki_cursor *cursor, const char *list)
{
    bool found = spki_take(cursor, list);
    if (found && spki_is_symbol(cursor->at, "("))
        cursor->at = spki_after_group(cursor->source, cursor->at);
    return found;
}

/* Whether an undeclared name here is the type, and not the variable of an implicit int. */
static bool is_type_name(const spki_index *index, const spki_token *token)
{
    if (token->kind != TOKEN_NAME)
        return false;
    return spki_names_type(index, token) || spki_starts_declaration(index, token) ||
           !spki_among(index->source, token + 1, "; , = ( ) [");
}

spki_specifiers spki_read_specifiers(const spki_index *index, spki_cursor *cursor)
{
    spki_source *source = cursor->source;
    spki_specifiers base = {.name.kind = NAME_SCALAR, .is_plain = true};
    bool has_type = false, is_const = false, is_volatile = false;
    for (;;) {
        const spki_token *token = cursor->at;
        if (spki_take(cursor, qualifiers)) {
            is_const |= spki_among(source, token, "const constexpr");
            is_volatile |= spki_among(source, token, "volatile _Atomic");
            continue;
        }
        if (spki_take(cursor, storage) || spki_take(cursor, decorations) ||
            skip_attribute(cursor, attributes) ||
            (!has_type && token->kind == TOKEN_NAME && !spki_names_type(index, token) &&
             spki_is_type_keyword(source, token + 1) && spki_take(cursor, token->text))) {
            base.is_static |= spki_among(source, token, storage);
            base.is_typedef |= spki_among(source, token, "typedef");
            base.is_plain = false;
            continue;
        }
        if (spki_is_type_keyword(source, token))
            read_keywords(cursor, &base);
        else if (spki_among(source, token, tags))
            read_tag(cursor, &base);
        else if (skip_attribute(cursor, typeofs))
            base = (spki_specifiers){.is_static = base.is_static, .is_typedef = base.is_typedef};
        else if (!has_type && is_type_name(index, token))
            read_type_name(index, cursor, &base);
        else
            break;
        has_type = true;
    }
    if (!has_type) {
        base.name.type = "int";
        base.name.is_integer = base.is_arithmetic = true;
        base.is_plain = false;
    }
    base.name.is_read_only |= is_const;
    base.name.is_volatile |= is_volatile;
    return base;
}

/* Makes `name` a pointer to what it was, or an array of that. */
static void derive(spki_name *name, spki_name_kind kind, bool is_restrict)
{
    if (name->kind == NAME_UNKNOWN || name->kind == NAME_FUNCTION) {
        *name = (spki_name){.may_alias = true};
        return;
    }
    name->row_pointers |= name->kind == NAME_POINTER;
    name->may_alias = name->row_pointers || (kind == NAME_POINTER && !is_restrict);
    name->kind = kind;
    name->rank++;
}

static void read_pointers(spki_cursor *cursor, spki_declarator *result)
{
    while (spki_take_symbol(cursor, "*")) {
        bool is_restrict = false;
        /* Of two names, the first is a qualifier: a macro for restrict, say. */
        while (cursor->at->kind == TOKEN_NAME &&
               ((cursor->at[1].kind == TOKEN_NAME &&
                 !spki_among(cursor->source, cursor->at + 1, attributes)) ||
                spki_among(cursor->source, cursor->at, restricts) ||
                spki_among(cursor->source, cursor->at, qualifiers))) {
            is_restrict |= spki_among(cursor->source, cursor->at, restricts);
            result->name.is_volatile |= spki_among(cursor->source, cursor->at++, "volatile");
        }
        derive(&result->name, NAME_POINTER, is_restrict);
    }
    result->is_reference |= spki_take(cursor, "& &&");
}

static void read_suffixes(spki_cursor *cursor, spki_declarator *result)
{
    for (bool is_first = true; spki_among(cursor->source, cursor->at, "[ ("); is_first = false) {
        if (spki_is_symbol(cursor->at, "(")) {
            result->name = (spki_name){.kind = NAME_FUNCTION};
            result->parameters = cursor->at;
        } else {
            derive(&result->name, NAME_ARRAY, false);
            if (is_first)
                result->is_restrict = spki_among(cursor->source, cursor->at + 1, restricts);
        }
        cursor->at = spki_after_group(cursor->source, cursor->at);
    }
}

spki_declarator spki_read_declarator(spki_cursor *cursor, const spki_specifiers *base)
{
    spki_source *source = cursor->source;
    spki_declarator result = {.name = base->name};
    /* The type builds up from the outermost parentheses inward. */
    spki_cursor inner = *cursor, *level = cursor;
    for (int depth = 0;; depth++) {
        spki_check_nesting(source, level->at, depth);
        read_pointers(level, &result);
        const spki_token *open = level->at;
        bool is_nested = spki_is_symbol(open, "(") && spki_among(source, open + 1, "* & (");
        if (is_nested)
            level->at = spki_after_group(source, open);
        else if (open->kind == TOKEN_NAME)
            do
                result.word = level->at++;
            while (level->at->kind != TOKEN_END && level->at[1].kind == TOKEN_NAME &&
                   spki_take_symbol(level, "::"));
        read_suffixes(level, &result);
        if (!is_nested)
            break;
        result.is_nested = true;
        inner.at = open + 1;
        level = &inner;
    }
    while (skip_attribute(cursor, attributes))
        continue;
    return result;
}
