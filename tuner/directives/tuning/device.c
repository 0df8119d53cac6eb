/* What a region runs when its `device` is gpu: its candidates, with each nest that allows it as an
 * OpenACC copy. */
#include <string.h>

#include "tuner/directives/tuning/openacc.h"
#include "tuner/directives/tuning/plan.h"

typedef struct {
    spki_source *source;
    const spki_plan *plan;
    int collapse;
    bool is_quiet; /* an earlier candidate has had the messages */
    int copies;
    spki_obstacle unfit;
    bool has_team;
} offloader;

static void report(const offloader *o, spki_obstacle obstacle, bool is_error)
{
    if (is_error && o->plan->region->allocation == ALLOCATE_GPU)
        spki_error_at(o->source, obstacle.at, "no OpenACC copy can be made: %s", obstacle.why);
    if (!o->is_quiet)
        spki_warning_at(o->source, obstacle.at, "this stays on the CPU: %s", obstacle.why);
}

static spki_body offload(offloader *o, spki_body body, bool in_loop);

/* An outermost loop that cannot go as a whole may hold nests that can, each with its transfers. */
static spki_body offload_loop(offloader *o, const spki_stmt *loop, bool in_loop)
{
    spki_source *source = o->source;
    const spki_nest *nest = spki_survey_nest(source, spki_body_of(source, loop));
    spki_kernels kernels;
    spki_mapping mapping;
    spki_obstacle obstacle = spki_find_kernels(nest, o->plan->region->procedure, &kernels);
    if (obstacle.why) {
        offloader inside = *o;
        inside.is_quiet = true;
        spki_stmt *host = spki_copy_stmt(source, loop);
        host->directive_count = 0;
        if (!in_loop)
            host->body = offload(&inside, loop->body, true);
        report(o, obstacle, false);
        const bool has_copies = inside.copies > o->copies;
        o->copies = inside.copies;
        return has_copies ? spki_body_of(source, host) : nest->body;
    }
    obstacle = spki_map_arrays(o->plan->region, nest, &mapping);
    if (obstacle.why) {
        report(o, obstacle, true);
        return nest->body;
    }
    o->copies++;
    return spki_openacc_copy(&kernels, &mapping, o->collapse, &o->plan->loops);
}

static spki_body offload(offloader *o, spki_body body, bool in_loop)
{
    spki_body copy = {0};
    for (int i = 0; i < body.count; i++) {
        if (body.stmt[i]->kind == STMT_LOOP) {
            spki_append_body(o->source, &copy, offload_loop(o, body.stmt[i], in_loop));
            continue;
        }
        spki_stmt *stmt = spki_copy_stmt(o->source, body.stmt[i]);
        stmt->body = offload(o, stmt->body, in_loop || stmt->kind == STMT_WHILE);
        stmt->otherwise = offload(o, stmt->otherwise, in_loop);
        spki_append(o->source, &copy, stmt);
    }
    return copy;
}

static bool note_unfit(const spki_stmt *stmt, void *context)
{
    offloader *o = context;
    const spki_token *at = stmt->span.begin;
    if (stmt->kind == STMT_OPAQUE || (stmt->kind == STMT_JUMP && strcmp(stmt->name, "goto") == 0))
        o->unfit = (spki_obstacle){at, "what this statement does is not known"};
    if (stmt->kind != STMT_DIRECTIVE)
        return true;
    o->has_team |= at->kind == TOKEN_OPENMP;
    const bool is_clause = at->kind == TOKEN_OAT && !o->plan->region->holds_choices &&
                           !spki_token_is(at + 1, "call") && !spki_token_is(at + 2, "=");
    if (at->kind == TOKEN_OPENMP ? o->plan->effects.has_calls : !is_clause)
        o->unfit = (spki_obstacle){at, "this directive cannot be copied"};
    return true;
}

/* Every thread of an `omp parallel` would run the copy, so then no directive is left at all. */
static spki_body offload_candidate(offloader *o, spki_body body)
{
    return offload(o, spki_undirected(o->source, body, !o->has_team), false);
}

static spki_body offload_fusions(offloader *o)
{
    spki_source *source = o->source;
    const spki_candidates *loops = &o->plan->loops;
    spki_body all = {0}, *tail = &all;
    for (int i = 0; i < loops->count; i++, o->is_quiet = true) {
        const spki_candidate *candidate = &loops->candidate[i];
        o->collapse = candidate->collapse;
        const spki_body body = offload_candidate(o, candidate->uncollapsed);
        if (i == loops->count - 1) {
            *tail = body;
            break;
        }
        const spki_expr *chosen =
            spki_literal_expr(source, o->plan->span.begin, spki_is_chosen(source, o->plan, i));
        spki_stmt *branch = spki_if_stmt(source, chosen, body, (spki_body){0});
        spki_append(source, tail, branch);
        tail = &branch->otherwise;
    }
    return all;
}

spki_body spki_device_body(spki_source *source, const spki_plan *plan)
{
    const spki_marked *region = plan->region;
    offloader o = {source, plan, .collapse = SPKI_MAX_LOOP_DEPTH};
    spki_visit_stmts(plan->body, note_unfit, &o);
    if (!o.unfit.why && region->varied_count == SPK_MAX_PARAMETERS)
        o.unfit =
            (spki_obstacle){region->whole.start.begin, "the region has no parameter to spare"};
    if (o.unfit.why) {
        report(&o, o.unfit, true);
        return (spki_body){0};
    }
    const spki_body body = region->kind == KIND_FUSION || region->kind == KIND_FUSION_SPLIT
                               ? offload_fusions(&o)
                               : offload_candidate(&o, plan->body);
    if (o.copies > 0)
        return body;
    spki_warning_at(source, region->whole.start.begin,
                    "region %s has no OpenACC copy, so it runs on the CPU", region->name);
    return (spki_body){0};
}
