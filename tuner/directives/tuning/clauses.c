/* Reading the clauses of a region. */
#include <string.h>

#include "tuner/directives/tuning/region.h"

/* An integer, or arithmetic on integers and the file's macros. */
static int read_constant(spki_cursor *cursor, const char *stop)
{
    const spki_cursor start = *cursor;
    const spki_span span = spki_take_until(cursor, stop);
    long value = 0;
    if (span.begin == span.end || !spki_integer_value(spki_read_expr(cursor->source, span), &value))
        spki_expected(&start, stop && !spki_token_is(cursor->at, stop) && span.end - span.begin > 1
                                  ? spki_printed(cursor->source, "an integer, and then '%s'", stop)
                                  : "an integer");
    return (int)value;
}

static spki_varied *varied_named(spki_cursor *cursor, const spki_marked *region)
{
    const spki_token *name = spki_expect_name(cursor, "a variable's name");
    for (int i = 0; i < region->varied_count; i++) {
        if (!spki_same_name(cursor->source, region->varied[i].name->text, name->text))
            continue;
        if (region->varied[i].step != 0)
            spki_error_at(cursor->source, name, "%s is varied twice", name->text);
        region->varied[i].step = -1;
        return &region->varied[i];
    }
    spki_error_at(cursor->source, name, "%s is not among the names on the region's first line",
                  name->text);
}

static void read_varied(spki_cursor *cursor, spki_marked *region)
{
    spki_varied *named[SPK_MAX_PARAMETERS];
    int count = 0;
    const bool bracketed = spki_accept(cursor, "(");
    do {
        spki_varied *one = varied_named(cursor, region);
        named[count++] = one;
    } while (spki_accept(cursor, ","));
    if (bracketed)
        spki_expect(cursor, ")");
    const spki_token *at = cursor->at;
    spki_expect(cursor, "from");
    const int first = read_constant(cursor, "to");
    spki_expect(cursor, "to");
    const int last = read_constant(cursor, "step");
    const int step = spki_accept(cursor, "step") ? read_constant(cursor, NULL) : 1;
    if (step < 1 || last < first)
        spki_error_at(cursor->source, at, "there are no values from %d up to %d in steps of %d",
                      first, last, step);
    if (((long)last - first) / step >= SPK_MAX_VALUES)
        spki_error_at(cursor->source, at, "a parameter has at most %d values", SPK_MAX_VALUES);
    if (region->kind == KIND_UNROLL && first < 1)
        spki_error_at(cursor->source, at + 1, "a depth of unrolling is 1 or more");
    for (int i = 0; i < count; i++)
        *named[i] = (spki_varied){named[i]->name, first, last, step};
}

static void read_extents(spki_cursor *cursor, spki_datum *datum)
{
    while (spki_token_among(cursor->at, "[ (")) {
        const char *closing = spki_token_is(cursor->at++, "[") ? "]" : ")";
        do {
            const spki_span extent = spki_take_until(cursor, ",");
            if (extent.begin == extent.end)
                spki_expected(cursor, "an extent");
            datum->extents =
                spki_extend(cursor->source, datum->extents, datum->rank, sizeof extent);
            datum->extents[datum->rank++] = extent;
        } while (spki_accept(cursor, ","));
        spki_expect(cursor, closing);
    }
}

static void read_datum(spki_cursor *cursor, spki_marked *region, const spki_token *role)
{
    spki_datum datum = {.name = spki_expect_name(cursor, "a variable's name"),
                        .written = spki_token_among(role, "out inout")};
    read_extents(cursor, &datum);
    if (spki_token_is(role, "bp") && !region->size)
        region->size = datum.name;
    else if (spki_token_is(role, "bp"))
        spki_warning_at(cursor->source, datum.name,
                        "results are kept by %s alone, the first basic parameter",
                        region->size->text);
    region->data = spki_extend(cursor->source, region->data, region->datum_count, sizeof datum);
    region->data[region->datum_count++] = datum;
}

/* A role holds until the next, as in (in a, b, out c). */
static void read_parameter(spki_cursor *cursor, spki_marked *region)
{
    const spki_token *role = NULL;
    spki_expect(cursor, "(");
    do {
        if (spki_token_among(cursor->at, "in out inout bp") && cursor->at[1].kind == TOKEN_NAME)
            role = cursor->at++;
        if (!role)
            spki_expected(cursor, "in, out, inout or bp, and a name");
        read_datum(cursor, region, role);
    } while (spki_accept(cursor, ","));
    spki_expect(cursor, ")");
}

static const char *read_samples(spki_cursor *cursor)
{
    const char *list = "";
    int count = 0, past = -1;
    spki_expect(cursor, "(");
    do {
        const spki_token *at = cursor->at;
        const int first = spki_expect_integer(cursor, "a value to sample");
        const int last =
            spki_accept(cursor, "-") ? spki_expect_integer(cursor, "a value to sample") : first;
        if (first <= past || last < first)
            spki_error_at(cursor->source, at, "samples must rise, as in (1-5, 8, 16)");
        if (last - first >= SPK_MAX_VALUES - count)
            spki_error_at(cursor->source, at, "there are at most %d samples", SPK_MAX_VALUES);
        list =
            spki_printed(cursor->source, "%s%s%d:%d", list, count ? "," : " samples=", first, last);
        count += last - first + 1;
        past = last;
    } while (spki_accept(cursor, ","));
    spki_expect(cursor, ")");
    return list;
}

static void read_fitting(spki_cursor *cursor, spki_marked *region)
{
    if (spki_accept(cursor, "dspline") || spki_accept(cursor, "d - spline")) {
        region->search = "dspline";
    } else if (spki_accept(cursor, "auto")) {
        region->search = "auto";
    } else if (spki_accept(cursor, "least - squares") || spki_accept(cursor, "least_squares")) {
        const spki_token *at = cursor->at;
        const int order = spki_expect_integer(cursor, "the polynomial's order");
        if (order < 1)
            spki_error_at(cursor->source, at, "the order must be 1 or more");
        const bool sampled = spki_accept(cursor, "sampled") && !spki_accept(cursor, "auto");
        region->search = spki_printed(cursor->source, "least-squares order=%d%s", order,
                                      sampled ? read_samples(cursor) : "");
    } else if (spki_token_is(cursor->at, "user")) {
        spki_error_at(cursor->source, cursor->at,
                      "fitting user-defined is not supported: use dspline or least-squares");
    } else {
        spki_expected(cursor, "dspline, least-squares or auto");
    }
}

/* It goes on to the next directive line while it is unfinished, or if that starts with an operator.
 */
static spki_span read_estimate(spki_cursor *cursor)
{
    spki_span span = {0};
    for (int depth = 0;; cursor->at += 2) {
        for (; cursor->at->kind != TOKEN_BREAK && cursor->at->kind != TOKEN_END; cursor->at++) {
            depth += spki_token_is(cursor->at, "(") - spki_token_is(cursor->at, ")");
            span = (spki_span){span.begin ? span.begin : cursor->at, cursor->at + 1};
        }
        const bool unfinished =
            !span.begin || depth != 0 ||
            (span.end[-1].kind == TOKEN_SYMBOL && !spki_token_among(span.end - 1, ") ]"));
        const spki_token *next = cursor->at->kind == TOKEN_BREAK && cursor->at[1].kind == TOKEN_OAT
                                     ? cursor->at + 2
                                     : NULL;
        if (unfinished && (!next || (spki_token_among(next, "select install static dynamic") &&
                                     next[1].kind == TOKEN_NAME)))
            spki_expected(cursor,
                          span.begin ? "the rest of the estimate" : "an estimate of the cost");
        if (!unfinished && (!next || next->kind != TOKEN_SYMBOL))
            return span;
    }
}

static spki_span read_bracketed(spki_cursor *cursor)
{
    spki_expect(cursor, "(");
    const spki_span span = spki_take_until(cursor, NULL);
    if (span.begin == span.end)
        spki_expected(cursor, "an expression");
    spki_expect(cursor, ")");
    return span;
}

static void read_criteria(spki_cursor *cursor, spki_marked *region)
{
    do {
        const spki_token *at = cursor->at;
        if (!spki_token_among(at, "min condition"))
            spki_expected(cursor, "estimated, min or condition");
        spki_span *criterion =
            spki_token_is(cursor->at++, "min") ? &region->minimum : &region->condition;
        if (criterion->begin)
            spki_error_at(cursor->source, at, "a region has one %s at most", at->text);
        *criterion = read_bracketed(cursor);
    } while (spki_accept(cursor, ".and.") || spki_accept(cursor, ". and .") ||
             spki_accept(cursor, "&&") || spki_accept(cursor, "and"));
    if (spki_token_among(cursor->at, ".or. || ."))
        spki_error_at(cursor->source, cursor->at,
                      "only .and. is supported between min and condition");
}

static void read_according(spki_cursor *cursor, spki_marked *region, spki_part *part)
{
    const spki_token *at = cursor->at;
    if (spki_accept(cursor, "estimated")) {
        if (region->kind != KIND_VARIABLE &&
            (region->kind != KIND_SELECT || part == &region->whole))
            spki_error_at(cursor->source, at,
                          "an estimate belongs in a select sub region, or in a variable region");
        if (part->estimate.begin)
            spki_error_at(cursor->source, at, "there is an estimate already, on line %d",
                          part->estimate.begin->line);
        part->estimate = read_estimate(cursor);
    } else {
        read_criteria(cursor, region);
    }
    const bool estimated =
        part->estimate.begin || (region->sub_count > 0 && region->subs[0].estimate.begin);
    if (estimated && (region->minimum.begin || region->condition.begin))
        spki_error_at(cursor->source, at,
                      "a region is judged by estimates, or by min and condition, not by both");
}

static void read_name(spki_cursor *cursor, spki_marked *region, spki_part *part)
{
    if (part->name)
        spki_error_at(cursor->source, cursor->at, "this is already named %s", part->name->text);
    part->name = spki_expect_name(cursor, "a name");
    const char *text = part->name->text;
    if (text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")])
        spki_error_at(cursor->source, part->name,
                      "a name is made of ASCII letters, digits and underscores");
    if (part == &region->whole)
        region->name = spki_printed(cursor->source, "%.*s", SPKI_LONGEST_NAME, text);
}

static void read_allocate(spki_cursor *cursor, spki_marked *region)
{
    spki_expect(cursor, "(");
    if (spki_accept(cursor, "gpu"))
        region->allocation = ALLOCATE_GPU;
    else if (spki_accept(cursor, "auto"))
        region->allocation = ALLOCATE_AUTO;
    else if (!spki_accept(cursor, "cpu"))
        spki_expected(cursor, "cpu, gpu or auto");
    spki_expect(cursor, ")");
}

/* The loop transformations read these for themselves. */
static void pass_split_mark(spki_cursor *cursor, const spki_marked *region)
{
    if (region->kind != KIND_FUSION_SPLIT && region->kind != KIND_FUSION)
        spki_error_at(cursor->source, cursor->at, "%s belongs in a LoopFusionSplit region",
                      cursor->at->text);
    (void)spki_take_until(cursor, NULL);
}

static void pass_rotation(spki_cursor *cursor, spki_marked *region)
{
    if (!region->asks_rotation)
        spki_warning_at(cursor->source, cursor->at,
                        "RotationOrder adds no candidates: the statements keep their order");
    region->asks_rotation = true;
    (void)spki_take_until(cursor, NULL);
}

bool spki_read_clause(spki_cursor *cursor, spki_marked *region, spki_part *part)
{
    if (spki_accept(cursor, "name"))
        read_name(cursor, region, part);
    else if (spki_accept(cursor, "varied"))
        read_varied(cursor, region);
    else if (spki_accept(cursor, "parameter"))
        read_parameter(cursor, region);
    else if (spki_accept(cursor, "fitting"))
        read_fitting(cursor, region);
    else if (spki_accept(cursor, "according"))
        read_according(cursor, region, part);
    else if (spki_accept(cursor, "allocate"))
        read_allocate(cursor, region);
    else if (spki_accept(cursor, "number"))
        (void)spki_expect_integer(cursor, "the region's number");
    else if (spki_accept(cursor, "debug"))
        region->trace = read_bracketed(cursor).begin != NULL;
    else if (spki_token_among(cursor->at, "SplitPoint SplitPointCopyDef SplitPointCopyInsert"))
        pass_split_mark(cursor, region);
    else if (spki_token_is(cursor->at, "RotationOrder"))
        pass_rotation(cursor, region);
    else if (spki_token_among(cursor->at, "replace target GWV List"))
        spki_error_at(cursor->source, cursor->at, "%s is not supported", cursor->at->text);
    else
        return false;
    spki_expect_break(cursor);
    return true;
}
