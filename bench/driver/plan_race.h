/* Two plans for one of the tuner's problems, timed in turn in this process. */
#ifndef BENCH_DRIVER_PLAN_RACE_H
#define BENCH_DRIVER_PLAN_RACE_H

#include "lib/autotune/region.h"

#define BENCH_PLAN_TOLERANCE 1.05

/* The second plan's time over the first's: the median of paired, checked turns. More turns are
 * taken while the result could lie on either side of the tolerance. A plan that fails or is
 * abandoned is a fault, and infinitely slow. */
double bench_plan_ratio(const spki_region *region, const char *first, const char *second);

#endif
