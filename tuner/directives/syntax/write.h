/* What the writers of statements in the two languages share. */
#ifndef SPKI_DIRECTIVES_WRITE_H
#define SPKI_DIRECTIVES_WRITE_H

#include "tuner/directives/syntax/build.h"

void spki_write_c(spki_code *code, spki_body body);
void spki_write_fortran(spki_code *code, spki_body body);

/* Makes the lines that follow map to the statement's. */
void spki_map_to(spki_code *code, const spki_stmt *stmt);

/* Writes the user's tokens again, line by line. */
void spki_write_span(spki_code *code, spki_span span);

/* The text of the directive that `opening` opens, on one line. */
const char *spki_directive_text(spki_source *source, const spki_token *opening);

/* The lone `if` in an else branch, or NULL. */
const spki_stmt *spki_else_if(const spki_stmt *stmt);

#endif
