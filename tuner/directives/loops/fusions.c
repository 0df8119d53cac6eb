/* The candidates of LoopFusion and LoopFusionSplit: each split or none, with each collapse or none.
 */
#include <ctype.h>
#include <string.h>

#include "tuner/directives/loops/check.h"
#include "tuner/directives/loops/clauses.h"
#include "tuner/directives/loops/collapse.h"
#include "tuner/directives/loops/split.h"

typedef struct {
    spki_source *source;
    spki_candidates all;
    bool needs_check;
} collection;

/* NOLINTNEXTLINE(misc-no-recursion): the reader limits the depth of a tree. */
static spki_body replaced(const spki_nest *nest, spki_body body, const spki_stmt *old,
                          spki_body new)
{
    spki_source *source = nest->source;
    spki_body result = {0};
    for (int s = 0; s < body.count; s++) {
        if (body.stmt[s] == old) {
            spki_append_body(source, &result, new);
        } else if (!spki_holds(body.stmt[s], old)) {
            spki_append(source, &result, body.stmt[s]);
        } else {
            spki_stmt *stmt = spki_copy_stmt(source, body.stmt[s]);
            if (stmt->kind == STMT_LOOP)
                spki_openmp_fit(nest, spki_find_loop(nest, body.stmt[s]), stmt, NULL, NULL);
            stmt->body = replaced(nest, stmt->body, old, new);
            stmt->otherwise = replaced(nest, stmt->otherwise, old, new);
            spki_append(source, &result, stmt);
        }
    }
    return result;
}

static spki_candidate *add(collection *c, const char *name, spki_body body)
{
    c->all.candidate =
        spki_extend(c->source, c->all.candidate, c->all.count, sizeof(spki_candidate));
    c->all.candidate[c->all.count] = (spki_candidate){.name = name,
                                                      .as_written = c->all.count == 0,
                                                      .body = body,
                                                      .uncollapsed = body,
                                                      .collapse = 1};
    return &c->all.candidate[c->all.count++];
}

/* Collapses `most` loops, or as many as there are, in each outermost nest. */
static void add_collapse(collection *c, const spki_nest *nest, const char *name, int most)
{
    spki_body body = nest->body;
    bool needs_check = false;
    for (int l = 0; l < nest->loop_count; l++) {
        const spki_scope *loop = nest->loops[l];
        const int depth = loop->depth == 0 ? spki_perfect_depth(nest, loop) : 0,
                  count = depth < most ? depth : most;
        if (count < 2)
            continue;
        const spki_obstacle obstacle = spki_collapse_obstacle(nest, loop, count, &needs_check);
        if (obstacle.why) {
            spki_warning_at(c->source, obstacle.at, "%s is left out: %s", name, obstacle.why);
            return;
        }
        body = replaced(nest, body, loop->loop,
                        spki_body_of(c->source, spki_collapse(nest, loop, count)));
    }
    c->needs_check |= needs_check;
    spki_candidate *candidate = add(c, name, body);
    candidate->uncollapsed = nest->body;
    candidate->collapse = most;
}

/* Returns the depth of the deepest perfect nest. */
static int add_collapses(collection *c, spki_body body, const char *prefix)
{
    const spki_nest *nest = spki_survey_nest(c->source, body);
    int deepest = 0;
    for (int l = 0; l < nest->loop_count; l++) {
        const int depth = nest->loops[l]->depth == 0 ? spki_perfect_depth(nest, nest->loops[l]) : 0;
        deepest = depth > deepest ? depth : deepest;
    }
    if (deepest >= 2)
        add_collapse(c, nest, spki_printed(c->source, "%scollapse_2", prefix), 2);
    if (deepest > 2)
        add_collapse(c, nest, spki_printed(c->source, "%scollapse_all", prefix),
                     SPKI_MAX_LOOP_DEPTH);
    return deepest;
}

static bool is_taken(const collection *c, const char *name)
{
    for (int i = 0; i < c->all.count; i++)
        if (strcmp(c->all.candidate[i].name, name) == 0)
            return true;
    return false;
}

/* Short enough to leave room for a collapse, and in lower case whatever the Fortran's. */
static const char *split_name(const collection *c, const spki_scope *loop)
{
    char index[10] = "";
    for (int i = 0; i < (int)sizeof index - 1 && loop->loop->name[i]; i++) {
        const unsigned char letter = (unsigned char)loop->loop->name[i];
        index[i] = (char)(isalnum(letter) ? tolower(letter) : '_');
    }
    const char *name = spki_printed(c->source, "split_%s", index);
    return is_taken(c, name) ? spki_printed(c->source, "%s%d", name, loop->number) : name;
}

static void add_splits(collection *c, const spki_nest *marked, const spki_nest *nest)
{
    for (int l = nest->loop_count - 1; l >= 0; l--) {
        const spki_scope *loop = nest->loops[l];
        bool is_asked = false;
        for (int e = loop->begin; e < loop->end; e++)
            is_asked |= spki_splits(nest, &nest->events[e], loop);
        if (!is_asked)
            continue;
        const char *name = split_name(c, loop);
        spki_obstacle obstacle = spki_copy_obstacle(marked);
        if (!obstacle.why)
            obstacle = spki_split_obstacle(nest, loop);
        if (obstacle.why) {
            spki_warning_at(c->source, obstacle.at, "%s is left out: %s", name, obstacle.why);
            continue;
        }
        const spki_body split = spki_body_of(
            c->source, spki_block_stmt(c->source, loop->loop->span.begin, spki_split(nest, loop)));
        const spki_body body =
            spki_without_marks(c->source, replaced(nest, nest->body, loop->loop, split));
        c->needs_check = true;
        add(c, name, body);
        (void)add_collapses(c, body, spki_printed(c->source, "%s_", name));
    }
}

spki_candidates spki_fusions(spki_source *source, const spki_token *at, spki_body nest, bool split)
{
    const spki_nest *marked = spki_survey_nest(source, nest);
    if (marked->loop_count == 0 &&
        !spki_find_pin(marked, EVENT_PINS_THE_TEXT, 0, marked->event_count).why)
        spki_error_at(source, at, "this region has no counted loop");
    spki_check_marks(marked);
    collection c = {.source = source};
    add(&c, "original", nest);
    if (add_collapses(&c, spki_without_marks(source, nest), "") < 2)
        spki_warning_at(
            source, at,
            "nothing is collapsed: that takes a loop that holds another and nothing else");
    if (split)
        add_splits(&c, marked, spki_survey_nest(source, spki_with_copies(source, nest)));
    if (c.needs_check)
        spki_add_check(marked, at, &c.all);
    return c.all;
}
