/* A look-up for operations whose choices are all rows of tables, or numbers. */
#ifndef SPKI_AUTOTUNE_KNOBS_H
#define SPKI_AUTOTUNE_KNOBS_H

#include <stdbool.h>

#include "lib/autotune/choices.h"
#include "lib/autotune/lookup.h"

enum { SPKI_MAX_KNOBS = 8 };

typedef struct {
    const char *name;
    const char *(*row_name)(int index); /* NULL past the last; or NULL itself, for a number */
    int most;
} spki_knob;

typedef struct {
    int value[SPKI_MAX_KNOBS]; /* a number, or a row counted from 1; zero if left automatic */
    bool tuned;                /* a record gave one of them */
} spki_knob_settings;

/* `knobs` ends with one that has no name. The program's own list, `named`, comes before all that
 * spki_lookup_for() finds. A bad value is an error if named or pinned, and skipped in a record. */
spk_status spki_look_up_knobs(const spki_knob knobs[], const spki_key *key, const char *named,
                              const char *tuned, spki_knob_settings *settings);

/* Enters a choice in the program's list; NULL or "auto" removes it. */
spk_status spki_name_knob(const spki_knob knobs[], const char *parameter, const char *value,
                          char named[SPKI_CHOICES_ROOM]);

#endif
