/* The code around a region's own statements. spkernels/site.h shows its outline. */
#include "tuner/directives/tuning/writer.h"

/* Puts the lines so far in a directive's place, and starts afresh. */
static void flush(writer *w, spki_span directive, const spki_token *next)
{
    spki_replace_directive(&w->code, directive);
    w->code = (spki_code){.source = w->code.source, .origin = next->line, .depth = w->code.depth};
}

static void emit_cost(writer *w, spki_span expression)
{
    spki_source *source = w->code.source;
    const char *text = "";
    for (spki_span line = {expression.begin, expression.begin}; line.begin < expression.end;
         line.end = line.begin = line.end + 2) {
        while (line.end < expression.end && line.end->kind != TOKEN_BREAK)
            line.end++;
        text = spki_printed(source, "%s%s%s", text, *text ? " " : "", spki_span_text(source, line));
    }
    const int origin = w->code.origin;
    w->code.origin = expression.begin->line;
    spki_emit_assignment(&w->code, member(w, "run.cost"), spki_as_double(source, text));
    w->code.origin = origin;
}

static void emit_estimates(writer *w)
{
    const spki_marked *region = w->plan->region;
    if (region->sub_count == 0)
        emit_cost(w, region->whole.estimate);
    for (int i = 0; i < region->sub_count; i++) {
        spki_open_branch(&w->code, i == 0, spki_is_chosen(w->code.source, w->plan, i));
        emit_cost(w, region->subs[i].estimate);
    }
    if (region->sub_count > 0)
        spki_close_branches(&w->code);
}

/* Extents in a clause are those of the call itself, so they are outside the run's scope. */
static void emit_surveys(writer *w)
{
    const spki_plan *plan = w->plan;
    const bool runs = plan->estimated || spki_survey_runs(&plan->effects);
    spki_open_repeat(&w->code, member(w, "surveying"));
    if (runs)
        spki_open_run(w, plan->estimated);
    if (plan->estimated)
        emit_estimates(w);
    else if (runs || plan->effects.unseen)
        spki_write_survey(&w->code, plan->region, &plan->effects, plan->body, plan->visit);
    if (runs)
        spki_close_local(&w->code);
    spki_emit_next(&w->code, plan->visit);
    spki_copy_scalars(w, true);
    spki_close_repeat(&w->code);
}

static void emit_body(writer *w, spki_body body)
{
    const int origin = w->code.origin;
    spki_write_body(&w->code, body);
    w->code.origin = origin;
}

/* One body serves every unrolling, and reads the depths. */
static spki_body with_depths(const writer *w, spki_body unrolled)
{
    spki_source *source = w->code.source;
    const spki_candidates *loops = &w->plan->loops;
    const spki_token *at = w->plan->span.begin;
    const bool is_c = spki_is_c(source);
    spki_body body = {0};
    for (int p = 0; p < SPKI_MAX_UNROLLED; p++) {
        const char *value =
            member(w, spki_printed(source, is_c ? "run.value[%d]" : "run.value(%d)", p + !is_c));
        if (loops->depth_name[p] && spki_body_mentions(source, unrolled, loops->depth_name[p]))
            spki_append(source, &body,
                        spki_declare_stmt(source, at, is_c ? "int" : "integer",
                                          loops->depth_name[p],
                                          spki_literal_expr(source, at, value)));
    }
    spki_append_body(source, &body, unrolled);
    return body;
}

static void emit_unrollings(writer *w)
{
    spki_source *source = w->code.source;
    const bool is_c = spki_is_c(source);
    spki_open_switch(&w->code,
                     spki_printed(source, is_c ? "%s != %d ? 1 : 0" : "merge(1, 0, %s /= %d)",
                                  member(w, "candidate"), w->plan->numbers[0]));
    spki_open_case(&w->code, 1);
    emit_body(w, with_depths(w, w->plan->loops.unrolled));
    spki_close_case(&w->code, 1);
    spki_open_case(&w->code, -1);
}

static void emit_loop_candidates(writer *w)
{
    const spki_candidates *loops = &w->plan->loops;
    spki_open_switch(&w->code, member(w, "candidate"));
    for (int i = 1; i < loops->count; i++) {
        spki_open_case(&w->code, w->plan->numbers[i]);
        emit_body(w, loops->candidate[i].body);
        spki_close_case(&w->code, w->plan->numbers[i]);
    }
    spki_open_case(&w->code, -1);
}

/* A team stays on the CPU: each thread's transfers would undo the others' work. */
static void emit_device_branch(writer *w)
{
    spki_source *source = w->code.source;
    const spki_plan *plan = w->plan;
    const spki_marked *region = plan->region;
    const bool has_names = region->kind == KIND_UNROLL || region->kind == KIND_VARIABLE;
    const char *condition = spki_printed(source, "%s == 0", member(w, "in_team"));
    if (spki_chooses_device(plan))
        condition =
            spki_printed(source, "%s %s %s == 1", condition, spki_is_c(source) ? "&&" : ".and.",
                         value_of(w, has_names ? region->varied_count : 1));
    spki_open_branch(&w->code, true, condition);
    emit_body(w, with_depths(w, plan->on_device));
    spki_open_branch(&w->code, false, NULL);
}

static void emit_head(writer *w, const char *description)
{
    spki_source *source = w->code.source;
    const spki_plan *plan = w->plan;
    const char *site = spki_fresh_name(source, "oat_site");
    if (!spki_is_c(source))
        spki_mention_implicit(w);
    spki_declare_site(&w->code, site, plan->visit);
    if (plan->loops.safe)
        spki_emit_declaration(&w->code, spki_is_c(source) ? "int" : "logical", plan->loops.safe);
    spki_declare_copies(w);
    spki_check_assumptions(w);
    if (plan->loops.safe)
        emit_body(w, plan->loops.check);
    spki_copy_scalars(w, false);
    spki_assign_variables(w, SAVE);
    spki_emit_enter(&w->code, site, description, plan->size ? plan->size : "0", plan->loops.safe,
                    plan->visit);
    spki_open_repeat(&w->code, NULL);
    if (plan->estimated || plan->surveyed)
        emit_surveys(w);
    spki_open_run(w, false);
    if (plan->on_device.count > 0)
        emit_device_branch(w);
    if (plan->loops.unrolled.count > 0)
        emit_unrollings(w);
    else if (plan->loops.count > 0)
        emit_loop_candidates(w);
}

static void write_subs(writer *w)
{
    const spki_marked *region = w->plan->region;
    const bool chained = w->plan->is_exclusive;
    for (int i = 0; i < region->sub_count; i++) {
        const bool is_last = i == region->sub_count - 1;
        w->code.origin = region->subs[i].start.begin->line;
        spki_open_branch(&w->code, i == 0 || !chained,
                         is_last && chained ? NULL : spki_is_chosen(w->code.source, w->plan, i));
        flush(w, region->subs[i].start, region->subs[i].end.begin);
        if (is_last || !chained)
            spki_close_branches(&w->code);
        flush(w, region->subs[i].end, region->whole.end.begin);
    }
}

static void emit_tail(writer *w)
{
    spki_source *source = w->code.source;
    const spki_marked *region = w->plan->region;
    if (w->plan->loops.count > 0)
        spki_close_case(&w->code, -1);
    if (w->plan->on_device.count > 0)
        spki_close_branches(&w->code);
    if (region->minimum.begin)
        emit_cost(w, region->minimum);
    if (region->condition.begin)
        spki_emit_assignment(&w->code, member(w, "run.unmet"),
                             spki_unless(source, spki_span_text(source, region->condition)));
    spki_close_local(&w->code);
    spki_emit_next(&w->code, w->plan->visit);
    spki_copy_scalars(w, true);
    spki_close_repeat(&w->code);
    spki_assign_variables(w, PUT_BACK);
    spki_close_local(&w->code);
}

void spki_write_region(spki_source *source, spki_plan *plan)
{
    const spki_marked *region = plan->region;
    const spki_part *pre = &region->prepro, *post = &region->postpro;
    writer w = {.code = {.source = source, .origin = region->whole.start.begin->line},
                .plan = plan};
    if (pre->start.begin) {
        flush(&w, region->whole.start, pre->start.begin);
        flush(&w, pre->start, pre->end.begin);
    }
    emit_head(&w, spki_describe(source, plan));
    flush(&w, pre->start.begin ? pre->end : region->whole.start, region->whole.end.begin);
    write_subs(&w);
    emit_tail(&w);
    if (post->start.begin) {
        flush(&w, post->start, post->end.begin);
        flush(&w, post->end, region->whole.end.begin);
    }
    flush(&w, region->whole.end, region->whole.end.begin);
}
