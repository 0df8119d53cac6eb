#include "tuner/directives/tuning/plan.h"

#include "tuner/directives/tuning/dialect.h"

/* The first token that is not part of a tuning directive, or the span's end. */
static const spki_token *first_statement(spki_span span)
{
    while (span.begin < span.end && span.begin->kind == TOKEN_OAT)
        span.begin = spki_step_over(span.begin);
    return span.begin;
}

static void check_empty(spki_source *source, spki_span span, const char *message)
{
    if (first_statement(span) < span.end)
        spki_error_at(source, first_statement(span), "%s", message);
}

/* Less the prepro and the postpro, and the clauses at either end. */
static spki_span tuned_span(spki_source *source, const spki_marked *region)
{
    spki_span span = spki_inside(&region->whole);
    if (region->prepro.start.begin) {
        check_empty(source, (spki_span){span.begin, region->prepro.start.begin},
                    "the prepro must come before this");
        span.begin = region->prepro.end.end;
    }
    if (region->postpro.start.begin) {
        check_empty(source, (spki_span){region->postpro.end.end, span.end},
                    "the postpro must come after this");
        span.end = region->postpro.start.begin;
    }
    for (int i = 0; i < region->clause_count; i++)
        if (region->clauses[i].begin == span.begin)
            span.begin = region->clauses[i].end;
    for (int i = region->clause_count - 1; i >= 0; i--)
        if (region->clauses[i].end == span.end && span.begin < span.end)
            span.end = region->clauses[i].begin;
    if (span.begin > span.end ||
        (region->sub_count > 0 && (region->subs[0].start.begin < span.begin ||
                                   region->subs[region->sub_count - 1].end.end > span.end)))
        spki_error_at(source, region->whole.start.begin,
                      "the prepro must come first in this region, and the postpro last");
    return span;
}

const char *spki_is_chosen(spki_source *source, const spki_plan *plan, int sub)
{
    return spki_printed(source, "%s == %d", spki_member(source, plan->visit, "run.value[0]"), sub);
}

static spki_body read_branches(spki_source *source, spki_plan *plan)
{
    const spki_marked *region = plan->region;
    const spki_part *subs = region->subs;
    spki_body body = {0}, *tail = &body;
    plan->is_exclusive = true;
    for (int i = 1; i < region->sub_count; i++)
        plan->is_exclusive &=
            first_statement((spki_span){subs[i - 1].end.end, subs[i].start.begin}) ==
            subs[i].start.begin;
    const spki_token *from = plan->span.begin;
    for (int i = 0; i < region->sub_count; from = subs[i++].end.end) {
        spki_append_body(source, &body,
                         spki_parse_body(source, (spki_span){from, subs[i].start.begin}));
        spki_check_wrapping(source, region, spki_inside(&subs[i]));
        const spki_body sub = spki_parse_body(source, spki_inside(&subs[i]));
        if (plan->is_exclusive && i == region->sub_count - 1) {
            *tail = sub;
            continue;
        }
        const spki_expr *chosen =
            spki_literal_expr(source, subs[i].start.begin, spki_is_chosen(source, plan, i));
        spki_stmt *branch = spki_if_stmt(source, chosen, sub, (spki_body){0});
        spki_append(source, tail, branch);
        tail = plan->is_exclusive ? &branch->otherwise : &body;
    }
    spki_append_body(source, &body, spki_parse_body(source, (spki_span){from, plan->span.end}));
    return body;
}

static spki_body without_rotation(spki_source *source, spki_body body)
{
    spki_body plain = {0};
    for (int i = 0; i < body.count; i++) {
        if (body.stmt[i]->kind == STMT_DIRECTIVE &&
            spki_token_is(body.stmt[i]->span.begin + 1, "RotationOrder"))
            continue;
        spki_stmt *copy = spki_copy_stmt(source, body.stmt[i]);
        copy->body = without_rotation(source, copy->body);
        copy->otherwise = without_rotation(source, copy->otherwise);
        spki_append(source, &plain, copy);
    }
    return plain;
}

static spki_candidates loop_candidates(spki_source *source, const spki_marked *region,
                                       spki_body nest)
{
    const spki_token *at = region->whole.start.begin;
    if (region->kind != KIND_UNROLL)
        return spki_fusions(source, at, nest, region->kind == KIND_FUSION_SPLIT);
    if (region->varied_count > SPKI_MAX_UNROLLED)
        spki_error_at(source, region->varied[SPKI_MAX_UNROLLED].name,
                      "at most %d loops are unrolled at once", SPKI_MAX_UNROLLED);
    spki_depths depths[SPKI_MAX_UNROLLED];
    for (int i = 0; i < region->varied_count; i++) {
        const spki_varied *v = &region->varied[i];
        depths[i] = (spki_depths){v->name, v->first, v->last, v->step};
    }
    return spki_unrollings(source, at, nest, region->varied_count, depths);
}

bool spki_estimates_use(const spki_source *source, const spki_marked *region, const char *name)
{
    for (int i = -1; i < region->sub_count; i++) {
        const spki_span estimate = i < 0 ? region->whole.estimate : region->subs[i].estimate;
        for (const spki_token *t = estimate.begin; t != estimate.end; t++)
            if (t->kind == TOKEN_NAME && spki_same_name(source, t->text, name))
                return true;
    }
    return false;
}

/* By Fortran's implicit rules every name is declared, so it must also be in use. */
static bool is_size(spki_source *source, const spki_plan *plan, const char *name)
{
    const spki_marked *region = plan->region;
    const spki_name found = spki_look_up(source, plan->span.begin, name);
    for (int i = 0; i < region->varied_count; i++)
        if (spki_same_name(source, region->varied[i].name->text, name))
            return false;
    if (found.kind != NAME_UNKNOWN && found.kind != NAME_CONSTANT &&
        !(found.kind == NAME_SCALAR && found.is_integer))
        return false;
    return (spki_is_c(source) && found.kind != NAME_UNKNOWN) ||
           spki_estimates_use(source, region, name) ||
           spki_count_name(
               source,
               (spki_span){spki_is_c(source) ? plan->span.begin : region->procedure.begin,
                           plan->span.end},
               name) > 0;
}

/* The last that OAT_BPset names before the region, or else the first after it. */
static const char *named_size(spki_source *source, const spki_markup *markup, const spki_plan *plan)
{
    const spki_token *bp = plan->region->size;
    if (bp && !is_size(source, plan, bp->text) &&
        spki_look_up(source, plan->span.begin, bp->text).kind > NAME_CONSTANT &&
        !spki_look_up(source, plan->span.begin, bp->text).is_integer)
        spki_error_at(source, bp, "the size, %s, must be an integer", bp->text);
    const char *size = bp ? bp->text : NULL;
    for (int i = 0; !bp && i < markup->command_count; i++) {
        const spki_command *c = &markup->commands[i];
        if (c->size && (!size || c->directive.begin < plan->span.begin) &&
            is_size(source, plan, c->size))
            size = c->size;
    }
    return size;
}

static const char *guessed_size(spki_source *source, const spki_plan *plan, spki_body body)
{
    for (int i = 0; i < body.count; i++) {
        const spki_stmt *stmt = body.stmt[i];
        if (stmt->kind == STMT_LOOP) {
            const spki_expr *e = stmt->limit;
            while (e->kind == EXPR_BINARY || e->kind == EXPR_GROUP)
                e = e->operand[0];
            const bool fits = e->kind == EXPR_NAME && is_size(source, plan, e->text) &&
                              spki_look_up(source, plan->span.begin, e->text).is_integer;
            return fits ? e->text : NULL;
        }
        if (stmt->kind == STMT_IF && plan->region->sub_count > 0)
            return guessed_size(source, plan, stmt->body);
    }
    return NULL;
}

static bool size_can_vary(spki_source *source, const spki_plan *plan)
{
    const spki_marked *region = plan->region;
    const spki_name size = spki_look_up(source, plan->span.begin, plan->size);
    for (int i = 0; i < region->datum_count; i++)
        if (region->data[i].written &&
            spki_same_name(source, region->data[i].name->text, plan->size))
            return false;
    if (plan->on_device.count > 0) /* the transfers are those of the call's own size */
        return false;
    if (size.kind != NAME_SCALAR || !size.type || region->moment == SPK_MOMENT_DYNAMIC)
        return false;
    if (plan->estimated)
        return spki_estimates_use(source, region, plan->size);
    return plan->surveyed && spki_count_name(source, plan->span, plan->size) > 0;
}

static bool must_assign(spki_source *source, const spki_plan *plan, const spki_token *name)
{
    const spki_name v = spki_look_up(source, plan->span.begin, name->text);
    const spki_expr *expanded = spki_read_expr(source, (spki_span){name, name + 1});
    const bool is_hosted =
        plan->effects.has_calls && spki_token_is(plan->region->procedure.end, "contains");
    const bool is_seen = !v.is_local || v.may_alias || is_hosted;
    if (v.kind == NAME_CONSTANT || !spki_is_name(source, expanded, name->text) ||
        (is_seen && v.is_read_only))
        spki_error_at(
            source, name,
            "%s is a macro or a constant, and other code may rely on its value: make it a variable",
            name->text);
    if (v.kind != NAME_UNKNOWN && (v.kind != NAME_SCALAR || !v.is_integer))
        spki_error_at(source, name, "%s must be an integer variable", name->text);
    if (spki_assigns(source, &plan->effects, name->text))
        spki_error_at(source, name, "%s is the tuner's to choose, but the region assigns it",
                      name->text);
    if (!is_seen && spki_count_name(source, plan->span, name->text) == 0)
        spki_error_at(source, name, "the region does not use %s", name->text);
    return is_seen;
}

static bool has_choice(spki_source *source, const spki_plan *plan)
{
    const spki_marked *region = plan->region;
    if (region->kind == KIND_VARIABLE || plan->loops.count > 1 || region->sub_count > 1 ||
        plan->on_device.count > 0)
        return true;
    spki_warning_at(source, region->whole.start.begin,
                    "region %s has only one candidate, so it is left as written", region->name);
    return false;
}

bool spki_plan_region(spki_source *source, const spki_markup *markup, const spki_marked *region,
                      spki_plan *plan)
{
    if (region->kind == KIND_DEFINE)
        return false;
    *plan = (spki_plan){.region = region, .span = tuned_span(source, region)};
    plan->body = spki_parse_body(source, plan->span);
    spki_check_wrapping(source, region, plan->span);
    if (region->kind != KIND_VARIABLE && region->kind != KIND_SELECT)
        plan->loops = loop_candidates(source, region, without_rotation(source, plan->body));
    if (region->allocation == ALLOCATE_CPU && !has_choice(source, plan))
        return false;
    plan->visit = spki_fresh_name(source, "oat");
    if (region->sub_count > 0)
        plan->body = read_branches(source, plan);
    plan->estimated =
        region->whole.estimate.begin || (region->sub_count > 0 && region->subs[0].estimate.begin);
    plan->size = named_size(source, markup, plan);
    plan->size_is_named = plan->size != NULL;
    if (!plan->size && !plan->estimated)
        plan->size = guessed_size(source, plan, plan->body);
    plan->effects = spki_find_effects(source, region, plan->span, plan->body, plan->size);
    if (region->allocation != ALLOCATE_CPU)
        plan->on_device = spki_device_body(source, plan);
    if (!has_choice(source, plan))
        return false;
    if (plan->size && spki_assigns(source, &plan->effects, plan->size))
        plan->size = NULL;
    plan->surveyed = region->moment != SPK_MOMENT_DYNAMIC && !plan->estimated &&
                     spki_can_survey(source, region, &plan->effects);
    plan->size_varies = plan->size && size_can_vary(source, plan);
    for (int i = 0; region->kind == KIND_VARIABLE && i < region->varied_count; i++)
        plan->assigned[i] = must_assign(source, plan, region->varied[i].name);
    return true;
}
