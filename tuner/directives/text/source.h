/* One source file under translation: its text, its tokens, its memory and its messages. */
#ifndef SPKI_DIRECTIVES_SOURCE_H
#define SPKI_DIRECTIVES_SOURCE_H

#include <dirent.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "spkernels/status.h"

/* Past these, a translation is refused. */
enum { SPKI_MAX_SOURCE_MIB = 16, SPKI_MAX_MEMORY_MIB = 1024, SPKI_MAX_GENERATED_LINES = 1000000 };

/* Of the other files that it reads, in all. Those past it are left unread. */
enum { SPKI_MAX_OTHERS_MIB = 8 };

typedef enum { LANGUAGE_C, LANGUAGE_FREE_FORM, LANGUAGE_FIXED_FORM } spki_language;

/* Comments and continuation marks leave no token. A directive, with its continuation lines, is an
 * opening token, then its words, then a TOKEN_BREAK. The text of the first is "#pragma omp",
 * "!$omp" (for C$omp too), "#pragma", "#" or the like. What #if 0 leaves out has no tokens.
 *
 * Fortran's (/ and /) are two tokens each. Blanks separate tokens in fixed form too. A statement
 * that a preprocessor line interrupts comes in pieces, with the continuation mark as an "&". */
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

/* The caller sets the first group, and zeroes the rest. */
typedef struct {
    const char *path;
    spki_language language;
    int columns;                /* of fixed form, or 0 if the user did not say */
    bool no_markers;            /* leave out the lines that map the output to the user's file */
    const char *const *folders; /* in which to look for other files */
    int folder_count;
    const char *depfile; /* where to name those that were read, for Make; or NULL */
    FILE *messages;      /* or NULL */
    jmp_buf *on_error;

    const char *text; /* with no byte-order mark, and a bare newline at the end of every line */
    int length;
    int *line_begin, line_count; /* line n is the bytes [line_begin[n - 1], line_begin[n]) */
    const spki_token *tokens;    /* up to a TOKEN_END */
    int token_count;             /* that one included */

    spki_edit *edits;
    int edit_count, generated_lines;
    const char **required;
    int required_count;

    spki_index *index;   /* of its macros and declarations, once a name has been looked up */
    const char **others; /* the paths of the files that it has read */
    int other_count;
    DIR *scanned_folder; /* these two are open during a search, which an error may end */
    FILE *scanned_file;

    spki_block *memory;
    size_t memory_used;
    int warnings;
    spk_status failure; /* after a jump to on_error */
} spki_source;

static inline bool spki_is_c(const spki_source *source)
{
    return source->language == LANGUAGE_C;
}

/* The spki_language that a file's suffix tells, or -1. */
int spki_language_of(const char *path);

/* Takes a copy of the file's bytes, and reads its tokens. */
void spki_source_load(spki_source *source, const char *bytes, size_t count);
void spki_source_release(spki_source *source);

/* The number of the line that holds a byte, from 1. */
int spki_line_of(const spki_source *source, int offset);

/* Zeroed memory that lasts as long as the source, so that nothing is freed piece by piece. */
void *spki_new(spki_source *source, size_t count, size_t size) __attribute__((returns_nonnull));

/* An array of `count` items with room for one more. Start from NULL and 0. */
void *spki_extend(spki_source *source, void *array, int count, size_t size)
    __attribute__((returns_nonnull));

const char *spki_printed(spki_source *source, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));
const char *spki_vprinted(spki_source *source, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0), returns_nonnull));

/* Each prints "file:line:column: kind: message", the line, and a caret. An error ends the
 * translation by a jump to on_error. */
_Noreturn void spki_error_at(spki_source *source, const spki_token *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void spki_warning_at(spki_source *source, const spki_token *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Ends the translation likewise, for a cause that has no place in the file. The caller has set the
 * message: spki_give_up(source, SPKI_FAIL(...)). */
_Noreturn void spki_give_up(spki_source *source, spk_status status);

#endif
