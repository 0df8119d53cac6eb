#include "tuner/directives/translate.h"

#include <stdlib.h>
#include <string.h>

#include "lib/core/status.h"

/* A stream into memory, which outlives a jump to on_error. */
typedef struct {
    FILE *stream;
    char *text;
    size_t length;
} draft;

/* What has been written since the last product. */
static spki_product take_product(spki_source *source, draft *d, const char *path)
{
    if (fflush(d->stream) != 0 || ferror(d->stream))
        spki_give_up(source, SPKI_FAIL(SPK_OUT_OF_MEMORY, "out of memory for the output"));
    const spki_product product = {
        path, memcpy(spki_new(source, d->length + 1, 1), d->text, d->length), d->length};
    rewind(d->stream);
    return product;
}

static void put_for_make(spki_source *source, const char *path, const char *after, FILE *out)
{
    for (const char *c = path; *c; c++) {
        if (strchr("\n\t\\;=|", *c))
            spki_give_up(source,
                         SPKI_FAIL(SPK_INVALID_ARGUMENT,
                                   "%s: Make could not read this name in the depfile", path));
        if (strchr(" #:$", *c))
            fputc(*c == '$' ? '$' : '\\', out);
        fputc(*c, out);
    }
    fputs(after, out);
}

/* Each file also gets an empty rule, so that Make goes on if one is deleted. */
static void write_depfile(spki_source *source, const char *output, FILE *out)
{
    put_for_make(source, output, ": ", out);
    for (int i = 0; i < source->other_count; i++)
        put_for_make(source, source->others[i], " ", out);
    put_for_make(source, source->path, "\n", out);
    for (int i = 0; i < source->other_count; i++)
        put_for_make(source, source->others[i], ":\n", out);
}

static spki_products run_passes(spki_source *source, draft *d, const char *output)
{
    spki_translate_tuning(source);
    spki_driver *drivers = NULL;
    /* Edits at one place keep their order, and a captured call ends inside any choice. */
    const int driver_count = spki_translate_captures(source, output, &drivers);
    spki_translate_profiling(source);

    spki_products all = {.driver_count = driver_count,
                         .product =
                             spki_new(source, 2 + (size_t)driver_count, sizeof(spki_product))};
    spki_write_edited(source, d->stream);
    all.product[all.count++] = take_product(source, d, output);
    for (int i = 0; i < driver_count; i++) {
        spki_write_code(&drivers[i].code, d->stream);
        all.product[all.count++] = take_product(source, d, drivers[i].path);
    }
    if (source->depfile) {
        write_depfile(source, output, d->stream);
        all.product[all.count++] = take_product(source, d, source->depfile);
    }
    return all;
}

static void translate_or_fail(spki_source *source, const char *bytes, size_t count,
                              const char *output, draft *d, spki_products *products)
{
    jmp_buf on_error;
    source->on_error = &on_error;
    if (setjmp(on_error) == 0) {
        spki_source_load(source, bytes, count);
        *products = run_passes(source, d, output);
    }
    source->on_error = NULL;
}

spk_status spki_translate(spki_source *source, const char *bytes, size_t count, const char *output,
                          spki_products *products)
{
    *products = (spki_products){0};
    draft d = {0};
    d.stream = open_memstream(&d.text, &d.length);
    if (!d.stream)
        return SPKI_FAIL(SPK_OUT_OF_MEMORY, "out of memory for the output");
    translate_or_fail(source, bytes, count, output, &d, products);
    (void)fclose(d.stream);
    free(d.text);
    return source->failure;
}
