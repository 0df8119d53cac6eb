/* Which loops of a nest may be unrolled, and every combination of their depths. */
#include <string.h>

#include "spkernels/region.h"
#include "tuner/directives/loops/check.h"
#include "tuner/directives/loops/copies.h"
#include "tuner/directives/loops/dependence.h"
#include "tuner/directives/loops/jam.h"
#include "tuner/directives/loops/shape.h"

/* Of the statements in all candidates together, remainders apart. 8 x 8 x 8 makes 46656 of each. */
enum { MAX_STATEMENTS = 150000 };

typedef struct {
    const spki_nest *nest;
    int count;
    spki_depths depths[SPKI_MAX_UNROLLED];
    int *asked;      /* by loop number: which of `depths` is its own, or -1 */
    bool *is_jammed; /* likewise: whether one is */
    bool needs_check;
} request;

static spki_obstacle type_obstacle(const spki_nest *nest, const spki_scope *loop)
{
    for (const spki_event *e = nest->events + loop->begin; e < nest->events + loop->end; e++)
        if (e->kind == EVENT_WRITE && !e->variable->scope &&
            spki_needs_copies(nest, e->variable, loop) &&
            !spki_type_like(nest->source, e->variable, e->root))
            return (spki_obstacle){
                e->at, spki_printed(nest->source, "the type of '%s' is not declared in this file",
                                    e->variable->name)};
    return (spki_obstacle){0};
}

static bool needs_check(const spki_nest *nest, const spki_scope *loop)
{
    return !loop->is_innermost || spki_bounds_may_alias(nest, loop) ||
           spki_index_may_alias(nest, loop);
}

static spki_obstacle loop_obstacle(const request *r, const spki_scope *loop)
{
    const spki_nest *nest = r->nest;
    spki_obstacle obstacle = spki_shape_obstacle(nest, loop);
    if (!obstacle.why)
        obstacle = spki_bounds_obstacle(nest, loop, loop);
    if (!obstacle.why)
        obstacle = loop->is_innermost ? spki_call_obstacle(nest, loop)
                                      : spki_jam_obstacle(nest, loop, r->is_jammed);
    if (!obstacle.why)
        obstacle = type_obstacle(nest, loop);
    if (!obstacle.why && needs_check(nest, loop))
        obstacle = spki_check_obstacle(nest);
    return obstacle;
}

typedef struct {
    spki_source *source;
    const char *index;
    bool found;
} search;

static bool note_other_loop(const spki_stmt *stmt, void *context)
{
    search *s = context;
    s->found |= stmt->kind == STMT_WHILE
                    ? spki_mentions(s->source, stmt->value, s->index)
                    : stmt->kind == STMT_OPAQUE &&
                          spki_body_mentions(s->source, spki_body_of(s->source, stmt), s->index);
    return true;
}

/* The loop may be there, in a form that was not understood. */
static bool may_count_a_loop(const spki_nest *nest, const char *index)
{
    search s = {nest->source, index, false};
    spki_visit_stmts(nest->body, note_other_loop, &s);
    return s.found;
}

static void find_loops(request *r, int which)
{
    spki_source *source = r->nest->source;
    const spki_depths *depths = &r->depths[which];
    if (depths->first < 1 || depths->last < depths->first || depths->last > SPKI_MAX_UNROLLING ||
        depths->step < 1)
        spki_error_at(source, depths->index,
                      "the depths of '%s' must rise from at least 1 to at most %d",
                      depths->index->text, SPKI_MAX_UNROLLING);
    bool found = false;
    for (int l = 0; l < r->nest->loop_count; l++)
        if (spki_same_name(source, r->nest->loops[l]->loop->name, depths->index->text)) {
            r->asked[l] = which;
            r->is_jammed[l] = depths->last > 1;
            found = true;
        }
    if (found)
        return;
    if (!may_count_a_loop(r->nest, depths->index->text))
        spki_error_at(source, depths->index, "no loop in this region has the index '%s'",
                      depths->index->text);
    spki_warning_at(source, depths->index,
                    "'%s' is not unrolled: it counts no loop of the form first, limit, step",
                    depths->index->text);
    r->depths[which].first = r->depths[which].last = 1;
}

static void leave_out_if_unsafe(request *r, int which)
{
    spki_obstacle obstacle = {0};
    bool check = false;
    for (int l = 0; !obstacle.why && l < r->nest->loop_count; l++)
        if (r->asked[l] == which && r->is_jammed[l]) {
            obstacle = loop_obstacle(r, r->nest->loops[l]);
            check |= needs_check(r->nest, r->nest->loops[l]);
        }
    r->needs_check |= check && !obstacle.why;
    if (!obstacle.why)
        return;
    spki_warning_at(r->nest->source, obstacle.at, "'%s' is not unrolled: %s",
                    r->depths[which].index->text, obstacle.why);
    r->depths[which].first = r->depths[which].last = 1;
}

static bool count_statement(const spki_stmt *stmt, void *context)
{
    *(int *)context += stmt->kind != STMT_LOOP && stmt->kind != STMT_BLOCK;
    return stmt->kind != STMT_LOOP;
}

static int values_of(const spki_depths *depths)
{
    int values = 1;
    for (int rest = depths->last - depths->first; rest >= depths->step; rest -= depths->step)
        values++;
    return values;
}

/* Over all candidates, a loop's own statements appear the sum of the products of the depths. */
static double statements_in_all(const request *r, const spki_scope *loop)
{
    int own = 0;
    spki_visit_stmts(loop->loop->body, count_statement, &own);
    double copies = 1;
    for (int which = 0; which < r->count; which++) {
        const spki_depths *depths = &r->depths[which];
        const int values = values_of(depths);
        const bool encloses = spki_loop_of_index(r->nest, loop, depths->index->text);
        copies *= values * (encloses ? depths->first + depths->step * (values - 1) / 2.0 : 1);
    }
    return own * copies;
}

static int count_combinations(const request *r, const spki_token *at)
{
    double combinations = 1, statements = 0;
    for (int which = 0; which < r->count; which++)
        combinations *= values_of(&r->depths[which]);
    for (int l = 0; l < r->nest->loop_count; l++)
        statements += statements_in_all(r, r->nest->loops[l]);
    if (combinations > SPK_MAX_VALUES || statements > MAX_STATEMENTS)
        spki_error_at(
            r->nest->source, at,
            "these depths make %.0f candidates of %.0f statements in all; the limits are %d and %d",
            combinations, statements, SPK_MAX_VALUES, MAX_STATEMENTS);
    return (int)combinations;
}

static spki_candidate combination(const request *r, int number)
{
    spki_candidate candidate = {.as_written = true};
    for (int which = r->count - 1; which >= 0; which--) {
        const spki_depths *depths = &r->depths[which];
        candidate.depth[which] = depths->first + number % values_of(depths) * depths->step;
        candidate.as_written &= candidate.depth[which] == 1;
        number /= values_of(depths);
    }
    return candidate;
}

static void add_body(const request *r, spki_candidates *all)
{
    spki_source *source = r->nest->source;
    memcpy(all->depths, r->depths, sizeof all->depths);
    for (int which = 0; which < r->count; which++)
        if (values_of(&r->depths[which]) > 1)
            all->depth_name[which] = spki_fresh_name(
                source, spki_printed(source, "%.40s_depth", r->depths[which].index->text));
    spki_depth_choice *choices = spki_new(source, (size_t)r->nest->loop_count, sizeof *choices);
    for (int l = 0; l < r->nest->loop_count; l++) {
        const int which = r->asked[l];
        choices[l] = (spki_depth_choice){1, 1, 1, NULL};
        if (which >= 0)
            choices[l] = (spki_depth_choice){r->depths[which].first, r->depths[which].last,
                                             r->depths[which].step, all->depth_name[which]};
    }
    all->unrolled = spki_jam(r->nest, choices, r->needs_check);
}

spki_candidates spki_unrollings(spki_source *source, const spki_token *at, spki_body nest,
                                int count, const spki_depths *depths)
{
    request r = {.nest = spki_survey_nest(source, nest), .count = count};
    const int loops = r.nest->loop_count;
    r.asked = spki_new(source, (size_t)loops + 1, sizeof(int));
    r.is_jammed = spki_new(source, (size_t)loops + 1, sizeof(bool));
    for (int l = 0; l < loops; l++)
        r.asked[l] = -1;
    for (int which = 0; which < count; which++) {
        r.depths[which] = depths[which];
        find_loops(&r, which);
    }
    for (int which = 0; which < count; which++)
        leave_out_if_unsafe(&r, which);

    const int combinations = count_combinations(&r, at);
    spki_candidates all = {.count = 1,
                           .candidate =
                               spki_new(source, (size_t)combinations + 1, sizeof(spki_candidate))};
    all.candidate[0].as_written = true;
    for (int which = 0; which < count; which++)
        all.candidate[0].depth[which] = 1;
    if (r.needs_check)
        spki_add_check(r.nest, at, &all);
    for (int number = 0; number < combinations; number++) {
        all.candidate[all.count] = combination(&r, number);
        all.count += !all.candidate[all.count].as_written;
    }
    if (all.count > 1)
        add_body(&r, &all);
    return all;
}
