/* exec default and exec if. */
#ifndef SPKI_DIRECTIVES_CHOICE_H
#define SPKI_DIRECTIVES_CHOICE_H

#include "tuner/directives/profiling/places.h"

/* Translates the whole run that starts at the walk's directive, unless that is a later member of
 * one. `done` has a flag for each token of the file. */
void spki_translate_choice(const spki_directive_walk *walk, bool done[]);

#endif
