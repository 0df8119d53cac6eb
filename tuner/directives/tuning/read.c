/* Finding the regions of a file, and their parts. */
#include <string.h>
#include <strings.h>

#include "tuner/directives/tuning/region.h"

enum { DEEPEST = 16, MOST_SUBS = 64 };

static const char *const KINDS[] = {"unroll",     "variable",        "select",
                                    "LoopFusion", "LoopFusionSplit", "define"};

typedef struct {
    spki_source *source;
    spki_markup markup;
    int depth;
    spki_marked *open[DEEPEST];
    spki_part *part[DEEPEST]; /* the open part of each */

    const spki_token *procedure; /* where the present one begins */
    int first_in_procedure;      /* of the regions */
    int nesting;                 /* of C's braces, or of Fortran's interface blocks */
} reader;

const char *spki_moment_name(spk_moment moment)
{
    static const char *const names[] = {"install", "static", "dynamic"};
    return names[moment];
}

int spki_count_name(const spki_source *source, spki_span span, const char *name)
{
    int count = 0;
    for (const spki_token *t = span.begin; t < span.end;
         t = t->kind == TOKEN_OAT ? spki_step_over(t) : t + 1)
        count += t->kind == TOKEN_NAME && spki_same_name(source, t->text, name) &&
                 !(t > source->tokens && spki_token_among(t - 1, spki_is_c(source) ? ". ->" : "%"));
    return count;
}

/* Takes "region start" or "region end", and the end of the line. True for a start. */
static bool read_edge(spki_cursor *cursor)
{
    spki_expect(cursor, "region");
    const bool starts = spki_accept(cursor, "start");
    if (!starts && !spki_accept(cursor, "end"))
        spki_expected(cursor, "'start' or 'end'");
    spki_expect_break(cursor);
    return starts;
}

static void read_heading(spki_cursor *cursor, spki_marked *region)
{
    for (region->kind = 0; !spki_accept(cursor, KINDS[region->kind]); region->kind++)
        if (region->kind == KIND_DEFINE)
            spki_expected(cursor,
                          "unroll, variable, select, LoopFusion, LoopFusionSplit or define");
    if (!spki_accept(cursor, "("))
        return;
    do {
        const spki_token *name = spki_expect_name(cursor, "a variable's name");
        for (int i = 0; i < region->varied_count; i++)
            if (spki_same_name(cursor->source, region->varied[i].name->text, name->text))
                spki_error_at(cursor->source, name, "%s is named twice", name->text);
        if (region->varied_count == SPK_MAX_PARAMETERS)
            spki_error_at(cursor->source, name, "a region has at most %d parameters",
                          SPK_MAX_PARAMETERS);
        region->varied = spki_extend(cursor->source, region->varied, region->varied_count,
                                     sizeof *region->varied);
        region->varied[region->varied_count++] = (spki_varied){.name = name};
    } while (spki_accept(cursor, ","));
    spki_expect(cursor, ")");
}

static void open_region(reader *r, const spki_marked *heading, spki_span directive)
{
    if (r->depth == DEEPEST)
        spki_error_at(r->source, directive.begin, "regions nest at most %d deep", DEEPEST);
    if (spki_is_c(r->source) && r->nesting == 0)
        spki_error_at(r->source, directive.begin, "a region must be inside a function");
    for (int i = 0; i < r->depth; i++) {
        spki_marked *outer = r->open[i];
        if (outer->kind != KIND_SELECT && outer->kind != KIND_VARIABLE &&
            outer->kind != KIND_DEFINE)
            spki_error_at(r->source, directive.begin,
                          "only select and variable regions may hold others, and the %s region of "
                          "line %d has not ended",
                          KINDS[outer->kind], outer->whole.start.begin->line);
        outer->holds_choices |= heading->kind == KIND_SELECT || heading->kind == KIND_VARIABLE;
    }
    spki_marked *region = spki_new(r->source, 1, sizeof *region);
    *region = *heading;
    region->whole.start = directive;
    spki_markup *m = &r->markup;
    m->regions = (spki_marked **)spki_extend(r->source, (void *)m->regions, m->region_count,
                                             sizeof(spki_marked *));
    m->regions[m->region_count++] = region;
    region->name = spki_printed(r->source, "region%d", m->region_count);
    r->open[r->depth] = region;
    r->part[r->depth++] = &region->whole;
}

static void check_complete(spki_source *source, const spki_marked *region)
{
    const spki_token *at = region->whole.start.begin;
    const bool varies = region->kind == KIND_UNROLL || region->kind == KIND_VARIABLE;
    if (varies && region->varied_count == 0)
        spki_error_at(source, at, "expected the variables' names, as in %s (i) region start",
                      KINDS[region->kind]);
    for (int i = 0; varies && i < region->varied_count; i++)
        if (region->varied[i].step == 0)
            spki_error_at(source, region->varied[i].name,
                          "expected a clause such as varied (%s) from 1 to 8",
                          region->varied[i].name->text);
    if (region->kind == KIND_SELECT && region->sub_count == 0)
        spki_error_at(source, at, "expected a 'select sub region start' in this region");
    for (int i = 1; i < region->sub_count; i++)
        if (!region->subs[i].estimate.begin != !region->subs[0].estimate.begin)
            spki_error_at(source, region->subs[i].start.begin,
                          "'according estimated' must be in every sub region, or in none");
}

static void close_region(reader *r, const spki_marked *heading, spki_span directive)
{
    if (r->depth == 0)
        spki_error_at(r->source, directive.begin, "this ends a region that has not started");
    spki_marked *region = r->open[--r->depth];
    if (r->part[r->depth] != &region->whole)
        spki_error_at(r->source, directive.begin, "expected the end of the sub region of line %d",
                      r->part[r->depth]->start.begin->line);
    if (heading->moment != region->moment || heading->kind != region->kind)
        spki_error_at(
            r->source, directive.begin, "expected '%s %s region end', for the region of line %d",
            spki_moment_name(region->moment), KINDS[region->kind], region->whole.start.begin->line);
    region->whole.end = directive;
    check_complete(r->source, region);
}

static bool read_region_edge(reader *r, spki_cursor *cursor)
{
    const spki_token *opening = cursor->at - 1;
    spki_marked heading = {0};
    for (; !spki_accept(cursor, spki_moment_name(heading.moment)); heading.moment++)
        if (heading.moment == SPK_MOMENT_DYNAMIC)
            return false;
    read_heading(cursor, &heading);
    if (read_edge(cursor))
        open_region(r, &heading, (spki_span){opening, cursor->at});
    else
        close_region(r, &heading, (spki_span){opening, cursor->at});
    return true;
}

static spki_part *new_part(spki_source *source, spki_marked *region, const spki_token *word)
{
    if (!spki_token_is(word, "select")) {
        spki_part *part = spki_token_is(word, "prepro") ? &region->prepro : &region->postpro;
        if (part->start.begin)
            spki_error_at(source, word, "a region has one %s at most", word->text);
        return part;
    }
    if (region->kind != KIND_SELECT)
        spki_error_at(source, word, "only a select region has these, and this one is %s",
                      KINDS[region->kind]);
    if (region->sub_count == MOST_SUBS)
        spki_error_at(source, word, "a region has at most %d sub regions", MOST_SUBS);
    region->subs = spki_extend(source, region->subs, region->sub_count, sizeof *region->subs);
    region->subs[region->sub_count] = (spki_part){0};
    return &region->subs[region->sub_count++];
}

static bool read_part_edge(reader *r, spki_cursor *cursor)
{
    const spki_token *word = cursor->at;
    if (!spki_token_among(word, "select prepro postpro"))
        return false;
    cursor->at++;
    (void)spki_accept(cursor, "sub");
    const bool starts = read_edge(cursor);
    spki_marked *region = r->open[r->depth - 1];
    spki_part **part = &r->part[r->depth - 1];
    if (*part != &region->whole && (starts || !spki_token_is(word, (*part)->start.begin[1].text)))
        spki_error_at(r->source, word, "expected the end of the sub region of line %d",
                      (*part)->start.begin->line);
    if (*part == &region->whole && !starts)
        spki_error_at(r->source, word, "this ends a sub region that has not started");
    if (starts) {
        *part = new_part(r->source, region, word);
        (*part)->start = (spki_span){word - 1, cursor->at};
    } else {
        (*part)->end = (spki_span){word - 1, cursor->at};
        *part = &region->whole;
    }
    return true;
}

static void add_command(reader *r, const spki_command *command)
{
    spki_markup *m = &r->markup;
    m->commands = spki_extend(r->source, m->commands, m->command_count, sizeof *command);
    m->commands[m->command_count++] = *command;
}

static const spki_token *read_directive(reader *r, const spki_token *opening)
{
    spki_cursor cursor = {r->source, opening + 1};
    spki_command command;
    if (read_region_edge(r, &cursor))
        return cursor.at;
    if (spki_read_command(&cursor, &command)) {
        if (spki_is_c(r->source) && r->nesting == 0 && !command.size)
            spki_error_at(r->source, opening, "this must be inside a function");
        add_command(r, &command);
        return cursor.at;
    }
    if (r->depth == 0)
        spki_expected(&cursor,
                      "install, static, dynamic, call or an OAT_ variable, outside a region");
    if (read_part_edge(r, &cursor))
        return cursor.at;
    spki_marked *region = r->open[r->depth - 1];
    if (!spki_read_clause(&cursor, region, r->part[r->depth - 1]))
        spki_expected(&cursor, "a clause (name, varied, parameter, debug, fitting, according, "
                               "allocate, number), a sub region, or the region's end");
    region->clauses =
        spki_extend(r->source, region->clauses, region->clause_count, sizeof(spki_span));
    region->clauses[region->clause_count++] = (spki_span){opening, cursor.at};
    return cursor.at;
}

static bool ends_c_function(reader *r, const spki_token *t)
{
    r->nesting += spki_token_is(t, "{") - (r->nesting > 0 && spki_token_is(t, "}"));
    return r->nesting == 0 && spki_token_among(t, "} ;");
}

static bool ends_fortran_procedure(reader *r, const spki_token *t)
{
    if (t->kind != TOKEN_NAME ||
        (t > r->source->tokens && t[-1].kind != TOKEN_BREAK && t[-1].kind != TOKEN_LABEL) ||
        spki_token_among(t + 1, "= ( %"))
        return false;
    const bool is_end = spki_token_is(t, "end");
    r->nesting += spki_token_among(t, "interface abstract");
    r->nesting -= spki_token_is(t, "endinterface") || (is_end && spki_token_is(t + 1, "interface"));
    return r->nesting == 0 &&
           (spki_token_among(t, "contains endsubroutine endfunction endprogram endprocedure") ||
            (is_end && (t[1].kind == TOKEN_BREAK ||
                        spki_token_among(t + 1, "subroutine function program procedure"))));
}

static void end_procedure(reader *r, const spki_token *last)
{
    if (r->depth > 0)
        spki_error_at(r->source, r->part[r->depth - 1]->start.begin,
                      "this region has no end in its procedure");
    for (; r->first_in_procedure < r->markup.region_count; r->first_in_procedure++)
        r->markup.regions[r->first_in_procedure]->procedure = (spki_span){r->procedure, last};
    r->procedure = last;
}

spki_markup spki_read_markup(spki_source *source)
{
    reader r = {.source = source, .procedure = source->tokens};
    const spki_token *t = source->tokens;
    while (t->kind != TOKEN_END) {
        if (t->kind == TOKEN_OAT) {
            t = read_directive(&r, t);
            continue;
        }
        spki_command command;
        r.markup.names_oat |=
            t->kind == TOKEN_NAME && strncmp(t->text, "OAT_", strlen("OAT_")) == 0;
        if (spki_read_plain_call((spki_cursor){source, t}, &command))
            add_command(&r, &command);
        if (spki_is_c(source) ? ends_c_function(&r, t) : ends_fortran_procedure(&r, t))
            end_procedure(&r, t);
        t = spki_step_over(t);
    }
    end_procedure(&r, t);
    return r.markup;
}
