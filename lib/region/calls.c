/* The calls that threads may make at once. A settled one takes no lock and reads no clock. */
#include <inttypes.h>

#include "lib/core/status.h"
#include "lib/region/handle.h"
#include "lib/region/run.h"

static spk_status make_ready_for(spk_region *region, int64_t size)
{
    if (size < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "size is %" PRId64 "; it cannot be negative", size);
    return spki_region_make_ready(region);
}

static spk_status choice_in_force(const spk_region *region, int64_t size, spki_pick *pick,
                                  spk_source *source)
{
    *pick = spki_first_pick(&region->grid);
    *source = SPK_SOURCE_DEFAULT;
    if (region->moment == SPK_MOMENT_DYNAMIC) {
        spki_dynamic_choice(region, size, pick, source);
    } else {
        const spki_step *step = spki_step_for(&region->stored, size);
        *pick = step->pick;
        *source = step->source;
    }
    const spki_pick wanted = *pick;
    const spk_status status = spki_make_usable(region, size, pick);
    if (spki_pinned_count(&region->grid) == region->grid.count)
        *source = SPK_SOURCE_PIN;
    else if (*pick != wanted)
        *source = SPK_SOURCE_DEFAULT;
    return status;
}

static spk_status choose_run(spk_region *region, int64_t size, spk_run *run)
{
    if (region->sweep)
        return spki_sweep_begin(region, run);
    spki_pick pick;
    spk_source source;
    /* Even once settled: no rank can know that another's size has not moved on. */
    spk_status status = spki_check_same(region, "size", &size, sizeof size);
    if (status == SPK_OK)
        status = make_ready_for(region, size);
    if (status == SPK_OK && region->moment == SPK_MOMENT_DYNAMIC)
        return spki_dynamic_begin(region, size, run);
    if (status == SPK_OK && (status = choice_in_force(region, size, &pick, &source)) == SPK_OK)
        spki_fill_run(run, &region->grid, pick, size);
    return status;
}

/* Even after a failure, a candidate that keeps the constraint is preferred. */
static void fall_back(const spk_region *region, int64_t size, spk_run *run)
{
    spki_pick pick = spki_first_pick(&region->grid);
    if (size >= 0 && spki_make_usable(region, size, &pick) != SPK_OK)
        pick = spki_first_pick(&region->grid);
    spki_fill_run(run, &region->grid, pick, size);
}

__attribute__((noinline)) static spk_status begin_unsettled(spk_region *region, int64_t size,
                                                            spk_run *run)
{
    if (!region || !run) {
        if (run)
            *run = (spk_run){.size = size};
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is NULL", run ? "region" : "run");
    }
    (void)pthread_mutex_lock(&region->lock);
    const spk_status status = choose_run(region, size, run);
    if (status != SPK_OK)
        fall_back(region, size, run);
    (void)pthread_mutex_unlock(&region->lock);
    if (run->measured)
        spki_start_clock(region, run);
    return status;
}

spk_status spk_region_begin(spk_region *region, int64_t size, spk_run *run)
{
    if (region && run && !region->ranks && spki_begin_settled(region, size, run))
        return SPK_OK;
    return begin_unsettled(region, size, run);
}

__attribute__((noinline)) static spk_status end_unsettled(spk_region *region, spk_run *run)
{
    if (region->ranks && !run->measured)
        return SPKI_FAIL(SPK_UNSUPPORTED,
                         "region %s is shared, so only a measured run can reject a candidate",
                         region->name);
    const double cost = spki_cost_so_far(region, run);
    spk_status status = SPK_OK;
    (void)pthread_mutex_lock(&region->lock);
    if (region->moment == SPK_MOMENT_DYNAMIC)
        status = spki_dynamic_end(region, run, cost);
    else if (region->sweep && run->measured)
        status = spki_sweep_end(region, run, cost);
    else if (run->wrong)
        status = spki_reject(region, spki_pick_of(run), run->size, SPKI_FAULT_WRONG);
    (void)pthread_mutex_unlock(&region->lock);
    return spki_agree(region->ranks, status);
}

spk_status spk_region_end(spk_region *region, spk_run *run)
{
    if (!region || !run)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is NULL", run ? "region" : "run");
    return run->measured || run->wrong ? end_unsettled(region, run) : SPK_OK;
}

spk_status spk_region_get_info(spk_region *region, int64_t size, spk_region_info *info)
{
    if (!region || !info)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is NULL", info ? "region" : "info");
    (void)pthread_mutex_lock(&region->lock);
    *info = (spk_region_info){.rejections = region->rejection_count,
                              .measurements = region->measurements};
    spki_pick pick;
    spk_status status = make_ready_for(region, size);
    if (status == SPK_OK &&
        (status = choice_in_force(region, size, &pick, &info->source)) == SPK_OK)
        spki_grid_values(&region->grid, pick, info->value);
    (void)pthread_mutex_unlock(&region->lock);
    return status;
}

const char *spk_region_rejection(spk_region *region, int index)
{
    if (!region)
        return NULL;
    (void)pthread_mutex_lock(&region->lock);
    const char *text =
        index >= 0 && index < region->rejection_count ? region->rejections[index] : NULL;
    (void)pthread_mutex_unlock(&region->lock);
    return text;
}
