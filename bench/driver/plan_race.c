#include "bench/driver/plan_race.h"

#include <math.h>
#include <stdio.h>

#include "bench/driver/report.h"
#include "lib/autotune/contest.h"
#include "tuner/load.h"

enum { FEWEST_PAIRS = 5, MOST_PAIRS = 25, ATTEMPTS = 5 };

static double turn(const spki_region *region, const char *choices)
{
    spki_candidate plan = {0};
    (void)snprintf(plan.choices, sizeof plan.choices, "%s", choices);
    if (spki_take_turn(region, &plan) == SPK_OK)
        return plan.seconds[0];
    bench_report_fault(choices, spk_last_error());
    return NAN;
}

/* The later plan's time over the earlier's. A pair that lost its cores is taken again. */
static double pair(const spki_region *region, const char *earlier, const char *later)
{
    (void)spki_lost_share(0);
    for (int attempt = 1;; attempt++) {
        const double base = turn(region, earlier), ratio = turn(region, later) / base;
        if (isnan(ratio) || attempt == ATTEMPTS || !spki_is_disturbed(spki_lost_share(0)))
            return ratio;
    }
}

static bool straddles(double low, double high, double bound)
{
    return low < bound && bound < high;
}

double bench_plan_ratio(const spki_region *region, const char *first, const char *second)
{
    double sorted[MOST_PAIRS];
    for (int n = 1;; n++) {
        /* Each plan goes first in every other pair. */
        const double ratio = n % 2 ? pair(region, first, second) : 1 / pair(region, second, first);
        if (isnan(ratio))
            return INFINITY;
        int at = n - 1;
        for (; at > 0 && sorted[at - 1] > ratio; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = ratio;

        /* By the sign test, the true median lies between these nineteen times in twenty. */
        const int outside = (int)fmax(0, 0.5 * n - sqrt(n));
        const double low = sorted[outside], high = sorted[n - 1 - outside];
        const bool in_doubt = straddles(low, high, BENCH_PLAN_TOLERANCE) ||
                              straddles(low, high, 1 / BENCH_PLAN_TOLERANCE);
        if (n == MOST_PAIRS || (n >= FEWEST_PAIRS && !in_doubt))
            return (sorted[(n - 1) / 2] + sorted[n / 2]) / 2;
    }
}
