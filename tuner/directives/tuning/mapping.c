#include "tuner/directives/tuning/mapping.h"

#include "tuner/directives/loops/exposure.h"

/* An array's part in a mapping, as text. */
typedef struct {
    const char *section, *condition, *first, *last;
} piece;

/* C's lower:length, or Fortran's lower:upper. `lower` is NULL if there is none. */
typedef struct {
    const char *lower, *rest;
} extent;

static const spki_datum *datum_with_extents(const spki_source *source, const spki_marked *region,
                                            const char *name)
{
    for (int i = 0; i < region->datum_count; i++)
        if (region->data[i].rank > 0 && spki_same_name(source, region->data[i].name->text, name))
            return &region->data[i];
    return NULL;
}

static extent read_extent(spki_source *source, spki_span span)
{
    const spki_token *colon = span.begin;
    while (colon < span.end && !spki_token_among(colon, ": ?"))
        colon++;
    if (colon == span.end || spki_token_is(colon, "?"))
        return (extent){NULL, spki_span_text(source, span)};
    return (extent){colon > span.begin ? spki_span_text(source, (spki_span){span.begin, colon})
                                       : NULL,
                    spki_span_text(source, (spki_span){colon + 1, span.end})};
}

/* Along the slowest subscript: rows go whole. A flat array has all the clause's extents in one. */
static extent slowest_extent(spki_source *source, const spki_datum *datum, int rank)
{
    if (rank > 1 || datum->rank == 1)
        return read_extent(source, datum->extents[spki_is_c(source) ? 0 : datum->rank - 1]);
    const char *product = spki_is_c(source) ? "1LL" : "1";
    for (int i = 0; i < datum->rank; i++)
        product =
            spki_printed(source, "%s * (%s)", product, read_extent(source, datum->extents[i]).rest);
    return (extent){NULL, product};
}

/* A pointer that the nest uses only under a condition may be null. */
static piece c_piece(spki_source *source, const spki_variable *array, const spki_datum *datum,
                     int rank)
{
    const char *name = array->name;
    if (!datum)
        return (piece){name, NULL, name, name};
    const extent e = slowest_extent(source, datum, rank);
    const char *lower = e.lower ? e.lower : "0";
    return (piece){spki_printed(source, "%s[%s:%s]", name, lower, e.rest),
                   array->declared.kind == NAME_POINTER
                       ? spki_printed(source, "%s && (%s) > 0", name, e.rest)
                       : spki_printed(source, "(%s) > 0", e.rest),
                   spki_printed(source, "%s[%s]", name, lower),
                   spki_printed(source, "%s[(%s) + (%s) - 1]", name, lower, e.rest)};
}

/* `datum` is NULL unless the array is of assumed size, or unknown. */
static piece fortran_piece(spki_source *source, const spki_variable *array, const spki_datum *datum,
                           int rank)
{
    const char *name = array->name;
    const char *colons = "", *first = "", *last = "";
    for (int d = 1; d < rank; d++) {
        colons = spki_printed(source, "%s:, ", colons);
        first = spki_printed(source, "%slbound(%s, %d), ", first, name, d);
        last = spki_printed(source, "%subound(%s, %d), ", last, name, d);
    }
    extent e = datum ? slowest_extent(source, datum, rank)
                     : (extent){NULL, spki_printed(source, "ubound(%s, %d)", name, rank)};
    if (!e.lower)
        e.lower = spki_printed(source, "lbound(%s, %d)", name, rank);
    const char *section =
        datum ? spki_printed(source, "%s(%s%s:%s)", name, colons, e.lower, e.rest) : name;
    return (piece){
        section,
        array->declared.assumed_size
            ? spki_printed(source, "size(%s) > 0", section)
            : spki_printed(source, "size(%s) > 0 .and. is_contiguous(%s)", section, name),
        spki_printed(source, "%s(%s%s)", name, first, e.lower),
        spki_printed(source, "%s(%s%s)", name, last, e.rest)};
}

/* As if written, since even arrays that are only read may not overlap in part on a device. */
static void add_end(const spki_nest *nest, spki_mapping *m, int array, const char *element)
{
    spki_source *source = nest->source;
    const spki_token *at = m->footprint->at;
    spki_stmt *call = spki_stmt_of(source, at, STMT_EXPRESSION);
    call->value = spki_literal_expr(
        source, at,
        spki_printed(source,
                     spki_is_c(source)
                         ? "spk_footprint_add(%s, %d, 1, &%s, (int)sizeof(%s))"
                         : "call spk_footprint_add(%s, %d, 1, %s, storage_size(%s) / 8)",
                     m->footprint->text, array, element, element));
    spki_append(source, &m->ends, call);
}

static void add_piece(const spki_nest *nest, spki_mapping *m, const spki_variable *array, piece p)
{
    spki_source *source = nest->source;
    m->clauses = spki_printed(source, "%s %s(%s)", m->clauses,
                              array->is_written ? "copy" : "copyin", p.section);
    if (p.condition)
        m->condition = spki_printed(source, "%s %s %s", m->condition,
                                    spki_is_c(source) ? "&&" : ".and.", p.condition);
    add_end(nest, m, array->number, p.first);
    if (p.last != p.first)
        add_end(nest, m, array->number, p.last);
}

/* Whether a Fortran array may be absent or unallocated, so that even its size cannot be asked. */
static bool may_not_exist(const spki_nest *nest, const spki_variable *array)
{
    for (const spki_event *e = nest->events; e < nest->events + nest->event_count; e++)
        if (e->variable == array && !spki_is_conditional(e->scope, NULL))
            return false;
    const spki_name *declared = &array->declared;
    return declared->is_optional || declared->is_allocatable || declared->may_alias;
}

static spki_obstacle map_array(const spki_marked *region, const spki_nest *nest, spki_mapping *m,
                               const spki_event *use)
{
    spki_source *source = nest->source;
    const spki_variable *array = use->variable;
    const spki_datum *datum = datum_with_extents(source, region, array->name);
    const bool is_c = spki_is_c(source),
               is_declared = array->declared.kind == NAME_ARRAY && !array->declared.assumed_size;
    if (spki_has_rows(use))
        return (spki_obstacle){
            use->at,
            spki_printed(source, "the rows of '%s' may lie apart; make it one array", array->name)};
    if (!is_c && may_not_exist(nest, array))
        return (spki_obstacle){
            use->at,
            spki_printed(source, "'%s' is used only under a condition, and may have no storage",
                         array->name)};
    if (!is_c && !is_declared && datum && use->rank > 1 && datum->rank != use->rank)
        return (spki_obstacle){
            datum->name,
            spki_printed(source, "'%s' needs an extent for each subscript", array->name)};
    if (!datum && !is_declared)
        return (spki_obstacle){
            use->at,
            spki_printed(source,
                         "the extent of '%s' is not known; give it as in parameter (%s %s%s)",
                         array->name, array->is_written ? "inout" : "in", array->name,
                         is_c ? "[n]" : "(n)")};
    add_piece(nest, m, array,
              is_c ? c_piece(source, array, datum, use->rank)
                   : fortran_piece(source, array, is_declared ? NULL : datum, use->rank));
    return (spki_obstacle){0};
}

spki_obstacle spki_map_arrays(const spki_marked *region, const spki_nest *nest, spki_mapping *m)
{
    spki_source *source = nest->source;
    const spki_token *at = nest->loops[0]->loop->span.begin;
    *m = (spki_mapping){"", spki_is_c(source) ? "1" : ".true.",
                        .footprint = spki_name_expr(source, at, spki_fresh_name(source, "mapped"))};
    bool *is_mapped = spki_new(source, (size_t)nest->variable_count, sizeof(bool));
    for (const spki_event *e = nest->events; e < nest->events + nest->event_count; e++) {
        const spki_variable *v = e->variable;
        if (!v || !v->is_array || v->declared.kind == NAME_CONSTANT || is_mapped[v->number])
            continue;
        is_mapped[v->number] = true;
        const spki_obstacle obstacle = map_array(region, nest, m, e);
        if (obstacle.why)
            return obstacle;
    }
    return (spki_obstacle){at, m->ends.count ? NULL : "the nest uses no array"};
}
