/* What the candidates take on trust, since it is declared where the translator cannot look. */
#ifndef SPKI_DIRECTIVES_ASSUMPTIONS_H
#define SPKI_DIRECTIVES_ASSUMPTIONS_H

#include "tuner/directives/loops/nest.h"

/* One warning names it all. */
void spki_warn_of_assumptions(const spki_nest *nest);

#endif
