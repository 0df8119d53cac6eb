/* What the profiling directives need besides the profiler's own calls. */
#include <math.h>
#include <stdio.h>

#include "lib/profile/figures.h"

spk_status spk_profile_prepare(int *done, const char *counters, const char *path,
                               const char *region)
{
    int *const flag = done;
    if (flag && __atomic_load_n(flag, __ATOMIC_ACQUIRE))
        return SPK_OK;
    spk_status status = spk_profile_start(counters);
    if (status == SPK_OK && region && *region)
        status = spk_profile_write_at_exit(path && *path ? path : NULL, SPK_PROFILE_AUTO, region);
    if (status != SPK_OK)
        fprintf(stderr, "spkernels: cannot profile: %s\n", spk_last_error());
    if (flag)
        __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
    return status;
}

static bool starts_at_zero(const char *metric)
{
    const int index = metric ? spki_find_metric(&(spki_events){0}, metric) : -1;
    return index >= 0 && index <= SPKI_WAIT_SECONDS;
}

double spk_profile_value(const char *region, const char *metric, spk_element element, int size)
{
    double value;
    if (spk_profile_get(region, metric, &value) != SPK_OK && starts_at_zero(metric))
        return 0;
    if (element != SPK_ELEMENT_SIGNED && element != SPK_ELEMENT_UNSIGNED)
        return value;
    const int bits = 8 * size - (element == SPK_ELEMENT_SIGNED);
    const double largest = ldexp(1, bits) - ldexp(1, bits > 53 ? bits - 53 : 0);
    if (isnan(value))
        return element == SPK_ELEMENT_SIGNED ? -1 : largest;
    return fmin(value, largest);
}
