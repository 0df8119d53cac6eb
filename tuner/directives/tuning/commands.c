/* The OAT_ calls and variables: reading them, and writing them as statements. */
#include <string.h>
#include <strings.h>

#include "lib/core/memory.h"
#include "tuner/directives/tuning/dialect.h"

typedef enum { PROCEDURE, VARIABLE, MOMENT, LIST } role;

static const struct {
    const char *name;
    role role;
} NAMES[] = {{"OAT_ATexec", PROCEDURE},
             {"OAT_ATset", PROCEDURE},
             {"OAT_ATdel", PROCEDURE},
             {"OAT_BPset", PROCEDURE},
             {"OAT_STARTTUNESIZE", VARIABLE},
             {"OAT_ENDTUNESIZE", VARIABLE},
             {"OAT_SAMPDIST", VARIABLE},
             {"OAT_DEBUG", VARIABLE},
             {"OAT_NUMPROCS", VARIABLE},
             {"OAT_MAXSAMPITER", VARIABLE},
             {"OAT_ALL", MOMENT},
             {"OAT_INSTALL", MOMENT},
             {"OAT_STATIC", MOMENT},
             {"OAT_DYNAMIC", MOMENT},
             {"OAT_AllRoutines", LIST},
             {"OAT_InstallRoutines", LIST},
             {"OAT_StaticRoutines", LIST},
             {"OAT_DynamicRoutines", LIST}};

/* What follows OAT_, or ABCLibScript's ABCLib_; or NULL. */
static const char *stem_of(const spki_token *token)
{
    const char *bar = token->kind == TOKEN_NAME ? strchr(token->text, '_') : NULL;
    if (!bar || (strncasecmp(token->text, "OAT_", strlen("OAT_")) != 0 &&
                 strncasecmp(token->text, "ABCLib_", strlen("ABCLib_")) != 0))
        return NULL;
    return bar + 1;
}

/* As the header spells it; or NULL. */
static const char *known(const spki_token *token, role wanted)
{
    const char *stem = stem_of(token);
    for (int i = 0; stem && i < SPKI_COUNT(NAMES); i++)
        if (NAMES[i].role == wanted && strcasecmp(stem, NAMES[i].name + strlen("OAT_")) == 0)
            return NAMES[i].name;
    return NULL;
}

static const char *expect_known(spki_cursor *cursor, role wanted)
{
    static const char *const choices[] = {
        "OAT_ATexec, OAT_ATset, OAT_ATdel or OAT_BPset",
        "OAT_STARTTUNESIZE, OAT_ENDTUNESIZE, OAT_SAMPDIST or OAT_DEBUG",
        "OAT_INSTALL, OAT_STATIC, OAT_DYNAMIC or OAT_ALL",
        "OAT_InstallRoutines, OAT_StaticRoutines, OAT_DynamicRoutines or OAT_AllRoutines"};
    const char *name = known(cursor->at, wanted);
    if (!name && stem_of(cursor->at))
        spki_error_at(cursor->source, cursor->at, "%s is not supported here: expected %s",
                      cursor->at->text, choices[wanted]);
    if (!name)
        spki_expected(cursor, choices[wanted]);
    cursor->at++;
    return name;
}

static const char *read_quoted_name(spki_cursor *cursor)
{
    if (cursor->at->kind == TOKEN_STRING)
        return spki_expect_word(cursor, "a name");
    return spki_expect_name(cursor, "a name in quotes")->text;
}

static void read_arguments(spki_cursor *cursor, spki_command *command)
{
    spki_source *source = cursor->source;
    spki_expect(cursor, "(");
    if (strcmp(command->name, "OAT_BPset") == 0) {
        command->size = read_quoted_name(cursor);
    } else if (strcmp(command->name, "OAT_ATdel") == 0) {
        const char *list = expect_known(cursor, LIST);
        spki_expect(cursor, ",");
        command->rest =
            spki_printed(source, "%s, %s", list, spki_literal(source, read_quoted_name(cursor)));
    } else {
        const char *moment = expect_known(cursor, MOMENT);
        const char *list =
            spki_accept(cursor, ",") ? expect_known(cursor, LIST) : "OAT_AllRoutines";
        command->rest = spki_printed(source, "%s, %s", moment, list);
        if (spki_accept(cursor, ","))
            (void)spki_take_until(cursor, NULL);
    }
    spki_expect(cursor, ")");
}

static const char *read_value(spki_cursor *cursor)
{
    spki_expect(cursor, "=");
    const spki_span value = spki_take_until(cursor, ";");
    if (value.begin == value.end)
        spki_expected(cursor, "a value");
    return spki_span_text(cursor->source, value);
}

bool spki_read_command(spki_cursor *cursor, spki_command *command)
{
    const spki_token *opening = cursor->at - 1;
    const bool has_call = spki_accept(cursor, "call");
    if (!has_call && !stem_of(cursor->at))
        return false;
    *command = (spki_command){.is_call = has_call || spki_token_is(cursor->at + 1, "(")};
    command->name = expect_known(cursor, command->is_call ? PROCEDURE : VARIABLE);
    if (command->is_call)
        read_arguments(cursor, command);
    else
        command->rest = read_value(cursor);
    (void)spki_accept(cursor, ";");
    spki_expect_break(cursor);
    command->directive = (spki_span){opening, cursor->at};
    return true;
}

bool spki_read_plain_call(spki_cursor cursor, spki_command *command)
{
    const spki_token *start = cursor.at;
    if (start->kind != TOKEN_NAME || (!spki_is_c(cursor.source) && !spki_accept(&cursor, "call")))
        return false;
    *command = (spki_command){.directive = {start, start + 1},
                              .is_plain = true,
                              .is_call = true,
                              .name = known(cursor.at, PROCEDURE)};
    if (!command->name || !spki_token_is(cursor.at + 1, "("))
        return false;
    cursor.at += 2;
    if (strcmp(command->name, "OAT_BPset") == 0 && cursor.at->kind == TOKEN_STRING)
        command->size = read_quoted_name(&cursor);
    return true;
}

/* For Fortran's use line. */
static const char *names_used(spki_source *source, const spki_command *command, bool arms)
{
    const char *list = spki_printed(source, "%s%s", command->name,
                                    arms ? ", OAT_BPset, spk_site_expect, c_null_char" : "");
    for (int i = 0; command->rest && i < SPKI_COUNT(NAMES); i++) {
        const char *found = strcasestr(command->rest, NAMES[i].name);
        while (found && strchr("Rr", found[strlen(NAMES[i].name)]) && found[strlen(NAMES[i].name)])
            found = strcasestr(found + 1, NAMES[i].name);
        if (found && NAMES[i].name != command->name)
            list = spki_printed(source, "%s, %s", list, NAMES[i].name);
    }
    return list;
}

/* Regions in other files learn the size's name at run time. */
static void announce(spki_code *code, const spki_markup *markup, const char *regions)
{
    spki_source *source = code->source;
    for (int i = 0; i < markup->command_count; i++) {
        const spki_command *c = &markup->commands[i];
        if (c->size && !c->is_plain)
            spki_emit_call(code, "OAT_BPset", spki_literal(source, c->size));
    }
    spki_emit_call(code, "spk_site_expect", spki_c_string(source, regions));
}

/* Whether statements can go just before it. */
static bool stands_alone(const spki_source *source, const spki_token *start)
{
    if (start == source->tokens)
        return false;
    if (!spki_is_c(source))
        return start[-1].kind == TOKEN_BREAK && start[-1].line < start->line;
    return (start[-1].kind == TOKEN_BREAK || spki_token_among(start - 1, "; { }")) &&
           !spki_follows_control(source, start);
}

static void write_command(spki_source *source, const spki_markup *markup,
                          const spki_command *command, const char *regions)
{
    const spki_token *start = command->directive.begin;
    const bool arms = strcmp(command->name, "OAT_ATexec") == 0;
    spki_code code = {.source = source, .origin = start->line};
    if (command->is_plain ? arms && stands_alone(source, start) : !command->size) {
        if (spki_follows_control(source, start))
            spki_error_at(source, start,
                          "this would become the body of the statement before it: put braces "
                          "around that body");
        if (!spki_is_c(source))
            spki_open_local(&code, names_used(source, command, arms));
        if (arms)
            announce(&code, markup, regions);
        if (!command->is_call)
            spki_emit_assignment(&code, command->name, command->rest);
        else if (!command->is_plain)
            spki_emit_call(&code, command->name, command->rest);
        if (!spki_is_c(source))
            spki_close_local(&code);
    }
    if (!command->is_plain)
        spki_replace_directive(&code, command->directive);
    else if (code.count > 0)
        spki_replace(&code, start->begin, start->begin);
}

void spki_write_commands(spki_source *source, const spki_markup *markup, const char *regions)
{
    for (int i = 0; i < markup->command_count; i++)
        write_command(source, markup, &markup->commands[i], regions);
}
