/* From a file's bytes to its lines and tokens. */
#include "tuner/directives/text/source.h"

#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "tuner/directives/text/lexer.h"

int spki_language_of(const char *path)
{
    static const char *const suffixes[] = {[LANGUAGE_C] =
                                               " .c .h .cc .cpp .cxx .c++ .hh .hpp .hxx .cu .cuh ",
                                           [LANGUAGE_FREE_FORM] = " .f90 .f95 .f03 .f08 .f18 ",
                                           [LANGUAGE_FIXED_FORM] = " .f .for .ftn .f77 .fpp "};
    const char *suffix = strrchr(path, '.');
    char word[16];
    (void)snprintf(word, sizeof word, " %s ", suffix ? suffix : "");
    for (int language = 0; language < SPKI_COUNT(suffixes); language++)
        if (strcasestr(suffixes[language], word))
            return language;
    return -1;
}

static void copy_text(spki_source *source, const char *bytes, size_t count)
{
    /* A lone carriage return ends a line in C, and is a blank to Fortran. */
    const bool return_ends_line = source->language == LANGUAGE_C || !memchr(bytes, '\n', count);
    char *text = spki_new(source, count + 2, 1);
    int length = 0;
    for (size_t i = count >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; i < count; i++) {
        if (bytes[i] != '\r')
            text[length++] = bytes[i];
        else if (i + 1 == count || bytes[i + 1] != '\n')
            text[length++] = return_ends_line ? '\n' : ' ';
    }
    if (length == 0 || text[length - 1] != '\n')
        text[length++] = '\n';
    source->text = text;
    source->length = length;
}

static void find_lines(spki_source *source)
{
    for (int i = 0; i < source->length; i++)
        source->line_count += source->text[i] == '\n';
    source->line_begin = spki_new(source, (size_t)source->line_count + 1, sizeof(int));
    for (int i = 0, line = 0; i < source->length; i++)
        if (source->text[i] == '\n')
            source->line_begin[++line] = i + 1;
}

int spki_line_of(const spki_source *source, int offset)
{
    int low = 1;
    for (int high = source->line_count; low < high;) {
        const int middle = low + (high - low) / 2;
        if (offset < source->line_begin[middle])
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void spki_source_load(spki_source *source, const char *bytes, size_t count)
{
    if (count > (size_t)SPKI_MAX_SOURCE_MIB << 20)
        spki_give_up(source, SPKI_FAIL(SPK_TOO_LARGE, "%s: a source file may have at most %d MiB",
                                       source->path, SPKI_MAX_SOURCE_MIB));
    copy_text(source, bytes, count);
    find_lines(source);
    const spki_token zero = {.begin = (int)strlen(source->text)};
    if (zero.begin < source->length)
        spki_error_at(source, &zero,
                      "expected source text, found a zero byte; if this is UTF-16, save it as "
                      "UTF-8");

    spki_lexer lexer = {.source = source};
    if (source->language == LANGUAGE_C)
        spki_lex_c(&lexer, 0, source->length);
    else
        spki_lex_fortran(&lexer);
    spki_add_token(&lexer, TOKEN_END, "", source->length, source->length);
    source->tokens = lexer.tokens;
    source->token_count = lexer.count;
}
