/* Making a region and describing it. */
#include "lib/region/handle.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "lib/core/clock.h"
#include "lib/core/machine.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/core/team.h"
#include "lib/region/pins.h"

static spk_status check_options(spk_moment moment, const spk_region_options *options)
{
    const struct {
        const char *name;
        int value, most;
    } members[] = {{"moment", (int)moment, SPK_MOMENT_DYNAMIC},
                   {"options->cost", (int)options->cost, SPK_COST_ESTIMATED},
                   {"options->search", (int)options->search, SPK_SEARCH_DSPLINE},
                   {"options->order", options->order, INT32_MAX},
                   {"options->budget", options->budget, INT32_MAX},
                   {"options->threads", options->threads, INT32_MAX}};
    for (int i = 0; i < SPKI_COUNT(members); i++)
        if (members[i].value < 0 || members[i].value > members[i].most)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is %d; it must be from 0 to %d",
                             members[i].name, members[i].value, members[i].most);
    if (!isfinite(options->tolerance) || options->tolerance < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "options->tolerance must be finite and not negative");
    return SPK_OK;
}

static double wall_clock(void *unused)
{
    (void)unused;
    return spki_seconds();
}

spk_status spk_region_create(const char *name, spk_moment moment, const spk_region_options *options,
                             spk_region **out)
{
    if (!out)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "out is NULL");
    *out = NULL;
    const spk_region_options chosen = options ? *options : (spk_region_options){0};
    spki_isa isa;
    if (spki_check_identifier("a region", name) != SPK_OK ||
        check_options(moment, &chosen) != SPK_OK)
        return SPK_INVALID_ARGUMENT;
    const spk_status status = spki_choose_isa(&isa);
    if (status != SPK_OK)
        return status;
    spk_region *region = spki_alloc_zeroed(1, sizeof *region);
    if (!region)
        return SPK_OUT_OF_MEMORY;
    memcpy(region->name, name, strlen(name) + 1);
    memcpy(region->shape, name, strlen(name) + 1);
    region->moment = moment;
    region->options = chosen;
    region->options.threads = spki_threads_on_offer(chosen.threads);
    region->isa = isa;
    region->clock = wall_clock;
    (void)pthread_mutex_init(&region->lock, NULL);
    *out = region;
    return SPK_OK;
}

void spk_region_destroy(spk_region *region)
{
    if (!region)
        return;
    spki_sweep_finish(region);
    spki_dynamic_forget(region);
    spki_stored_release(&region->stored);
    spki_grid_release(&region->grid);
    spki_grid_release(&region->samples);
    for (int i = 0; i < region->rejection_count; i++)
        free(region->rejections[i]);
    free(region->barred);
    if (region->ranks)
        region->ranks->ops->destroy(region->ranks);
    (void)pthread_mutex_destroy(&region->lock);
    free(region);
}

static spk_status check_unused(const spk_region *region)
{
    if (!region)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "region is NULL");
    if (region->used)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "region %s has been used, so its candidates can no longer change",
                         region->name);
    return SPK_OK;
}

spk_status spk_region_add_list(spk_region *region, const char *name, int count, const int *values)
{
    const spk_status status = check_unused(region);
    return status == SPK_OK ? spki_grid_add(&region->grid, name, count, values, NULL) : status;
}

spk_status spk_region_add_range(spk_region *region, const char *name, int first, int last, int step)
{
    if (step < 1 || last < first)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "there is no range from %d up to %d in steps of %d",
                         first, last, step);
    int values[SPK_MAX_VALUES + 1], count = 0; /* one more is enough to be refused */
    for (int64_t value = first; value <= last && count < SPKI_COUNT(values); value += step)
        values[count++] = (int)value;
    return spk_region_add_list(region, name, count, values);
}

spk_status spk_region_add_alternatives(spk_region *region, const char *name,
                                       const char *alternatives)
{
    int count = 1;
    for (const char *c = alternatives; c && *c && count <= SPK_MAX_VALUES; c++)
        count += *c == ',';
    const spk_status status = check_unused(region);
    return status == SPK_OK ? spki_grid_add(&region->grid, name, count, NULL, alternatives)
                            : status;
}

spk_status spk_region_constrain(spk_region *region, spk_constraint allows, void *data)
{
    const spk_status status = check_unused(region);
    if (status == SPK_OK) {
        region->allows = allows;
        region->allows_data = data;
    }
    return status;
}

spk_status spk_region_set_samples(spk_region *region, int count, const int *values)
{
    const spk_status status = check_unused(region);
    if (status != SPK_OK)
        return status;
    spki_grid_release(&region->samples);
    return spki_grid_add(&region->samples, "samples", count, values, NULL);
}

/* As in "stencil+nz.64+order.4". */
static bool write_shape(const char *name, const spki_basic basics[], int count,
                        char shape[SPKI_SHAPE_ROOM])
{
    int used = snprintf(shape, SPKI_SHAPE_ROOM, "%s", name);
    for (int i = 0; i < count && used < SPKI_SHAPE_ROOM; i++)
        used += snprintf(shape + used, (size_t)(SPKI_SHAPE_ROOM - used), "+%s.%" PRId64,
                         basics[i].name, basics[i].value);
    return used < SPKI_SHAPE_ROOM;
}

static spk_status change_basic(spk_region *region, int at, bool is_new, const spki_basic *basic)
{
    spki_basic basics[SPKI_MOST_BASICS + 1];
    char shape[SPKI_SHAPE_ROOM] = "";
    const int count = region->basic_count + is_new;
    for (int i = 0; i < count; i++)
        basics[i] = i == at ? *basic : region->basics[i - (is_new && i > at)];
    if (count > SPKI_MOST_BASICS || !write_shape(region->name, basics, count, shape))
        return SPKI_FAIL(SPK_TOO_LARGE,
                         "%s is past the limit of %d basic parameters, in %d characters with their "
                         "values and the region's name",
                         basic->name, SPKI_MOST_BASICS, SPKI_SHAPE_ROOM - 1);
    memcpy(region->basics, basics, (size_t)count * sizeof *basics);
    memcpy(region->shape, shape, sizeof shape);
    region->basic_count = count;
    region->ready = false;
    spki_dynamic_forget(region);
    return spki_share_stored(region);
}

spk_status spk_region_set_basic(spk_region *region, const char *name, int64_t value)
{
    if (!region)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "region is NULL");
    if (spki_check_identifier("a basic parameter", name) != SPK_OK)
        return SPK_INVALID_ARGUMENT;
    if (spki_check_same(region, name, &value, sizeof value) != SPK_OK)
        return SPK_INVALID_ARGUMENT;
    int at = 0;
    while (at < region->basic_count && strcmp(region->basics[at].name, name) < 0)
        at++;
    const bool is_new = at == region->basic_count || strcmp(region->basics[at].name, name) != 0;
    if (!is_new && region->basics[at].value == value)
        return SPK_OK;
    if (region->sweep)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s cannot change while region %s is being tuned",
                         name, region->name);
    spki_basic basic = {.value = value};
    memcpy(basic.name, name, strlen(name) + 1);
    return change_basic(region, at, is_new, &basic);
}

spk_status spki_region_make_ready(spk_region *region)
{
    if (region->ready)
        return SPK_OK;
    if (region->grid.count == 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "region %s has no parameter to tune", region->name);
    spk_status status = region->used ? SPK_OK : spki_obey_pins(&region->grid, region->name);
    region->used = status == SPK_OK;
    if (status == SPK_OK && region->moment != SPK_MOMENT_DYNAMIC)
        status = spki_stored_load(region);
    region->ready = status == SPK_OK;
    return status;
}
