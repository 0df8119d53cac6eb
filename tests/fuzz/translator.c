/* A libFuzzer target for the translator; `make fuzz-translator` runs it. Each input is read in
 * every language. Beyond not crashing, a translation either fails or gives whole lines of text. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/directives/translate.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *messages = fopen("/dev/null", "w");
    if (!messages)
        abort();
    for (spki_language language = LANGUAGE_C; language <= LANGUAGE_FIXED_FORM; language++) {
        spki_source source = {.path = "in", .language = language, .messages = messages};
        spki_products products;
        const spk_status status =
            spki_translate(&source, (const char *)data, size, "out", &products);
        if ((status == SPK_OK) != (products.count > 0))
            abort();
        for (int i = 0; i < products.count; i++) {
            const spki_product *file = products.product + i;
            if (strlen(file->text) != file->length ||
                (file->length > 0 && file->text[file->length - 1] != '\n'))
                abort();
        }
        spki_source_release(&source);
    }
    fclose(messages);
    return 0;
}
