/* Tuning spk_jacobi_sweep(). The cost is a whole call, with its allocations. */
#include "tuner/jacobi_family.h"

#include <math.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/jacobi/plan.h"
#include "tuner/family.h"

static const struct {
    int sweeps;
    double proportions[3];
} workloads[] = {
    {20, {1, 1, 2}}, {12, {1.3, 0.9, 1}}, {1, {1, 1, 2}}, {4, {1, 1, 2}}, {20, {1, 24, 12}}};

typedef spki_jacobi_trial trial;

static spk_status prepare(void *data, const char *choices)
{
    ((trial *)data)->gosa = NAN;
    spki_put_on_trial(choices);
    return SPK_OK;
}

static spk_status sweep_into(const trial *t, float *p, double *gosa)
{
    memcpy(p, t->problem.p, (size_t)t->problem.points * sizeof *p);
    return spk_jacobi_sweep(&t->problem.stencil, p, t->sweeps, gosa);
}

static spk_status run(void *data)
{
    trial *t = data;
    return sweep_into(t, t->p, &t->gosa);
}

static spk_status check(void *data)
{
    const trial *t = data;
    bool right = fabs(t->gosa - t->expected_gosa) <= 1e-3 * t->expected_gosa;
    for (int64_t at = 0; right && at < t->problem.points; at++)
        right = fabsf(t->p[at] - t->expected[at]) <= 1e-5F;
    return right ? SPK_OK
                 : SPKI_FAIL(SPK_INVALID_ARGUMENT, "the sweeps differ from the published form's");
}

static spk_status offer(const spki_jacobi_plan *plan, int sweeps, spki_region *region)
{
    spk_status status = SPK_OK;
    for (int i = 0; status == SPK_OK && i < SPKI_JACOBI_CPU_VARIANTS; i++)
        if (strcmp(spki_jacobi_variant_name(i), plan->name) != 0)
            status = spki_region_offer(region, "jacobi", spki_jacobi_variant_name(i));
    const bool tiles = plan->schedule >= SPKI_SKEWED;
    for (int larger = 0; tiles && larger < 2; larger++) {
        if (status == SPK_OK && sweeps > plan->levels)
            status = spki_offer_number(region, "jacobi_levels",
                                       larger ? 2 * plan->levels : plan->levels / 2);
        if (status == SPK_OK)
            status =
                spki_offer_number(region, "jacobi_rows", larger ? 2 * plan->rows : plan->rows / 2);
    }
    return status == SPK_OK ? spki_offer_threads(region, plan->threads) : status;
}

static spk_status open_trial(const spki_sample *sample, spki_region *region)
{
    trial *t = spki_alloc_zeroed(1, sizeof *t);
    *region = (spki_region){.data = t, .prepare = prepare, .run = run, .check = check};
    if (!t)
        return SPK_OUT_OF_MEMORY;
    const double *share = workloads[sample->workload].proportions;
    const double unit = cbrt((double)sample->size / (share[0] * share[1] * share[2]));
    int sides[3];
    for (int axis = 0; axis < 3; axis++)
        sides[axis] =
            sample->sides[0] > 0 ? sample->sides[axis] : (int)fmax(3, round(unit * share[axis]));
    t->sweeps = sample->sweeps > 0 ? sample->sweeps : workloads[sample->workload].sweeps;
    spk_status status = spki_make_himeno(sides, 1 + (uint64_t)sample->instance, &t->problem);
    if (status != SPK_OK)
        return status;
    t->p = spki_alloc(t->problem.points, sizeof *t->p);
    t->expected = spki_alloc(t->problem.points, sizeof *t->expected);
    spki_put_on_trial("jacobi=restrict");
    status =
        t->p && t->expected ? sweep_into(t, t->expected, &t->expected_gosa) : SPK_OUT_OF_MEMORY;
    spki_put_on_trial("");
    spki_jacobi_plan plan;
    if (status == SPK_OK)
        status = spki_jacobi_choose(&t->problem.stencil, t->sweeps, &plan);
    if (status != SPK_OK)
        return status;
    region->key = plan.key;
    /* Tiles in time could read each array, and write p, just once for all the sweeps. */
    region->flops = spki_himeno_flops(&t->problem.stencil, t->sweeps);
    region->bytes = (double)t->problem.points * (SPKI_COEFFICIENTS + 2) * sizeof(float);
    return offer(&plan, t->sweeps, region);
}

static void close_trial(void *data)
{
    trial *t = data;
    spki_put_on_trial(NULL);
    if (!t)
        return;
    spki_himeno_free(&t->problem);
    free(t->p);
    free(t->expected);
    free(t);
}

/* From the size XS to half of L. */
const spki_family spki_jacobi_family = {
    .operation = "jacobi",
    .workloads = SPKI_COUNT(workloads),
    .first_size = 1 << 16,
    .last_size = 1 << 24,
    .share = 0.07,
    .numerical = (const char *const[]){"jacobi_rows", "jacobi_levels", NULL},
    .open = open_trial,
    .close = close_trial,
};
