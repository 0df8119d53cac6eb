/* include/spkernels/profile.cuh has what the generated code calls. */
#include "tuner/directives/profiling/timing.h"

#include "tuner/directives/profiling/launch.h"
#include "tuner/directives/profiling/places.h"
#include "tuner/directives/syntax/names.h"
#include "tuner/directives/text/code.h"

typedef struct {
    spki_source *source;
    int earlier_edits;
    const char *shape, *watch, *pick; /* the generated names, once a launch has needed them */
} timing;

static bool holds(spki_span span, const char *words)
{
    const spki_token *t = span.begin;
    while (t < span.end && !spki_is_among(t, words))
        t++;
    return t < span.end;
}

/* A kernel that is the result of a call or of an increment may be evaluated only once. */
static bool may_repeat(spki_span kernel)
{
    if (spki_is_among(kernel.end - 1, "> >> >>>"))
        return true;
    return !holds((spki_span){kernel.begin + 1, kernel.end},
                  "( ++ -- = += -= *= /= %= &= |= ^= <<= >>=");
}

static const char *kernel_address(const timing *t, const spki_launch_statement *launch)
{
    spki_source *source = t->source;
    if (!may_repeat(launch->kernel))
        return "nullptr";
    /* Neither a list in braces nor a lambda may stand in a decltype. */
    const char *types = holds(launch->arguments, "{")
                            ? "spk_profile_cuda::unknown_types"
                            : spki_printed(source, "decltype(spk_profile_cuda::types_of(%s))",
                                           spki_span_text(source, launch->arguments));
    const char *call =
        spki_printed(source, "%s(%s)", t->pick, spki_span_text(source, launch->kernel));
    return spki_printed(
        source, "spk_profile_cuda::kernel_for<%s>([&](auto %s) -> decltype(%s) { return %s; })",
        types, t->pick, call, call);
}

static void write_launch(timing *t, const spki_launch_statement *launch)
{
    spki_source *source = t->source;
    if (!t->shape) {
        spki_require(source, "#include <spkernels/profile.cuh>");
        t->shape = spki_fresh_name(source, "spk_shape");
        t->watch = spki_fresh_name(source, "spk_watch");
        t->pick = spki_fresh_name(source, "spk_pick");
    }
    const char *s = t->shape;
    spki_code code = {.source = source, .origin = launch->kernel.begin->line};
    spki_emit_open(&code, "{");
    spki_emit(&code, "const spk_profile_cuda::shape %s = spk_profile_cuda::shape_of(%s);", s,
              spki_span_text(source, launch->configuration));
    spki_emit(&code, "spk_profile_cuda::watch %s(%s, %s);", t->watch, s, kernel_address(t, launch));
    spki_emit(&code, "%s<<<%s.grid, %s.block, %s.shared, %s.stream>>>(%s);",
              spki_span_text(source, launch->kernel), s, s, s, s,
              spki_span_text(source, launch->arguments));
    spki_emit(&code, "%s.launched();", t->watch);
    spki_emit_close(&code, "}");
    spki_replace(&code, launch->kernel.begin->begin, launch->last->end);
}

/* The launch's own statement starts after the last semicolon, brace or head before its <<<. */
static void time_region(timing *t, spki_span region)
{
    const spki_token *statement = spki_code_from(region.begin), *body = statement;
    for (const spki_token *at = statement; at < region.end; at = spki_code_from(at + 1)) {
        statement = at == body ? at : statement;
        const spki_token *under_head = at == statement ? spki_after_head(at) : NULL;
        spki_launch_statement launch;
        if (under_head) {
            body = under_head;
        } else if (spki_is_among(at, "; { }")) {
            statement = spki_code_from(at + 1);
        } else if (spki_is_among(at, "<<<") && !spki_is_among(at - 1, "operator")) {
            if (spki_read_launch(statement, &launch) && launch.kernel.end == at &&
                !spki_is_replaced(t->source, t->earlier_edits, at->begin)) {
                write_launch(t, &launch);
                at = launch.last - 1;
            } else {
                spki_warning_at(t->source, at,
                                "this launch is not timed: it must be a statement of its own, "
                                "which no other directive rewrites or interrupts");
            }
        }
    }
}

/* A reset destroys the events, so they are read first. */
static void wait_before_resets(const timing *t)
{
    spki_source *source = t->source;
    for (const spki_token *at = spki_code_from(source->tokens); at->kind != TOKEN_END;
         at = spki_code_from(at + 1)) {
        if (!spki_is_among(at, "cudaDeviceReset") || !spki_is_among(at + 1, "(") ||
            !spki_is_among(at + 2, ")") || spki_is_replaced(source, t->earlier_edits, at->begin))
            continue;
        const spki_token *first = at > source->tokens && spki_is_among(at - 1, "::") ? at - 1 : at;
        spki_code code = {.source = source, .origin = at->line};
        spki_emit(&code, "(spk_profile_wait(), cudaDeviceReset())");
        spki_replace(&code, first->begin, at[2].end);
    }
}

void spki_time_launches(spki_source *source, const spki_span regions[], int count,
                        int earlier_edits)
{
    timing t = {.source = source, .earlier_edits = earlier_edits};
    for (int i = 0; i < count; i++)
        time_region(&t, regions[i]);
    if (t.shape)
        wait_before_resets(&t);
}
