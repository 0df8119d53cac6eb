/* The statements that go around a region, in either language. Expressions come as text. */
#ifndef SPKI_DIRECTIVES_DIALECT_H
#define SPKI_DIRECTIVES_DIALECT_H

#include "tuner/directives/tuning/region.h"

/* `names` are those that Fortran takes from the module, or NULL. */
void spki_open_local(spki_code *code, const char *names);
void spki_close_local(spki_code *code);

/* A loop that runs while `condition` is not zero, or for ever if that is NULL. */
void spki_open_repeat(spki_code *code, const char *condition);
void spki_close_repeat(spki_code *code);

/* The first branch of an `if`, a later one, or with no condition the last. */
void spki_open_branch(spki_code *code, bool is_first, const char *condition);
void spki_close_branches(spki_code *code);

/* The cases of a switch. The default, whose number is negative, is the last, and closing it ends
 * the switch. */
void spki_open_switch(spki_code *code, const char *value);
void spki_open_case(spki_code *code, int number);
void spki_close_case(spki_code *code, int number);

/* A scope that a failed keep leaves, by its name. */
void spki_open_escapable(spki_code *code, const char *name);
void spki_close_escapable(spki_code *code, const char *name);

/* A statement, less C's semicolon, that keeps `count` items from `item` on, or escapes. Fortran's
 * item may be an array, and has no count. */
const char *spki_keep_text(spki_source *source, const char *visit, const char *item,
                           const char *count, bool compared, const char *escape);

void spki_emit_declaration(spki_code *code, const char *type, const char *name);
void spki_emit_assignment(spki_code *code, const char *target, const char *value);
void spki_emit_call(spki_code *code, const char *procedure, const char *arguments);

/* Declares the site and the visit; and enters. `safe` is a logical variable, or NULL. */
void spki_declare_site(spki_code *code, const char *site, const char *visit);
void spki_emit_enter(spki_code *code, const char *site, const char *description, const char *size,
                     const char *safe, const char *visit);

/* Leaves the loop around it, unless more tuning follows. */
void spki_emit_next(spki_code *code, const char *visit);

/* `path` is spelt as in C, as in "run.value[0]". */
const char *spki_member(spki_source *source, const char *variable, const char *path);

/* Expressions: a string with its NUL, a double, and an int that is 1 if the condition fails. */
const char *spki_c_string(spki_source *source, const char *text);
const char *spki_as_double(spki_source *source, const char *value);
const char *spki_unless(spki_source *source, const char *condition);

void spki_replace_directive(const spki_code *code, spki_span directive);

#endif
