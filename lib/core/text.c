#include "lib/core/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

#include "lib/core/status.h"

int spki_utf8_length(const unsigned char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80)
        return 1;
    const int length = __builtin_clz(~((uint32_t)text[0] << 24));
    if (length < 2 || length > 4)
        return 0;
    uint32_t code = text[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if (text[i] >> 6 != 2)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

void spki_put_json_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        const int length = spki_utf8_length(c);
        if (length == 0 || *c < ' ')
            fprintf(out, "\\u%04x", length == 0 ? 0xfffdU : *c);
        else
            fprintf(out, "%s%.*s", *c == '"' || *c == '\\' ? "\\" : "", length, (const char *)c);
        c += length > 0 ? length : 1;
    }
    fputc('"', out);
}

spk_status spki_expand_path(const char *pattern, char path[PATH_MAX])
{
    int length = 0;
    path[0] = '\0';
    for (const char *c = pattern; *c; c++) {
        const size_t room = PATH_MAX - (size_t)length;
        const bool is_pid = c[0] == '%' && c[1] == 'p';
        length += is_pid ? snprintf(path + length, room, "%ld", (long)getpid())
                         : snprintf(path + length, room, "%c", *c);
        c += is_pid || (c[0] == '%' && c[1] == '%');
        if (length >= PATH_MAX)
            return SPKI_FAIL(SPK_TOO_LARGE, "the path \"%.40s...\" is too long", pattern);
    }
    return SPK_OK;
}
