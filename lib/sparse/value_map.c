#include "lib/sparse/value_map.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/least.h"
#include "spkernels/matrix.h"

_Static_assert(SPK_MAX_ENTRIES < SPKI_ZERO_SLOT && SPK_MAX_ROWS < UINT64_C(1)
                                                                      << (64 - SPKI_SLOT_BITS),
               "a key holds a column and a slot");

/* The segments' values, and then the zero. */
typedef struct {
    const double *values[SPKI_MAX_SEGMENTS + 1];
    int64_t start[SPKI_MAX_SEGMENTS + 1];
} slots;

typedef struct {
    const spki_value_map *map;
    slots from;
    int parts;
    spki_crs *a;
} gathering;

/* The only branch is one that a single segment never takes, and the rest follow no pattern. */
static inline double value_of(const slots *from, uint64_t key, bool is_single)
{
    const int64_t slot = (int64_t)(key & SPKI_ZERO_SLOT);
    if (is_single && slot < from->start[1])
        return from->values[0][slot];
    const int s = (slot >= from->start[1]) + (slot >= from->start[2]) + (slot >= from->start[3]);
    return from->values[s][slot - from->start[s]];
}

static void copy_values(const gathering *job, int64_t begin, int64_t end)
{
    for (int s = 0; s < job->map->segments; s++) {
        const int64_t start = job->from.start[s], stop = least(end, start + job->map->slots[s]);
        if (begin < stop) {
            memcpy(job->a->val + begin, job->from.values[s] + (begin - start),
                   (size_t)(stop - begin) * sizeof(double));
            begin = stop;
        }
    }
}

/* The values may be taking the keys' place. */
static void pick_values(const gathering *job, int64_t begin, int64_t end)
{
    const slots from = job->from;
    const bool is_single = job->map->segments == 1;
    const uint64_t *key = job->map->key;
    double *val = job->a->val;
    for (int64_t e = begin; e < end; e++) {
        const double value = value_of(&from, key[e], is_single);
        memcpy(val + e, &value, sizeof value);
    }
}

static void add_values(const gathering *job, spki_range rows)
{
    const slots from = job->from;
    const bool is_single = job->map->segments == 1;
    const uint64_t *key = job->map->key;
    const int64_t *ptr = job->map->ptr;
    double *val = job->a->val + job->a->ptr[rows.begin];
    for (int64_t i = rows.begin, k = ptr[i]; i < rows.end; i++)
        while (k < ptr[i + 1]) {
            const uint64_t last = key[k] | SPKI_ZERO_SLOT;
            double sum = value_of(&from, key[k], is_single);
            while (++k < ptr[i + 1] && key[k] <= last)
                sum += value_of(&from, key[k], is_single);
            *val++ = sum;
        }
}

static void gather_rows(void *context, int part)
{
    const gathering *job = context;
    const spki_crs *a = job->a;
    const spki_range mine = spki_share_rows(a, part, job->parts);
    if (job->map->ptr)
        add_values(job, mine);
    else if (job->map->key)
        pick_values(job, a->ptr[mine.begin], a->ptr[mine.end]);
    else
        copy_values(job, a->ptr[mine.begin], a->ptr[mine.end]);
}

void spki_gather_values(const spki_value_map *map, const double *const values[], int parts,
                        spki_crs *a)
{
    static const double zero = 0;
    gathering job = {.map = map, .parts = parts, .a = a};
    int64_t start = 0;
    for (int s = 0; s <= SPKI_MAX_SEGMENTS; s++) {
        const bool is_given = s < map->segments;
        job.from.values[s] = is_given ? values[s] : &zero;
        job.from.start[s] = is_given ? start : (int64_t)SPKI_ZERO_SLOT;
        start += is_given ? map->slots[s] : 0;
    }
    spki_for_parts(parts, gather_rows, &job);
}

void spki_gather_last_values(spki_value_map *map, const double *const values[], int parts,
                             spki_crs *a)
{
    /* The keys' pages are in place already, and those of a->val have yet to be touched. */
    const bool in_place = map->key && !map->ptr;
    if (in_place) {
        free(a->val);
        a->val = (void *)map->key;
    }
    spki_gather_values(map, values, parts, a);
    if (in_place)
        map->key = NULL;
    spki_value_map_free(map);
}

void spki_value_map_free(spki_value_map *map)
{
    free(map->ptr);
    free(map->key);
    map->ptr = NULL;
    map->key = NULL;
}
