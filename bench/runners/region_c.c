/* Prints the nanoseconds that a settled region adds to a call, through the shared library. */
#include <err.h>
#include <math.h>
#include <stdio.h>

#include "lib/core/clock.h"
#include "spkernels.h"

enum { CALLS = 2000000, ROUNDS = 5 };

static void require(spk_status status)
{
    if (status != SPK_OK)
        errx(1, "%s", spk_last_error());
}

static double nanoseconds(spk_moment moment)
{
    spk_region *region;
    require(spk_region_create("empty", moment, NULL, &region));
    require(spk_region_add_range(region, "i", 1, 4, 1));
    require(spk_region_add_range(region, "j", 1, 4, 1));
    double least = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        const double start = spki_seconds();
        for (int i = 0; i < CALLS; i++) {
            spk_run run;
            require(spk_region_begin(region, 1000, &run));
            require(spk_region_end(region, &run));
        }
        least = fmin(least, spki_seconds() - start);
    }
    spk_region_destroy(region);
    return 1e9 * least / CALLS;
}

int main(void)
{
    (void)printf("%10.1f%10.1f\n", nanoseconds(SPK_MOMENT_DYNAMIC), nanoseconds(SPK_MOMENT_STATIC));
    return 0;
}
