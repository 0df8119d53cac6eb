/* The pieces of an unrolling, each as a function of its own: see spkernels/translated.h.
 *
 * A nested function sees its host's variables, but any that it does must then live in memory
 * throughout the host. So those that may be copied are passed, and copied back if they change. */
#include "tuner/directives/syntax/words.h"
#include "tuner/directives/tuning/writer.h"

/* What a nested function sees is shared, even where a directive around it makes that private. */
bool spki_may_nest_functions(spki_source *source, const spki_marked *region)
{
    if (!spki_is_c(source))
        return false;
    const spki_token *start = region->whole.start.begin;
    for (const spki_token *t = region->procedure.begin; t < start; t = spki_step_over(t)) {
        const bool may_enclose = t->kind == TOKEN_OPENMP || spki_is_among(t, "_Pragma") ||
                                 (t->kind == TOKEN_PRAGMA && spki_token_is(t + 1, "acc"));
        const spki_token *end = may_enclose ? spki_after_c_statement(source, t, 0) : t;
        if (!end || end > start)
            return false;
    }
    return true;
}

static bool may_be_copied(const spki_source *source, spki_span procedure, const spki_scalar *s)
{
    if (!s->declared.is_local || s->declared.is_volatile)
        return false;
    if (s->declared.kind != NAME_POINTER)
        return s->declared.kind == NAME_SCALAR && !s->declared.may_alias;
    for (const spki_token *t = procedure.begin; t + 1 < procedure.end; t++)
        if (spki_is_among(t, "&") && spki_same_name(source, t[1].text, s->name) &&
            !spki_is_among(t + 2, "[ ->"))
            return false;
    return true;
}

/* The parts of a piece's definition and call, as text. */
typedef struct {
    spki_buffer parameters, arguments, results, on_return, after_call;
} interface;

static void pass(interface *f, const char *name)
{
    const char *comma = f->arguments.length > 0 ? ", " : "";
    spki_source *source = f->arguments.source;
    spki_put(&f->parameters, spki_printed(source, "%s__typeof__(%s) %s", comma, name, name));
    spki_put(&f->arguments, spki_printed(source, "%s%s", comma, name));
}

static void pass_back(interface *f, const char *name)
{
    spki_source *source = f->arguments.source;
    const char *result = spki_fresh_name(source, spki_printed(source, "oat_%s", name));
    const char *gap = f->results.length > 0 ? " " : "";
    spki_put(&f->results, spki_printed(source, "__typeof__(%s) %s; ", name, result));
    spki_put(&f->on_return, spki_printed(source, "%s%s = %s;", gap, result, name));
    spki_put(&f->after_call, spki_printed(source, " %s = %s;", name, result));
}

static interface interface_of(spki_source *source, const spki_plan *plan)
{
    const spki_buffer empty = {.source = source};
    interface f = {empty, empty, empty, empty, empty};
    for (int i = 0; i < plan->effects.scalar_count; i++) {
        const spki_scalar *s = &plan->effects.scalars[i];
        if (!may_be_copied(source, plan->region->procedure, s))
            continue;
        pass(&f, s->name);
        if (s->is_written)
            pass_back(&f, s->name);
    }
    for (int p = 0; p < SPKI_MAX_UNROLLED; p++)
        if (plan->loops.depth_name[p] && plan->loops.pieces[0].depth[p] == 0)
            pass(&f, plan->loops.depth_name[p]);
    return f;
}

static const char *is_chosen(const writer *w, const spki_piece *piece)
{
    const char *test = NULL;
    for (int p = 0; p < SPKI_MAX_UNROLLED; p++)
        if (piece->depth[p] > 0)
            test = spki_printed(w->code.source, "%s%s%s == %d", test ? test : "",
                                test ? " && " : "", value_of(w, p), piece->depth[p]);
    return test;
}

void spki_write_pieces(writer *w)
{
    spki_code *code = &w->code;
    spki_source *source = code->source;
    const spki_candidates *loops = &w->plan->loops;
    interface f = interface_of(source, w->plan);
    const char *name = spki_fresh_name(source, "oat_piece");
    const char *head =
        spki_printed(source, "SPKI_IF_NESTED(%sSPKI_PIECE %s(%s))", spki_buffer_text(&f.results),
                     name, f.parameters.length > 0 ? spki_buffer_text(&f.parameters) : "void");
    const char *call =
        spki_printed(source, "SPKI_IF_NESTED(%s(%s);%s)", name, spki_buffer_text(&f.arguments),
                     spki_buffer_text(&f.after_call));
    const char *on_return = spki_buffer_text(&f.on_return);
    spki_require(source, "#include <spkernels/translated.h>");
    spki_emit(code, "SPKI_BEGIN_PIECES");
    for (int i = 0; i < loops->piece_count; i++) {
        if (loops->piece_count > 1)
            spki_open_branch(code, i == 0,
                             i + 1 < loops->piece_count ? is_chosen(w, &loops->pieces[i]) : NULL);
        spki_emit(code, "%s", head);
        spki_open_local(code, NULL);
        spki_emit_body(w, loops->pieces[i].body);
        if (*on_return)
            spki_emit(code, "SPKI_IF_NESTED(%s)", on_return);
        spki_close_local(code);
        spki_emit(code, "%s", call);
    }
    if (loops->piece_count > 1)
        spki_close_branches(code);
    spki_emit(code, "SPKI_END_PIECES");
}
