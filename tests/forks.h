#ifndef SPKI_TESTS_FORKS_H
#define SPKI_TESTS_FORKS_H

#include <stdbool.h>

/* Forks again and again while another thread repeats `work`. Each child must get through it too. */
bool children_get_through(void (*work)(void));

#endif
