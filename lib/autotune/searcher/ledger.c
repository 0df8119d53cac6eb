#include "lib/autotune/searcher/ledger.h"

#include <math.h>
#include <string.h>

#include "lib/core/random.h"

static uint64_t hash(const spki_point *point)
{
    spki_random mixer = {0};
    for (int d = 0; d < SPKI_MAX_DIMENSIONS; d++)
        mixer.state = spki_random_bits(&mixer) ^ (uint64_t)point->at[d];
    return spki_random_bits(&mixer);
}

/* The link that leads to the point, or would. The root is nobody's child, so 0 stands for none. */
static int *link_to(const spki_ledger *ledger, const spki_point *point)
{
    uint64_t path = hash(point);
    int *link = &ledger->trials[0].child[path & 1];
    while (*link && memcmp(&ledger->trials[*link].point, point, sizeof *point) != 0) {
        path >>= 1;
        link = &ledger->trials[*link].child[path & 1];
    }
    return link;
}

int spki_ledger_find(const spki_ledger *ledger, const spki_point *point)
{
    if (memcmp(&ledger->trials[0].point, point, sizeof *point) == 0)
        return 0;
    const int trial = *link_to(ledger, point);
    return trial ? trial : -1;
}

int spki_ledger_add(spki_ledger *ledger, const spki_point *point)
{
    if (ledger->count > 0)
        *link_to(ledger, point) = ledger->count;
    ledger->trials[ledger->count] = (spki_trial){.point = *point, .cost = INFINITY};
    return ledger->count++;
}

int spki_ledger_leaders(const spki_ledger *ledger, int first, int most, int leaders[])
{
    int count = 0;
    for (int t = first; t < ledger->count; t++) {
        const double cost = ledger->trials[t].cost;
        if (isinf(cost) || (count == most && cost >= ledger->trials[leaders[most - 1]].cost))
            continue;
        int place = count < most ? count++ : most - 1;
        for (; place > 0 && cost < ledger->trials[leaders[place - 1]].cost; place--)
            leaders[place] = leaders[place - 1];
        leaders[place] = t;
    }
    return count;
}
