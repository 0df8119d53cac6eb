/* #pragma exexec: the pass, and the code around a captured call. docs/replay.md is its manual. */
#include <string.h>

#include "lib/capture/format.h"
#include "tuner/directives/capture/kernel.h"

const char *spki_capture_inclusion(const spki_kernel *k)
{
    return k->is_launch ? "#include <spkernels/capture.cuh>" : "#include <spkernels/capture.h>";
}

void spki_emit_argument(spki_code *code, const spki_item *item, const char *count, const char *data)
{
    spki_emit(code, "{%s, %s, spk_element_of(%s), sizeof(%s), SPK_ACCESS_%s, %d, %s, %s, {0}},",
              spki_literal(code->source, item->name), spki_literal(code->source, item->type),
              item->type, item->type, spki_access_name(item->access), item->length != NULL, count,
              data);
}

/* An input scalar is copied, since it may be a constant or have another type. One that an array
 * might overlap is not, so that the library can tell. */
static const char *emit_address(spki_code *code, const spki_item *item)
{
    const spki_name *d = &item->declared;
    const char *text = spki_span_text(code->source, item->text);
    const bool is_reachable =
        d->kind == NAME_SCALAR && d->may_alias && d->type && strcmp(d->type, item->type) == 0;
    if (item->stand_in)
        return spki_printed(code->source, "&%s", item->stand_in);
    if (item->length || item->access != SPK_ACCESS_R || is_reachable)
        return spki_printed(code->source, "(void *)%s%s", item->length ? "" : "&", text);
    const char *copy = spki_fresh_name(code->source, "spk_scalar");
    spki_emit(code, "%s %s = %s;", item->type, copy, text);
    return spki_printed(code->source, "&%s", copy);
}

static void emit_begin(const spki_kernel *k, const char *capture, spki_code *code)
{
    spki_source *source = k->source;
    const char *site = spki_fresh_name(source, "spk_site"), *name = spki_literal(source, k->name);
    const char *arguments = spki_fresh_name(source, "spk_list");
    spki_emit(code, "static spk_capture_site %s;", site);
    spki_emit(code, "spk_capture *%s = NULL;", capture);
    spki_emit_open(code, "if (spk_capture_is_due(&%s, %s, %d)) {", site, name, k->call);
    const char *launch = k->is_launch ? spki_fresh_name(source, "spk_shape") : NULL;
    if (launch)
        spki_emit(code, "const spk_launch %s = spk_capture_cuda::launch(%s);", launch,
                  spki_span_text(source, k->launch.configuration));
    spki_code list = {.source = source, .depth = 1};
    for (const spki_item *item = k->items; item < k->items + k->count; item++) {
        code->origin = list.origin = item->text.begin->line;
        const char *length = launch ? spki_remote_length(k, item, launch) : item->length;
        spki_emit_argument(&list, item,
                           length ? spki_printed(source, "(int64_t)(%s)", length) : "1",
                           emit_address(code, item));
    }
    code->origin = k->begin->line;
    spki_emit(code, "const spk_argument %s[] = {", arguments);
    spki_emit_code(code, &list);
    spki_emit(code, "};");
    spki_emit(code, "spk_capture_begin%s(&%s, %s, %s, %s, %d, %s, %s&%s);", launch ? "_launch" : "",
              site, name, spki_literal(source, k->file),
              spki_literal(source, spki_call_text(k, NULL)), k->count, arguments,
              launch ? spki_printed(source, "&%s, spk_capture_cuda::device(), ", launch) : "",
              capture);
    spki_emit_close(code, "}");
}

/* The preprocessor may skip the directives and keep the call. Then begin leaves a macro in its
 * place, on which the added code depends. Returns its name, or NULL if none is needed. */
static const char *replace_begin(const spki_kernel *k)
{
    spki_code code = {.source = k->source, .origin = k->begin->line};
    const char *macro = NULL;
    for (const spki_token *t = k->begin; t < k->statement.begin && !macro; t++)
        if (spki_ends_group(t))
            macro = spki_fresh_name(k->source, "SPK_CAPTURE_IS_ON");
    if (macro)
        spki_emit(&code, "#define %s", macro);
    spki_replace(&code, k->begin->begin, spki_directive_end(k->begin)->end);
    return macro;
}

static void insert(const spki_code *code, const char *macro, int offset)
{
    spki_code guarded = {.source = code->source, .origin = code->origin};
    if (macro)
        spki_emit(&guarded, "#ifdef %s", macro);
    spki_emit_code(&guarded, code);
    if (macro)
        spki_emit(&guarded, "#endif");
    spki_replace(&guarded, offset, offset);
}

/* Braces make it one statement again, wherever it stands, but would hide a declaration. */
static void instrument(const spki_kernel *k)
{
    const char *capture = spki_fresh_name(k->source, "spk_capturing");
    spki_code before = {.source = k->source, .origin = k->begin->line};
    spki_code after = {.source = k->source, .origin = k->end->line};
    if (!k->declares)
        spki_emit(&before, "{");
    for (const spki_item *item = k->items; item < k->items + k->count; item++) {
        if (!item->stand_in)
            continue;
        spki_emit(&before, "static %s %s;", item->type, item->stand_in);
        spki_emit(&after, "if (%s) { %s = %s; }", capture, item->stand_in, item->name);
    }
    emit_begin(k, capture, &before);
    spki_emit(&after, "spk_capture_end(%s);", capture);
    if (!k->declares)
        spki_emit(&after, "}");
    spki_require(k->source, spki_capture_inclusion(k));
    const char *macro = replace_begin(k);
    insert(&before, macro, k->statement.begin->begin);
    insert(&after, macro, k->statement.end[-1].end);
}

static _Noreturn void expected_end(const spki_kernel *k, const spki_token *at)
{
    spki_error_at(k->source, at, "expected the end of \"%s\", which begins on line %d", k->name,
                  k->begin->line);
}

/* The name goes into the driver's path. */
static void read_begin(spki_kernel *k, spki_cursor *cursor, const spki_token *at)
{
    if (k->begin)
        expected_end(k, at);
    k->begin = at;
    k->name = spki_expect_word(cursor, "a capture's name");
    const size_t length =
        strspn(k->name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.");
    if (length == 0 || length > 100 || k->name[length])
        spki_error_at(k->source, at + 2, "a capture's name is up to 100 letters, digits, _ - or .");
    k->file = spki_expect_word(cursor, "the capture's file");
    if (spki_token_is(cursor->at, "call"))
        spki_read_kernel_part(k, cursor);
}

static void read_end(spki_kernel *k, spki_cursor *cursor, const spki_token *at)
{
    if (!k->begin)
        spki_error_at(k->source, at, "this end has no begin");
    if (strcmp(spki_expect_word(cursor, "the capture's name"), k->name) != 0)
        expected_end(k, at + 2);
    k->end = at;
}

static void check_unique(const spki_kernel *k, const spki_kernel *old)
{
    if (strcmp(old->name, k->name) == 0 || strcmp(old->file, k->file) == 0)
        spki_error_at(k->source, k->begin, "the capture on line %d has the same %s",
                      old->begin->line, strcmp(old->name, k->name) == 0 ? "name" : "file");
}

static void read_directive(spki_kernel *k, const spki_directive_walk *walk)
{
    const spki_token *at = walk->directive;
    spki_cursor cursor = {k->source, at + 1};
    if (k->source->language != LANGUAGE_C)
        spki_error_at(k->source, at,
                      "exexec directives are for C; in Fortran, use spkernels and call "
                      "spk_capture_begin and spk_capture_end, or time with spk_profile_begin");
    if (walk->depth <= 0)
        spki_error_at(k->source, at, "this directive must be inside a function");
    if (spki_accept(&cursor, "begin"))
        read_begin(k, &cursor, at);
    else if (spki_accept(&cursor, "end"))
        read_end(k, &cursor, at);
    else
        spki_read_kernel_part(k, &cursor);
    spki_expect_break(&cursor);
    if (at != k->begin)
        spki_replace(&(spki_code){.source = k->source, .origin = at->line}, at->begin,
                     spki_directive_end(at)->end);
}

int spki_translate_captures(spki_source *source, const char *output, spki_driver **drivers)
{
    const spki_kernel blank = {.source = source, .call = 1};
    spki_kernel k = blank, *all = NULL;
    const spki_token *unfinished = NULL;
    int count = 0;
    *drivers = NULL;
    for (spki_directive_walk walk = {.source = source}; spki_walk_to(&walk, TOKEN_EXEXEC);) {
        unfinished = unfinished ? unfinished : walk.directive;
        read_directive(&k, &walk);
        if (!k.end)
            continue;
        for (int i = 0; i < count; i++)
            check_unique(&k, &all[i]);
        spki_find_call(&k);
        instrument(&k);
        *drivers = spki_extend(source, *drivers, count, sizeof **drivers);
        (*drivers)[count] = spki_write_driver(&k, strcmp(output, "-") == 0 ? source->path : output);
        all = spki_extend(source, all, count, sizeof *all);
        all[count++] = k;
        k = blank;
        unfinished = NULL;
    }
    if (k.begin)
        spki_error_at(source, k.begin, "the capture \"%s\" has no end", k.name);
    if (unfinished)
        spki_error_at(source, unfinished, "this directive belongs between a begin and its end");
    return count;
}
