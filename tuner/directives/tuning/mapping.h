/* The arrays that go to the device with a nest, and come back. */
#ifndef SPKI_DIRECTIVES_MAPPING_H
#define SPKI_DIRECTIVES_MAPPING_H

#include "tuner/directives/loops/nest.h"
#include "tuner/directives/tuning/region.h"

typedef struct {
    const char *clauses;   /* of OpenACC's `data`, each after a blank */
    const char *condition; /* that every array is one piece of memory, and not empty */
    spki_body ends;        /* calls that add each one's ends to the footprint */
    const spki_expr *footprint;
} spki_mapping;

/* An obstacle is an array whose extent is not known. */
spki_obstacle spki_map_arrays(const spki_marked *region, const spki_nest *nest,
                              spki_mapping *mapping);

#endif
