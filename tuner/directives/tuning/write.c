/* The code around a region's own statements. spkernels/site.h shows its outline. */
#include <string.h>
#include <strings.h>

#include "tuner/directives/tuning/dialect.h"
#include "tuner/directives/tuning/plan.h"

typedef struct {
    spki_code code;
    const spki_plan *plan;
    const char **copies;                 /* of the scalars that are saved by value */
    const char *own[SPK_MAX_PARAMETERS]; /* a copy of an assigned variable; or Fortran's kind */
} writer;

static const char *member(const writer *w, const char *path)
{
    return spki_member(w->code.source, w->plan->visit, path);
}

static int variable_count(const spki_plan *plan)
{
    return plan->region->kind == KIND_VARIABLE ? plan->region->varied_count : 0;
}

static const char *type_of(const writer *w, const char *name)
{
    spki_source *source = w->code.source;
    const spki_name found = spki_look_up(source, w->plan->span.begin, name);
    if (found.kind == NAME_SCALAR && found.type)
        return found.type;
    return spki_printed(source, "%s(%s)%s", spki_is_c(source) ? "__typeof__" : "integer(kind", name,
                        spki_is_c(source) ? "" : ")");
}

/* Puts the lines so far in a directive's place, and starts afresh. */
static void flush(writer *w, spki_span directive, const spki_token *next)
{
    spki_replace_directive(&w->code, directive);
    w->code = (spki_code){.source = w->code.source, .origin = next->line, .depth = w->code.depth};
}

static void declare_copies(writer *w)
{
    spki_source *source = w->code.source;
    const spki_plan *plan = w->plan;
    w->copies =
        (const char **)spki_new(source, (size_t)plan->effects.scalar_count + 1, sizeof(char *));
    for (int i = 0; plan->surveyed && i < plan->effects.scalar_count; i++) {
        const spki_scalar *s = &plan->effects.scalars[i];
        if (s->saving != SCALAR_BY_VALUE)
            continue;
        w->copies[i] = spki_fresh_name(source, spki_printed(source, "oat_%s", s->name));
        spki_emit_declaration(&w->code, type_of(w, s->name), w->copies[i]);
    }
    for (int i = 0; i < variable_count(plan); i++) {
        const char *name = plan->region->varied[i].name->text;
        w->own[i] = spki_fresh_name(source, spki_printed(source, "oat_%s", name));
        if (plan->assigned[i])
            spki_emit_declaration(&w->code, type_of(w, name), w->own[i]);
        else if (spki_is_c(source)) /* or it would seem unused, once it is hidden */
            spki_emit(&w->code, "(void)%s;", name);
        else
            spki_emit(&w->code, "integer, parameter :: %s = kind(%s)", w->own[i], name);
    }
}

static void copy_scalars(writer *w, bool back)
{
    for (int i = 0; i < w->plan->effects.scalar_count; i++) {
        const char *name = w->plan->effects.scalars[i].name;
        if (w->copies[i])
            spki_emit_assignment(&w->code, back ? name : w->copies[i], back ? w->copies[i] : name);
    }
}

static const char *value_of(const writer *w, int variable)
{
    return member(w, spki_printed(w->code.source, "run.value[%d]", variable));
}

typedef enum { SAVE, SET, PUT_BACK } action;

/* Threads that share a variable would spoil it for one another, so a team leaves it alone. */
static void assign_variables(writer *w, action what)
{
    for (int i = 0; i < variable_count(w->plan); i++) {
        const char *name = w->plan->region->varied[i].name->text;
        if (w->plan->assigned[i] && what == SAVE) {
            spki_emit_assignment(&w->code, w->own[i], name);
        } else if (w->plan->assigned[i]) {
            spki_open_branch(&w->code, true,
                             spki_printed(w->code.source, "%s == 0", member(w, "in_team")));
            spki_emit_assignment(&w->code, name, what == SET ? value_of(w, i) : w->own[i]);
            spki_close_branches(&w->code);
        }
    }
}

static bool hides_variable(const writer *w, int i, bool for_estimate)
{
    const spki_marked *region = w->plan->region;
    return !w->plan->assigned[i] &&
           (!for_estimate ||
            spki_estimates_use(w->code.source, region, region->varied[i].name->text));
}

static const char *size_of_run(const writer *w)
{
    spki_source *source = w->code.source;
    const char *type = type_of(w, w->plan->size), *size = member(w, "run.size");
    if (spki_is_c(source))
        return spki_printed(source, "(%s)%s", type, size);
    if (strcasecmp(type, "integer") == 0)
        return spki_printed(source, "int(%s)", size);
    return spki_printed(source, "int(%s, kind(%s))", size, w->plan->size);
}

/* A scope in which the size and the variables have this run's values. */
static void open_run(writer *w, bool for_estimate)
{
    spki_source *source = w->code.source;
    const spki_plan *plan = w->plan;
    const bool hides_size = plan->size_varies && plan->estimated == for_estimate;
    spki_open_local(&w->code, NULL);
    if (hides_size)
        spki_emit_declaration(&w->code, type_of(w, plan->size), plan->size);
    for (int i = 0; i < variable_count(plan); i++) {
        const char *name = plan->region->varied[i].name->text;
        if (hides_variable(w, i, for_estimate))
            spki_emit_declaration(&w->code,
                                  spki_is_c(source)
                                      ? type_of(w, name)
                                      : spki_printed(source, "integer(%s)", w->own[i]),
                                  name);
    }
    if (hides_size)
        spki_emit_assignment(&w->code, plan->size, size_of_run(w));
    for (int i = 0; i < variable_count(plan); i++)
        if (hides_variable(w, i, for_estimate))
            spki_emit_assignment(&w->code, plan->region->varied[i].name->text, value_of(w, i));
    assign_variables(w, SET);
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
        open_run(w, plan->estimated);
    if (plan->estimated)
        emit_estimates(w);
    else if (runs || plan->effects.unseen)
        spki_write_survey(&w->code, plan->region, &plan->effects, plan->body, plan->visit);
    if (runs)
        spki_close_local(&w->code);
    spki_emit_next(&w->code, plan->visit);
    copy_scalars(w, true);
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

/* An unknown name may be a procedure's, unless it is assigned. */
static const char *with_mention(const writer *w, const char *sum, const char *name)
{
    spki_source *source = w->code.source;
    const spki_span before = {w->plan->region->procedure.begin, w->plan->span.begin};
    const spki_name found = spki_look_up(source, before.end, name);
    const char *term = spki_printed(source, " + storage_size(%s)", name);
    const bool is_variable =
        found.kind == NAME_SCALAR ||
        (found.kind == NAME_UNKNOWN && spki_assigns(source, &w->plan->effects, name));
    const bool is_new = is_variable && spki_count_name(source, before, name) == 0;
    return is_new && !strcasestr(sum, term) ? spki_printed(source, "%s%s", sum, term) : sum;
}

/* gfortran confines an implicitly typed variable to the block that first has it, so the region's
 * are mentioned ahead of any block. */
static void mention_implicit(writer *w)
{
    const spki_plan *plan = w->plan;
    const char *sum = "";
    for (int i = 0; i < plan->effects.scalar_count; i++)
        sum = with_mention(w, sum, plan->effects.scalars[i].name);
    for (int i = 0; i < plan->effects.passed_count; i++)
        sum = with_mention(w, sum, plan->effects.passed[i]);
    for (const spki_token *t = plan->span.begin; t < plan->span.end; t = spki_step_over(t))
        if (spki_token_among(t, "stat iostat exist opened newunit number size ") &&
            spki_token_is(t + 1, "=") && t[2].kind == TOKEN_NAME && spki_token_among(t + 3, ", ) "))
            sum = with_mention(w, sum, t[2].text);
    if (*sum)
        spki_emit(&w->code, "if (%s < 0) continue", sum + strlen(" + "));
}

static void emit_head(writer *w, const char *description)
{
    spki_source *source = w->code.source;
    const spki_plan *plan = w->plan;
    const char *site = spki_fresh_name(source, "oat_site");
    if (!spki_is_c(source))
        mention_implicit(w);
    spki_declare_site(&w->code, site, plan->visit);
    if (plan->loops.safe)
        spki_emit_declaration(&w->code, spki_is_c(source) ? "int" : "logical", plan->loops.safe);
    declare_copies(w);
    if (plan->loops.safe)
        emit_body(w, plan->loops.check);
    copy_scalars(w, false);
    assign_variables(w, SAVE);
    spki_emit_enter(&w->code, site, description, plan->size ? plan->size : "0", plan->loops.safe,
                    plan->visit);
    spki_open_repeat(&w->code, NULL);
    if (plan->estimated || plan->surveyed)
        emit_surveys(w);
    open_run(w, false);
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
    copy_scalars(w, true);
    spki_close_repeat(&w->code);
    assign_variables(w, PUT_BACK);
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
