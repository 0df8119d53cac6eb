#include "tuner/directives/syntax/headers.h"

#include <string.h>
#include <sys/stat.h>

const char *spki_quoted_include(spki_source *source, const spki_token *line)
{
    if (!spki_is_c(source) || line->kind != TOKEN_PREPROCESSOR ||
        !spki_token_is(line + 1, "include") || line[2].text[0] != '"')
        return NULL;
    return spki_printed(source, "%.*s", (int)strcspn(line[2].text + 1, "\""), line[2].text + 1);
}

/* The header borrows the source's memory, and hands it back after an error too. */
static void load(spki_source *source, spki_source *header, const char *bytes, size_t count)
{
    jmp_buf on_error;
    header->on_error = &on_error;
    header->memory = source->memory;
    header->memory_used = source->memory_used;
    if (setjmp(on_error) == 0)
        spki_source_load(header, bytes, count);
    header->on_error = NULL;
    source->memory = header->memory;
    source->memory_used = header->memory_used;
    if (header->failure != SPK_OK)
        spki_give_up(source, header->failure);
}

static const spki_source *read_file(spki_source *source, const char *path, size_t size)
{
    spki_source *header = spki_new(source, 1, sizeof *header);
    *header = (spki_source){.path = path, .language = LANGUAGE_C, .messages = source->messages};
    char *bytes = spki_new(source, size + 1, 1);
    FILE *in = fopen(path, "rb");
    if (!in)
        return NULL;
    const size_t count = fread(bytes, 1, size, in);
    (void)fclose(in);
    if (count != size)
        return NULL;
    load(source, header, bytes, count);
    return header;
}

const spki_source *spki_read_header_once(spki_index *index, const char *includer, const char *name)
{
    spki_source *source = index->source;
    const char *slash = *name == '/' ? NULL : strrchr(includer, '/');
    const char *path =
        spki_printed(source, "%.*s%s", slash ? (int)(slash - includer) + 1 : 0, includer, name);
    const spki_source *header = NULL;
    struct stat file;
    if (stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
        file.st_size <= (off_t)SPKI_MAX_SOURCE_MIB << 20) {
        const char *identity = spki_printed(source, "%llu:%llu", (unsigned long long)file.st_dev,
                                            (unsigned long long)file.st_ino);
        if (spki_find(index, &index->headers, identity))
            return NULL;
        spki_enter(index, &index->headers, identity, 1);
        header = read_file(source, path, (size_t)file.st_size);
    }
    if (!header && !index->unread_header)
        index->unread_header = name;
    return header;
}

spki_span spki_guarded_lines(const spki_source *header)
{
    const spki_span all = {header->tokens, header->tokens + header->token_count - 1};
    const spki_token *test = all.begin;
    if (spki_conditional_nesting(test) <= 0 || !spki_token_is(test + 1, "ifndef"))
        return all;
    const spki_token *first = spki_after_line(test), *last = first;
    for (int depth = 0; last < all.end && (depth > 0 || !spki_ends_group(last)); last++)
        depth += spki_conditional_nesting(last);
    /* #ifndef N, #define N 8, #endif gives a default instead. */
    const bool is_guard = last < all.end && spki_after_line(last) == all.end &&
                          first->kind == TOKEN_PREPROCESSOR && spki_token_is(first + 1, "define") &&
                          strcmp(first[2].text, test[2].text) == 0 && spki_after_line(first) < last;
    return is_guard ? (spki_span){spki_after_line(first), last} : all;
}
