#include "bench/common/ours.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

void bench_require(spk_status status)
{
    if (status != SPK_OK)
        errx(EXIT_FAILURE, "%s: %s", spk_status_name(status), spk_last_error());
}

static const char *choice(const char *table, unsigned value)
{
    const char *name = spk_variant_name(table, (int)value - 1);
    return name ? name : "-";
}

void bench_describe_plan(const iccg_result *plan, char *text, size_t size)
{
    (void)snprintf(text, size, "%s %s/%d %s %s %s %s, %d thr%s%s", choice("factor", plan->factor),
                   choice("ordering", plan->ordering), plan->stages, choice("layout", plan->layout),
                   choice("format", plan->format), choice("form", plan->form),
                   choice("precision", plan->precision), plan->threads,
                   plan->shift > 0 ? ", shifted" : "", plan->replans ? ", replanned" : "");
}
