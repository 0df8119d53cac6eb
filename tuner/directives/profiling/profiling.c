/* #pragma exprof. docs/profiling.md describes each directive. */
#include <string.h>

#include "spkernels/profile.h"
#include "tuner/directives/profiling/choice.h"
#include "tuner/directives/profiling/metrics.h"
#include "tuner/directives/profiling/timing.h"
#include "tuner/directives/syntax/names.h"
#include "tuner/directives/translate.h"

typedef enum { BEGIN, END, GETVAL, ALERT } verb;

typedef struct {
    const spki_token *at;
    verb verb;
    const char *region, *file, *metric;
    const char *variable, *relation, *threshold;
    bool is_inside; /* its own region */
} directive;

typedef struct {
    spki_source *source;
    directive *all;
    spki_span *outermost; /* regions */
    int count, depth, counter_count, outermost_count;
    directive open[SPK_PROFILE_MAX_DEPTH];
    const char *counters[SPK_PROFILE_MAX_COUNTERS];
} profiling;

static const char *expect_variable(spki_cursor *cursor)
{
    const spki_token *first = cursor->at;
    (void)spki_accept(cursor, "*");
    const spki_token *name = spki_expect_name(cursor, "a variable");
    for (;;) {
        if (spki_accept(cursor, "[")) {
            (void)spki_take_until(cursor, NULL);
            spki_expect(cursor, "]");
        } else if (spki_accept(cursor, ".") || spki_accept(cursor, "->")) {
            (void)spki_expect_name(cursor, "a member");
        } else {
            break;
        }
    }
    const spki_name known = spki_look_up(cursor->source, first, name->text);
    if (cursor->at == first + 1 && known.kind != NAME_UNKNOWN &&
        (known.kind != NAME_SCALAR || known.is_read_only))
        spki_error_at(cursor->source, name, "expected a variable that can take a number");
    return spki_span_text(cursor->source, (spki_span){first, cursor->at});
}

/* "> 0.5", in quotes or parentheses or neither, and perhaps with the metric's name again first. */
static void expect_condition(spki_cursor *cursor, const spki_token *metric, directive *d)
{
    spki_source *source = cursor->source;
    const spki_cursor start = *cursor;
    const char *text;
    if (cursor->at->kind == TOKEN_STRING) {
        text = spki_expect_word(cursor, "a condition");
    } else {
        const bool is_enclosed = spki_accept(cursor, "(");
        text = spki_span_text(source, spki_take_until(cursor, NULL));
        if (is_enclosed)
            spki_expect(cursor, ")");
    }
    text += strspn(text, " ");
    if (strncmp(text, metric->text, strlen(metric->text)) == 0)
        text += strlen(metric->text);
    text += strspn(text, " ");
    const int length = (int)strspn(text, "<>=!");
    d->relation = spki_printed(source, "%.*s", length, text);
    d->threshold = text + length + strspn(text + length, " ");
    const spki_token relation = {.kind = TOKEN_SYMBOL, .text = d->relation};
    if (!spki_is_among(&relation, "< <= > >= == !=") || !*d->threshold || strstr(text, "&&") ||
        strstr(text, "||"))
        spki_expected(&start, "one comparison, such as \"> 0.5\"");
}

static void note_metric(profiling *p, spki_cursor *cursor, directive *d)
{
    const spki_token *at = cursor->at;
    d->metric = spki_expect_metric(cursor);
    bool is_new = spki_is_counter(d->metric);
    for (int i = 0; i < p->counter_count; i++)
        is_new &= strcmp(p->counters[i], d->metric) != 0;
    if (is_new && p->counter_count == SPK_PROFILE_MAX_COUNTERS)
        spki_error_at(p->source, at, "a profile has at most %d counters", SPK_PROFILE_MAX_COUNTERS);
    if (is_new)
        p->counters[p->counter_count++] = d->metric;
}

static void match(profiling *p, directive *d)
{
    for (int i = 0; i < p->depth; i++)
        d->is_inside |= strcmp(p->open[i].region, d->region) == 0;
    if (d->verb == BEGIN) {
        if (p->depth == SPK_PROFILE_MAX_DEPTH)
            spki_error_at(p->source, d->at, "regions nest at most %d deep", SPK_PROFILE_MAX_DEPTH);
        p->open[p->depth++] = *d;
    } else if (d->verb == END) {
        if (p->depth == 0)
            spki_error_at(p->source, d->at, "the end of \"%s\" has no begin", d->region);
        const directive *inner = &p->open[--p->depth];
        if (strcmp(inner->region, d->region) != 0)
            spki_error_at(p->source, d->at + 2,
                          "expected the end of \"%s\", which begins on line %d", inner->region,
                          inner->at->line);
        spki_check_region(p->source, inner->at, d->at);
        if (p->depth > 0)
            return;
        p->outermost =
            spki_extend(p->source, p->outermost, p->outermost_count, sizeof *p->outermost);
        p->outermost[p->outermost_count++] = (spki_span){inner->at, d->at};
    }
}

static void read_directive(profiling *p, const spki_token *at)
{
    static const char *const verbs[] = {"begin", "end", "getval", "alert"};
    spki_cursor cursor = {p->source, at + 1};
    directive d = {.at = at};
    while (!spki_accept(&cursor, verbs[d.verb]))
        if (d.verb++ == ALERT)
            spki_expected(&cursor, "begin, end, getval, alert or exec");
    d.region = spki_expect_word(&cursor, "a region's name");
    if (!*d.region || strlen(d.region) > SPK_PROFILE_MAX_NAME)
        spki_error_at(p->source, at + 2, "a region's name has 1 to %d bytes", SPK_PROFILE_MAX_NAME);
    if (d.verb == BEGIN && cursor.at->kind != TOKEN_BREAK)
        d.file = spki_expect_word(&cursor, "a file's name");
    if (d.verb == GETVAL)
        d.variable = expect_variable(&cursor);
    const spki_token *metric = cursor.at;
    if (d.verb == GETVAL || d.verb == ALERT)
        note_metric(p, &cursor, &d);
    if (d.verb == ALERT)
        expect_condition(&cursor, metric, &d);
    spki_expect_break(&cursor);
    match(p, &d);
    p->all = spki_extend(p->source, p->all, p->count, sizeof *p->all);
    p->all[p->count++] = d;
}

/* Another file, or the library, may have the region. */
static void warn_of_stranger(const profiling *p, const directive *d)
{
    const char *slash = strrchr(d->region, '/'), *name = slash ? slash + 1 : d->region;
    for (const directive *b = p->all; b < p->all + p->count; b++)
        if (b->verb == BEGIN && (strcmp(b->region, name) == 0 || strcmp(b->region, d->region) == 0))
            return;
    if (strncmp(name, "spk_", 4) != 0 && strncmp(name, "iccg_", 5) != 0)
        spki_warning_at(p->source, d->at + 2, "no region \"%s\" begins in this file", d->region);
}

/* Whichever directive runs first starts all the file's counters, so that none misses a call. */
static void emit_start(const profiling *p, const directive *d, spki_code *code)
{
    spki_source *source = p->source;
    const char *counters = "";
    for (int i = 0; i < p->counter_count; i++)
        counters = spki_printed(source, "%s%s%s", counters, i > 0 ? "," : "", p->counters[i]);
    const char *done = spki_fresh_name(source, "spk_prepared");
    spki_emit(code, "static int %s;", done);
    spki_emit(code, "spk_profile_prepare(&%s, %s, %s, %s);", done, spki_literal(source, counters),
              spki_literal(source, d->file ? d->file : ""),
              spki_literal(source, d->verb == BEGIN ? d->region : ""));
}

static void write_directive(const profiling *p, const directive *d)
{
    spki_source *source = p->source;
    spki_code code = {.source = source, .origin = d->at->line};
    const char *region = spki_literal(source, d->region), *v = d->variable;
    if (d->verb == END) {
        spki_emit(&code, "spk_profile_end(%s);", region);
    } else {
        spki_emit_open(&code, "{");
        emit_start(p, d, &code);
        if (d->verb == BEGIN)
            spki_emit(&code, "spk_profile_begin(%s);", region);
        else if (d->verb == GETVAL)
            spki_emit(&code,
                      "%s = spk_profile_value(%s, %s, spk_element_of(__typeof__(%s)), sizeof %s);",
                      v, region, spki_literal(source, d->metric), v, v);
        else
            spki_emit(&code, "spk_profile_alert(%s, %s, \"%s\", %s, 0, 0);", region,
                      spki_literal(source, d->metric), d->relation, d->threshold);
        if (d->verb == ALERT && !d->is_inside)
            spki_emit(&code, "spk_profile_test_alerts(%s);", region);
        spki_emit_close(&code, "}");
    }
    if (d->metric)
        warn_of_stranger(p, d);
    spki_replace(&code, d->at->begin, spki_directive_end(d->at)->end);
}

void spki_translate_profiling(spki_source *source)
{
    profiling p = {.source = source};
    const int earlier_edits = source->edit_count;
    bool *chosen = spki_new(source, (size_t)source->token_count, sizeof *chosen);
    for (spki_directive_walk walk = {.source = source}; spki_walk_to(&walk, TOKEN_EXPROF);) {
        if (source->language != LANGUAGE_C)
            spki_error_at(source, walk.directive,
                          "exprof directives are for C; in Fortran, use spkernels and call "
                          "spk_profile_begin, spk_profile_end and spk_profile_get");
        spki_check_place(&walk);
        if (spki_token_is(walk.directive + 1, "exec"))
            spki_translate_choice(&walk, chosen);
        else
            read_directive(&p, walk.directive);
    }
    if (p.depth > 0)
        spki_error_at(source, p.open[p.depth - 1].at, "the region \"%s\" has no end",
                      p.open[p.depth - 1].region);
    if (p.count > 0)
        spki_require(source, "#include <spkernels/profile.h>");
    for (int i = 0; i < p.count; i++)
        write_directive(&p, &p.all[i]);
    spki_time_launches(source, p.outermost, p.outermost_count, earlier_edits);
}
