#include "lib/region/stored.h"

#include "lib/autotune/tune_path.h"
#include "lib/core/memory.h"
#include "lib/region/handle.h"

static spki_key key_at(const spk_region *region, int64_t size)
{
    return (spki_key){.operation = SPKI_REGION_OPERATION,
                      .shape = region->shape,
                      .size = size,
                      .threads = region->options.threads,
                      .isa = region->isa};
}

static spk_status add_step(spki_stored *stored, spki_step step)
{
    spki_step *steps = spki_grow(stored->steps, stored->count, 1, sizeof step, &stored->room);
    if (!steps)
        return SPK_OUT_OF_MEMORY;
    stored->steps = steps;
    steps[stored->count++] = step;
    return SPK_OK;
}

/* The first record at `size` or above. The source stays the default if there is none. */
static spk_status next_record(const spk_region *region, int64_t size, spki_record *record,
                              spk_source *source)
{
    const spki_key key = key_at(region, size);
    spki_origin origin;
    const spk_status status = spki_find_record(&key, record, &origin);
    if (status == SPK_OK && origin != SPKI_FROM_DEFAULT && record->size >= size)
        *source = SPK_SOURCE_RECORD;
    const spki_record *own =
        spki_nearest_record(region->stored.own.records, region->stored.own.count, &key);
    if (own && own->size >= size && (*source == SPK_SOURCE_DEFAULT || own->size <= record->size)) {
        *record = *own;
        *source = SPK_SOURCE_MEASURED;
    }
    return status;
}

spk_status spki_stored_load(spk_region *region)
{
    spk_status status = SPK_OK;
    region->stored.count = 0;
    for (int64_t past = -1; status == SPK_OK && past < INT64_MAX;) {
        spki_record record;
        spki_step step = {.source = SPK_SOURCE_DEFAULT};
        status = next_record(region, past + 1, &record, &step.source);
        if (status != SPK_OK || step.source == SPK_SOURCE_DEFAULT)
            break;
        past = step.size = record.size;
        if (spki_pick_from_choices(&region->grid, record.choices, &step.pick))
            status = add_step(&region->stored, step);
    }
    if (status == SPK_OK && region->stored.count == 0)
        return add_step(&region->stored, (spki_step){.pick = spki_first_pick(&region->grid)});
    return status;
}

spk_status spki_store(spk_region *region, int64_t size, spki_pick pick, int percent)
{
    const spki_key key = key_at(region, size);
    spki_record record = spki_record_for(&key, 1);
    record.percent = percent;
    spki_pick_to_choices(&region->grid, pick, record.choices);
    region->ready = false;
    spk_status status = spki_agree(region->ranks, spki_results_merge(&region->stored.own, &record));
    const spk_status shared = spki_share_stored(region);
    status = shared == SPK_OK ? status : shared;
    if (status != SPK_OK || spki_pinned_count(&region->grid) > 0)
        return status;
    return spki_save_for_ranks(region->ranks, &record);
}

void spki_stored_release(spki_stored *stored)
{
    free(stored->steps);
    free(stored->own.records);
}
