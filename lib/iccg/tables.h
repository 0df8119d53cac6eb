/* The solver's tables of variants, and their names. A plan takes one row from each. */
#ifndef SPKI_ICCG_TABLES_H
#define SPKI_ICCG_TABLES_H

#include "lib/iccg/factor.h"
#include "lib/ordering/ordering.h"

enum { SPKI_ICCG_TABLES = 6 };

const char *spki_iccg_table_name(int table);

/* The table's number, or -1 if the solver has none of that name. */
int spki_iccg_find_table(const char *name);

/* The name of the enumeration constant `value`; NULL for zero and past the last. */
const char *spki_iccg_variant_name(int table, int value);

/* The member of `options` that chooses from a table. */
int spki_get_choice(const iccg_options *options, int table);

spki_ordering *spki_ordering_of(iccg_ordering ordering);
const spki_factor_method *spki_factor_of(iccg_factor factor);

#endif
