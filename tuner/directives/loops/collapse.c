#include "tuner/directives/loops/collapse.h"

#include "tuner/directives/loops/check.h"
#include "tuner/directives/loops/clauses.h"
#include "tuner/directives/loops/dependence.h"
#include "tuner/directives/loops/range.h"
#include "tuner/directives/loops/shape.h"

/* Loops are numbered in the order of the text, so a perfect nest's are consecutive. */
typedef struct {
    const spki_nest *nest;
    spki_source *source;
    spki_scope *const *loop;
    int count;
    int directed; /* the first with an OpenMP directive; else `count` */
} chain;

static chain chain_of(const spki_nest *nest, const spki_scope *outer, int count)
{
    chain c = {nest, nest->source, nest->loops + outer->number, count, 0};
    while (c.directed < count && !spki_openmp_reach(c.source, c.loop[c.directed]->loop))
        c.directed++;
    return c;
}

int spki_perfect_depth(const spki_nest *nest, const spki_scope *loop)
{
    int depth = 1;
    for (spki_body body = loop->loop->body; body.count == 1; depth++) {
        while (body.count == 1 && body.stmt[0]->kind == STMT_BLOCK)
            body = body.stmt[0]->body;
        if (body.count != 1 || !spki_find_loop(nest, body.stmt[0]))
            break;
        body = body.stmt[0]->body;
    }
    return depth;
}

/* One directive will stand for all. */
static spki_obstacle sharing_obstacle(const chain *c, int level)
{
    const spki_stmt *directed = c->loop[c->directed]->loop, *loop = c->loop[level]->loop;
    const char *why = NULL;
    if (spki_openmp_lists(c->source, directed, "lastprivate", loop->name))
        why = spki_printed(c->source, "the index '%s' is lastprivate", loop->name);
    for (int v = 0; level > c->directed && v < c->nest->variable_count; v++) {
        const char *name = c->nest->variables[v]->name;
        if (spki_openmp_lists(c->source, loop, "reduction", name) ||
            (spki_openmp_lists(c->source, loop, NULL, name) &&
             !spki_openmp_lists(c->source, directed, NULL, name)))
            why = spki_printed(c->source, "this loop's own OpenMP directive lists '%s'", name);
    }
    return (spki_obstacle){loop->span.begin, why};
}

/* The directive will share out iterations of loops that it said nothing of. */
static spki_obstacle directive_obstacle(const chain *c, bool *needs_check)
{
    const spki_stmt *directed = c->loop[c->directed]->loop;
    const int past = c->directed + spki_openmp_reach(c->source, directed);
    spki_obstacle obstacle = {0};
    for (int level = 0; !obstacle.why && level < c->count; level++) {
        obstacle = sharing_obstacle(c, level);
        if (obstacle.why || (level >= c->directed && level < past))
            continue;
        *needs_check = true;
        obstacle = spki_parallel_obstacle(c->nest, c->loop[level], directed);
        if (!obstacle.why)
            obstacle = spki_check_obstacle(c->nest);
    }
    return obstacle;
}

spki_obstacle spki_collapse_obstacle(const spki_nest *nest, const spki_scope *outer, int count,
                                     bool *needs_check)
{
    const chain c = chain_of(nest, outer, count);
    spki_obstacle obstacle = spki_shape_obstacle(nest, outer);
    for (int level = 0; !obstacle.why && level < count; level++) {
        for (int around = 0; !obstacle.why && around <= level; around++)
            obstacle = spki_bounds_obstacle(nest, c.loop[level], c.loop[around]);
        if (!obstacle.why)
            obstacle = spki_call_obstacle(nest, c.loop[level]);
        if (!obstacle.why && spki_bounds_may_alias(nest, c.loop[level])) {
            *needs_check = true;
            obstacle = spki_check_obstacle(nest);
        }
    }
    return obstacle.why || c.directed == count ? obstacle : directive_obstacle(&c, needs_check);
}

static const spki_expr *new_name(const chain *c, const char *suffix, int level)
{
    const spki_stmt *loop = c->loop[level]->loop;
    return spki_name_expr(
        c->source, loop->span.begin,
        spki_fresh_name(c->source, spki_printed(c->source, "%.40s_%s", loop->name, suffix)));
}

static const spki_expr **new_names(const chain *c, const char *suffix)
{
    const spki_expr **names = spki_new(c->source, (size_t)c->count, sizeof(spki_expr *));
    for (int level = 0; level < c->count; level++)
        names[level] = new_name(c, suffix, level);
    return names;
}

static const spki_stmt *declared(const chain *c, const char *type, const spki_expr *name,
                                 const spki_expr *value)
{
    return spki_declare_stmt(c->source, name->at, type, name->text, value);
}

static const char *unless_an_index(const char *name, const void *context)
{
    const chain *c = context;
    return spki_loop_of_index(c->nest, c->loop[c->count - 1], name) &&
                   !spki_loop_of_index(c->nest, c->loop[0]->parent, name)
               ? ""
               : name;
}

static const spki_expr *index_at(const chain *c, int level, const spki_expr *first,
                                 const spki_expr *steps)
{
    const spki_stmt *loop = c->loop[level]->loop;
    const spki_expr *index = spki_advanced(c->source, loop, first, steps);
    if (spki_is_c(c->source))
        return spki_cast_expr(c->source, spki_index_type(c->source, loop), index);
    const spki_expr *name = spki_name_expr(c->source, index->at, loop->name);
    const spki_expr *arguments[] = {index, spki_call_expr(c->source, index->at, "kind", 1, &name)};
    return spki_call_expr(c->source, index->at, "int", 2, arguments);
}

/* Each level's first index and number of iterations, which is 0 inside a loop that is empty. */
typedef struct {
    const spki_expr **first, **trips;
} ranges;

static spki_body set_indices(const chain *c, const ranges *r, const spki_expr *counter)
{
    spki_body body = {0};
    const spki_expr *rest = counter;
    for (int level = c->count - 1; level >= 0; level--) {
        const spki_stmt *loop = c->loop[level]->loop;
        const spki_expr *steps =
            level ? spki_binary_expr(c->source, rest, "%", r->trips[level]) : rest;
        const spki_expr *index = spki_name_expr(c->source, counter->at, loop->name),
                        *value = index_at(c, level, r->first[level], steps);
        if (!loop->type)
            spki_append(c->source, &body, spki_assign_stmt(c->source, index, value));
        else if (spki_body_mentions(c->source, c->loop[c->count - 1]->loop->body, loop->name))
            spki_append(c->source, &body, declared(c, loop->type, index, value));
        rest = spki_binary_expr(c->source, rest, "/", r->trips[level]);
    }
    return body;
}

static const spki_stmt *single_loop(const chain *c, const ranges *r)
{
    spki_source *source = c->source;
    const spki_expr *counter = new_name(c, "fused", 0), *total = r->trips[0];
    for (int level = 1; level < c->count; level++)
        total = spki_binary_expr(source, total, "*", r->trips[level]);
    spki_body body = set_indices(c, r, counter);
    spki_append(source, &body,
                spki_block_stmt(source, counter->at, c->loop[c->count - 1]->loop->body));
    spki_stmt *loop =
        spki_loop_stmt(source, counter->text, spki_integer_expr(source, counter->at, 0), "<", total,
                       spki_integer_expr(source, counter->at, 1), body);
    loop->type = spki_wide_type(source);
    if (c->directed == c->count)
        return loop;
    spki_openmp_fit(c->nest, c->loop[c->directed], loop, unless_an_index, c);
    for (int level = 0; level < c->count; level++) {
        if (!c->loop[level]->loop->type)
            spki_openmp_make_private(source, loop, c->loop[level]->loop->name);
        spki_openmp_pass_in(source, loop, r->first[level]->text);
        spki_openmp_pass_in(source, loop, r->trips[level]->text);
    }
    return loop;
}

/* An index is left past its last iteration, unless OpenMP gave the loop a private one. */
static void leave_index(const chain *c, const ranges *r, int level, spki_body *body)
{
    const spki_stmt *loop = c->loop[level]->loop;
    if (loop->type || level > c->directed ||
        (level == c->directed && !spki_openmp_has(c->source, loop, "simd")))
        return;
    spki_append(c->source, body,
                spki_assign_stmt(c->source, spki_name_expr(c->source, loop->span.begin, loop->name),
                                 index_at(c, level, r->first[level], r->trips[level])));
}

/* A limit such as 6.5 allows one more than integer arithmetic finds. */
static spki_body count_trips(const chain *c, const ranges *r, int level)
{
    spki_source *source = c->source;
    const spki_stmt *loop = c->loop[level]->loop;
    const spki_expr *first = r->first[level], *trips = r->trips[level];
    spki_body body =
        spki_body_of(source, spki_assign_stmt(source, trips, spki_trips_from(source, loop, first)));
    if (spki_may_be_real(source, loop->limit)) {
        const spki_expr *runs_on = spki_runs_at(source, loop, index_at(c, level, first, trips));
        spki_append(source, &body,
                    spki_assign_stmt(source, trips, spki_binary_expr(source, trips, "+", runs_on)));
    }
    return body;
}

/* A loop's bounds are read only if the loops around it run, as in the original. */
const spki_stmt *spki_collapse(const spki_nest *nest, const spki_scope *outer, int count)
{
    const chain c = chain_of(nest, outer, count);
    spki_source *source = c.source;
    const ranges r = {new_names(&c, "first"), new_names(&c, "trips")};
    spki_body inside = spki_body_of(source, single_loop(&c, &r));
    for (int level = count - 1; level >= 0; level--) {
        const spki_stmt *loop = c.loop[level]->loop;
        const spki_expr *first = r.first[level], *trips = r.trips[level];
        spki_body entered = count_trips(&c, &r, level);
        spki_append_body(source, &entered, inside);
        inside =
            spki_body_of(source, declared(&c, spki_index_type(source, loop), first, loop->first));
        spki_append(
            source, &inside,
            declared(&c, spki_wide_type(source), trips, spki_integer_expr(source, first->at, 0)));
        spki_append(
            source, &inside,
            spki_if_stmt(source, spki_runs_at(source, loop, first), entered, (spki_body){0}));
        leave_index(&c, &r, level, &inside);
    }
    return spki_block_stmt(source, outer->loop->span.begin, inside);
}
