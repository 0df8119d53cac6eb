#include "tuner/directives/syntax/openmp.h"

#include <string.h>

#include "tuner/directives/syntax/write.h"

static const char loop_words[] = "do paralleldo simd loop taskloop distribute";
static const char outer_words[] = "parallel target teams master masked";

/* Of the words that name the construct, such as "parallel do" in "parallel do private(i)". */
static int construct_length(spki_source *source, const char *words)
{
    const char *end = words;
    for (const char *word = words; *word; word = end + strspn(end, " ")) {
        const char *text = spki_printed(source, "%.*s", (int)strcspn(word, " ,("), word);
        if (!spki_listed(source, text, loop_words) && !spki_listed(source, text, outer_words))
            break;
        end = word + strlen(text);
    }
    return (int)(end - words);
}

static bool is_for_loop(const spki_source *source, const spki_token *line)
{
    for (line++; spki_among(source, line, outer_words);)
        line++;
    return spki_among(source, line, loop_words);
}

/* Takes the end line of the construct that `opening` opens, if it comes next. */
static bool take_end_line(spki_reader *r, const spki_token *opening, bool *nowait)
{
    const spki_token *line = r->cursor.at;
    spki_cursor cursor = {r->source, line + 1};
    if (line->kind != TOKEN_OPENMP)
        return false;
    spki_buffer end = {.source = r->source};
    spki_put(&end, "end");
    for (opening++;
         spki_among(r->source, opening, loop_words) || spki_among(r->source, opening, outer_words);)
        spki_put(&end, opening++->text);
    if (end.length == 3 || !spki_take_keyword(&cursor, spki_buffer_text(&end)))
        return false;
    *nowait = spki_take(&cursor, "nowait");
    if (cursor.at->kind == TOKEN_BREAK)
        r->cursor.at = cursor.at + 1;
    return r->cursor.at != line;
}

const spki_stmt *spki_attach_directives(spki_reader *r, spki_body *ahead, const spki_stmt *loop)
{
    const char **text = spki_new(r->source, ahead->count, sizeof(const char *));
    int first = ahead->count;
    for (; first > 0; first--) {
        const spki_token *opening = ahead->stmt[first - 1]->span.begin;
        bool nowait = false;
        if (opening->kind == TOKEN_OPENMP && !take_end_line(r, opening, &nowait) &&
            !is_for_loop(r->source, opening))
            break;
        text[first - 1] = spki_printed(r->source, "%s%s", spki_directive_text(r->source, opening),
                                       nowait ? " nowait" : "");
    }
    spki_stmt *result = spki_copy_stmt(r->source, loop);
    result->directives = text + first;
    result->directive_count = ahead->count - first;
    ahead->count = first;
    return result;
}

const char *spki_opening_line(spki_source *source, const char *directive)
{
    const char *word = strcasestr(directive, " nowait");
    const char *rest = word ? word + strlen(" nowait") : NULL;
    if (!rest || (*rest != ' ' && *rest != '\0'))
        return directive;
    return spki_printed(source, "%.*s%s", (int)(word - directive), directive, rest);
}

const char *spki_end_line(spki_source *source, const char *directive)
{
    static const char sentinel[] = "!$omp ";
    if (strncasecmp(directive, sentinel, strlen(sentinel)) != 0)
        return NULL;
    const char *words = directive + strlen(sentinel);
    return spki_printed(source, "%send %.*s%s", sentinel, construct_length(source, words), words,
                        spki_opening_line(source, directive) == directive ? "" : " nowait");
}
