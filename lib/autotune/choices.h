/* Lists of choices, "parameter=value[,...]": the syntax of SPK_PIN, of records and of candidates.
 * A parameter that a list omits stays automatic, so the empty list is the default. */
#ifndef SPKI_AUTOTUNE_CHOICES_H
#define SPKI_AUTOTUNE_CHOICES_H

#include <stdbool.h>
#include <stddef.h>

#include "spkernels/status.h"

/* Room for a name and for a list, with the final null. */
enum { SPKI_NAME_ROOM = 32, SPKI_CHOICES_ROOM = 256 };

typedef struct {
    char parameter[2 * SPKI_NAME_ROOM]; /* a pin may be "region.parameter" */
    char value[SPKI_NAME_ROOM];
} spki_setting;

/* Copies the name that `text` starts with, and returns its length: 0 if there is none or it does
 * not fit. Names are made of ASCII letters, digits and "_.+-", so they need no quoting in a results
 * file, a C string or a path. */
size_t spki_scan_name(const char *text, char *name, size_t room);

/* Reads the setting at *list and steps past it. False at the end, or at a malformed setting. */
bool spki_next_setting(const char **list, spki_setting *setting);

/* Fails if the list is malformed or too long, or names a parameter twice. */
spk_status spki_check_choices(const char *list);

/* Copies the value that the list gives the parameter, if it gives one. */
bool spki_find_choice(const char *list, const char *parameter, char value[SPKI_NAME_ROOM]);

/* Sets a parameter in a list, in place of any earlier value; a NULL value makes it automatic. */
spk_status spki_set_choice(char list[SPKI_CHOICES_ROOM], const char *parameter, const char *value);

#endif
