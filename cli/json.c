#include "cli/json.h"

#include <math.h>
#include <stdio.h>

#include "lib/io/decimal.h"

enum { MAX_DEPTH = 8 };

static char closers[MAX_DEPTH];
static int depth;
static bool needs_comma;

int utf8_length(const unsigned char *text)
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

static void put_string(const char *text)
{
    putchar('"');
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        const int length = utf8_length(c);
        if (length == 0 || *c < ' ')
            printf("\\u%04x", length == 0 ? 0xfffdU : *c);
        else
            printf("%s%.*s", *c == '"' || *c == '\\' ? "\\" : "", length, (const char *)c);
        c += length > 0 ? length : 1;
    }
    putchar('"');
}

/* Prints what comes before a value. False if there is to be no JSON. */
static bool put_key(const char *key)
{
    if (depth == 0)
        return false;
    printf("%s", needs_comma ? ", " : "");
    needs_comma = true;
    if (key) {
        put_string(key);
        printf(": ");
    }
    return true;
}

static void push(char bracket)
{
    putchar(bracket);
    closers[depth++] = bracket == '{' ? '}' : ']';
    needs_comma = false;
}

void json_start(void)
{
    if (depth == 0)
        push('{');
}

bool json_started(void)
{
    return depth > 0;
}

void json_open(const char *key, char bracket)
{
    if (put_key(key))
        push(bracket);
}

void json_close(void)
{
    if (depth == 0)
        return;
    putchar(closers[--depth]);
    needs_comma = true;
    if (depth == 0)
        putchar('\n');
}

void json_unwind(void)
{
    while (depth > 1)
        json_close();
}

void json_string(const char *key, const char *value)
{
    if (!put_key(key))
        return;
    if (value)
        put_string(value);
    else
        printf("null");
}

void json_real(const char *key, double value)
{
    char text[SPKI_REAL_WIDTH];
    if (!isfinite(value))
        json_string(key, NULL);
    else if (put_key(key))
        printf("%.*s", (int)(spki_format_real(text, value) - text), text);
}

void json_integer(const char *key, int64_t value)
{
    if (put_key(key))
        printf("%lld", (long long)value);
}

void json_bool(const char *key, bool value)
{
    if (put_key(key))
        printf("%s", value ? "true" : "false");
}
