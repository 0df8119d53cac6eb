#include "lib/autotune/region.h"

#include <stdio.h>
#include <string.h>

#include "lib/core/clock.h"
#include "lib/core/status.h"

spk_status spki_region_offer(spki_region *region, const char *parameter, const char *value)
{
    int index = 0;
    while (index < region->parameter_count &&
           strcmp(region->parameters[index].name, parameter) != 0)
        index++;
    if (index == SPKI_MAX_PARAMETERS || region->parameters[index].count == SPKI_MAX_VALUES)
        return SPKI_FAIL(SPK_TOO_LARGE, "%s=%s is past the limit of %d parameters of %d values",
                         parameter, value, SPKI_MAX_PARAMETERS, SPKI_MAX_VALUES);
    spki_parameter *entry = &region->parameters[index];
    const size_t length = spki_scan_name(value, entry->values[entry->count], SPKI_NAME_ROOM);
    if (length == 0 || value[length] != '\0')
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "\"%.80s\" cannot be a value of %s", value,
                         parameter);
    entry->name = parameter;
    entry->count++;
    region->parameter_count += index == region->parameter_count;
    return SPK_OK;
}

spk_status spki_offer_number(spki_region *region, const char *parameter, int value)
{
    char text[SPKI_NAME_ROOM];
    (void)snprintf(text, sizeof text, "%d", value);
    return spki_region_offer(region, parameter, text);
}

spk_status spki_offer_threads(spki_region *region, int current)
{
    const int most = region->key.threads;
    spk_status status = current == 1 ? SPK_OK : spki_offer_number(region, "threads", 1);
    for (int divisor = 4; status == SPK_OK && divisor >= 1; divisor /= 2)
        if (most / divisor > 1 && most / divisor != current)
            status = spki_offer_number(region, "threads", most / divisor);
    return status;
}

double spki_region_clock(const spki_region *region)
{
    return region->clock ? region->clock(region->data) : spki_seconds();
}

double spki_region_elapsed(const spki_region *region, double start)
{
    return spki_fold_one(region->ranks, SPKI_MOST, spki_region_clock(region) - start);
}

double spki_region_time_left(const spki_region *region, double deadline)
{
    return spki_fold_one(region->ranks, SPKI_LEAST, deadline - spki_region_clock(region));
}
