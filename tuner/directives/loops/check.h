/* The statements by which the running program confirms what dependence.h assumes. */
#ifndef SPKI_DIRECTIVES_CHECK_H
#define SPKI_DIRECTIVES_CHECK_H

#include "tuner/directives/loops/candidates.h"
#include "tuner/directives/loops/nest.h"

/* What is needed and cannot be checked ahead of the nest. */
spki_obstacle spki_check_obstacle(const spki_nest *nest);

/* Fills in `safe` and `check`, if there is anything to check. */
void spki_add_check(const spki_nest *nest, const spki_token *at, spki_candidates *candidates);

#endif
