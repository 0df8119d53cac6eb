/* The index of a file's macros, scopes and declarations, made once, for look-ups. */
#ifndef SPKI_DIRECTIVES_INDEX_H
#define SPKI_DIRECTIVES_INDEX_H

#include "tuner/directives/syntax/names.h"
#include "tuner/directives/syntax/words.h"

typedef struct spki_scope spki_scope;
typedef struct spki_symbol spki_symbol;
typedef struct spki_slot spki_slot;

/* All that one scope says of one name. Fortran may say it in several statements, or merely use it.
 */
struct spki_symbol {
    const char *text;
    spki_name name;
    spki_symbol *next; /* in its scope */
    int from;          /* the byte from which it is visible */
    bool is_declared, is_typed, is_defined;
    bool is_type;       /* a typedef */
    bool is_arithmetic; /* as opposed to a structure, a string, or a header's type */
    bool is_saved, is_public, is_private;
    bool is_used, is_applied; /* in a Fortran statement; and with parentheses after it */
    bool is_variable;         /* assigned to, or used without parentheses */
    spki_scope *renamed_from; /* the module whose entity of this name comes in by another */
    spki_scope *module;       /* from which it comes, by the name `remote` */
    const char *remote;
    bool is_from_library; /* such as omp_lib, which is not read */
};

/* How much of a Fortran scope's names come from modules and include files that are not at hand. */
typedef enum { OPEN_TO_NONE, OPEN_TO_LIBRARIES, OPEN_TO_ALL } spki_openness;

struct spki_scope {
    spki_scope *parent;
    spki_scope *procedure; /* or program or module, in which it lies, if any; perhaps itself */
    spki_symbol *symbols;
    spki_symbol *function; /* whose body it is */
    int depth;
    const spki_token *until; /* the end of a C `for` */
    bool is_impure;

    bool is_module, is_interface, is_private, saves_all, has_equivalence, has_actions;
    spki_openness openness;
    spki_scope *ancestor; /* the module of a submodule, if it is at hand */
    spki_scope **used;
    int used_count;
    long visit;                    /* the latest look-up that came through it */
    const spki_name *implicit[26]; /* by first letter */
};

typedef struct {
    int from;
    spki_scope *scope;
} spki_mark;

/* A Fortran file whose lines are being indexed. */
typedef struct spki_reading {
    const spki_source *file;
    const struct spki_reading *outer; /* the one that names it */
} spki_reading;

struct spki_index {
    spki_source *source;
    const spki_token *tokens; /* with macros expanded */
    spki_slot **slots;
    size_t slot_count, entry_count;
    spki_mark *marks; /* in the order of the file */
    int mark_count;
    spki_scope *scope; /* the one being read */
    long visits;

    const spki_reading *reading;
    size_t bytes_of_others;
    int folders_scanned;    /* for modules */
    const char *unread;     /* the first of Fortran's modules and include files that is */
    bool has_unread_header; /* which may define macros */

    /* Their addresses name tables. */
    char words, stems, macros, modules, bindings, files, headers, homes, restated;
};

spki_index *spki_index_of(spki_source *source);

/* One hash table serves as many, each named by an address. A new entry is `size` zero bytes. */
void *spki_find(const spki_index *index, const void *table, const char *name);
void *spki_enter(spki_index *index, const void *table, const char *name, size_t size);

/* Makes `scope` the one that holds from a token on. */
void spki_move_to(spki_index *index, const spki_token *from, spki_scope *scope);
spki_scope *spki_open_scope(spki_index *index, const spki_token *from);
spki_scope *spki_scope_at(const spki_index *index, const spki_token *at);
spki_symbol *spki_symbol_in(spki_index *index, spki_scope *scope, const char *name);

bool spki_is_standard_constant(const spki_source *source, const char *name);

/* Of C's library. Such a macro uses none of the program's variables but its arguments. */
bool spki_is_standard_header(const spki_source *source, const char *name);
bool spki_may_be_standard_macro(const spki_source *source, const char *name);

void spki_index_c(spki_index *index);
void spki_index_fortran(spki_index *index);

spki_symbol *spki_c_symbol(const spki_index *index, const spki_token *at, const char *name);
spki_name spki_fortran_name(spki_index *index, spki_scope *scope, const char *name);

#endif
