/* Statements and expressions, in one form for C and Fortran.
 *
 * Trees are never changed: a transformation builds new nodes and shares the rest. Operators have
 * C's spelling in both languages, besides Fortran's own ** // .eqv. and .neqv. The writers keep the
 * user's parentheses, and add those that precedence needs. */
#ifndef SPKI_DIRECTIVES_TREE_H
#define SPKI_DIRECTIVES_TREE_H

#include "tuner/directives/syntax/names.h"
#include "tuner/directives/text/code.h"
#include "tuner/directives/text/cursor.h"

typedef enum {
    EXPR_NAME,
    EXPR_LITERAL, /* also sizeof(...) and whatever else is constant and only passed on */
    EXPR_GROUP,   /* (operand[0]) */
    EXPR_PREFIX,  /* text operand[0]; a sizeof of what the body declares is one */
    EXPR_POSTFIX, /* operand[0] text */
    EXPR_BINARY,  /* operand[0] text operand[1] */
    EXPR_ASSIGN,  /* likewise, where text is =, +=, ... */
    EXPR_CHOICE,  /* C's ?: */
    EXPR_CAST,    /* (text) operand[0] */
    EXPR_MEMBER,  /* operand[0] . text; p->x is read as (*p).x, and written back as it was */
    EXPR_ELEMENT, /* operand[0], then its subscripts: all of a[i][j], or of a(i,j) */
    EXPR_CALL,    /* operand[0], then its arguments */
    EXPR_SECTION, /* Fortran's lower:upper:stride, where any may be NULL */
    EXPR_KEYWORD, /* Fortran's argument text=operand[0] */
    EXPR_LIST     /* an initialiser or an array constructor */
} spki_expr_kind;

typedef struct spki_expr spki_expr;
struct spki_expr {
    spki_expr_kind kind;
    const char *text;
    int count;
    const spki_expr **operand;
    const spki_token *at; /* for messages and for look-ups of names; never NULL */
};

typedef enum {
    STMT_EXPRESSION, /* `value`: an assignment, or a call */
    STMT_DECLARE,    /* of one `name` and its `type`; `value` initialises it or is NULL */
    STMT_LOOP,       /* a counted loop */
    STMT_WHILE,      /* any other loop: `name` is "while", "do" or "for"; see below */
    STMT_IF,         /* if (value) body else otherwise */
    STMT_BLOCK,      /* a scope: braces, or Fortran's block */
    STMT_JUMP,       /* `name` is "break", "continue", "return", "goto" or "stop"; see below */
    STMT_DIRECTIVE,  /* the line `span`, such as a SplitPoint, or an OpenMP one not on a loop */
    STMT_OPAQUE      /* the tokens `span`, which may do anything: input, output, the unknown */
} spki_stmt_kind;

typedef struct spki_stmt spki_stmt;

typedef struct {
    int count;
    const spki_stmt **stmt;
} spki_body;

struct spki_stmt {
    spki_stmt_kind kind;
    spki_span span;
    const char *name, *type;
    const char *shape; /* what follows a declared name, such as [3]; or NULL */
    const char *uses;  /* what follows `use` in a generated Fortran block; or NULL */
    const spki_expr *value;
    spki_body body, otherwise;

    /* A STMT_WHILE runs `body` while `value`, which may be NULL, holds. C's "for" also has `first`
     * and `step`, whole expressions or NULL. "break" and "continue" concern the nearest loop, in
     * any language; an exit or cycle of another is a "goto". So is a statement that has a label, or
     * would be opaque and might jump; a body that holds one is not fit to be written. `value` is
     * what C returns. */

    /* A counted loop runs `name` from `first` by `step` for as long as "name relation limit", where
     * the relation is <, <=, >, >= or !=. Fortran's is <= or, for a negative literal step, >=; or
     * NULL where the step's sign is not known. `type` is set if the loop declares its index. */
    const spki_expr *first, *limit, *step;
    const char *relation;
    int directive_count;
    const char **directives; /* whole lines ahead of it; Fortran's end lines are the writer's job */
};

/* Reads whole statements, with the file's own macros expanded. What it does not understand becomes
 * STMT_OPAQUE; only a span that is not a sequence of whole statements is an error. */
spki_body spki_parse_body(spki_source *source, spki_span span);
const spki_expr *spki_read_expr(spki_source *source, spki_span span);

/* Each statement maps to the line of its span. A Fortran body with declarations becomes a block. */
void spki_write_body(spki_code *code, spki_body body);
const char *spki_expr_text(spki_source *source, const spki_expr *expr);

#endif
