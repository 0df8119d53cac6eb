/* The code that tells the library what a rehearsal will overwrite. */
#include <string.h>

#include "tuner/directives/tuning/dialect.h"
#include "tuner/directives/tuning/effects.h"

typedef struct {
    spki_source *source;
    const spki_marked *region;
    const spki_effects *effects;
    const char *visit, *escape;
} surveyor;

static const spki_datum *datum_named(const spki_source *source, const spki_marked *region,
                                     const char *name)
{
    const spki_datum *found = NULL;
    for (int i = 0; name && i < region->datum_count; i++)
        if (spki_same_name(source, region->data[i].name->text, name) && !(found && found->written))
            found = &region->data[i];
    return found;
}

static bool names_results(const spki_marked *region)
{
    for (int i = 0; i < region->datum_count; i++)
        if (region->data[i].written)
            return true;
    return false;
}

static spki_name declaration_of(spki_source *source, const spki_marked *region, const char *name)
{
    return spki_look_up(source, region->whole.start.end, name);
}

static bool is_real(spki_name name)
{
    return name.type && !name.is_integer && !name.is_derived && !strcasestr(name.type, "complex") &&
           !strstr(name.type, "struct") &&
           (strcasestr(name.type, "double") || strcasestr(name.type, "float") ||
            strcasestr(name.type, "real"));
}

static bool is_compared(const surveyor *s, const char *base)
{
    const spki_datum *datum = datum_named(s->source, s->region, base);
    if (!base || (names_results(s->region) && !(datum && datum->written)))
        return false;
    const spki_name name = declaration_of(s->source, s->region, base);
    const bool is_scratch =
        name.is_local && name.kind == NAME_ARRAY &&
        spki_count_name(s->source, s->region->procedure, base) <=
            1 + spki_count_name(s->source, spki_inside(&s->region->whole), base);
    return is_real(name) && name.kind != NAME_SCALAR && !is_scratch;
}

static bool has_known_extent(spki_source *source, const spki_marked *region,
                             const spki_datum *datum)
{
    const spki_name name = declaration_of(source, region, datum->name->text);
    if (name.row_pointers)
        return false;
    if (datum->rank > 0)
        return name.kind != NAME_SCALAR;
    const bool is_plain =
        name.is_integer || is_real(name) ||
        (name.type && (strcasestr(name.type, "complex") || strcasestr(name.type, "logical")));
    return is_plain &&
           (name.kind == NAME_SCALAR || (name.kind == NAME_ARRAY && !name.assumed_size));
}

/* A scalar that the region assigns is; what a pointer leads to is not. */
static bool is_put_back(const spki_source *source, const spki_effects *effects, const char *name)
{
    for (int i = 0; i < effects->scalar_count; i++)
        if (spki_same_name(source, effects->scalars[i].name, name))
            return effects->scalars[i].is_written &&
                   effects->scalars[i].declared.kind == NAME_SCALAR;
    return false;
}

/* What the `parameter` clause lacks, in words; or NULL. */
static const char *gap_in_clause(spki_source *source, const spki_marked *region,
                                 const spki_effects *effects)
{
    if (!names_results(region))
        return "what it writes";
    for (int i = 0; i < region->datum_count; i++)
        if (region->data[i].written && !has_known_extent(source, region, &region->data[i]))
            return spki_printed(source, "the extent of %s", region->data[i].name->text);
    for (int i = 0; i < effects->store_count; i++) {
        const spki_store *store = &effects->stores[i];
        const spki_datum *datum = datum_named(source, region, store->base);
        if (store->scalar < 0 && !(datum && datum->written))
            return spki_printed(source, "that it writes %s",
                                store->base ? store->base : "through a pointer");
    }
    for (int i = 0; i < effects->passed_count; i++)
        if (!datum_named(source, region, effects->passed[i]) &&
            !is_put_back(source, effects, effects->passed[i]))
            return spki_printed(source, "whether %s is in or out", effects->passed[i]);
    return NULL;
}

bool spki_can_survey(spki_source *source, const spki_marked *region, const spki_effects *effects)
{
    const char *gap = effects->unseen ? gap_in_clause(source, region, effects) : NULL;
    if (gap)
        spki_warning_at(source, effects->unseen,
                        "what this writes cannot be seen, so region %s will be tuned across the "
                        "program's real calls, one candidate a call. "
                        "To rehearse it instead, say %s, as in parameter (in a, out %s)",
                        region->name, gap, spki_is_c(source) ? "x[n]" : "x(n)");
    return !gap;
}

static bool has_colon(spki_span span)
{
    for (const spki_token *t = span.begin; t < span.end; t++)
        if (spki_token_is(t, ":"))
            return true;
    return false;
}

static const char *keep_fortran_datum(const surveyor *s, const spki_datum *datum)
{
    const char *item = datum->name->text;
    for (int i = 0; i < datum->rank; i++)
        item = spki_printed(s->source, "%s%s%s%s%s", item, i == 0 ? "(" : ", ",
                            has_colon(datum->extents[i]) ? "" : ":",
                            spki_span_text(s->source, datum->extents[i]),
                            i == datum->rank - 1 ? ")" : "");
    return spki_keep_text(s->source, s->visit, item, NULL, is_compared(s, datum->name->text),
                          s->escape);
}

/* The rows of a declared array have their own length, whatever the clause says of them. */
static const char *keep_c_datum(const surveyor *s, const spki_datum *datum)
{
    spki_source *source = s->source;
    const char *name = datum->name->text, *item = name, *count = "1";
    const int rank = declaration_of(source, s->region, name).rank;
    for (int i = 0; i < rank || (i == 0 && datum->rank > 0); i++)
        item = spki_printed(source, "%s[0]", item);
    if (datum->rank > 0 ? rank > 1 : rank > 0)
        count = spki_printed(source, "(int64_t)(sizeof(%s%s) / sizeof(%s))", name,
                             datum->rank > 0 ? "[0]" : "", item);
    for (int i = 0; i < datum->rank && (i == 0 || rank <= 1); i++) {
        spki_span extent = datum->extents[i];
        if (spki_token_is(extent.begin, "0") && spki_token_is(extent.begin + 1, ":"))
            extent.begin += 2;
        count = spki_printed(source, "%s * (int64_t)(%s)", count, spki_span_text(source, extent));
    }
    return spki_keep_text(source, s->visit, item, count, is_compared(s, name), s->escape);
}

static void append_text(const surveyor *s, spki_body *body, const spki_token *at, const char *text)
{
    spki_stmt *stmt = spki_stmt_of(s->source, at, STMT_EXPRESSION);
    stmt->value = spki_literal_expr(s->source, at, text);
    spki_append(s->source, body, stmt);
}

static bool is_kept(const spki_effects *effects, const spki_store *store)
{
    return store->scalar < 0 || effects->scalars[store->scalar].saving == SCALAR_BY_ADDRESS;
}

static void append_keep(const surveyor *s, spki_body *body, const spki_store *store)
{
    const bool compared =
        store->scalar < 0 && store->target->kind != EXPR_MEMBER && is_compared(s, store->base);
    append_text(s, body, store->target->at,
                spki_keep_text(s->source, s->visit, spki_expr_text(s->source, store->target), "1",
                               compared, s->escape));
}

static spki_body described(const surveyor *s)
{
    spki_body body = {0};
    for (int i = 0; i < s->region->datum_count; i++) {
        const spki_datum *datum = &s->region->data[i];
        if (datum->written)
            append_text(s, &body, datum->name,
                        spki_is_c(s->source) ? keep_c_datum(s, datum)
                                             : keep_fortran_datum(s, datum));
    }
    for (int i = 0; i < s->effects->store_count; i++)
        if (s->effects->stores[i].scalar >= 0 && is_kept(s->effects, &s->effects->stores[i]))
            append_keep(s, &body, &s->effects->stores[i]);
    return body;
}

static spki_body surveyed(const surveyor *s, spki_body body)
{
    spki_body copy = {0};
    for (int i = 0; i < body.count; i++) {
        const spki_stmt *stmt = body.stmt[i];
        if (stmt->kind == STMT_DIRECTIVE)
            continue;
        for (int j = 0; j < s->effects->store_count; j++)
            if (s->effects->stores[j].stmt == stmt && is_kept(s->effects, &s->effects->stores[j]))
                append_keep(s, &copy, &s->effects->stores[j]);
        spki_stmt *serial = spki_copy_stmt(s->source, stmt);
        serial->directive_count = 0;
        serial->body = surveyed(s, stmt->body);
        serial->otherwise = surveyed(s, stmt->otherwise);
        spki_append(s->source, &copy, serial);
    }
    return copy;
}

/* What OpenMP would have made private must not change the program's own variable. */
static void declare_private(spki_code *code, const spki_effects *effects)
{
    for (int i = 0; effects->has_openmp && i < effects->scalar_count; i++) {
        const spki_scalar *s = &effects->scalars[i];
        if (s->is_written && s->is_read && s->saving == SCALAR_LEFT &&
            s->declared.kind == NAME_SCALAR && s->declared.type)
            spki_emit_declaration(code, s->declared.type, s->name);
    }
}

bool spki_survey_runs(const spki_effects *effects)
{
    for (int i = 0; !effects->unseen && i < effects->store_count; i++)
        if (is_kept(effects, &effects->stores[i]))
            return true;
    return false;
}

void spki_write_survey(spki_code *code, const spki_marked *region, const spki_effects *effects,
                       spki_body body, const char *visit)
{
    const surveyor s = {code->source, region, effects, visit,
                        spki_fresh_name(code->source, "oat_survey")};
    const int origin = code->origin;
    spki_open_escapable(code, s.escape);
    if (!effects->unseen)
        declare_private(code, effects);
    spki_write_body(code, effects->unseen ? described(&s) : surveyed(&s, body));
    code->origin = origin;
    spki_close_escapable(code, s.escape);
}
