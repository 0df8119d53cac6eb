/* The statements by which the running program confirms what dependence.h assumes. */
#ifndef SPKI_DIRECTIVES_CHECK_H
#define SPKI_DIRECTIVES_CHECK_H

#include "tuner/directives/loops/candidates.h"
#include "tuner/directives/loops/nest.h"

/* What is needed and cannot be checked ahead of the nest. */
spki_obstacle spki_check_obstacle(const spki_nest *nest);

/* Fills in `safe` and `check`, if there is anything to check. */
void spki_add_check(const spki_nest *nest, const spki_token *at, spki_candidates *candidates);

/* A block that declares the footprint, makes the calls, and assigns the verdict to `safe`. */
spki_body spki_footprint_verdict(spki_source *source, const spki_expr *footprint, spki_body calls,
                                 const char *safe);

#endif
