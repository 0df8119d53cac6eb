/* Comparing builds of the tuner whose kernels were compiled with different options. */
#ifndef SPKI_TUNER_FLAGS_H
#define SPKI_TUNER_FLAGS_H

#include "tuner/family.h"

/* Checks and times the default plan of each family whose operation is in the list, which has
 * commas between, on a few of its problems. Each gets one entry in `seconds`. */
enum { SPKI_MAX_COSTS = 64 };
typedef struct {
    int count;
    double seconds[SPKI_MAX_COSTS];
} spki_costs;
spk_status spki_measure_defaults(const spki_family *const families[], const char *operations,
                                 int instance, spki_costs *costs);

/* Measures one build on the problems of one instance. A wrong answer is a failure, and
 * SPK_STOPPED means that the cores are busy. */
typedef spk_status spki_build_meter(const void *data, int build, int instance, spki_costs *costs);

/* Returns the build that clearly beats build 0, and does so again on other problems with no clear
 * loss on any one; otherwise 0. Tells `out` how each fared, by its name. Busy
 * cores end it with SPK_STOPPED. */
spk_status spki_compare_builds(int count, const char *const names[], spki_build_meter *meter,
                               const void *data, FILE *out, int *winner);

/* A meter that runs `PROGRAM --time OPERATIONS INSTANCE`, which prints the costs. */
enum { SPKI_EXIT_BUSY = 3 };
typedef struct {
    const char *operations;
    const char *const *programs;
} spki_builds;
spki_build_meter spki_run_build;

#endif
