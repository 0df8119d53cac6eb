/* Matching a kernel's description with the statement that calls it. */
#include <string.h>

#include "tuner/directives/capture/kernel.h"

static const spki_token *function_of(const spki_kernel *k)
{
    for (const spki_token *t = k->kernel.begin; t < k->kernel.end; t++)
        if (t->kind == TOKEN_NAME && (k->is_bare || spki_is_among(t + 1, "(")))
            return t;
    spki_expected(&(spki_cursor){k->source, k->kernel.begin}, "a function's name, or its call");
}

/* Directives with no code among them describe the statement that follows. */
static spki_span region_of(const spki_kernel *k)
{
    const spki_token *first = spki_code_from(k->begin);
    if (first < k->end || first->kind == TOKEN_END)
        return (spki_span){first, k->end};
    return (spki_span){first, spki_last_of_statement(k->source, first) + 1};
}

static const spki_token *only_call(const spki_kernel *k, spki_span region, const spki_token *name)
{
    const spki_token *call = NULL;
    for (const spki_token *t = region.begin; t < region.end; t = spki_code_from(t + 1)) {
        if (strcmp(t->text, name->text) != 0 || !spki_is_among(t + 1, "("))
            continue;
        if (call)
            spki_error_at(k->source, t, "a capture surrounds one call of %s; this is a second",
                          name->text);
        call = t;
    }
    if (!call)
        spki_error_at(k->source, name, "expected a call of %s between begin and end", name->text);
    return call;
}

/* The innermost statement that holds the call. */
static void find_statement(spki_kernel *k, spki_span region)
{
    const spki_token *first = region.begin, *last = NULL;
    while (first <= k->function && !last) {
        const spki_token *inner =
            spki_is_among(first, "{ }") ? spki_code_from(first + 1) : spki_after_head(first);
        last = inner ? NULL : spki_last_of_statement(k->source, first);
        if (last && last < k->function) {
            inner = spki_code_from(last + 1);
            last = NULL;
        }
        first = inner ? inner : first;
    }
    if (!last || spki_is_among(first, "return") || last >= region.end)
        spki_error_at(k->source, k->function,
                      "the call must be a statement of its own, or be assigned to a variable, "
                      "between begin and end");
    k->statement = (spki_span){first, last + 1};
    k->declares = first != k->function && first->kind == TOKEN_NAME &&
                  (first[1].kind == TOKEN_NAME || spki_is_among(first + 1, "*"));
    for (const spki_token *t = first; k->declares && t < k->function; t++)
        if (spki_is_among(t + 1, "=") && spki_item_at(k, t, t + 1))
            spki_error_at(k->source, t, "%s is captured, so declare it before this statement",
                          t->text);
}

static spki_item *add_scalar(spki_kernel *k, spki_span text, const char *type, bool is_integer)
{
    return spki_add_item(
        k,
        (spki_item){.text = text, .type = type, .access = SPK_ACCESS_R, .is_integer = is_integer});
}

/* In s = f(...), the variable is among the results, whether or not it is described. */
static void note_assignment(spki_kernel *k)
{
    const spki_token *sign = k->function - 1;
    if (k->statement.begin >= sign || !spki_is_among(sign, "= += -= *= /=") ||
        spki_closing_bracket(k->function + 1) + 2 != k->statement.end)
        return;
    const spki_token *first = k->declares ? sign - 1 : k->statement.begin;
    spki_item *result = spki_item_at(k, first + spki_is_among(first, "*"), sign);
    const spki_name known = spki_look_up(k->source, k->statement.end, first->text);
    if (!result && sign == first + 1 && known.kind == NAME_SCALAR && known.type)
        result = add_scalar(k, (spki_span){first, sign}, known.type, known.is_integer);
    if (!result)
        return;
    result->access |= SPK_ACCESS_W;
    k->assignment = (spki_span){first, k->function};
    if (k->declares) {
        result->access = SPK_ACCESS_W;
        result->declared = known;
        result->stand_in = spki_fresh_name(k->source, "spk_result");
    }
}

static void warn_of_unchecked(const spki_kernel *k)
{
    const bool is_discarded =
        k->statement.begin == k->function || spki_is_among(k->function - 2, "void");
    const bool is_sound = is_discarded || k->assignment.begin || function_of(k) != k->kernel.begin;
    bool writes = false;
    for (int i = 0; i < k->count; i++)
        writes |= k->items[i].access & SPK_ACCESS_W;
    if (!is_sound)
        spki_warning_at(k->source, k->function,
                        "the value of %s will not be compared; assign it alone to a variable "
                        "that this file declares, or that a directive describes",
                        k->function->text);
    else if (!writes)
        spki_warning_at(k->source, k->begin,
                        "nothing is marked W or RW, so a replay will have nothing to compare");
}

/* Args in the wrong order would have the driver make another call. An alias would not. */
static void warn_of_other_name(const spki_kernel *k, spki_span actual, spki_span described)
{
    actual.begin += spki_is_among(actual.begin, "&");
    if (spki_length_of(actual) == 1 && actual.begin->kind == TOKEN_NAME &&
        described.begin->kind == TOKEN_NAME &&
        !spki_starts_with(actual.begin, actual.end, described))
        spki_warning_at(k->source, actual.begin,
                        "the driver will pass %s here, as the args directive on line %d says",
                        spki_span_text(k->source, described), described.begin->line);
}

/* The call itself shows which variables go by address, and whether one is only its result. */
static void match_arguments(spki_kernel *k)
{
    spki_cursor cursor = {k->source, k->is_launch ? k->launch.arguments.begin : k->function + 2};
    int count = 0;
    k->actual = spki_new(k->source, (size_t)k->passed_count + 1, sizeof *k->actual);
    for (bool more = !spki_is_among(cursor.at, ")"); more; more = spki_accept(&cursor, ",")) {
        const spki_span actual = spki_take_until(&cursor, ",");
        if (count < k->passed_count)
            k->actual[count] = actual;
        count++;
    }
    for (int i = 0; count == k->passed_count - 1 && i < k->passed_count; i++) {
        if (k->assignment.begin &&
            spki_starts_with(k->assignment.begin, k->assignment.end, k->passed[i])) {
            k->passed_count--;
            memmove(&k->passed[i], &k->passed[i + 1], (size_t)(count - i) * sizeof *k->passed);
        }
    }
    if (count != k->passed_count)
        spki_error_at(k->source, k->function,
                      "this call has %d arguments, but the args directives describe %d", count,
                      k->passed_count);
    for (int i = 0; i < count; i++)
        warn_of_other_name(k, k->actual[i], k->passed[i]);
}

/* A value that the whole call lacks is dropped, or setting it would do nothing. */
static void place_values(spki_kernel *k)
{
    const spki_token *t = k->kernel.begin, *end = k->kernel.end;
    int kept = 0;
    for (int i = 0; i < k->count; i++) {
        spki_item *item = &k->items[i];
        for (const spki_token *at = t + 1; item->is_value && !item->in_call && at < end; at++)
            if (spki_is_among(at - 1, "( ,") && spki_starts_with(at, end, item->text) &&
                spki_is_among(at + spki_length_of(item->text), ", )"))
                t = item->in_call = at;
        if (!item->is_value || item->in_call)
            k->items[kept++] = *item;
    }
    k->count = kept;
}

static bool is_data(const spki_name *name)
{
    return name->kind == NAME_SCALAR || name->kind == NAME_ARRAY || name->kind == NAME_POINTER;
}

/* Returns the end of the name, with its members. Names that the file does not declare come from
 * headers, which the driver includes too. */
static const spki_token *supply_name(spki_kernel *k, const spki_token *t, bool in_length)
{
    const spki_name known = spki_look_up(k->source, t, t->text);
    spki_span text = {t, t + 1};
    while (spki_is_among(text.end, ". ->") && text.end[1].kind == TOKEN_NAME)
        text.end += 2;
    const bool is_member = text.end > t + 1;
    if (!is_member && known.kind == NAME_SCALAR && known.type)
        (void)add_scalar(k, text, known.type, known.is_integer);
    else if (is_member && in_length && !spki_is_among(text.end, "[ ("))
        (void)add_scalar(k, text, "long long", true);
    else if (is_data(&known) && (known.is_local || !known.is_read_only))
        spki_error_at(k->source, t,
                      "the driver needs %s; describe it with a variable or an args directive",
                      spki_span_text(k->source, text));
    return text.end;
}

static void supply_names(spki_kernel *k, spki_span span, bool in_length)
{
    for (const spki_token *t = span.begin; t < span.end;) {
        const spki_item *item = spki_item_at(k, t, span.end);
        if (item)
            t += spki_length_of(item->text);
        else if (t->kind == TOKEN_NAME && !spki_is_among(t - 1, ". ->"))
            t = supply_name(k, t, in_length);
        else
            t++;
    }
}

static void name_items(spki_kernel *k)
{
    const spki_token *file_end = &k->source->tokens[k->source->token_count - 1];
    for (spki_item *item = k->items; item < k->items + k->count; item++) {
        const spki_name *d = &item->declared;
        item->is_global = is_data(d) && !d->is_local &&
                          (d->kind == NAME_POINTER || !d->is_read_only) &&
                          spki_look_up(k->source, file_end, item->name).kind == d->kind;
        item->local = is_data(d) ? item->name : spki_fresh_name(k->source, "spk_input");
    }
}

static void find_plain_call(spki_kernel *k, spki_span region)
{
    k->is_bare = spki_length_of(k->kernel) == 1;
    const spki_token *name = function_of(k);
    k->function = only_call(k, region, name);
    find_statement(k, region);
    note_assignment(k);
    if (k->assignment.begin)
        k->kernel.begin = name; /* past the directive's own copy of the assignment */
}

void spki_find_call(spki_kernel *k)
{
    if (!k->kernel.begin)
        spki_error_at(k->source, k->begin, "the capture \"%s\" has no kernel directive", k->name);
    const spki_span region = region_of(k);
    if (!spki_find_launch(k, region))
        find_plain_call(k, region);
    if (k->is_bare)
        match_arguments(k);
    else
        place_values(k);
    if (k->assignment.begin)
        supply_names(k, k->assignment, false);
    supply_names(k, k->kernel, false);
    for (int i = 0; i < k->count; i++)
        supply_names(k, k->items[i].length_text, true);
    name_items(k);
    if (k->is_launch)
        spki_keep_launch_items(k);
    if (k->count == 0)
        spki_error_at(k->source, k->begin, "the capture \"%s\" has no arguments", k->name);
    warn_of_unchecked(k);
}
