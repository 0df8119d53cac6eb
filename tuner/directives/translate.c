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

/* Writes a driver or, given none, the edited source. */
static spki_product write_product(spki_source *source, draft *d, const char *path,
                                  const spki_code *driver)
{
    rewind(d->stream);
    if (driver)
        spki_write_code(driver, d->stream);
    else
        spki_write_edited(source, d->stream);
    if (fflush(d->stream) != 0 || ferror(d->stream))
        spki_give_up(source, SPKI_FAIL(SPK_OUT_OF_MEMORY, "out of memory for the output"));
    return (spki_product){path, memcpy(spki_new(source, d->length + 1, 1), d->text, d->length),
                          d->length};
}

static spki_products run_passes(spki_source *source, draft *d, const char *output)
{
    spki_translate_tuning(source);
    spki_driver *drivers = NULL;
    /* Edits at one place keep their order, and a captured call ends inside any choice. */
    const int driver_count = spki_translate_captures(source, output, &drivers);
    spki_translate_profiling(source);

    spki_product *product = spki_new(source, 1 + (size_t)driver_count, sizeof *product);
    product[0] = write_product(source, d, output, NULL);
    for (int i = 0; i < driver_count; i++)
        product[1 + i] = write_product(source, d, drivers[i].path, &drivers[i].code);
    return (spki_products){1 + driver_count, product};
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
