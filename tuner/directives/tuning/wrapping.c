/* What would mean something else once a region is put inside a loop and a scope of its own. */
#include <stdlib.h>

#include "tuner/directives/tuning/region.h"

static bool is_within(spki_span span, const spki_token *token)
{
    return token >= span.begin && token < span.end;
}

/* The opening token of the directive that ends just before this token, or NULL. */
static const spki_token *directive_before(const spki_source *source, const spki_token *token)
{
    if (token == source->tokens || token[-1].kind != TOKEN_BREAK)
        return NULL;
    for (const spki_token *t = token - 1; t > source->tokens && t[-1].kind != TOKEN_BREAK; t--)
        if (t[-1].kind >= TOKEN_OAT)
            return t - 1;
    return NULL;
}

bool spki_follows_control(const spki_source *source, const spki_token *token)
{
    for (const spki_token *before; (before = directive_before(source, token));)
        token = before;
    return spki_is_c(source) && token > source->tokens && spki_token_among(token - 1, ") else do");
}

static _Noreturn void refuse_jump(spki_source *source, const spki_token *at)
{
    spki_error_at(
        source, at,
        "'%s' jumps into or out of a tuning region, which must run from its start to its end",
        at->text);
}

static bool starts_statement(const spki_token *t)
{
    return t[-1].kind == TOKEN_BREAK || t[-1].kind == TOKEN_LABEL ||
           spki_token_among(t - 1, "; { } : ) else");
}

static bool is_keyword(const spki_token *t, const char *words)
{
    return spki_token_among(t, words) && starts_statement(t) && !spki_token_among(t + 1, "= %");
}

static bool has_label(const spki_source *source, spki_span span, const spki_token *label)
{
    for (const spki_token *t = span.begin; t < span.end; t = spki_step_over(t)) {
        if (label->kind == TOKEN_NUMBER
                ? t->kind == TOKEN_LABEL &&
                      strtol(t->text, NULL, 10) == strtol(label->text, NULL, 10)
                : t->kind == TOKEN_NAME && spki_token_is(t + 1, ":") && starts_statement(t) &&
                      spki_same_name(source, t->text, label->text))
            return true;
    }
    return false;
}

/* The keyword by which a Fortran statement goes to this number, or NULL if it is no label. */
static const spki_token *jump_to_number(const spki_token *statement, const spki_token *t)
{
    if (spki_token_is(t - 1, "=") && spki_token_among(t - 2, "err end eor") && t - 2 > statement)
        return t - 2;
    const spki_token *first = t;
    while (spki_token_is(first - 1, ",") && first[-2].kind == TOKEN_NUMBER)
        first -= 2;
    if (spki_token_is(first - 1, ")") && spki_token_is(statement, "if"))
        return statement;
    first -= spki_token_is(first - 1, "(");
    return spki_token_among(first - 1, "goto to do") ? first - 1 : NULL;
}

static void check_labels(spki_source *source, spki_span procedure, spki_span span)
{
    const spki_token *statement = procedure.begin;
    for (const spki_token *t = spki_step_over(procedure.begin); t < procedure.end;
         t = spki_step_over(t)) {
        if (t[-1].kind == TOKEN_BREAK || t[-1].kind == TOKEN_LABEL)
            statement = t;
        const spki_token *jump = NULL;
        if (t->kind == TOKEN_NAME && t - 1 > procedure.begin &&
            is_keyword(t - 1, spki_is_c(source) ? "goto" : "exit cycle"))
            jump = t - 1;
        else if (t->kind == TOKEN_NUMBER && !spki_is_c(source) && t > statement &&
                 t - 2 > source->tokens)
            jump = jump_to_number(statement, t);
        if (jump && is_within(span, t) != has_label(source, span, t))
            refuse_jump(source, jump);
    }
}

/* A statement that was not understood hides its jumps, so they are sought among its words. */
static void check_opaque(spki_source *source, spki_span span)
{
    const char *leaves = spki_is_c(source) ? "break continue case default" : "exit cycle";
    for (const spki_token *t = span.begin; t < span.end; t = spki_step_over(t)) {
        if (spki_token_among(t, spki_is_c(source) ? "for while do" : "do"))
            return;
        if (spki_is_c(source) && spki_token_is(t, "switch"))
            leaves = "continue";
        if (is_keyword(t, leaves) && (spki_is_c(source) || t[1].kind == TOKEN_BREAK))
            refuse_jump(source, t);
    }
}

static bool check_outside_loops(const spki_stmt *stmt, void *source)
{
    if (stmt->kind == STMT_JUMP && (stmt->name[0] == 'b' || stmt->name[0] == 'c'))
        refuse_jump(source, stmt->span.begin);
    if (stmt->kind == STMT_OPAQUE || stmt->kind == STMT_JUMP)
        check_opaque(source, stmt->span);
    return stmt->kind != STMT_LOOP && stmt->kind != STMT_WHILE;
}

/* A macro may hold it. */
static bool check_return(const spki_stmt *stmt, void *source)
{
    if (stmt->kind == STMT_JUMP && stmt->name[0] == 'r')
        refuse_jump(source, stmt->span.begin);
    return true;
}

static void check_openmp(spki_source *source, const spki_marked *region, spki_span span)
{
    const spki_token *before = directive_before(source, region->whole.start.begin);
    for (const spki_token *t = before;
         before && before->kind == TOKEN_OPENMP && t->kind != TOKEN_BREAK; t++)
        if (spki_token_among(t, "for do simd taskloop distribute atomic workshare") &&
            !spki_token_is(before + 1, "end"))
            spki_error_at(source, before,
                          "this directive would lose its statement: put it inside the region");
    for (const spki_token *t = span.begin; t < span.end; t = spki_step_over(t)) {
        if (t->kind != TOKEN_OPENMP)
            continue;
        if (spki_token_is(t + 1, "parallel") && !spki_token_among(t + 2, "for do"))
            return;
        if (spki_token_among(t + 1, "for do sections single workshare barrier"))
            spki_error_at(source, t + 1,
                          "the threads that share this work could choose different candidates: put "
                          "their 'omp parallel' inside the region");
    }
}

static void check_not_pure(spki_source *source, const spki_marked *region)
{
    const spki_token *pure = NULL;
    for (const spki_token *t = region->procedure.begin; t < region->whole.start.begin;
         t = spki_step_over(t)) {
        if (spki_token_among(t, "impure interface") || (t->kind == TOKEN_BREAK && pure))
            return;
        if (spki_token_among(t, "pure elemental"))
            pure = t;
        if (pure && spki_token_among(t, "subroutine function"))
            spki_error_at(
                source, region->whole.start.begin,
                "a region keeps what it measures, so it cannot be in a procedure that is %s",
                pure->text);
    }
}

/* Whether the loop that `head` opens goes on past `at`. False if the preprocessor has a say. */
static bool encloses(const spki_token *head, const spki_token *at)
{
    int depth = 0;
    for (const spki_token *t = head; t < at; t = spki_step_over(t)) {
        depth += is_keyword(t, "do") && t[1].kind != TOKEN_NUMBER;
        depth -= is_keyword(t, "enddo") || (is_keyword(t, "end") && spki_token_is(t + 1, "do"));
        if (depth <= 0 || spki_ends_group(t))
            return false;
    }
    return true;
}

static void check_not_concurrent(spki_source *source, const spki_marked *region)
{
    const spki_token *start = region->whole.start.begin;
    for (const spki_token *t = spki_step_over(region->procedure.begin); t < start;
         t = spki_step_over(t)) {
        if (!is_keyword(t, "do"))
            continue;
        const spki_token *word = t + 1 + spki_token_is(t + 1, ",");
        if (spki_token_is(word, "concurrent") && spki_token_is(word + 1, "(") && encloses(t, start))
            spki_error_at(source, start,
                          "a region keeps what it measures, so it cannot be in the 'do concurrent' "
                          "of line %d: put the region around that loop",
                          t->line);
    }
}

static void check_declarations(spki_source *source, spki_body body, spki_span after)
{
    for (int i = 0; i < body.count; i++) {
        int depth = 0;
        for (const spki_token *t = after.begin;
             body.stmt[i]->kind == STMT_DECLARE && t < after.end && depth >= 0;
             t = spki_step_over(t)) {
            depth += spki_token_is(t, "{") - spki_token_is(t, "}");
            if (!spki_count_name(source, (spki_span){t, t + 1}, body.stmt[i]->name))
                continue;
            if (t[-1].kind == TOKEN_NAME && !spki_token_among(t - 1, "return else"))
                break; /* declared afresh */
            spki_error_at(
                source, t,
                "%s is declared in a region, on line %d, and ends with it: declare it before",
                t->text, body.stmt[i]->span.begin->line);
        }
    }
}

void spki_check_wrapping(spki_source *source, const spki_marked *region, spki_span span)
{
    const spki_body body = spki_parse_body(source, span);
    for (const spki_token *t = span.begin; t < span.end; t = spki_step_over(t))
        if (is_keyword(t, spki_is_c(source) ? "return" : "return entry"))
            refuse_jump(source, t);
    spki_visit_stmts(body, check_return, source);
    spki_visit_stmts(body, check_outside_loops, source);
    check_labels(source, region->procedure, span);
    check_openmp(source, region, span);
    if (!spki_is_c(source)) {
        check_not_pure(source, region);
        check_not_concurrent(source, region);
        return;
    }
    check_declarations(source, body, (spki_span){span.end, region->procedure.end});
    int statements = 0;
    for (int i = 0; i < body.count; i++)
        statements += body.stmt[i]->kind != STMT_DIRECTIVE;
    if (statements > 1 && spki_follows_control(source, span.begin))
        spki_error_at(
            source, region->whole.start.begin,
            "only the first statement here belongs to the one before the region: add braces");
}
