#include "tests/directives/snippets.h"

#include <string.h>

#include "tests/harness.h"
#include "tuner/directives/syntax/words.h"

static spki_source current;
static jmp_buf on_error;

static void load(spki_language language, const char *text, FILE *messages)
{
    spki_source_release(&current);
    current = (spki_source){
        .path = "snippet", .language = language, .messages = messages, .on_error = &on_error};
    spki_source_load(&current, text, strlen(text));
}

spki_span snippet_span(const spki_source *source)
{
    spki_span span = {source->tokens, source->tokens};
    for (; span.end->kind != TOKEN_END; span.end++)
        if (span.end->kind == TOKEN_OAT && spki_token_is(span.end + 1, "from"))
            span.begin = spki_after_line(span.end);
        else if (span.end->kind == TOKEN_OAT && spki_token_is(span.end + 1, "to"))
            break;
    return span;
}

static bool reads(spki_language language, const char *text, FILE *messages)
{
    if (setjmp(on_error))
        return false;
    load(language, text, messages);
    spki_parse_body(&current, snippet_span(&current));
    return true;
}

spki_source *snippet(spki_language language, const char *text)
{
    test_case("%s", text);
    REQUIRE(reads(language, text, stderr));
    return &current;
}

bool snippet_is_refused(spki_language language, const char *text, const char *words)
{
    enum { ROOM = 1000 };
    char *message = TEST_ARRAY(char, ROOM + 1);
    FILE *messages = fmemopen(message, ROOM, "w");
    REQUIRE(messages);
    bool is_read = reads(language, text, messages);
    fclose(messages);
    return !is_read && strstr(message, words);
}

const char *snippet_text(spki_source *source, spki_body body)
{
    spki_code code = {.source = source};
    spki_write_body(&code, body);
    spki_buffer text = {.source = source};
    for (int k = 0; k < code.count; k++)
        spki_put(&text,
                 spki_printed(source, "%*s%s\n", code.lines[k].depth, "", code.lines[k].text));
    return spki_buffer_text(&text);
}
