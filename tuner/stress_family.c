/* Tuning spk_stress_update(), on cubes and on columns with short rows. A size is in cells. */
#include <math.h>

#include "lib/core/machine.h"
#include "lib/core/memory.h"
#include "lib/core/team.h"
#include "lib/fdm/stress.h"
#include "tuner/family.h"
#include "tuner/stress_problem.h"

enum { HALO = 2, LONG_ROW = 72, SHORT_ROW = 24 };

/* Each stress takes 5 operations, and what they share 7. Every array is read, and 6 are written. */
enum { FLOPS_PER_CELL = 6 * 5 + 7, BYTES_PER_CELL = (SPKI_STRESS_ARRAYS + 6) * sizeof(float) };

static spk_status prepare(void *data, const char *choices)
{
    spki_put_on_trial(choices);
    spki_stress_problem_reset(data);
    return SPK_OK;
}

static spk_status run(void *data)
{
    return spki_stress_problem_run(data);
}

static spk_status check(void *data)
{
    return spki_stress_problem_check(data);
}

/* In the order of their effect, since a short budget reaches only the first. */
static spk_status offer(const spk_stress_info *now, int rows, spki_region *region)
{
    spk_status status = spki_offer_threads(region, now->threads);
    const bool blocked = now->variant == SPK_STRESS_BLOCKED;
    for (int ahead = 128; status == SPK_OK && blocked && ahead <= 1024; ahead *= 2)
        status = spki_offer_number(region, "stress_ahead", ahead);
    if (status == SPK_OK && blocked && now->rows >= 2)
        status = spki_offer_number(region, "stress_rows", now->rows / 2);
    if (status == SPK_OK && blocked && now->rows < rows)
        status = spki_offer_number(region, "stress_rows", 2 * now->rows);
    for (int i = 0; status == SPK_OK && spki_stress_variant_name(i); i++)
        if (i + 1 != (int)now->variant)
            status = spki_region_offer(region, "stress", spki_stress_variant_name(i));
    return status;
}

static spk_status open_update(const spki_sample *problem, spki_region *region)
{
    spki_stress_problem *p = region->data = spki_alloc_zeroed(1, sizeof *p);
    if (!p)
        return SPK_OUT_OF_MEMORY;
    const double cells = (double)problem->size;
    const int width = (problem->workload % 2 ? SHORT_ROW : (int)fmax(LONG_ROW, 1.5 * cbrt(cells))) +
                      5 * (problem->instance % 4);
    const int side = (int)ceil(sqrt(cells / width));
    const int *sides = problem->sides[0] > 0 ? problem->sides : (const int[]){width, side, side};
    spki_isa isa;
    spk_stress_info now;
    spki_put_on_trial("");
    spk_status status = spki_choose_isa(&isa);
    if (status == SPK_OK)
        status = spki_stress_problem_open(p, sides, HALO, false);
    if (status == SPK_OK)
        status = spk_stress_get_info(&p->grid, NULL, &now);
    if (status != SPK_OK)
        return status;
    region->key = spki_stress_key(sides[0], p->cells, spki_threads_on_offer(0), isa);
    region->flops = (double)p->cells * FLOPS_PER_CELL;
    region->bytes = (double)p->cells * BYTES_PER_CELL;
    region->warm_ups = 1;
    region->prepare = prepare;
    region->run = run;
    region->check = check;
    return offer(&now, sides[1], region);
}

static void close_update(void *data)
{
    spki_put_on_trial(NULL);
    if (data)
        spki_stress_problem_close(data);
    free(data);
}

const spki_family spki_stress_family = {
    .operation = "stress",
    .workloads = 2,
    .first_size = 1 << 13,
    .last_size = 1 << 22,
    .share = 0.05,
    .numerical = (const char *const[]){NULL},
    .open = open_update,
    .close = close_update,
};
