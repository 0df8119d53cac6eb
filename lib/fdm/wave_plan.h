/* The order in which a wave's grid is walked: the table "wave", and the tile's sizes. */
#ifndef SPKI_FDM_WAVE_PLAN_H
#define SPKI_FDM_WAVE_PLAN_H

#include "lib/autotune/knobs.h"
#include "lib/fdm/walk.h"
#include "lib/fdm/wave_medium.h"

typedef struct {
    const char *name;
    void (*walk)(const spki_stencil *s, const spki_tiling *t, int64_t levels);
    bool tiled, skewed;
} spki_wave_variant;

typedef struct {
    const spki_wave_variant *variant;
    spki_tiling tiling; /* in blocks along x, and in half steps */
    int halo;           /* half steps between two exchanges; zero on one process */
    int threads;        /* as the model asked */
    bool from_record, is_tuned;
    char named[SPKI_CHOICES_ROOM], tuned[SPKI_CHOICES_ROOM];
} spki_wave_plan;

extern const spki_knob spki_wave_knobs[];

/* The CPU's variants come first, and then any device's. */
enum { SPKI_WAVE_CPU_VARIANTS = 3 };
const char *spki_wave_variant_name(int index);

/* The choices that bear on a device. Zero leaves one open. */
typedef struct {
    int variant; /* among the device's, from 1 */
    int tile[SPKI_AXES];
    bool from_record;
} spki_wave_wishes;

spk_status spki_wave_device_wishes(const spki_key *key, const char *named,
                                   spki_wave_wishes *wishes);

/* The size is the count of cells, or across ranks those of the largest block. The shape is "flat",
 * or else tells how long the rows are. */
spki_key spki_wave_key(const spki_medium *medium, int threads);

/* Looks the choices up afresh, and takes rank 0's. After a failure the plan is as it was. */
spk_status spki_wave_replan(const spki_medium *medium, spki_wave_plan *plan);

#endif
