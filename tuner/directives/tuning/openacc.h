/* The OpenACC copy of one nest. */
#ifndef SPKI_DIRECTIVES_OPENACC_H
#define SPKI_DIRECTIVES_OPENACC_H

#include "tuner/directives/loops/candidates.h"
#include "tuner/directives/loops/kernels.h"
#include "tuner/directives/tuning/mapping.h"

/* At most `collapse` loops of a kernel become one. `loops` gives the depths of those inside it.
 * A call that fails the checks runs the nest as written. */
spki_body spki_openacc_copy(const spki_kernels *kernels, const spki_mapping *mapping, int collapse,
                            const spki_candidates *loops);

/* With no directives, but for those on loops if `keeps_loops`. */
spki_body spki_undirected(spki_source *source, spki_body body, bool keeps_loops);

#endif
