/* Loop distribution at a nest's SplitPoint lines. */
#ifndef SPKI_DIRECTIVES_SPLIT_H
#define SPKI_DIRECTIVES_SPLIT_H

#include "tuner/directives/loops/marks.h"

/* The nest has its copies inserted. `loop` holds a SplitPoint that names it. */
spki_obstacle spki_split_obstacle(const spki_nest *nest, const spki_scope *loop);

/* A loop for each part, with no marks left. */
spki_body spki_split(const spki_nest *nest, const spki_scope *loop);

#endif
