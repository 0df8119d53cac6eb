/* The code that gives the program's variables each run's values, and puts back their own. */
#include <string.h>
#include <strings.h>

#include "tuner/directives/tuning/writer.h"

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

void spki_declare_copies(writer *w)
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

void spki_copy_scalars(writer *w, bool back)
{
    for (int i = 0; i < w->plan->effects.scalar_count; i++) {
        const char *name = w->plan->effects.scalars[i].name;
        if (w->copies[i])
            spki_emit_assignment(&w->code, back ? name : w->copies[i], back ? w->copies[i] : name);
    }
}

/* Threads that share a variable would spoil it for one another, so a team leaves it alone. */
void spki_assign_variables(writer *w, action what)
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
void spki_open_run(writer *w, bool for_estimate)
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
    spki_assign_variables(w, SET);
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
void spki_mention_implicit(writer *w)
{
    const spki_plan *plan = w->plan;
    const char *sum = "";
    for (int i = 0; i < plan->effects.scalar_count; i++)
        sum = with_mention(w, sum, plan->effects.scalars[i].name);
    for (int i = 0; i < plan->effects.passed_count; i++)
        sum = with_mention(w, sum, plan->effects.passed[i]);
    for (const spki_token *t = plan->span.begin; t < plan->span.end; t = spki_step_over(t))
        if (spki_token_among(t, "stat iostat exist opened newunit number size") &&
            spki_token_is(t + 1, "=") && t[2].kind == TOKEN_NAME && spki_token_among(t + 3, ", )"))
            sum = with_mention(w, sum, t[2].text);
    if (*sum)
        spki_emit(&w->code, "if (%s < 0) continue", sum + strlen(" + "));
}
