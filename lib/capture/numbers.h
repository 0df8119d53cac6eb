/* Elements of any type, as numbers and as text. */
#ifndef SPKI_CAPTURE_NUMBERS_H
#define SPKI_CAPTURE_NUMBERS_H

#include "spkernels/capture.h"

enum { SPKI_ELEMENT_TEXT = 80 };

/* How many numbers an element holds: 2 if it is complex, and none if it is only bytes. */
int spki_parts_of(const spk_argument *a);

/* A long double holds every 64-bit integer. */
long double spki_load_number(const spk_argument *a, const char *element, int part);

/* With enough digits to tell it from its neighbours. Returns `text`. */
const char *spki_element_text(const spk_argument *a, const char *element,
                              char text[SPKI_ELEMENT_TEXT]);

/* Fails unless the text is a value of the scalar's type. */
spk_status spki_set_scalar(const spk_argument *a, const char *text);

#endif
