/* Tuning records: what won on one machine type for one kind and size of problem. */
#ifndef SPKI_AUTOTUNE_RECORDS_H
#define SPKI_AUTOTUNE_RECORDS_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/autotune/choices.h"
#include "lib/autotune/lookup.h"

/* The operation of every user's region, whose shape is its name and its basic parameters. Such a
 * record serves any size: the first at or above the key's wins, and failing that the last. */
#define SPKI_REGION_OPERATION "region"

enum { SPKI_SHAPE_ROOM = 100 };

/* The members are in the order of a results file's fields, and of the generated header's. */
typedef struct { // NOLINT(clang-analyzer-optin.performance.Padding): that order comes first
    char cpu[100], isa[SPKI_NAME_ROOM], operation[SPKI_NAME_ROOM], shape[SPKI_SHAPE_ROOM];
    int threads;
    int64_t size;                    /* where it was measured */
    int64_t smallest, largest;       /* the sizes it may serve */
    int percent;                     /* its cost, where the default's is 100 */
    char choices[SPKI_CHOICES_ROOM]; /* empty if the default won */
} spki_record;

/* A growing list. Zeroed, it is empty; release `records` with free(). */
typedef struct {
    spki_record *records;
    int count, room;
} spki_results;

/* The records that `make tune` compiled in, for every machine type. */
const spki_record *spki_compiled_records(int *count);

/* A record of the default winning on this CPU, serving sizes within a factor `reach` of the
 * key's. */
spki_record spki_record_for(const spki_key *key, int reach);

/* Whether the record was made on this type of CPU, with this instruction set. */
bool spki_record_is_for(const spki_record *record, spki_isa isa);

/* The record that serves the key on this CPU, or NULL. Of equally near ones, the first. */
const spki_record *spki_nearest_record(const spki_record *records, int count, const spki_key *key);

/* The record that a look-up uses: the user's, or else a compiled one. If there is none, *origin is
 * SPKI_FROM_DEFAULT. */
spk_status spki_find_record(const spki_key *key, spki_record *record, spki_origin *origin);

spk_status spki_results_add(spki_results *results, const spki_record *record);

/* Adds the record in place of those it supersedes: the ones for the same machine type, operation,
 * shape and threads that were measured within its reach. */
spk_status spki_results_merge(spki_results *results, const spki_record *record);

/* While `record` is not NULL, it is all that this thread's look-ups see: no pin, results file or
 * compiled record. A tuner thereby starts from the defaults, and times a record just as it would
 * act. The record is not copied. */
void spki_lookup_only(const spki_record *record);

#endif
