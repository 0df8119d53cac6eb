/* The pass over the tuning directives. */
#include <string.h>

#include "tuner/directives/translate.h"
#include "tuner/directives/tuning/dialect.h"
#include "tuner/directives/tuning/plan.h"

static void remove_part(const spki_code *nothing, const spki_part *part)
{
    if (part->start.begin) {
        spki_replace_directive(nothing, part->start);
        spki_replace_directive(nothing, part->end);
    }
}

/* False if its statements are left as they are. */
static bool translate_region(spki_source *source, const spki_markup *markup,
                             const spki_marked *region)
{
    const spki_code nothing = {.source = source};
    for (int i = 0; i < region->clause_count; i++)
        spki_replace_directive(&nothing, region->clauses[i]);
    spki_plan plan;
    if (spki_plan_region(source, markup, region, &plan)) {
        spki_write_region(source, &plan);
        return true;
    }
    remove_part(&nothing, &region->whole);
    remove_part(&nothing, &region->prepro);
    remove_part(&nothing, &region->postpro);
    for (int i = 0; i < region->sub_count; i++)
        remove_part(&nothing, &region->subs[i]);
    return false;
}

/* The installed OAT.h is Fortran's. ppOpen-AT's for C also brings two system headers and `myid`. */
static void replace_oat_header(spki_source *source)
{
    const spki_token *include = NULL, *rank = NULL;
    for (const spki_token *t = source->tokens; t->kind != TOKEN_END; t = spki_step_over(t)) {
        if (t->kind == TOKEN_PREPROCESSOR && spki_token_is(t + 1, "include") &&
            t[2].kind == TOKEN_STRING && strncmp(t[2].text + 1, "OAT.h", strlen("OAT.h")) == 0)
            include = t;
        if (!rank && t->kind == TOKEN_NAME && strcmp(t->text, "myid") == 0)
            rank = t;
    }
    if (!include)
        return;
    spki_code code = {.source = source, .origin = include->line};
    spki_emit(&code, "#include <math.h>");
    spki_emit(&code, "#include <stdio.h>");
    spki_emit(&code, "#include <spkernels/oat.h>");
    if (rank && rank[-1].kind != TOKEN_NAME &&
        spki_look_up(source, rank + 1, "myid").kind == NAME_UNKNOWN)
        spki_emit(&code, "__attribute__((weak)) int myid;");
    spki_replace_directive(&code, (spki_span){include, spki_step_over(include)});
}

void spki_translate_tuning(spki_source *source)
{
    const spki_markup markup = spki_read_markup(source);
    const char *expected = "";
    for (int i = 0; i < markup.region_count; i++) {
        const spki_marked *region = markup.regions[i];
        if (translate_region(source, &markup, region) && region->moment != SPK_MOMENT_DYNAMIC)
            expected = spki_printed(source, "%s%s%s:%s", expected, *expected ? " " : "",
                                    spki_moment_name(region->moment), region->name);
    }
    spki_write_commands(source, &markup, expected);
    if (spki_is_c(source))
        replace_oat_header(source);
    if (spki_is_c(source) && (markup.names_oat || markup.command_count + markup.region_count > 0))
        spki_require(source, "#include <spkernels/site.h>");
}
