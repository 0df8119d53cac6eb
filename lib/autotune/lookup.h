/* The one look-up behind every automatic choice. */
#ifndef SPKI_AUTOTUNE_LOOKUP_H
#define SPKI_AUTOTUNE_LOOKUP_H

#include <stdbool.h>
#include <stdint.h>

#include "kernels/isa.h"
#include "spkernels/status.h"

/* What is known of a problem when a choice is made. A record serves if its CPU, instruction set,
 * operation and shape are the same; among those, the nearest in threads and then in size wins. */
typedef struct {
    const char *operation; /* "spmv", "iccg" */
    const char *shape;     /* a class of problems, named by the operation's own code */
    int64_t size;
    int threads;
    spki_isa isa;
} spki_key;

typedef enum {
    SPKI_FROM_DEFAULT, /* nothing was found: the caller decides */
    SPKI_FROM_COMPILED,
    SPKI_FROM_USER_RESULTS,
    SPKI_FROM_OWN_TUNE, /* measured on this very problem, and not on others like it */
    SPKI_FROM_PIN
} spki_origin;

typedef struct {
    spki_origin origin;
    char value[32];
} spki_choice;

/* Whether any of the library's own operations has a parameter of this name. */
bool spki_is_parameter(const char *parameter);

/* Looks up each of `count` parameters: a table's name, such as "ordering", or a number's, such as
 * "colors". SPK_PIN comes first, then one record: the user's, or else a compiled one.
 *
 * The caller checks the values. A pin that is unknown or declines the problem is an error; a record
 * that is so is skipped. Fails if SPK_PIN is malformed or a results file is damaged. */
spk_status spki_lookup(const spki_key *key, int count, const char *const parameters[],
                       spki_choice choices[]);

/* The same for a handle that may have been tuned: unless NULL, its list of choices stands in place
 * of any record. */
spk_status spki_lookup_for(const char *tuned, const spki_key *key, int count,
                           const char *const parameters[], spki_choice choices[]);

/* The list in SPK_PIN, checked; an empty one if that is not set. */
spk_status spki_pins(const char **pins);

#endif
