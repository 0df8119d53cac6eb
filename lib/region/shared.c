#include "lib/region/shared.h"

#include <string.h>

#include "lib/core/hash.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/region/handle.h"

bool spki_all_have(const spk_region *region, const void *data, size_t bytes)
{
    return !region->ranks || spki_all_concur(region->ranks, SPK_OK, data, bytes);
}

spk_status spki_check_same(const spk_region *region, const char *what, const void *data,
                           size_t bytes)
{
    if (spki_all_have(region, data, bytes))
        return SPK_OK;
    return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                     "region %s is shared, so every rank must give the same %s", region->name,
                     what);
}

void spki_take_worst(const spk_region *region, spki_fault *fault, double *cost)
{
    if (!region->ranks)
        return;
    double worst[] = {*fault, *fault == SPKI_NO_FAULT ? *cost : 0};
    spki_fold(region->ranks, SPKI_MOST, worst, SPKI_COUNT(worst));
    *fault = (spki_fault)worst[0];
    *cost = worst[1];
}

static spk_status copy_first_ranks_steps(const spki_ranks *ranks, spki_stored *stored)
{
    int64_t count = stored->count;
    spki_broadcast(ranks, 0, &count, sizeof count);
    spki_step *steps = stored->steps;
    if (count > stored->count)
        steps =
            spki_grow(steps, stored->count, count - stored->count, sizeof *steps, &stored->room);
    stored->steps = steps ? steps : stored->steps;
    const spk_status status = spki_agree(ranks, steps ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK) {
        stored->count = count;
        spki_broadcast(ranks, 0, steps, (size_t)count * sizeof *steps);
    }
    return status;
}

spk_status spki_share_stored(spk_region *region)
{
    if (!region->ranks)
        return SPK_OK;
    spk_status status = spki_agree(region->ranks, spki_region_make_ready(region));
    if (status == SPK_OK && region->moment != SPK_MOMENT_DYNAMIC)
        status = copy_first_ranks_steps(region->ranks, &region->stored);
    if (status != SPK_OK && region->stored.steps) {
        region->stored.steps[0] = (spki_step){.pick = spki_first_pick(&region->grid)};
        region->stored.count = 1;
    }
    region->ready = true;
    return status;
}

static uint64_t hash_grid(uint64_t hash, const spki_grid *grid)
{
    for (const spki_axis *axis = grid->axes; axis < grid->axes + grid->count; axis++) {
        hash = spki_hash(hash, axis->name, strlen(axis->name));
        hash = spki_hash(hash, &axis->first, sizeof axis->first);
        hash = spki_hash(hash, &axis->pinned, sizeof axis->pinned);
        hash = spki_hash(hash, axis->values, (size_t)axis->count * sizeof *axis->values);
    }
    return hash;
}

/* Of all that steers a search and can be seen beforehand. */
static uint64_t fingerprint(const spk_region *region)
{
    const spk_region_options *o = &region->options;
    uint64_t hash = spki_hash(SPKI_HASH_OF_NOTHING, region->shape, strlen(region->shape));
    hash = spki_hash(hash, &region->moment, sizeof region->moment);
    hash = spki_hash(hash, &o->cost, sizeof o->cost);
    hash = spki_hash(hash, &o->search, sizeof o->search);
    hash = spki_hash(hash, &o->order, sizeof o->order);
    hash = spki_hash(hash, &o->budget, sizeof o->budget);
    return hash_grid(hash_grid(hash, &region->grid), &region->samples);
}

static spk_status prepare(spk_region *region)
{
    if (!region)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "region is NULL");
    if (region->ranks)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "region %s is shared already", region->name);
    if (region->sweep || region->tickets > 0 || region->measurements > 0 ||
        region->barred_count > 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "region %s has begun to tune on its own: share it before that",
                         region->name);
    return spki_region_make_ready(region);
}

spk_status spki_region_share(spk_region *region, spki_ranks *ranks)
{
    spk_status status = spki_agree(ranks, prepare(region));
    if (status != SPK_OK)
        return status;
    region->ranks = ranks;
    const uint64_t form = fingerprint(region);
    status =
        spki_check_same(region, "name, moment, options, parameters and pins", &form, sizeof form);
    if (status == SPK_OK)
        status = spki_share_stored(region);
    if (status != SPK_OK) {
        region->ranks = NULL;
        region->ready = false;
    }
    return status;
}
