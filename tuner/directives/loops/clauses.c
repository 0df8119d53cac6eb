#include "tuner/directives/loops/clauses.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tuner/directives/syntax/words.h"

static const char sharing[] = "private firstprivate lastprivate shared reduction";
static const char dropped[] = "collapse nowait aligned";
static const char kept[] =
    "parallel for do paralleldo simd default schedule num_threads if proc_bind "
    "simdlen copyin";

/* A word, and what follows it in parentheses, or NULL. */
typedef struct {
    const char *word, *argument;
} clause;

/* The length of the text up to one of `stops` outside brackets. */
static int span_to(const char *text, const char *stops)
{
    int length = 0;
    for (int depth = 0; text[length] && (depth > 0 || !strchr(stops, text[length])); length++)
        depth += (strchr("([", text[length]) != NULL) - (strchr(")]", text[length]) != NULL);
    return length;
}

static bool next_clause(spki_source *source, const char **text, clause *next)
{
    const char *at = *text + strspn(*text, " \t,");
    const int length = (int)strcspn(at, " \t,(");
    *next = (clause){.word = spki_printed(source, "%.*s", length, at)};
    at += length + strspn(at + length, " \t");
    if (*at == '(') {
        const int inside = span_to(at + 1, ")");
        next->argument = spki_printed(source, "%.*s", inside, at + 1);
        at += 1 + inside + (at[1 + inside] == ')');
    }
    *text = at;
    return length > 0;
}

/* What follows a line's "omp"; or NULL if it is another kind of directive. */
static const char *clauses_of(const char *line)
{
    const char *omp = strcasestr(line, "omp");
    if (!omp || omp == line || isalnum((unsigned char)omp[-1]) || isalnum((unsigned char)omp[3]))
        return NULL;
    return omp + 3;
}

/* Walks the clauses of all of a loop's OpenMP lines. */
typedef struct {
    spki_source *source;
    const spki_stmt *loop;
    int line;
    const char *rest;
    clause clause;
} walk;

static bool step(walk *w)
{
    while (!w->rest || !next_clause(w->source, &w->rest, &w->clause)) {
        if (w->line == w->loop->directive_count)
            return false;
        w->rest = clauses_of(w->loop->directives[w->line++]);
    }
    return true;
}

/* The names of a list come after any "operator:". */
static const char *names_of(const char *list)
{
    const int length = span_to(list, ":");
    return list[length] ? list + length + 1 : list;
}

static const char *next_name(spki_source *source, const char **list)
{
    const char *name = *list + strspn(*list, " \t,");
    int length = span_to(name, ",");
    *list = name + length;
    while (length > 0 && isspace((unsigned char)name[length - 1]))
        length--;
    return length ? spki_printed(source, "%.*s", length, name) : NULL;
}

static bool shares_data(const spki_source *source, clause c)
{
    return c.argument && spki_listed(source, c.word, sharing);
}

bool spki_openmp_has(spki_source *source, const spki_stmt *loop, const char *word)
{
    for (walk w = {.source = source, .loop = loop}; step(&w);)
        if (strcasecmp(w.clause.word, word) == 0)
            return true;
    return false;
}

bool spki_openmp_lists(spki_source *source, const spki_stmt *loop, const char *word,
                       const char *name)
{
    for (walk w = {.source = source, .loop = loop}; step(&w);) {
        if (!shares_data(source, w.clause) || (word && strcasecmp(w.clause.word, word) != 0))
            continue;
        const char *list = names_of(w.clause.argument);
        for (const char *item = next_name(source, &list); item; item = next_name(source, &list))
            if (spki_same_name(source, item, name))
                return true;
    }
    return false;
}

bool spki_openmp_discards(const spki_nest *nest, const spki_scope *loop, const char *name)
{
    for (; loop; loop = spki_loop_around(loop->parent))
        if (spki_openmp_lists(nest->source, loop->loop, NULL, name))
            return spki_openmp_lists(nest->source, loop->loop, "private", name);
    return false;
}

int spki_openmp_reach(spki_source *source, const spki_stmt *loop)
{
    long reach = 0;
    for (walk w = {.source = source, .loop = loop}; step(&w);) {
        reach = reach > 1 ? reach : 1;
        if (w.clause.argument && strcasecmp(w.clause.word, "collapse") == 0)
            reach = strtol(w.clause.argument, NULL, 10);
    }
    return reach >= 0 && reach < SPKI_MAX_LOOP_DEPTH ? (int)reach : SPKI_MAX_LOOP_DEPTH;
}

static const char *clause_obstacle(spki_source *source, const spki_stmt *loop)
{
    for (int line = 0; line < loop->directive_count; line++)
        if (!clauses_of(loop->directives[line]) && strcasestr(loop->directives[line], "acc "))
            return "this loop has an OpenACC directive";
    for (walk w = {.source = source, .loop = loop}; step(&w);) {
        const char *word = w.clause.word;
        const bool is_collapse = strcasecmp(word, "collapse") == 0;
        if ((!spki_listed(source, word, sharing) && !spki_listed(source, word, dropped) &&
             !spki_listed(source, word, kept)) ||
            (is_collapse &&
             (spki_openmp_has(source, loop, "simd") || !spki_openmp_reach(source, loop))))
            return spki_printed(source, "OpenMP's '%s' on this loop could not be kept", word);
    }
    return NULL;
}

spki_obstacle spki_openmp_obstacle(const spki_nest *nest, const spki_scope *loop)
{
    const char *why = clause_obstacle(nest->source, loop->loop);
    for (int v = 0; !why && v < nest->variable_count; v++) {
        const spki_variable *variable = nest->variables[v];
        if (spki_openmp_lists(nest->source, loop->loop, "firstprivate", variable->name) &&
            spki_find_write(nest, variable, loop->begin, loop->end))
            why = spki_printed(nest->source, "'%s' is firstprivate, and the loop changes it",
                               variable->name);
    }
    return (spki_obstacle){loop->loop->span.begin, why};
}

static const char *edited_list(spki_source *source, const char *argument, spki_openmp_editor *edit,
                               const void *context)
{
    const char *list = names_of(argument), *names = "";
    const int prefix = (int)(list - argument);
    for (const char *item = next_name(source, &list); item; item = next_name(source, &list)) {
        const char *instead = edit(item, context);
        names = spki_printed(source, "%s%s%s", names, *names && *instead ? ", " : "", instead);
    }
    return *names ? spki_printed(source, "%.*s%s", prefix, argument, names) : names;
}

static const char *adapted_line(spki_source *source, const char *rest, spki_openmp_editor *edit,
                                const void *context)
{
    const char *line = spki_is_c(source) ? "#pragma omp" : "!$omp";
    for (clause c; next_clause(source, &rest, &c);) {
        if (edit && shares_data(source, c))
            c.argument = edited_list(source, c.argument, edit, context);
        if (spki_listed(source, c.word, dropped) || (c.argument && !*c.argument))
            continue;
        line = c.argument ? spki_printed(source, "%s %s(%s)", line, c.word, c.argument)
                          : spki_printed(source, "%s %s", line, c.word);
    }
    return line;
}

void spki_openmp_fit(const spki_nest *nest, const spki_scope *model, spki_stmt *loop,
                     spki_openmp_editor *edit, const void *context)
{
    spki_source *source = nest->source;
    const char **lines = model->loop->directives;
    const int count = model->loop->directive_count;
    loop->directives = spki_new(source, (size_t)count + 1, sizeof *lines);
    loop->directive_count = 0;
    for (int line = 0; line < count; line++)
        if (clauses_of(lines[line]))
            loop->directives[loop->directive_count++] =
                adapted_line(source, clauses_of(lines[line]), edit, context);

    /* The loops that a collapse clause covered no longer have private indices of themselves. */
    const int past = model->number + spki_openmp_reach(source, model->loop);
    for (int l = model->number + 1; l < past && l < nest->loop_count; l++)
        if (!nest->loops[l]->loop->type)
            spki_openmp_make_private(source, loop, nest->loops[l]->loop->name);
}

static void add_clause(spki_source *source, spki_stmt *loop, int line, const char *word,
                       const char *name)
{
    loop->directives[line] = spki_printed(source, "%s %s(%s)", loop->directives[line], word, name);
}

void spki_openmp_make_private(spki_source *source, spki_stmt *loop, const char *name)
{
    if (loop->directive_count && !spki_openmp_lists(source, loop, NULL, name))
        add_clause(source, loop, loop->directive_count - 1, "private", name);
}

void spki_openmp_pass_in(spki_source *source, spki_stmt *loop, const char *name)
{
    if (spki_openmp_has(source, loop, "default") && !spki_openmp_lists(source, loop, NULL, name))
        add_clause(source, loop, 0, "shared", name);
}
