/* The replay driver. It includes the user's own source, less its main(), so that it sees the same
 * types and declarations, reaches a static kernel, and follows an edit with no new translation. */
#include <limits.h>
#include <string.h>

#include "lib/core/memory.h"
#include "tuner/directives/capture/kernel.h"

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

static const char *driver_path(const spki_kernel *k, const char *output)
{
    const char *dot = strrchr(output + folder_length(output), '.');
    const int stem = dot ? (int)(dot - output) : (int)strlen(output);
    return spki_printed(k->source, "%.*s_replay_%s%s", stem, output, k->name, dot ? dot : ".c");
}

/* As an #include in the driver finds it. */
static const char *source_path(const spki_kernel *k, const char *driver)
{
    const char *path = k->source->path;
    const int folder = folder_length(path);
    char absolute[PATH_MAX];
    if (folder == folder_length(driver) && strncmp(path, driver, (size_t)folder) == 0)
        path += folder;
    else if (realpath(path, absolute))
        path = absolute;
    if (strpbrk(path, "\"\n\r"))
        spki_error_at(k->source, k->begin,
                      "the driver cannot include a file whose path has a quote or a line break");
    return spki_printed(k->source, "%s", path);
}

/* As an unused inline function, main() needs nothing linked. */
static void emit_inclusion(const spki_kernel *k, const char *driver, spki_code *code)
{
    static const char *const lines[] = {
        "#pragma GCC diagnostic push",
        "#pragma GCC diagnostic ignored \"-Wunknown-pragmas\"",
        "#pragma GCC diagnostic ignored \"-Wunused-function\"",
        "#pragma GCC diagnostic ignored \"-Wunused-variable\"",
        "#pragma GCC diagnostic ignored \"-Wreturn-type\"",
        "#define main(...) spk_no_main(void); static inline int spk_unused_main(__VA_ARGS__)",
        "#include SPK_REPLAY_SOURCE",
        "#undef main",
        "#pragma GCC diagnostic pop",
        "#include <string.h>"};
    spki_emit(code, "/* Replays the capture %s. Written by spk translate.", k->name);
    spki_emit(code,
              " * Build: %s -O2 THIS_FILE [the kernel's file, if it is another] "
              "$(pkg-config --cflags --libs spkernels) */",
              k->is_launch ? "nvcc -forward-unknown-to-host-compiler" : "cc");
    spki_emit(code, "#ifndef SPK_REPLAY_SOURCE");
    spki_emit(code, "#define SPK_REPLAY_SOURCE \"%s\"", source_path(k, driver));
    spki_emit(code, "#endif");
    /* nvcc's numbers for unused names and a missing return. */
    if (k->is_launch)
        spki_emit(code, "#pragma nv_diag_suppress 177, 550, 940");
    for (int i = 0; i < SPKI_COUNT(lines); i++)
        spki_emit(code, "%s", lines[i]);
    spki_emit(code, "%s", spki_capture_inclusion(k));
}

/* C converts a void * to a pointer to rows of any shape. */
static const char *pointee(const spki_item *item)
{
    return item->declared.rank > 1 ? "void" : item->type;
}

static void emit_local(spki_code *code, const spki_item *item, int i, const char *scalar_type)
{
    if (item->length)
        spki_emit(code, "%s *%s = (%s *)spk_arguments[%d].data;", pointee(item), item->local,
                  pointee(item), i);
    else
        spki_emit(code, "%s %s = *(%s *)spk_arguments[%d].data;", scalar_type, item->local,
                  item->type, i);
}

/* A copy of any other type may differ in its padding. */
static bool copies_exactly(const spki_item *item)
{
    return item->is_integer || item->declared.is_integer || strcmp(item->type, "double") == 0 ||
           strcmp(item->type, "float") == 0;
}

/* Input scalars are stored back too, so that the comparison sees a change to one.
 * The kernel may read the file's own variables directly, so those are set too. An array of the
 * file's that the call does not name has to be copied in and out. */
static void emit_item(const spki_item *item, int i, bool is_used, spki_code *code, spki_code *after)
{
    const bool is_written = item->access & SPK_ACCESS_W;
    const bool is_storage = item->declared.kind == NAME_ARRAY;
    const char *data = spki_printed(code->source, "spk_arguments[%d].data", i);
    const char *bytes =
        spki_printed(code->source, "(size_t)spk_arguments[%d].count * sizeof(%s)", i, item->type);
    if (item->is_global && is_storage && !is_used) {
        spki_emit(code, "memcpy(%s, %s, %s);", item->name, data, bytes);
        if (is_written)
            spki_emit(after, "memcpy(%s, %s, %s);", data, item->name, bytes);
    } else if (item->is_global && !is_storage) {
        spki_emit(code, "%s = %s(%s *)%s;", item->name, item->length ? "" : "*", pointee(item),
                  data);
    } else if (is_used || (is_written && !item->length)) {
        emit_local(code, item, i, item->type);
    }
    if (!item->length && (is_written || ((is_used || item->is_global) && copies_exactly(item))))
        spki_emit(after, "*(%s *)%s = %s;", item->type, data, item->local);
}

static void emit_kernel(const spki_kernel *k, spki_code *code)
{
    bool used[SPK_CAPTURE_MAX_ARGUMENTS] = {0};
    const char *call = spki_call_text(k, used);
    spki_code after = {.source = k->source};
    spki_emit(code, "static void spk_run_kernel(const spk_argument spk_arguments[])");
    spki_emit_open(code, "{");
    for (int i = 0; i < k->count; i++)
        emit_item(&k->items[i], i, used[i], code, &after);
    spki_emit(code, "%s;", call);
    spki_emit_code(code, &after);
    spki_emit_close(code, "}");
}

/* The second spk_allow() serves a kernel whose name alone does not say which function it is. */
static void emit_launcher(const spki_kernel *k, spki_code *code)
{
    bool used[SPK_CAPTURE_MAX_ARGUMENTS] = {0};
    const char *call = spki_call_text(k, used);
    const char *allow = spki_printed(k->source, "spk_capture_cuda::allow_shared(spk_bytes, %s)",
                                     spki_span_text(k->source, k->launch.kernel));
    spki_emit(code, "template <class spk_T> static auto spk_allow(spk_T spk_bytes, int)");
    spki_emit(code, "    -> decltype(%s) { %s; }", allow, allow);
    spki_emit(code, "template <class spk_T> static void spk_allow(spk_T, long) {}");
    spki_emit(code, "%s", "");
    spki_emit(code, "static const char *spk_run_kernel(const spk_argument spk_arguments[], "
                    "const spk_launch *spk_shape, double *spk_seconds)");
    spki_emit_open(code, "{");
    for (int i = 0; i < k->count; i++)
        if (used[i])
            emit_local(code, &k->items[i], i, k->items[i].type);
    spki_emit(code, "const dim3 spk_grid = spk_capture_cuda::extent(spk_shape->grid);");
    spki_emit(code, "const dim3 spk_block = spk_capture_cuda::extent(spk_shape->block);");
    spki_emit(code, "spk_allow(spk_shape->shared, 0);");
    spki_emit(code, "return spk_capture_cuda::timed(spk_seconds, [&] { %s; });", call);
    spki_emit_close(code, "}");
}

/* Going backwards meets an inner subscript before the one that holds it. */
static void emit_subscripts(const spki_kernel *k, spki_span length, bool used[], spki_code *tests)
{
    for (const spki_token *t = length.end - 1; t >= length.begin; t--) {
        const spki_item *array = spki_item_at(k, t, length.end);
        if (!array)
            continue;
        const spki_token *open = t + (array->text.end - array->text.begin);
        if (spki_is_among(open, "[") && spki_closing_bracket(open) < length.end)
            spki_emit(tests, "spk_replay_fits(&spk_arguments[%d], 1, (%s) + 1) &&",
                      (int)(array - k->items),
                      spki_driver_text(k, (spki_span){open + 1, spki_closing_bracket(open)}, used));
    }
}

/* A length that is spelt like a value is taken to be that value. */
static spki_span length_in_items(const spki_kernel *k, const spki_item *array)
{
    for (const spki_item *item = k->items; item < k->items + k->count; item++)
        if (item->is_value && strcmp(spki_span_text(k->source, item->text), array->length) == 0)
            return item->text;
    return array->length_text;
}

/* Integers are widened, so that a product of two cannot wrap round to a length that fits. */
static void emit_check(const spki_kernel *k, spki_code *code)
{
    bool used[SPK_CAPTURE_MAX_ARGUMENTS] = {0};
    spki_code tests = {.source = k->source, .depth = 1};
    for (int i = 0; i < k->count; i++) {
        if (!k->items[i].length_text.begin)
            continue;
        emit_subscripts(k, k->items[i].length_text, used, &tests);
        spki_emit(&tests, "spk_replay_fits(&spk_arguments[%d], 0, %s) &&", i,
                  spki_driver_text(k, length_in_items(k, &k->items[i]), used));
    }
    spki_emit(&tests, "1;");
    spki_emit(code, "static int spk_arrays_suffice(const spk_argument spk_arguments[])");
    spki_emit_open(code, "{");
    if (tests.count == 1)
        spki_emit(code, "(void)spk_arguments;");
    for (int i = 0; i < k->count; i++)
        if (used[i])
            emit_local(code, &k->items[i], i,
                       k->items[i].is_integer ? "int64_t" : k->items[i].type);
    spki_emit(code, "return");
    spki_emit_code(code, &tests);
    spki_emit_close(code, "}");
}

static void emit_main(const spki_kernel *k, spki_code *code)
{
    spki_emit(code, "int main(int argc, char *argv[])");
    spki_emit_open(code, "{");
    spki_emit_open(code, "const spk_argument spk_arguments[] = {");
    for (int i = 0; i < k->count; i++)
        spki_emit_argument(code, &k->items[i], "0", "0");
    spki_emit_close(code, "};");
    spki_emit(code,
              "return spk_replay_%smain(argc, argv, %s, %d, spk_arguments, spk_run_kernel, "
              "spk_arrays_suffice%s);",
              k->is_launch ? "launch_" : "", spki_literal(k->source, k->file), k->count,
              k->is_launch ? ", spk_capture_cuda::device()" : "");
    spki_emit_close(code, "}");
}

spki_driver spki_write_driver(const spki_kernel *k, const char *output)
{
    spki_driver driver = {driver_path(k, output), {.source = k->source}};
    void (*const parts[])(const spki_kernel *, spki_code *) = {
        k->is_launch ? emit_launcher : emit_kernel, emit_check, emit_main};
    emit_inclusion(k, driver.path, &driver.code);
    for (int i = 0; i < SPKI_COUNT(parts); i++) {
        spki_emit(&driver.code, "%s", "");
        parts[i](k, &driver.code);
    }
    return driver;
}
