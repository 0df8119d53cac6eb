/* What is known of a name: its declaration in scope, or Fortran's implicit rules. C headers are
 * read only for macros, and another file may not be at hand, so a name may be unknown. */
#ifndef SPKI_DIRECTIVES_NAMES_H
#define SPKI_DIRECTIVES_NAMES_H

#include "tuner/directives/text/source.h"

typedef enum {
    NAME_UNKNOWN = 0,
    NAME_CONSTANT, /* an enumerator, a macro that hides no variable, or a Fortran parameter */
    NAME_SCALAR,
    NAME_ARRAY,
    NAME_POINTER,       /* in C; an array parameter is one too */
    NAME_PURE_FUNCTION, /* changes nothing, and reads nothing but its arguments */
    NAME_FUNCTION
} spki_name_kind;

typedef struct {
    spki_name_kind kind;
    const char *type; /* of the scalar or an element, less const, fit to declare another; or NULL */
    bool is_integer, is_unsigned;
    int rank;          /* subscripts down to an element */
    bool row_pointers; /* some subscript after the first follows a pointer, as in double **a */
    bool assumed_size; /* Fortran's a(*) */
    bool is_allocatable, is_optional, is_derived; /* in Fortran; the last is of its type */
    bool is_local;     /* automatic or a dummy argument, in the enclosing function */
    bool is_read_only; /* const, or intent(in) */
    bool is_volatile;
    /* Another name may reach its storage. In C: a pointer without restrict, a variable that is not
     * local, or one whose address is taken. In Fortran: a pointer, a target, an associate name or
     * a member of an equivalence. In both: a structure, and whatever is unknown. */
    bool may_alias;
} spki_name;

spki_name spki_look_up(spki_source *source, const spki_token *at, const char *name);

bool spki_may_be_unread_macro(spki_source *source, const spki_token *at, const char *name);

/* The name of a Fortran module or include file that is not at hand, or NULL if all are. */
const char *spki_unread_file(spki_source *source);

/* From <math.h>, or a Fortran intrinsic. */
bool spki_is_standard_function(const spki_source *source, const char *name);

/* A name like `stem` that the file does not use, and that no earlier call gave. */
const char *spki_fresh_name(spki_source *source, const char *stem);

#endif
