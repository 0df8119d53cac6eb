/* Which element of which array an expression names, however its address is spelt. */
#ifndef SPKI_DIRECTIVES_LOCATION_H
#define SPKI_DIRECTIVES_LOCATION_H

#include "tuner/directives/loops/nest.h"

typedef struct {
    const spki_expr *root; /* a name or a member; NULL if the address cannot be followed */
    int rank;              /* 0 for a variable as a whole */
    const spki_expr *subscript[SPKI_MAX_RANK];
} spki_location;

/* A member is placed with the element or the variable that holds it. */
spki_location spki_locate(spki_source *source, const spki_expr *expr);

#endif
