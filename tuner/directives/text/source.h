/* One source file under translation: its text, its tokens, its memory and its messages. */
#ifndef SPKI_DIRECTIVES_SOURCE_H
#define SPKI_DIRECTIVES_SOURCE_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

typedef enum { LANGUAGE_C, LANGUAGE_FREE_FORM, LANGUAGE_FIXED_FORM } spki_language;

/* Comments and continuation marks leave no token. A directive, with its continuation lines, is an
 * opening token, then its words, then a TOKEN_BREAK. */
typedef enum {
    TOKEN_END = 0, /* of the file */
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_SYMBOL, /* an operator or punctuation; Fortran's .and. and the like too */
    TOKEN_LABEL,  /* of a Fortran statement */
    TOKEN_BREAK,  /* ends a directive or a Fortran statement */
    TOKEN_OAT,    /* #pragma oat, !OAT$, !ABCLib$. This and the rest open directives. */
    TOKEN_EXPROF,
    TOKEN_EXEXEC,
    TOKEN_OPENMP,
    TOKEN_PRAGMA,      /* any other, such as #pragma acc or !GCC$ */
    TOKEN_PREPROCESSOR /* the # of any other line, or Fortran's !$ */
} spki_token_kind;

typedef struct {
    spki_token_kind kind;
    const char *text; /* as written, less any continuation inside it */
    int begin, end;   /* bytes of the file. A directive's lines lie from its opening token's `begin`
                       * to its TOKEN_BREAK's `end`, which is before the last newline. */
    int line;
} spki_token;

typedef struct spki_edit spki_edit;
typedef struct spki_block spki_block;
typedef struct spki_index spki_index;

typedef struct {
    const char *path;
    spki_language language;
    const char *text;
    int length;
    const spki_token *tokens; /* up to a TOKEN_END */
    spki_edit *edits;
    spki_index *index; /* of its macros and declarations, once a name has been looked up */
    spki_block *memory;
    FILE *messages;
    jmp_buf *on_error;
} spki_source;

/* Zeroed memory that lasts as long as the source, so that nothing is freed piece by piece. */
void *spki_new(spki_source *source, size_t count, size_t size) __attribute__((returns_nonnull));

/* An array of `count` items with room for one more. Start from NULL and 0. */
void *spki_extend(spki_source *source, void *array, int count, size_t size)
    __attribute__((returns_nonnull));

const char *spki_printed(spki_source *source, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));

/* Each prints "file:line:column: kind: message", the line, and a caret. An error ends the
 * translation by a jump to on_error. */
_Noreturn void spki_error_at(spki_source *source, const spki_token *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void spki_warning_at(spki_source *source, const spki_token *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
