#include "tuner/family.h"

#include <stdio.h>
#include <string.h>

#include "lib/autotune/records.h"
#include "lib/sparse/offload.h"
#include "spkernels/variants.h"

void spki_put_on_trial(const char *choices)
{
    static _Thread_local spki_record trial;
    (void)snprintf(trial.choices, sizeof trial.choices, "%s", choices ? choices : "");
    spki_lookup_only(choices ? &trial : NULL);
}

spk_status spki_offer_table(spki_region *region, const char *table, const char *current)
{
    spk_status status = SPK_OK;
    const char *name;
    for (int i = 0; status == SPK_OK && (name = spk_variant_name(table, i)); i++)
        if ((!current || strcmp(name, current) != 0) && spki_offload_find(name) < 0)
            status = spki_region_offer(region, table, name);
    return status;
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
