#include "tuner/directives/tuning/openacc.h"

#include "tuner/directives/loops/check.h"
#include "tuner/directives/loops/jam.h"
#include "tuner/directives/loops/range.h"

typedef struct {
    spki_source *source;
    const spki_nest *nest;
    const spki_kernels *kernels;
    const spki_candidates *loops;
    int collapse;
    const char *data; /* repeated on each kernel, which cannot infer an assumed size */
} copier;

spki_body spki_undirected(spki_source *source, spki_body body, bool keeps_loops)
{
    spki_body plain = {0};
    for (int i = 0; i < body.count; i++) {
        if (body.stmt[i]->kind == STMT_DIRECTIVE)
            continue;
        spki_stmt *copy = spki_copy_stmt(source, body.stmt[i]);
        copy->directive_count = keeps_loops ? copy->directive_count : 0;
        copy->body = spki_undirected(source, copy->body, keeps_loops);
        copy->otherwise = spki_undirected(source, copy->otherwise, keeps_loops);
        spki_append(source, &plain, copy);
    }
    return plain;
}

/* Puts it ahead of the loop's others. C's macro is empty in a build without OpenACC. */
static void direct(spki_source *source, spki_stmt *loop, const char *words)
{
    const char **lines =
        (const char **)spki_new(source, (size_t)loop->directive_count + 1, sizeof(char *));
    lines[0] = spki_printed(source, spki_is_c(source) ? "SPKI_OPENACC(acc %s)" : "!$acc %s", words);
    for (int i = 0; i < loop->directive_count; i++)
        lines[i + 1] = loop->directives[i];
    loop->directives = lines;
    loop->directive_count++;
}

/* Of the scalars that are set among these events. */
static const char *private_clause(const copier *c, int begin, int end)
{
    const char *list = NULL;
    for (int v = 0; v < c->nest->variable_count; v++) {
        const spki_variable *scalar = c->nest->variables[v];
        if (c->kernels->is_private[v] && spki_find_write(c->nest, scalar, begin, end))
            list = list ? spki_printed(c->source, "%s, %s", list, scalar->name) : scalar->name;
    }
    return list ? spki_printed(c->source, " private(%s)", list) : "";
}

/* What one thread runs, with its own loops unrolled. */
static spki_body thread_body(const copier *c, const spki_scope *innermost)
{
    const spki_body body = spki_undirected(c->source, innermost->loop->body, false);
    const spki_nest *nest = spki_survey_nest(c->source, body);
    spki_depth_choice *choices = spki_new(c->source, (size_t)nest->loop_count + 1, sizeof *choices);
    bool unrolls = false;
    for (int l = 0; l < nest->loop_count; l++) {
        choices[l] = (spki_depth_choice){1, 1, 1, NULL};
        for (int p = 0; p < SPKI_MAX_UNROLLED; p++) {
            const spki_depths *d = &c->loops->depths[p];
            if (c->loops->depth_name[p] &&
                spki_same_name(c->source, d->index->text, nest->loops[l]->loop->name))
                choices[l] =
                    (spki_depth_choice){d->first, d->last, d->step, c->loops->depth_name[p]};
        }
        unrolls |= choices[l].name != NULL;
    }
    return unrolls ? spki_jam(nest, choices, false) : body;
}

/* Gangs share the collapsed loops. Vector lanes share them too, or else the innermost of the rest.
 */
static spki_stmt *kernel(const copier *c, const spki_scope *outer)
{
    spki_source *source = c->source;
    spki_scope *const *chain = c->nest->loops + outer->number;
    const int count = c->kernels->shared[outer->number],
              collapsed = count < c->collapse ? count : c->collapse;
    const spki_scope *inner = chain[count - 1];
    const char *own = private_clause(c, inner->begin, inner->end);
    spki_body body = thread_body(c, inner);
    spki_stmt *loop;
    int level = count - 1;
    do {
        loop = spki_copy_stmt(source, chain[level]->loop);
        loop->directive_count = 0;
        loop->body = body;
        if (loop->relation && *loop->relation == '!')
            spki_stop_before(source, loop, loop->limit);
        if (level >= collapsed)
            direct(source, loop,
                   level == count - 1 ? spki_printed(source, "loop vector%s", own) : "loop seq");
        body = spki_body_of(source, loop);
    } while (--level >= 0);
    direct(source, loop,
           spki_printed(source, "parallel loop gang%s%s%s%s", collapsed == count ? " vector" : "",
                        collapsed > 1 ? spki_printed(source, " collapse(%d)", collapsed) : "",
                        collapsed == count ? own : "", c->data));
    return loop;
}

static spki_stmt *with_kernels(const copier *c, const spki_stmt *stmt);

static spki_body body_with_kernels(const copier *c, spki_body body)
{
    spki_body copy = {0};
    for (int i = 0; i < body.count; i++)
        spki_append(c->source, &copy, with_kernels(c, body.stmt[i]));
    return copy;
}

static spki_stmt *with_kernels(const copier *c, const spki_stmt *stmt)
{
    const spki_scope *loop = spki_find_loop(c->nest, stmt);
    if (loop && c->kernels->shared[loop->number])
        return kernel(c, loop);
    spki_stmt *copy = spki_copy_stmt(c->source, stmt);
    copy->directive_count = 0;
    copy->body = body_with_kernels(c, stmt->body);
    copy->otherwise = body_with_kernels(c, stmt->otherwise);
    return copy;
}

/* Private scalars are declared afresh, so a build without OpenACC leaves the program's alone too.
 */
static const spki_stmt *data_region(const copier *c, const spki_mapping *mapping, spki_stmt *loop)
{
    spki_source *source = c->source;
    const spki_token *at = loop->span.begin;
    spki_body body = {0};
    for (int v = 0; v < c->nest->variable_count; v++) {
        const spki_variable *scalar = c->nest->variables[v];
        const char *type = scalar->declared.kind == NAME_POINTER
                               ? spki_printed(source, "__typeof__(%s)", scalar->name)
                               : scalar->declared.type;
        if (c->kernels->is_private[v] && !scalar->scope)
            spki_append(source, &body, spki_declare_stmt(source, at, type, scalar->name, NULL));
    }
    direct(source, loop, spki_printed(source, "data%s", mapping->clauses));
    spki_append(source, &body, loop);
    if (!spki_is_c(source)) {
        spki_stmt *end = spki_stmt_of(source, at, STMT_EXPRESSION);
        end->value = spki_literal_expr(source, at, "!$acc end data");
        spki_append(source, &body, end);
    }
    return spki_block_stmt(source, at, body);
}

/* OpenACC has no lastprivate, so values that are needed come from a last iteration on the host. */
static spki_body offloaded(const copier *c, const spki_mapping *mapping)
{
    spki_source *source = c->source;
    const spki_stmt *loop = c->nest->loops[0]->loop;
    spki_stmt *on_device = with_kernels(c, loop);
    if (!c->kernels->leaves_values)
        return spki_body_of(source, data_region(c, mapping, on_device));
    const spki_token *at = loop->span.begin;
    const spki_expr *steps = spki_folded_expr(source, spki_trips_from(source, loop, loop->first),
                                              "-", spki_integer_expr(source, at, 1));
    spki_stmt *on_host = spki_copy_stmt(source, loop);
    on_host->first = spki_name_expr(source, at, spki_fresh_name(source, "oat_last"));
    spki_stop_before(source, on_device, on_host->first);
    spki_body body = spki_body_of(
        source, spki_declare_stmt(source, at, spki_index_type(source, loop), on_host->first->text,
                                  spki_advanced(source, loop, loop->first, steps)));
    spki_append(source, &body, data_region(c, mapping, on_device));
    spki_append(source, &body, on_host);
    return body;
}

spki_body spki_openacc_copy(const spki_kernels *kernels, const spki_mapping *mapping, int collapse,
                            const spki_candidates *loops)
{
    const spki_nest *nest = kernels->nest;
    spki_source *source = nest->source;
    const copier c = {source, nest, kernels, loops, collapse, mapping->clauses};
    const spki_stmt *loop = nest->loops[0]->loop;
    const spki_token *at = loop->span.begin;
    spki_candidates checked = {0};
    spki_add_check(nest, at, &checked);
    const spki_expr *safe =
        spki_name_expr(source, at, checked.safe ? checked.safe : spki_fresh_name(source, "safe"));
    const spki_expr *has_work =
        spki_binary_expr(source, spki_runs_at(source, loop, loop->first), "&&",
                         spki_literal_expr(source, at, mapping->condition));
    const spki_body none = {0}, apart = spki_footprint_verdict(source, mapping->footprint,
                                                               mapping->ends, safe->text);
    spki_body body =
        spki_body_of(source, spki_declare_stmt(source, at, spki_is_c(source) ? "int" : "logical",
                                               safe->text, has_work));
    spki_append(source, &body, spki_if_stmt(source, safe, apart, none));
    if (checked.safe)
        spki_append(source, &body, spki_if_stmt(source, safe, checked.check, none));
    spki_append(source, &body, spki_if_stmt(source, safe, offloaded(&c, mapping), nest->body));
    return spki_body_of(source, spki_block_stmt(source, at, body));
}
