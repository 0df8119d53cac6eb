/* What the profiler's tests share. Each starts a profile of its own, and stops it. */
#ifndef SPKI_TESTS_PROFILE_PROFILES_H
#define SPKI_TESTS_PROFILE_PROFILES_H

#include "spkernels/profile.h"

/* A figure that has to be there. */
double figure(const char *region, const char *metric);

/* One call of a region that lasts at least this long. Any thread may make it. */
spk_status spend(const char *region, double seconds);

/* The text of a profile, which lasts until the test ends. */
const char *written(spk_profile_format format, const char *region);

#endif
