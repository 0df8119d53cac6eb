/* What a nest does, as a list of events in the order of one pass through it. */
#ifndef SPKI_DIRECTIVES_NEST_H
#define SPKI_DIRECTIVES_NEST_H

#include "tuner/directives/loops/polynomial.h"
#include "tuner/directives/syntax/build.h"

enum { SPKI_MAX_LOOP_DEPTH = 16, SPKI_MAX_RANK = 15, SPKI_MAX_EVENTS = 4000 };

/* A body: the nest's own, a loop's, a branch or a block. */
typedef struct spki_scope spki_scope;
struct spki_scope {
    spki_scope *parent;
    bool is_branch;
    int begin, end; /* its events */

    /* The rest is for counted loops. */
    const spki_stmt *loop;
    const spki_stmt
        *resolved;     /* the loop, with temporaries in its bounds replaced by their values */
    int number, depth; /* among the nest's loops; 0 for an outermost one */
    int header;        /* its bounds' events lie from here to `begin` */
    bool is_innermost;
};

/* In C a pointer is two of these: a scalar, and the array that it points to. */
typedef struct {
    const char *name; /* or the text of a member, such as grid->u */
    spki_name declared;
    int number;
    bool is_array, is_written, is_used;
    bool is_index;           /* of some loop */
    const spki_scope *scope; /* if the nest declares it */
    const spki_expr *value;  /* of a temporary, during the survey */
} spki_variable;

typedef enum {
    EVENT_READ,
    EVENT_WRITE,
    EVENT_MARK,         /* a line that concerns splitting */
    EVENT_PINS_ORDER,   /* nothing may run in another order */
    EVENT_PINS_LOOPS,   /* nor may the loops around it change */
    EVENT_PINS_THE_TEXT /* nor may the nest be copied */
} spki_event_kind;

/* One part of a subscript. A flat one, such as i * n + j, has several. */
typedef struct {
    int subscript;
    const spki_polynomial *stride; /* NULL unless the running program must check it */
    const spki_polynomial *position;
} spki_axis;

typedef struct {
    spki_event_kind kind;
    const spki_token *at;
    const spki_scope *scope;
    int segment; /* events of one segment have no loop's start or end between them */

    const char *reason;    /* of one that pins */
    const spki_stmt *mark; /* of an EVENT_MARK */

    spki_variable *variable;   /* of a read or a write */
    const spki_expr *expr;     /* as written */
    const spki_expr *resolved; /* with temporaries replaced by their values */
    const spki_expr *root;     /* the array itself */
    bool sets_index;           /* the write that a loop's header makes */
    int rank, axis_count;
    const spki_expr **subscript;    /* resolved */
    const spki_polynomial **affine; /* each subscript, or NULL */
    spki_axis *axis;                /* if the array is written */
} spki_event;

/* The unknowns of a nest's polynomials are its loops' indices and then `symbols`. */
typedef struct {
    spki_source *source;
    spki_body body;
    int event_count, variable_count, loop_count, symbol_count;
    spki_event *events;
    spki_variable **variables;
    spki_scope **loops; /* in the order of the text */
    const spki_expr **symbols;
} spki_nest;

/* Why something may not be done. All is well if `why` is NULL. */
typedef struct {
    const spki_token *at;
    const char *why;
} spki_obstacle;

spki_nest *spki_survey_nest(spki_source *source, spki_body body);

/* The survey's last step: fills in each event's `affine` and `axis`. */
void spki_find_axes(spki_nest *nest);

/* These return NULL if there is none. */
spki_variable *spki_find_variable(const spki_nest *nest, const char *name, bool is_array);
const spki_scope *spki_find_loop(const spki_nest *nest, const spki_stmt *loop);
const spki_scope *spki_loop_around(const spki_scope *scope); /* or the scope itself */
const spki_scope *spki_loop_of_index(const spki_nest *nest, const spki_scope *scope,
                                     const char *name);
const spki_event *spki_find_write(const spki_nest *nest, const spki_variable *variable, int begin,
                                  int end);

/* The first event in a range that pins as much as `least`, or more. */
spki_obstacle spki_find_pin(const spki_nest *nest, spki_event_kind least, int begin, int end);

/* A scope is within itself. */
bool spki_lies_in(const spki_scope *scope, const spki_scope *outer);

/* Whether a branch lies between the two. `outer` may be NULL, for the whole nest. */
bool spki_is_conditional(const spki_scope *scope, const spki_scope *outer);

/* Whether it depends on nothing that the nest changes, but for the indices of the loops around
 * `scope`, which may be NULL. */
bool spki_is_steady(const spki_nest *nest, const spki_expr *expr, const spki_scope *scope);

/* What headers and modules declare is not known, and passes for an integer. */
bool spki_is_integer(spki_source *source, const spki_expr *expr);
bool spki_may_be_real(spki_source *source, const spki_expr *expr); /* though it passes */
bool spki_is_wide_integer_type(const char *type);

/* Whether it is a Fortran function that asks about an array without reading it, such as size. */
bool spki_is_inquiry(const spki_source *source, const spki_expr *call);

bool spki_has_loop(spki_body body);
bool spki_holds(const spki_stmt *outer, const spki_stmt *inner);

/* Whether it holds an assignment or an increment. */
bool spki_has_effects(const spki_expr *expr);

#endif
