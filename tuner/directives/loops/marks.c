#include "tuner/directives/loops/marks.h"

#include "tuner/directives/loops/dependence.h"

static spki_cursor words_of(spki_source *source, const spki_stmt *mark)
{
    return (spki_cursor){source, mark->span.begin + 1};
}

spki_mark spki_mark_of(spki_source *source, const spki_stmt *stmt)
{
    if (stmt->kind != STMT_DIRECTIVE || stmt->span.begin->kind != TOKEN_OAT)
        return MARK_NONE;
    spki_cursor words = words_of(source, stmt);
    if (spki_accept(&words, "SplitPoint"))
        return MARK_SPLIT;
    if (spki_accept(&words, "SplitPointCopyInsert"))
        return MARK_COPY_INSERT;
    if (!spki_accept(&words, "SplitPointCopyDef"))
        return MARK_NONE;
    (void)spki_accept(&words, "sub");
    (void)spki_accept(&words, "region");
    const bool starts = spki_accept(&words, "start");
    if (!starts && !spki_accept(&words, "end"))
        spki_expected(&words, "'region start' or 'region end'");
    spki_expect_break(&words);
    return starts ? MARK_COPY_START : MARK_COPY_END;
}

static spki_mark mark_at(const spki_nest *nest, const spki_event *event)
{
    return event->kind == EVENT_MARK ? spki_mark_of(nest->source, event->mark) : MARK_NONE;
}

/* A SplitPoint with no list names every loop around it. */
bool spki_splits(const spki_nest *nest, const spki_event *event, const spki_scope *loop)
{
    if (mark_at(nest, event) != MARK_SPLIT)
        return false;
    spki_cursor words = words_of(nest->source, event->mark);
    words.at++;
    bool named = !spki_accept(&words, "(");
    if (named) {
        spki_expect_break(&words);
        return spki_lies_in(event->scope, loop);
    }
    do {
        const spki_token *index = spki_expect_name(&words, "a loop's index");
        const spki_scope *its = spki_loop_of_index(nest, event->scope, index->text);
        if (!its)
            spki_error_at(nest->source, index, "no loop around this SplitPoint has the index '%s'",
                          index->text);
        named |= its == loop;
    } while (spki_accept(&words, ","));
    spki_expect(&words, ")");
    spki_expect_break(&words);
    return named;
}

void spki_check_marks(const spki_nest *nest)
{
    const spki_event *start = NULL, *end = NULL;
    for (const spki_event *e = nest->events; e < nest->events + nest->event_count; e++) {
        const spki_mark mark = mark_at(nest, e);
        if (mark == MARK_NONE)
            continue;
        const bool is_open = start && !end;
        const char *error = NULL;
        if (!spki_loop_around(e->scope) || spki_is_conditional(e->scope, NULL))
            error = "this directive must stand in a loop, and under no condition";
        else if (is_open && (mark != MARK_COPY_END || e->scope != start->scope))
            error = "expected 'SplitPointCopyDef region end' first, in the loop where the region "
                    "starts";
        else if (!is_open && mark == MARK_COPY_END)
            error = "this has no 'SplitPointCopyDef region start'";
        else if (mark == MARK_COPY_INSERT && (!start || start->scope != e->scope))
            error = "no SplitPointCopyDef region comes before this in its loop";
        if (error)
            spki_error_at(nest->source, e->at, "%s", error);
        (void)spki_splits(nest, e, NULL);
        start = mark == MARK_COPY_START ? e : start;
        end = mark == MARK_COPY_START ? NULL : end;
        end = mark == MARK_COPY_END ? e : end;
    }
    if (start && !end)
        spki_error_at(nest->source, start->at, "this has no 'SplitPointCopyDef region end'");
}

/* Repeated at `insert`, each statement must find what it found before and change nothing. */
static const char *repeat_obstacle(const spki_nest *nest, const spki_event *event, int start,
                                   int end, int insert)
{
    const spki_variable *variable = event->variable;
    if (!variable)
        return event->reason;
    if (event->kind == EVENT_WRITE && variable->is_array)
        return spki_printed(nest->source, "the statements to be copied change the array '%s'",
                            variable->name);
    const spki_event *definition =
        event->kind == EVENT_READ && !variable->is_array ? spki_definition(nest, event) : NULL;
    const bool is_own =
        event->kind == EVENT_WRITE || (definition && definition > nest->events + start);
    if (spki_find_write(nest, variable, is_own ? end : start, insert))
        return spki_printed(
            nest->source,
            "'%s' changes before SplitPointCopyInsert, so the copy would compute something else",
            variable->name);
    return NULL;
}

spki_obstacle spki_copy_obstacle(const spki_nest *nest)
{
    for (int insert = 0; insert < nest->event_count; insert++) {
        if (mark_at(nest, &nest->events[insert]) != MARK_COPY_INSERT)
            continue;
        for (int e = nest->events[insert].scope->begin, start = -1; e < insert; e++) {
            const spki_mark mark = nest->events[e].scope == nest->events[insert].scope
                                       ? mark_at(nest, &nest->events[e])
                                       : MARK_NONE;
            start = mark == MARK_COPY_START ? e : start;
            for (int copied = start + 1; mark == MARK_COPY_END && copied < e; copied++) {
                const char *why = repeat_obstacle(nest, &nest->events[copied], start, e, insert);
                if (why)
                    return (spki_obstacle){nest->events[copied].at, why};
            }
        }
    }
    return (spki_obstacle){0};
}

/* NOLINTNEXTLINE(misc-no-recursion): the reader limits the depth of a tree. */
static spki_body rebuilt(spki_source *source, spki_body body, bool with_copies)
{
    spki_body result = {0}, copied = {0};
    bool is_open = false;
    for (int s = 0; s < body.count; s++) {
        const spki_mark mark = spki_mark_of(source, body.stmt[s]);
        is_open = mark == MARK_COPY_START || (is_open && mark == MARK_NONE);
        if (mark == MARK_COPY_INSERT && with_copies)
            spki_append_body(source, &result, rebuilt(source, copied, false));
        if (mark != MARK_NONE && !(mark == MARK_SPLIT && with_copies))
            continue;
        spki_stmt *stmt = spki_copy_stmt(source, body.stmt[s]);
        stmt->body = rebuilt(source, stmt->body, with_copies);
        stmt->otherwise = rebuilt(source, stmt->otherwise, with_copies);
        spki_append(source, &result, stmt);
        if (is_open)
            spki_append(source, &copied, stmt);
    }
    return result;
}

spki_body spki_with_copies(spki_source *source, spki_body body)
{
    return rebuilt(source, body, true);
}

spki_body spki_without_marks(spki_source *source, spki_body body)
{
    return rebuilt(source, body, false);
}
