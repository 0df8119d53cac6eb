/* What a wave keeps on the device. */
#ifndef SPKI_CUDA_WAVE_H
#define SPKI_CUDA_WAVE_H

#include <pthread.h>

#include "kernels/cuda/wave.h"
#include "lib/cuda/runtime.h"
#include "lib/fdm/wave.h"

typedef enum { SPKI_WAVE_PLAIN, SPKI_WAVE_MARCHING, SPKI_WAVE_FUSED } spki_wave_scheme;

/* The blocks of device memory. A fused step exchanges the roles of the first two. */
typedef enum {
    SPKI_FIELDS_BLOCK,
    SPKI_SPARE_BLOCK,
    SPKI_MATERIAL_BLOCK,
    SPKI_SPONGE_BLOCK,
    SPKI_PACKED_BLOCK, /* one array in the caller's layout, on its way to or from the host */
    SPKI_ALARM_BLOCK,
    SPKI_TAPS_BLOCK,
    SPKI_WAVELETS_BLOCK,
    SPKI_NOTES_BLOCK,
    SPKI_WAVE_BLOCKS
} spki_wave_block_name;

struct spki_resident_wave {
    int device, parts;
    spki_device_grid grid;
    spki_wave_scheme scheme;
    spki_wave_tiles tiles;
    int64_t taps; /* that are on the device; a wave never loses any */
    struct {
        void *start;
        int64_t bytes;
    } blocks[SPKI_WAVE_BLOCKS];
    pthread_mutex_t reading; /* threads may get fields at once, and share the packed block */
};

/* The block, with room for `count` items. If it has to grow, what it held is lost. */
void *spki_wave_room(spk_status *status, spki_resident_wave *r, spki_wave_block_name name,
                     int64_t count, size_t size);

/* Queues a job, unless it has no threads. */
void spki_queue_wave_job(spk_status *status, const spki_resident_wave *r, spki_wave_job job);

/* Waits for all that is queued, and tells whether it raised the alarm since that was reset. */
void spki_reset_alarm(spk_status *status, const spki_resident_wave *r);
bool spki_alarm_raised(spk_status *status, const spki_resident_wave *r);

static inline int64_t spki_grid_cells(const spki_device_grid *g)
{
    return g->cells[SPKI_X] * g->cells[SPKI_Y] * g->cells[SPKI_Z];
}

spk_status spki_cuda_wave_run(const spk_wave *w, int64_t steps, bool *overflowed);

#endif
