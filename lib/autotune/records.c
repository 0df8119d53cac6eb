#include "lib/autotune/records.h"

#include <stdio.h>
#include <string.h>

#include "lib/core/machine.h"
#include "lib/core/memory.h"

/* What won on two threads says little about sixty-four. */
enum { THREAD_REACH = 4 };

spki_record spki_record_for(const spki_key *key, int reach)
{
    spki_record record = {.threads = key->threads,
                          .size = key->size,
                          .smallest = key->size / reach,
                          .largest = key->size * reach,
                          .percent = 100};
    (void)snprintf(record.cpu, sizeof record.cpu, "%s", spki_cpu_model());
    (void)snprintf(record.isa, sizeof record.isa, "%s", spki_isa_name(key->isa));
    (void)snprintf(record.operation, sizeof record.operation, "%s", key->operation);
    (void)snprintf(record.shape, sizeof record.shape, "%s", key->shape);
    return record;
}

bool spki_record_is_for(const spki_record *record, spki_isa isa)
{
    return strcmp(record->isa, spki_isa_name(isa)) == 0 &&
           strcmp(record->cpu, spki_cpu_model()) == 0;
}

/* The larger of two counts over the smaller. */
static double ratio(int64_t a, int64_t b)
{
    const int64_t larger = a > b ? a : b, smaller = a > b ? b : a;
    return (double)larger / (double)(smaller > 1 ? smaller : 1);
}

/* The cheapest tests come first, since every small solve walks all the records. */
static bool serves(const spki_record *record, const spki_key *key, bool rounds_up)
{
    return (rounds_up || (record->smallest <= key->size && key->size <= record->largest)) &&
           strcmp(record->shape, key->shape) == 0 &&
           strcmp(record->operation, key->operation) == 0 &&
           ratio(record->threads, key->threads) <= THREAD_REACH &&
           spki_record_is_for(record, key->isa);
}

static bool is_nearer(const spki_record *a, const spki_record *b, const spki_key *key,
                      bool rounds_up)
{
    if (a->threads != b->threads)
        return ratio(a->threads, key->threads) < ratio(b->threads, key->threads);
    if (rounds_up)
        return b->size < key->size ? a->size > b->size : key->size <= a->size && a->size < b->size;
    return ratio(a->size, key->size) < ratio(b->size, key->size);
}

const spki_record *spki_nearest_record(const spki_record *records, int count, const spki_key *key)
{
    const bool rounds_up = strcmp(key->operation, SPKI_REGION_OPERATION) == 0;
    const spki_record *nearest = NULL;
    for (int i = 0; i < count; i++)
        if (serves(&records[i], key, rounds_up) &&
            (!nearest || is_nearer(&records[i], nearest, key, rounds_up)))
            nearest = &records[i];
    return nearest;
}

spk_status spki_results_add(spki_results *results, const spki_record *record)
{
    if (results->count == results->room) {
        const int room = 2 * results->room + 16;
        spki_record *records = spki_alloc(room, sizeof *records);
        if (!records)
            return SPK_OUT_OF_MEMORY;
        if (results->count > 0)
            memcpy(records, results->records, (size_t)results->count * sizeof *records);
        free(results->records);
        results->records = records;
        results->room = room;
    }
    results->records[results->count++] = *record;
    return SPK_OK;
}

static bool supersedes(const spki_record *fresh, const spki_record *old)
{
    return fresh->smallest <= old->size && old->size <= fresh->largest &&
           fresh->threads == old->threads && strcmp(fresh->shape, old->shape) == 0 &&
           strcmp(fresh->operation, old->operation) == 0 && strcmp(fresh->isa, old->isa) == 0 &&
           strcmp(fresh->cpu, old->cpu) == 0;
}

spk_status spki_results_merge(spki_results *results, const spki_record *record)
{
    int kept = 0;
    for (int i = 0; i < results->count; i++)
        if (!supersedes(record, &results->records[i]))
            results->records[kept++] = results->records[i];
    results->count = kept;
    return spki_results_add(results, record);
}
