/* A kernel's items in the program's text, and that text in the driver's names. */
#include <string.h>

#include "tuner/directives/capture/kernel.h"
#include "tuner/directives/syntax/words.h"

bool spki_starts_with(const spki_token *at, const spki_token *end, spki_span text)
{
    for (const spki_token *t = text.begin; t < text.end; t++, at++)
        if (at >= end || strcmp(at->text, t->text) != 0)
            return false;
    return true;
}

spki_item *spki_item_at(const spki_kernel *k, const spki_token *at, const spki_token *end)
{
    spki_item *best = NULL;
    for (int i = 0; i < k->count; i++) {
        spki_item *item = &k->items[i];
        if (item->is_value && (at == item->in_call || at == item->text.begin))
            return item;
        if (!item->is_value && !spki_is_among(at - 1, ". ->") &&
            spki_starts_with(at, end, item->text) &&
            (!best || spki_length_of(item->text) > spki_length_of(best->text)))
            best = item;
    }
    return best;
}

const char *spki_driver_text(const spki_kernel *k, spki_span span, bool used[])
{
    spki_buffer text = {.source = k->source};
    for (const spki_token *t = span.begin; t < span.end;) {
        const spki_item *item = used ? spki_item_at(k, t, span.end) : NULL;
        spki_put(&text, t > span.begin && t->begin > t[-1].end ? " " : "");
        spki_put(&text, item ? item->local : t->text);
        if (item)
            used[item - k->items] = true;
        t += item ? spki_length_of(item->text) : 1;
    }
    return spki_buffer_text(&text);
}

const char *spki_call_text(const spki_kernel *k, bool used[])
{
    spki_source *source = k->source;
    const char *text = spki_driver_text(k, k->kernel, used);
    if (k->assignment.begin)
        text = spki_printed(source, "%s %s", spki_driver_text(k, k->assignment, used), text);
    if (k->is_launch)
        text = spki_printed(source, "%s%s", spki_launch_head(k, used != NULL), text);
    if (!k->is_bare)
        return text;
    text = spki_printed(source, "%s(", text);
    for (int i = 0; i < k->passed_count; i++) {
        const spki_item *item = spki_item_at(k, k->passed[i].begin, k->passed[i].end);
        text =
            spki_printed(source, "%s%s%s%s", text, i > 0 ? ", " : "",
                         spki_is_among(k->actual[i].begin, "&") && item && !item->length ? "&" : "",
                         spki_driver_text(k, k->passed[i], used));
    }
    return spki_printed(source, "%s)", text);
}
