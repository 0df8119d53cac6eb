/* The conditions are tested ahead of the run, so that its statements can stay in their order. */
#include "tuner/directives/profiling/choice.h"

#include "tuner/directives/syntax/names.h"
#include "tuner/directives/text/code.h"

typedef struct {
    const spki_token *directive, *last;
    const char *condition; /* NULL for the default */
} branch;

static bool is_exec(const spki_token *t)
{
    return t->kind == TOKEN_EXPROF && spki_token_is(t + 1, "exec");
}

static branch read_branch(spki_source *source, const spki_token *directive)
{
    spki_cursor cursor = {source, directive + 2};
    branch b = {.directive = directive};
    if (spki_accept(&cursor, "if") || spki_accept(&cursor, "else if")) {
        const spki_span condition = spki_take_until(&cursor, NULL);
        if (condition.end - condition.begin < (spki_is_among(condition.begin, "(") ? 3 : 1))
            spki_expected(&(spki_cursor){source, condition.begin}, "a condition");
        const bool is_enclosed = spki_is_among(condition.begin, "(") &&
                                 spki_closing_bracket(condition.begin) + 1 == condition.end;
        b.condition =
            spki_printed(source, is_enclosed ? "%s" : "(%s)", spki_span_text(source, condition));
    } else if (!spki_accept(&cursor, "default") && !spki_accept(&cursor, "else")) {
        spki_expected(&cursor, "\"default\" or \"if\"");
    }
    spki_expect_break(&cursor);
    const spki_token *first = spki_code_from(directive);
    for (const spki_token *t = directive + 1; t < first; t++)
        if (t->kind >= TOKEN_OAT && t->kind != TOKEN_OPENMP && t->kind != TOKEN_PRAGMA)
            spki_error_at(source, t,
                          "expected the statement that the exec on line %d chooses; put this line "
                          "%s",
                          directive->line,
                          spki_ends_group(t) ? "after the whole choice" : "inside its braces");
    b.last = spki_last_of_statement(source, first);
    return b;
}

/* A run that the preprocessor cut would be one choice or two, as it happened to be compiled. */
static const spki_token *next_of_run(spki_source *source, const branch *b)
{
    const spki_token *t = b->last + 1, *next = t;
    while (next->kind == TOKEN_PREPROCESSOR && spki_directive_end(next)->kind == TOKEN_BREAK)
        next = spki_directive_end(next) + 1;
    if (next != t && is_exec(next))
        spki_error_at(source, t, "a preprocessor line cannot come between the parts of a choice");
    return is_exec(t) ? t : NULL;
}

static void emit_choice(spki_code *code, const char *choice, int count, const branch run[],
                        int fallback)
{
    spki_emit(code, "{");
    spki_emit(code, "const int %s =", choice);
    for (int i = 0; i < count; i++) {
        code->origin = run[i].directive->line;
        if (run[i].condition)
            spki_emit(code, "    %s ? %d :", run[i].condition, i + 1);
    }
    spki_emit(code, "    %d;", fallback);
    spki_emit(code, "if (%s == 1) {", choice);
}

static void write_run(spki_source *source, int count, const branch run[], int fallback)
{
    const char *choice = spki_fresh_name(source, "spk_choice");
    for (int i = 0; i < count; i++) {
        spki_code code = {.source = source, .origin = run[i].directive->line};
        if (i == 0)
            emit_choice(&code, choice, count, run, fallback);
        else if (i == count - 1 && fallback > 0)
            spki_emit(&code, "} else {");
        else
            spki_emit(&code, "} else if (%s == %d) {", choice, i + 1);
        spki_replace(&code, run[i].directive->begin, spki_directive_end(run[i].directive)->end);
    }
    const spki_token *last = run[count - 1].last;
    spki_code code = {.source = source, .origin = last->line};
    spki_emit(&code, "}");
    spki_emit(&code, "}");
    spki_replace(&code, last->end, last->end);
}

void spki_translate_choice(const spki_directive_walk *walk, bool done[])
{
    spki_source *source = walk->source;
    if (done[walk->directive - source->tokens])
        return;
    branch *run = NULL;
    int count = 0, fallback = 0;
    const spki_token *t = walk->directive;
    do {
        run = spki_extend(source, run, count, sizeof *run);
        run[count] = read_branch(source, t);
        if (!run[count].condition && fallback > 0)
            spki_error_at(source, t,
                          "this choice already has a default, on line %d; to start another "
                          "choice, put it in braces",
                          run[fallback - 1].directive->line);
        fallback = run[count].condition ? fallback : count + 1;
        done[t - source->tokens] = true;
    } while ((t = next_of_run(source, &run[count++])));
    write_run(source, count, run, fallback);
}
