#include "tuner/directives/tuning/dialect.h"

#include <stdlib.h>
#include <string.h>

static const char *either(const spki_code *code, const char *c, const char *fortran)
{
    return spki_is_c(code->source) ? c : fortran;
}

void spki_open_local(spki_code *code, const char *names)
{
    spki_emit_open(code, "%s", either(code, "{", "block"));
    if (names && !spki_is_c(code->source))
        spki_emit(code, "use spkernels, only: %s", names);
}

void spki_close_local(spki_code *code)
{
    spki_emit_close(code, "%s", either(code, "}", "end block"));
}

void spki_open_repeat(spki_code *code, const char *condition)
{
    if (!condition)
        spki_emit_open(code, "%s", either(code, "for (;;) {", "do"));
    else if (spki_is_c(code->source))
        spki_emit_open(code, "while (%s) {", condition);
    else
        spki_emit_open(code, "do while (%s /= 0)", condition);
}

void spki_close_repeat(spki_code *code)
{
    spki_emit_close(code, "%s", either(code, "}", "end do"));
}

void spki_open_branch(spki_code *code, bool is_first, const char *condition)
{
    code->depth -= !is_first;
    if (condition)
        spki_emit_open(code, "%sif (%s) %s", is_first ? "" : either(code, "} else ", "else "),
                       condition, either(code, "{", "then"));
    else
        spki_emit_open(code, "%s", either(code, "} else {", "else"));
}

void spki_close_branches(spki_code *code)
{
    spki_emit_close(code, "%s", either(code, "}", "end if"));
}

void spki_open_switch(spki_code *code, const char *value)
{
    spki_emit(code, "%s (%s)%s", either(code, "switch", "select case"), value,
              either(code, " {", ""));
}

void spki_open_case(spki_code *code, int number)
{
    if (number < 0)
        spki_emit_open(code, "%s", either(code, "default: {", "case default"));
    else
        spki_emit_open(code, "case %s%d%s", either(code, "", "("), number,
                       either(code, ": {", ")"));
}

void spki_close_case(spki_code *code, int number)
{
    if (spki_is_c(code->source))
        spki_emit_close(code, "} break;");
    else
        code->depth--;
    if (number < 0)
        spki_emit(code, "%s", either(code, "}", "end select"));
}

void spki_open_escapable(spki_code *code, const char *name)
{
    spki_emit_open(code, "%s%s", either(code, "", name), either(code, "{", ": block"));
}

void spki_close_escapable(spki_code *code, const char *name)
{
    spki_emit_close(code, "%s %s%s", either(code, "}", "end block"), name, either(code, ":;", ""));
}

const char *spki_keep_text(spki_source *source, const char *visit, const char *item,
                           const char *count, bool compared, const char *escape)
{
    if (spki_is_c(source))
        return spki_printed(source, "if (!spk_site_keep(&%s, &%s, %s, sizeof(%s), %d)) goto %s",
                            visit, item, count, item, compared, escape);
    return spki_printed(source,
                        "if (any([spk_site_keep(%s, %s, storage_size(%s) / 8, %d)] == 0)) exit %s",
                        visit, item, item, compared, escape);
}

void spki_emit_declaration(spki_code *code, const char *type, const char *name)
{
    spki_emit(code, "%s %s%s%s", type, either(code, "", ":: "), name, either(code, ";", ""));
}

void spki_emit_assignment(spki_code *code, const char *target, const char *value)
{
    spki_emit(code, "%s = %s%s", target, value, either(code, ";", ""));
}

void spki_emit_call(spki_code *code, const char *procedure, const char *arguments)
{
    spki_emit(code, "%s%s(%s)%s", either(code, "", "call "), procedure, arguments,
              either(code, ";", ""));
}

void spki_declare_site(spki_code *code, const char *site, const char *visit)
{
    spki_open_local(code, "spk_site, spk_visit, spk_site_enter, spk_site_next, spk_site_keep, "
                          "c_int64_t, c_null_char");
    spki_emit_declaration(code, either(code, "static spk_site", "type(spk_site), save"), site);
    spki_emit_declaration(code, either(code, "spk_visit", "type(spk_visit)"), visit);
}

void spki_emit_enter(spki_code *code, const char *site, const char *description, const char *size,
                     const char *safe, const char *visit)
{
    spki_source *source = code->source;
    const char *text = spki_c_string(source, description);
    if (spki_is_c(source))
        spki_emit(code, "spk_site_enter(&%s, %s, (int64_t)(%s), %s, &%s);", site, text, size,
                  safe ? safe : "1", visit);
    else
        spki_emit(code, "call spk_site_enter(%s, %s, int(%s, c_int64_t), %s, %s)", site, text, size,
                  safe ? spki_printed(source, "merge(1, 0, %s)", safe) : "1", visit);
}

void spki_emit_next(spki_code *code, const char *visit)
{
    if (spki_is_c(code->source))
        spki_emit(code, "if (!spk_site_next(&%s)) break;", visit);
    else
        spki_emit(code, "if (spk_site_next(%s) == 0) exit", visit);
}

const char *spki_member(spki_source *source, const char *variable, const char *path)
{
    if (spki_is_c(source))
        return spki_printed(source, "%s.%s", variable, path);
    for (size_t length; *path; path += length + (path[length] == '.')) {
        length = strcspn(path, ".[");
        variable = spki_printed(source, "%s%%%.*s", variable, (int)length, path);
        if (path[length] == '[')
            return spki_printed(source, "%s(%ld)", variable,
                                strtol(path + length + 1, NULL, 10) + 1);
    }
    return variable;
}

const char *spki_c_string(spki_source *source, const char *text)
{
    return spki_printed(source, "%s%s", spki_literal(source, text),
                        spki_is_c(source) ? "" : " // c_null_char");
}

const char *spki_as_double(spki_source *source, const char *value)
{
    return spki_printed(source, "%s(%s)", spki_is_c(source) ? "(double)" : "dble", value);
}

const char *spki_unless(spki_source *source, const char *condition)
{
    return spki_printed(source, "%s%s)", spki_is_c(source) ? "!(" : "merge(0, 1, ", condition);
}

void spki_replace_directive(const spki_code *code, spki_span directive)
{
    spki_replace(code, directive.begin->begin, directive.end[-1].end);
}
