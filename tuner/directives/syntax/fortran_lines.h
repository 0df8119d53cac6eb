/* What Fortran says in one statement, of which read_fortran.c makes constructs. */
#ifndef SPKI_DIRECTIVES_FORTRAN_LINES_H
#define SPKI_DIRECTIVES_FORTRAN_LINES_H

#include "tuner/directives/syntax/read.h"

/* A cursor at the keyword of the line, or at its end if it is an assignment. */
spki_cursor spki_keyword_of(const spki_reader *r, const spki_token *line);

/* Moves to the next line, and gets stuck if this one has more. */
void spki_finish_line(spki_reader *r);

const spki_expr *spki_read_condition(spki_reader *r);

/* What follows `do` and its label. */
void spki_read_control(spki_reader *r, spki_stmt *stmt);

/* `loop_name` is that of the nearest loop, or NULL. */
void spki_add_action(spki_reader *r, const spki_token *loop_name, spki_body *body);

/* From the end of the word `block`. */
void spki_read_block_declarations(spki_reader *r, spki_body *body);

#endif
