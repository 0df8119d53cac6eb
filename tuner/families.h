/* The list of what a tune covers on the CPU. */
#ifndef SPKI_TUNER_FAMILIES_H
#define SPKI_TUNER_FAMILIES_H

#include "tuner/family.h"

/* The list ends in NULL. */
const spki_family *const *spki_cpu_families(void);

#endif
