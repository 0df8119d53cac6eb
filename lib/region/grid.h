/* A region's performance parameters, and the candidates that they span. */
#ifndef SPKI_REGION_GRID_H
#define SPKI_REGION_GRID_H

#include <stdint.h>

#include "lib/autotune/choices.h"
#include "lib/autotune/searcher.h"
#include "spkernels/region.h"

/* A candidate: its index along each axis, in bit fields. Being one word, it is read without a lock.
 * The top bit is free. */
typedef uint64_t spki_pick;

typedef struct {
    int shift, bits;
    int count, first;               /* `first` is the index of the value that was given first */
    double *values;                 /* rising */
    char (*labels)[SPKI_NAME_ROOM]; /* NULL unless the values are named alternatives */
    bool pinned;                    /* it then has no other value */
    char name[SPKI_NAME_ROOM];
} spki_axis;

typedef struct {
    int count;
    spki_axis axes[SPK_MAX_PARAMETERS];
} spki_grid;

static inline int spki_index_on(const spki_axis *axis, spki_pick pick)
{
    return (int)(pick >> axis->shift) & ((1 << axis->bits) - 1);
}

static inline void spki_grid_values(const spki_grid *grid, spki_pick pick, int value[])
{
    for (int i = 0; i < grid->count; i++)
        value[i] = (int)grid->axes[i].values[spki_index_on(&grid->axes[i], pick)];
}

/* `what` says in a failure's message what the name is of. */
spk_status spki_check_identifier(const char *what, const char *name);

/* Adds an axis of the listed values, or of alternatives if `labels` lists them instead. */
spk_status spki_grid_add(spki_grid *grid, const char *name, int count, const int *values,
                         const char *labels);

void spki_grid_release(spki_grid *grid);

spki_pick spki_pick_at(const spki_grid *grid, const spki_point *point);
spki_point spki_point_of(const spki_grid *grid, spki_pick pick);
spki_pick spki_first_pick(const spki_grid *grid);

/* Steps through all candidates, the last axis fastest, and round again. */
spki_pick spki_next_pick(const spki_grid *grid, spki_pick pick);

void spki_pick_to_choices(const spki_grid *grid, spki_pick pick, char choices[SPKI_CHOICES_ROOM]);

/* False if the list names a parameter or a value that the grid lacks. Pinned axes ignore it. */
bool spki_pick_from_choices(const spki_grid *grid, const char *choices, spki_pick *pick);

/* Leaves the axis of "region.axis=value" with that value alone. */
spk_status spki_grid_pin(spki_grid *grid, const spki_setting *pin);

int spki_pinned_count(const spki_grid *grid);

#endif
