/* Scanning lines of ASCII, whatever the locale. A line ends in LF, CRLF or CR; the end of the line
 * stops every scan. */
#ifndef SPKI_IO_TEXT_H
#define SPKI_IO_TEXT_H

#include <stdbool.h>
#include <stddef.h>

static inline bool spki_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool spki_is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool spki_is_newline(char c)
{
    return c == '\n' || c == '\r';
}

/* Nothing but a comment is left on the line. */
static inline bool spki_ends_fields(char c)
{
    return spki_is_newline(c) || c == '%';
}

static inline bool spki_ends_field(char c)
{
    return spki_is_blank(c) || spki_ends_fields(c);
}

/* `c` is the last character of a line. */
static inline bool spki_closes_line(const char *c)
{
    return c[0] == '\n' || (c[0] == '\r' && c[1] != '\n');
}

static inline const char *spki_skip_blanks(const char *text)
{
    while (spki_is_blank(*text))
        text++;
    return text;
}

static inline const char *spki_next_line(const char *text)
{
    while (!spki_closes_line(text))
        text++;
    return text + 1;
}

/* If `text` starts with the lower-case `word` in any case, its end; otherwise NULL. */
static inline const char *spki_skip_word(const char *text, const char *word)
{
    for (; *word; text++, word++)
        if (*text != *word && !(*text >= 'A' && *text <= 'Z' && *text - 'A' + 'a' == *word))
            return NULL;
    return text;
}

typedef struct {
    char text[64];
} spki_excerpt;

/* The start of the field at `text`, with invisible and foreign bytes spelt out. */
spki_excerpt spki_quote_field(const char *text);

#endif
