#include "cli/json.h"

#include <math.h>
#include <stdio.h>

#include "lib/core/text.h"
#include "lib/io/decimal.h"

enum { MAX_DEPTH = 8 };

static char closers[MAX_DEPTH];
static int depth;
static bool needs_comma;

/* Prints what comes before a value. False if there is to be no JSON. */
static bool put_key(const char *key)
{
    if (depth == 0)
        return false;
    printf("%s", needs_comma ? ", " : "");
    needs_comma = true;
    if (key) {
        spki_put_json_string(stdout, key);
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
        spki_put_json_string(stdout, value);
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
