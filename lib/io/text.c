#include "lib/io/text.h"

#include <stdio.h>
#include <string.h>

spki_excerpt spki_quote_field(const char *text)
{
    static const char space[] = "<no-break space>"; /* comes with text copied from a web page */
    spki_excerpt excerpt = {{0}};
    char *out = excerpt.text;
    for (; out + sizeof space <= excerpt.text + sizeof excerpt.text && !spki_ends_field(*text);
         text++) {
        if (strncmp(text, "\xc2\xa0", 2) == 0) {
            out = stpcpy(out, space);
            text++;
        } else {
            const bool visible = *text > ' ' && *text <= '~';
            out += snprintf(out, sizeof space, visible ? "%c" : "\\x%02x", (unsigned char)*text);
        }
    }
    return excerpt;
}
