/* The directives that describe a kernel. */
#include <string.h>

#include "tuner/directives/capture/kernel.h"

#define INTEGER_WORDS "char short int long signed unsigned"

/* A length may follow, so a type ends as soon as it can. Qualifiers are dropped. */
static spki_item expect_type(spki_cursor *cursor, bool *is_pointer)
{
    spki_source *source = cursor->source;
    spki_item item = {.type = NULL};
    for (;; cursor->at++) {
        const spki_token *t = cursor->at;
        if (spki_is_among(t, "const volatile"))
            continue;
        const bool is_name =
            t->kind == TOKEN_NAME && (!item.type || spki_is_among(t - 1, "struct union enum"));
        if (!is_name && !spki_is_among(t, INTEGER_WORDS " float double _Complex complex"))
            break;
        item.is_integer = spki_is_among(t, INTEGER_WORDS " int32_t uint32_t");
        item.type = item.type ? spki_printed(source, "%s %s", item.type, t->text) : t->text;
    }
    if (!item.type)
        spki_expected(cursor, "a type");
    *is_pointer = spki_accept(cursor, "*");
    return item;
}

/* Takes x, a.x or a->x from the end of a span. */
static spki_span take_last_name(spki_source *source, spki_span *rest)
{
    const spki_token *first = rest->end - 1;
    if (rest->begin == rest->end || first->kind != TOKEN_NAME)
        spki_expected(&(spki_cursor){source, rest->begin == rest->end ? rest->end : first},
                      "a variable's name");
    while (first - rest->begin >= 2 && spki_is_among(first - 1, ". ->") &&
           first[-2].kind == TOKEN_NAME)
        first -= 2;
    const spki_span name = {first, rest->end};
    rest->end = first;
    return name;
}

static spk_access take_access(spki_source *source, spki_span *rest)
{
    static const char *const words[] = {"R", "W", "RW"};
    for (int i = 0; i < 3 && rest->end - rest->begin >= 2; i++) {
        if (spki_token_is(rest->end - 1, words[i])) {
            rest->end--;
            return (spk_access)(SPK_ACCESS_R + i);
        }
    }
    spki_expected(&(spki_cursor){source, rest->end - (rest->end - rest->begin >= 2)},
                  "a name and then R, W or RW");
}

static bool is_plain_type(const char *type)
{
    const spki_token word = {.kind = TOKEN_NAME, .text = type};
    return type && spki_is_among(&word, "short int long float double");
}

static void look_up(const spki_kernel *k, spki_item *item)
{
    const spki_token *name = item->text.begin;
    if (item->is_value || item->text.end != name + 1)
        return;
    const spki_name *d = &item->declared;
    item->declared = spki_look_up(k->source, name, name->text);
    if (d->row_pointers)
        spki_error_at(k->source, name, "%s holds pointers, which a capture cannot follow",
                      name->text);
    if (d->kind == NAME_SCALAR && item->length && is_plain_type(d->type))
        spki_error_at(k->source, name, "%s is not an array; describe it as a variable", name->text);
    if ((item->length || item->access != SPK_ACCESS_R) && is_plain_type(d->type) &&
        is_plain_type(item->type) && strcmp(d->type, item->type) != 0)
        spki_error_at(k->source, name, "%s is declared with %s, not %s", name->text, d->type,
                      item->type);
}

spki_item *spki_add_item(spki_kernel *k, spki_item item)
{
    if (!item.name)
        item.name = spki_span_text(k->source, item.text);
    for (int i = 0; i < k->count; i++) {
        spki_item *old = &k->items[i];
        if (strcmp(old->name, item.name) != 0)
            continue;
        if (strcmp(old->type, item.type) != 0 || !old->length != !item.length ||
            (item.length && strcmp(old->length, item.length) != 0))
            spki_error_at(k->source, item.text.begin, "%s is described otherwise on line %d",
                          item.name, old->text.begin->line);
        old->access |= item.access;
        return old;
    }
    if (k->count == SPK_CAPTURE_MAX_ARGUMENTS)
        spki_error_at(k->source, item.text.begin, "a capture has at most %d arguments", k->count);
    look_up(k, &item);
    k->items = spki_extend(k->source, k->items, k->count, sizeof item);
    k->items[k->count] = item;
    return &k->items[k->count++];
}

static void pass(spki_kernel *k, spki_span text)
{
    k->passed = spki_extend(k->source, k->passed, k->passed_count, sizeof text);
    k->passed[k->passed_count++] = text;
}

/* In "double *count x", the star is the length's if count is a pointer. */
static void read_array(spki_kernel *k, spki_cursor *cursor)
{
    bool is_pointer;
    spki_item item = expect_type(cursor, &is_pointer);
    spki_span rest = spki_take_until(cursor, NULL);
    item.access = take_access(k->source, &rest);
    item.text = take_last_name(k->source, &rest);
    if (rest.begin == rest.end)
        spki_expected(&(spki_cursor){k->source, rest.begin}, "a length before the array's name");
    if (is_pointer && spki_look_up(k->source, rest.begin, rest.begin->text).kind == NAME_POINTER &&
        !spki_is_among(rest.begin + 1, "[ ->"))
        rest.begin--;
    item.length_text = rest;
    item.length = spki_span_text(k->source, rest);
    pass(k, spki_add_item(k, item)->text);
}

/* An argument that points to one variable is an array of one. Any other pointer needs a length, so
 * it waits for an args array. */
static void read_variable(spki_kernel *k, spki_cursor *cursor, bool is_passed)
{
    bool is_pointer;
    spki_item item = expect_type(cursor, &is_pointer);
    spki_span rest = spki_take_until(cursor, NULL);
    const bool has_access = rest.end - rest.begin >= 2 && !spki_is_among(rest.end - 2, ". ->");
    item.access = is_passed || has_access ? take_access(k->source, &rest) : SPK_ACCESS_R;
    item.text = take_last_name(k->source, &rest);
    if (rest.begin != rest.end)
        spki_expected(&(spki_cursor){k->source, rest.begin}, "one name after the type");
    if (item.text.end == item.text.begin + 1) {
        const spki_name_kind kind = spki_look_up(k->source, rest.end, rest.end->text).kind;
        if (is_passed && kind == NAME_ARRAY)
            spki_error_at(k->source, rest.end, "%s is an array; describe it with args array",
                          rest.end->text);
        is_pointer |= kind == NAME_POINTER || kind == NAME_ARRAY;
    }
    item.length = is_pointer ? "1" : NULL;
    if (is_passed)
        pass(k, spki_add_item(k, item)->text);
    else if (!is_pointer)
        (void)spki_add_item(k, item);
}

/* A pointer, such as NULL or a string, goes into the driver as it is written. */
static void read_value(spki_kernel *k, spki_cursor *cursor)
{
    bool is_pointer;
    spki_item item = expect_type(cursor, &is_pointer);
    item.access = SPK_ACCESS_R;
    item.text = spki_take_until(cursor, NULL);
    if (item.text.begin == item.text.end)
        spki_expected(cursor, "a value");
    item.is_value = item.text.begin->kind != TOKEN_NAME || item.text.end > item.text.begin + 1;
    if (item.is_value)
        item.name = spki_printed(k->source, "arg%d", k->passed_count + 1);
    pass(k, is_pointer ? item.text : spki_add_item(k, item)->text);
}

static void read_kernel(spki_kernel *k, spki_cursor *cursor)
{
    if (k->kernel.begin)
        spki_error_at(k->source, cursor->at - 1, "the kernel is already given, on line %d",
                      k->kernel.begin->line);
    k->kernel = spki_take_until(cursor, ";");
    if (k->kernel.begin == k->kernel.end)
        spki_expected(cursor, "a function's name, or its call");
    (void)spki_accept(cursor, ";");
}

void spki_read_kernel_part(spki_kernel *k, spki_cursor *cursor)
{
    if (spki_accept(cursor, "variable")) {
        read_variable(k, cursor, false);
    } else if (spki_accept(cursor, "args variable")) {
        read_variable(k, cursor, true);
    } else if (spki_accept(cursor, "args array")) {
        read_array(k, cursor);
    } else if (spki_accept(cursor, "args value")) {
        read_value(k, cursor);
    } else if (spki_accept(cursor, "args")) {
        spki_expected(cursor, "variable, array or value");
    } else if (spki_accept(cursor, "kernel")) {
        read_kernel(k, cursor);
    } else if (spki_accept(cursor, "call")) {
        k->call = spki_expect_integer(cursor, "the number of a call");
        if (k->call < 1)
            spki_error_at(k->source, cursor->at - 1, "calls are counted from 1");
    } else {
        spki_expected(cursor, "begin, end, variable, args, kernel or call");
    }
}
