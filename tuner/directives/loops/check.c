/* The check is a skeleton of the nest that notes addresses in an spk_footprint. An affine subscript
 * is extreme at the ends of its loops, so most loops visit their first and last iterations alone.
 */
#include "tuner/directives/loops/check.h"

#include "tuner/directives/loops/exposure.h"
#include "tuner/directives/loops/range.h"

/* Calls that share their loops. */
typedef struct {
    const spki_scope *loop; /* the innermost, or NULL */
    unsigned in_full;       /* a bit for each depth */
    spki_body calls;
} skeleton;

typedef struct {
    const spki_nest *nest;
    spki_source *source;
    const spki_token *at;
    const spki_expr *footprint;
    const spki_expr *index[SPKI_MAX_LOOP_DEPTH]; /* the check's own, by depth */
    const spki_scope *scope;                     /* of the expression in hand */
    skeleton *skeletons;
    int count;
} checker;

static const spki_expr *number(const checker *c, long value)
{
    return spki_integer_expr(c->source, c->at, value);
}

static const spki_expr *own_index(checker *c, const spki_scope *loop)
{
    if (!c->index[loop->depth])
        c->index[loop->depth] = spki_name_expr(
            c->source, c->at,
            spki_fresh_name(c->source, spki_printed(c->source, "at_%s", loop->loop->name)));
    return c->index[loop->depth];
}

static const spki_expr *swap_index(const spki_expr *expr, void *context)
{
    checker *c = context;
    const spki_scope *loop =
        expr->kind == EXPR_NAME ? spki_loop_of_index(c->nest, c->scope, expr->text) : NULL;
    return loop ? own_index(c, loop) : NULL;
}

static const spki_expr *with_own_indices(checker *c, const spki_expr *expr, const spki_scope *scope)
{
    c->scope = scope;
    return spki_rewrite_expr(c->source, expr, swap_index, c);
}

static const spki_expr *wide_value(checker *c, const spki_polynomial *polynomial)
{
    const spki_nest *nest = c->nest;
    const spki_expr *sum = number(c, 0);
    for (const spki_term *t = polynomial->term; t < polynomial->term + polynomial->count; t++) {
        const spki_expr *product = number(c, t->coefficient < 0 ? -t->coefficient : t->coefficient);
        for (int i = 0; i < t->degree; i++) {
            const int u = t->unknown[i];
            const spki_expr *factor = u < nest->loop_count ? own_index(c, nest->loops[u])
                                                           : nest->symbols[u - nest->loop_count];
            const bool widens = spki_is_c(c->source) &&
                                (polynomial->count > 1 || t->degree > 1 || t->coefficient != 1);
            product = spki_folded_expr(c->source, product, "*",
                                       widens ? spki_widened(c->source, factor) : factor);
        }
        sum = spki_folded_expr(c->source, sum, t->coefficient < 0 ? "-" : "+", product);
    }
    return spki_is_c(c->source) ? sum : spki_widened(c->source, sum);
}

/* The loops that cannot be judged by their ends. */
static unsigned loops_in_full(const checker *c, const spki_event *event)
{
    unsigned in_full = 0;
    for (const spki_scope *loop = spki_loop_around(event->scope); loop;
         loop = spki_loop_around(loop->parent)) {
        const char *index = loop->loop->name;
        bool all = false;
        for (int i = 0; i < event->rank; i++)
            all |= (!event->affine[i] || (spki_has_rows(event) && i < event->rank - 1)) &&
                   spki_mentions(c->source, event->subscript[i], index);
        for (const spki_scope *s = event->scope; s != loop; s = s->parent)
            all |= s->loop && (spki_mentions(c->source, s->resolved->first, index) ||
                               spki_mentions(c->source, s->resolved->limit, index) ||
                               spki_mentions(c->source, s->resolved->step, index));
        in_full |= (unsigned)all << loop->depth;
    }
    return in_full;
}

static skeleton *skeleton_for(checker *c, const spki_event *event)
{
    skeleton wanted = {0};
    if (event->variable->is_array)
        wanted =
            (skeleton){.loop = spki_loop_around(event->scope), .in_full = loops_in_full(c, event)};
    for (skeleton *s = c->skeletons; s && s < c->skeletons + c->count; s++)
        if (s->loop == wanted.loop && s->in_full == wanted.in_full)
            return s;
    c->skeletons = spki_extend(c->source, c->skeletons, c->count, sizeof wanted);
    c->skeletons[c->count] = wanted;
    return &c->skeletons[c->count++];
}

static void add_call(checker *c, const spki_event *event, const char *function, int count,
                     const spki_expr *const *arguments)
{
    spki_body *calls = &skeleton_for(c, event)->calls;
    spki_stmt *call = spki_stmt_of(c->source, event->at, STMT_EXPRESSION);
    call->value = spki_call_expr(c->source, event->at, function, count, arguments);
    for (int i = 0; i < calls->count; i++)
        if (spki_same_expr(c->source, calls->stmt[i]->value, call->value))
            return;
    spki_append(c->source, calls, call);
}

static const spki_expr *row_number(checker *c, const spki_event *event)
{
    const spki_expr *row = with_own_indices(c, event->subscript[0], event->scope);
    if (event->rank == 2)
        return row;
    row = spki_binary_expr(c->source, spki_widened(c->source, row), "*",
                           spki_literal_expr(c->source, c->at, "0x100000000"));
    return spki_binary_expr(c->source, row, "+",
                            with_own_indices(c, event->subscript[1], event->scope));
}

static void note_address(checker *c, const spki_event *event)
{
    spki_source *source = c->source;
    const spki_expr *element = event->variable->is_array
                                   ? with_own_indices(c, event->resolved, event->scope)
                                   : event->expr;
    const spki_expr *address = spki_is_c(source) ? spki_prefix_expr(source, "&", element) : element;
    const spki_expr *bytes =
        spki_call_expr(source, c->at, spki_is_c(source) ? "sizeof" : "storage_size", 1, &element);
    if (!spki_is_c(source))
        bytes = spki_binary_expr(source, bytes, "/", number(c, 8));
    const spki_expr *array = number(c, event->variable->number),
                    *written = number(c, event->variable->is_written);
    if (spki_has_rows(event))
        add_call(c, event, "spk_footprint_add_row", 6,
                 (const spki_expr *[]){c->footprint, array, row_number(c, event), written, address,
                                       bytes});
    else
        add_call(c, event, "spk_footprint_add", 5,
                 (const spki_expr *[]){c->footprint, array, written, address, bytes});
}

static void note_axes(checker *c, const spki_event *event)
{
    for (int a = 0; a < event->axis_count; a++) {
        const spki_axis *axis = &event->axis[a];
        if (axis->stride && axis->position)
            add_call(c, event, "spk_footprint_add_axis", 5,
                     (const spki_expr *[]){
                         c->footprint,
                         number(c, event->variable->number * SPKI_MAX_RANK + axis->subscript),
                         number(c, a), wide_value(c, axis->stride), wide_value(c, axis->position)});
    }
}

/* C works its step out afresh at each iteration, and Fortran once. */
static const spki_expr *leap_to_last(const checker *c, const spki_stmt *loop,
                                     const spki_expr *index)
{
    spki_source *source = c->source;
    const spki_expr *trips = spki_trips_from(source, loop, spki_is_c(source) ? index : loop->first);
    const spki_expr *one = number(c, 1), *rest = spki_folded_expr(source, trips, "-", one);
    const spki_expr *choice[] = {spki_binary_expr(source, trips, ">", one), rest, one};
    return spki_gain(source, loop,
                     spki_is_c(source) ? spki_expr_of(source, c->at, EXPR_CHOICE, "?", 3, choice)
                                       : spki_call_expr(source, c->at, "max", 2, choice + 1));
}

static spki_body within_loops(checker *c, const skeleton *s)
{
    spki_body body = s->calls;
    for (const spki_scope *scope = s->loop; scope; scope = spki_loop_around(scope->parent)) {
        const spki_stmt *model = scope->resolved;
        const spki_expr *index = own_index(c, scope);
        spki_stmt *loop =
            spki_loop_stmt(c->source, index->text, with_own_indices(c, model->first, scope->parent),
                           model->relation, with_own_indices(c, model->limit, scope->parent),
                           with_own_indices(c, model->step, scope->parent), body);
        loop->type = spki_index_type(c->source, model);
        if (!(s->in_full >> scope->depth & 1))
            loop->step = leap_to_last(c, loop, index);
        body = spki_body_of(c->source, loop);
    }
    return body;
}

void spki_add_check(const spki_nest *nest, const spki_token *at, spki_candidates *candidates)
{
    spki_source *source = nest->source;
    checker c = {.nest = nest, .source = source, .at = at};
    c.footprint = spki_name_expr(source, at, spki_fresh_name(source, "footprint"));
    for (const spki_event *e = nest->events; e < nest->events + nest->event_count; e++) {
        if (spki_notes_address(nest, e))
            note_address(&c, e);
        note_axes(&c, e);
    }
    if (c.count == 0)
        return;

    candidates->safe = spki_fresh_name(source, "safe");
    spki_body calls = {0};
    for (int s = 0; s < c.count; s++)
        spki_append_body(source, &calls, within_loops(&c, &c.skeletons[s]));
    candidates->check = spki_footprint_verdict(source, c.footprint, calls, candidates->safe);
}

spki_body spki_footprint_verdict(spki_source *source, const spki_expr *footprint, spki_body calls,
                                 const char *safe)
{
    const spki_token *at = footprint->at;
    spki_body body = spki_body_of(
        source, spki_declare_stmt(
                    source, at, spki_is_c(source) ? "spk_footprint *" : "type(spk_footprint)",
                    footprint->text, spki_call_expr(source, at, "spk_footprint_begin", 0, NULL)));
    spki_append_body(source, &body, calls);
    const spki_expr *verdict = spki_call_expr(source, at, "spk_footprint_end", 1, &footprint);
    spki_append(source, &body,
                spki_assign_stmt(
                    source, spki_name_expr(source, at, safe),
                    spki_binary_expr(source, verdict, "!=", spki_integer_expr(source, at, 0))));
    spki_stmt *block = spki_block_stmt(source, at, body);
    if (spki_is_c(source))
        spki_require(source, "#include <spkernels.h>");
    else
        block->uses = "spkernels, only: spk_footprint, spk_footprint_begin, spk_footprint_add, "
                      "spk_footprint_add_axis, spk_footprint_end";
    return spki_body_of(source, block);
}
