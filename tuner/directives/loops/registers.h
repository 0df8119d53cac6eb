/* Scalar replacement, after Callahan, Carr and Kennedy: in an innermost loop, an element that
 * copies share or update is loaded once and stored once, and outside the loop if it stays the same.
 */
#ifndef SPKI_DIRECTIVES_REGISTERS_H
#define SPKI_DIRECTIVES_REGISTERS_H

#include "tuner/directives/loops/copies.h"

/* One way of naming elements in the loop, such as c[i][j]. */
typedef struct {
    const spki_event *event; /* the first */
    const char *type;
    unsigned varies_with; /* a bit for each depth of the loops around it */
    bool is_written;
} spki_reference;

/* What the nest allows, for one loop. */
typedef struct {
    const spki_scope *loop;
    int count;
    spki_reference *references;
    bool is_independent; /* iterations then meet in no memory that either writes */
} spki_register_plan;

spki_register_plan spki_plan_registers(const spki_nest *nest, const spki_scope *loop);

typedef struct {
    spki_body loads, stores;
} spki_transfers;

typedef struct spki_register spki_register;

/* The scalars of one generated loop. Start with the first three members set. */
typedef struct {
    spki_source *source;
    const spki_register_plan *plan;
    spki_name_pool *pools; /* by variable number */
    int count;
    spki_register *registers;
    spki_transfers around_loop, around_body;
} spki_registers;

/* As spki_copy_expr, with scalars for elements. */
const spki_expr *spki_copy_with_registers(spki_registers *registers, const spki_binding *copy,
                                          const spki_expr *expr);

/* Puts a body's loads and stores around it. A further body shares only the loop's scalars. */
spki_body spki_finish_body(spki_registers *registers, spki_body body);

#endif
