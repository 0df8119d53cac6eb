/* The statements between one SplitPoint and the next are a part, and each part gets its own copy of
 * the loops. That is safe if no later part, in an earlier iteration, hands anything to an earlier.
 */
#include "tuner/directives/loops/split.h"

#include "tuner/directives/loops/check.h"
#include "tuner/directives/loops/clauses.h"
#include "tuner/directives/loops/dependence.h"
#include "tuner/directives/loops/shape.h"

typedef struct {
    const spki_nest *nest;
    spki_source *source;
    const spki_scope *loop;
    int *part; /* of each event */
    int parts;
} division;

static division division_of(const spki_nest *nest, const spki_scope *loop)
{
    division d = {nest, nest->source, loop,
                  spki_new(nest->source, (size_t)nest->event_count + 1, sizeof(int)), 1};
    for (int e = loop->begin; e < loop->end; e++) {
        d.parts += spki_splits(nest, &nest->events[e], loop);
        d.part[e] = d.parts - 1;
    }
    return d;
}

static int part_of(const division *d, const spki_event *event)
{
    return d->part[event - d->nest->events];
}

static bool is_divided(const division *d, const spki_scope *scope)
{
    return scope->end > scope->begin && d->part[scope->begin - 1] != d->part[scope->end - 1];
}

/* Whether `later` may have run first. */
static bool may_precede(const spki_dependence *dependence)
{
    for (int level = 0; level < dependence->count; level++) {
        if (dependence->may_be[level] & SPKI_EARLIER)
            return true;
        if (!(dependence->may_be[level] & SPKI_SAME))
            break;
    }
    return false;
}

static spki_obstacle array_obstacle(const division *d, const spki_event *later)
{
    for (const spki_event *e = d->nest->events + d->loop->begin; part_of(d, e) < part_of(d, later);
         e++) {
        const spki_dependence dependence = spki_depend(d->nest, e, later, d->loop);
        if (may_precede(&dependence))
            return (spki_obstacle){
                e->at,
                spki_printed(
                    d->source,
                    "'%s' may be '%s' of an earlier iteration, which the split would run later",
                    spki_expr_text(d->source, e->expr), spki_expr_text(d->source, later->expr))};
    }
    return (spki_obstacle){0};
}

static spki_obstacle scalar_obstacle(const division *d, const spki_event *use)
{
    const spki_nest *nest = d->nest;
    const spki_variable *scalar = use->variable;
    const spki_event *begin = nest->events + d->loop->begin, *end = nest->events + d->loop->end;
    bool is_shared = false;
    int last_part = 0;
    for (const spki_event *e = begin; e < end; e++) {
        is_shared |= e->variable == scalar && part_of(d, e) != part_of(d, use);
        last_part = e->variable == scalar && e->kind == EVENT_WRITE ? part_of(d, e) : last_part;
    }
    if (!is_shared || !spki_find_write(nest, scalar, d->loop->begin, d->loop->end) ||
        (use->kind == EVENT_READ && spki_loop_of_index(nest, use->scope, scalar->name)))
        return (spki_obstacle){0};
    const spki_event *definition = use->kind == EVENT_READ ? spki_definition(nest, use) : use;
    if (!definition || definition < begin || part_of(d, definition) != part_of(d, use))
        return (spki_obstacle){
            use->at,
            spki_printed(d->source, "'%s' carries a value across the SplitPoint", scalar->name)};
    int last = d->loop->begin;
    while (d->part[last] < last_part)
        last++;
    if (!spki_keeps_last_value(nest, scalar, d->loop, last))
        return (spki_obstacle){
            use->at, spki_printed(d->source, "the last value of '%s' would change", scalar->name)};
    return (spki_obstacle){0};
}

/* Each part reads the bounds again. */
static spki_obstacle bounds_obstacle(const division *d, const spki_scope *loop)
{
    const spki_nest *nest = d->nest;
    for (const spki_event *e = nest->events + loop->header; e < nest->events + loop->begin; e++)
        if (e->kind == EVENT_READ && !spki_loop_of_index(nest, e->scope, e->variable->name) &&
            spki_find_write(nest, e->variable, d->loop->header, d->loop->end))
            return (spki_obstacle){
                e->at, spki_printed(d->source,
                                    "the bounds of '%s' depend on '%s', which changes in the loop",
                                    loop->loop->name, e->variable->name)};
    return (spki_obstacle){0};
}

spki_obstacle spki_split_obstacle(const spki_nest *nest, const spki_scope *loop)
{
    const division d = division_of(nest, loop);
    spki_obstacle obstacle = spki_shape_obstacle(nest, loop);
    if (!obstacle.why)
        obstacle = spki_find_pin(nest, EVENT_PINS_ORDER, 0, nest->event_count);
    for (int l = loop->number; !obstacle.why && l < nest->loop_count; l++)
        if (spki_lies_in(nest->loops[l], loop) && is_divided(&d, nest->loops[l]))
            obstacle = bounds_obstacle(&d, nest->loops[l]);
    for (const spki_event *e = nest->events + loop->begin;
         !obstacle.why && e < nest->events + loop->end; e++)
        if (e->variable)
            obstacle = e->variable->is_array ? array_obstacle(&d, e) : scalar_obstacle(&d, e);
    return obstacle.why ? obstacle : spki_check_obstacle(nest);
}

typedef struct {
    const division *d;
    int wanted, part;
    const spki_stmt *loop; /* whose clauses are in hand */
} extraction;

static bool is_split_point(const division *d, const spki_stmt *stmt)
{
    for (int e = d->loop->begin; stmt->kind == STMT_DIRECTIVE && e < d->loop->end; e++)
        if (d->nest->events[e].mark == stmt)
            return spki_splits(d->nest, &d->nest->events[e], d->loop);
    return false;
}

/* A part that does not set a lastprivate variable would still overwrite it. */
static const char *if_still_set(const char *name, const void *context)
{
    const extraction *x = context;
    const bool is_lastprivate = spki_openmp_lists(x->d->source, x->loop, "lastprivate", name);
    return is_lastprivate &&
                   !spki_body_mentions(x->d->source, spki_body_of(x->d->source, x->loop), name)
               ? ""
               : name;
}

static bool is_redeclared(const spki_source *source, spki_body rest, const char *name)
{
    for (int s = 0; s < rest.count; s++)
        if (rest.stmt[s]->kind == STMT_DECLARE && spki_same_name(source, rest.stmt[s]->name, name))
            return true;
    return false;
}

/* Drops the declarations that only other parts need. Their initialisers have no effects that
 * matter, unless they assign. */
static spki_body pruned(spki_source *source, spki_body body)
{
    const spki_stmt **kept = spki_new(source, (size_t)body.count + 1, sizeof(spki_stmt *));
    spki_body rest = {0, kept + body.count};
    for (int s = body.count - 1; s >= 0; s--) {
        const spki_stmt *stmt = body.stmt[s];
        const bool is_idle = stmt->kind == STMT_DECLARE && !spki_has_effects(stmt->value) &&
                             (!spki_body_mentions(source, rest, stmt->name) ||
                              (!stmt->value && is_redeclared(source, rest, stmt->name)));
        if (!is_idle) {
            *--rest.stmt = stmt;
            rest.count++;
        }
    }
    return rest;
}

/* NOLINTNEXTLINE(misc-no-recursion): the reader limits the depth of a tree. */
static spki_body extracted(extraction *x, spki_body body)
{
    spki_source *source = x->d->source;
    spki_body part = {0};
    for (int s = 0; s < body.count; s++) {
        const int before = x->part;
        x->part += is_split_point(x->d, body.stmt[s]);
        spki_stmt *stmt = spki_copy_stmt(source, body.stmt[s]);
        if (stmt->kind == STMT_LOOP || stmt->kind == STMT_BLOCK)
            stmt->body = extracted(x, stmt->body);
        if (stmt->kind == STMT_LOOP && before != x->part && stmt->directive_count) {
            x->loop = spki_copy_stmt(source, stmt);
            spki_openmp_fit(x->d->nest, spki_find_loop(x->d->nest, body.stmt[s]), stmt,
                            if_still_set, x);
        }
        if (stmt->kind == STMT_DECLARE && before < x->wanted)
            stmt->value = NULL;
        if (stmt->kind != STMT_DIRECTIVE && before <= x->wanted &&
            (x->wanted <= x->part || stmt->kind == STMT_DECLARE))
            spki_append(source, &part, stmt);
    }
    return pruned(source, part);
}

spki_body spki_split(const spki_nest *nest, const spki_scope *loop)
{
    const division d = division_of(nest, loop);
    spki_body loops = {0};
    for (int part = 0; part < d.parts; part++)
        spki_append_body(
            d.source, &loops,
            extracted(&(extraction){.d = &d, .wanted = part}, spki_body_of(d.source, loop->loop)));
    return loops;
}
