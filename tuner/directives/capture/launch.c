/* What is special when the captured call is a CUDA launch. The driver takes the launch's shape from
 * the capture, so it needs none of the names between <<< and >>>. */
#include <string.h>

#include "tuner/directives/capture/kernel.h"

static const spki_token *find_word(spki_span span, const char *word)
{
    for (const spki_token *t = span.begin; t < span.end; t++)
        if (strcmp(t->text, word) == 0)
            return t;
    return NULL;
}

/* In ns::k<T><<<g, b>>>(x), or any start of that, it is k. */
static const spki_token *name_in(spki_span directive)
{
    const spki_token *t = directive.begin;
    while (t + 1 < directive.end && !spki_is_among(t + 1, "< <<< ("))
        t++;
    return t;
}

/* With their parentheses. The span is empty if the directive only names the kernel. */
static spki_span arguments_in(spki_span directive)
{
    for (const spki_token *t = directive.begin; t < directive.end; t = spki_closing_bracket(t) + 1)
        if (spki_is_among(t, "(") && spki_closing_bracket(t) + 1 == directive.end)
            return (spki_span){t, directive.end};
    return (spki_span){directive.end, directive.end};
}

static void check_launch(const spki_kernel *k)
{
    const spki_launch_statement *launch = &k->launch;
    for (const spki_token *t = launch->configuration.begin; t < launch->configuration.end; t++)
        if (spki_is_among(t, "++ -- = += -= *= /= %= <<= >>= &= |= ^="))
            spki_error_at(k->source, t,
                          "a capture evaluates the launch's shape a second time; move this %s to "
                          "a statement of its own",
                          t->text);
    for (const spki_token *t = launch->kernel.begin; t < launch->kernel.end; t++)
        if (t->kind == TOKEN_NAME && spki_look_up(k->source, t, t->text).is_local)
            spki_error_at(k->source, t,
                          "the driver cannot name this kernel, since %s is local; declare it "
                          "outside the function",
                          t->text);
}

bool spki_find_launch(spki_kernel *k, spki_span region)
{
    const char *name = name_in(k->kernel)->text;
    for (const spki_token *t = region.begin; t < region.end; t = spki_code_from(t + 1)) {
        spki_launch_statement launch;
        if (!spki_read_launch(t, &launch) || !find_word(launch.kernel, name))
            continue;
        if (k->is_launch)
            spki_error_at(k->source, t, "a capture surrounds one launch of %s; this is a second",
                          name);
        k->is_launch = true;
        k->launch = launch;
        t = launch.last;
    }
    if (!k->is_launch)
        return false;
    check_launch(k);
    k->function = k->launch.kernel.begin;
    k->statement = (spki_span){k->function, k->launch.last + 1};
    k->kernel = arguments_in(k->kernel);
    k->is_bare = k->kernel.begin == k->kernel.end;
    return true;
}

static void mark_needed(const spki_kernel *k, bool needed[])
{
    bool is_done[SPK_CAPTURE_MAX_ARGUMENTS] = {0};
    (void)spki_call_text(k, needed);
    for (int i = 0; i < k->count; i++) {
        if (needed[i] && !is_done[i]) {
            is_done[i] = true;
            (void)spki_driver_text(k, k->items[i].length_text, needed);
            i = -1; /* the length may name an earlier array */
        }
    }
}

static void refuse_addresses(const spki_kernel *k)
{
    const spki_span arguments = k->launch.arguments;
    for (const spki_token *t = arguments.begin; t + 1 < arguments.end; t++) {
        const spki_item *item = spki_item_at(k, t + 1, arguments.end);
        if (spki_is_among(t, "&") && spki_is_among(t - 1, "( ,") && item && !item->length)
            spki_error_at(
                k->source, t,
                "a replay keeps %s on the host; pass a pointer variable, and describe that",
                item->name);
    }
}

/* A kernel gets copies of scalars, and sees none of the host's variables. */
void spki_keep_launch_items(spki_kernel *k)
{
    bool needed[SPK_CAPTURE_MAX_ARGUMENTS] = {0};
    refuse_addresses(k);
    mark_needed(k, needed);
    int kept = 0;
    for (int i = 0; i < k->count; i++) {
        spki_item item = k->items[i];
        item.is_global = false;
        item.access = item.length ? item.access : SPK_ACCESS_R;
        if (needed[i])
            k->items[kept++] = item;
        else if (!find_word(k->launch.configuration, item.text.begin->text))
            spki_warning_at(k->source, item.text.begin,
                            "%s is not captured: a launch is replayed through its arguments alone",
                            item.name);
    }
    k->count = kept;
}

const char *spki_launch_head(const spki_kernel *k, bool in_driver)
{
    return spki_printed(k->source, "%s<<<%s>>>", spki_span_text(k->source, k->launch.kernel),
                        in_driver ? "spk_grid, spk_block, (size_t)spk_shape->shared"
                                  : spki_span_text(k->source, k->launch.configuration));
}

const char *spki_remote_length(const spki_kernel *k, const spki_item *array, const char *launch)
{
    if (!array->length_text.begin)
        return array->length;
    bool used[SPK_CAPTURE_MAX_ARGUMENTS];
    spki_kernel program = *k;
    program.items = spki_new(k->source, (size_t)k->count, sizeof *k->items);
    for (int i = 0; i < k->count; i++) {
        spki_item *item = &program.items[i];
        *item = k->items[i];
        item->local = spki_span_text(k->source, item->text);
        if (item->length)
            item->local =
                spki_printed(k->source, "spk_capture_cuda::remote<%s>{(const %s *)%s, %s.stream}",
                             item->type, item->type, item->local, launch);
    }
    return spki_driver_text(&program, array->length_text, used);
}
