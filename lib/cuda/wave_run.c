/* A run of a wave's steps. The host evaluates the wavelets before it and sums the receivers' notes
 * after it, so nothing waits in between. */
#include "lib/core/memory.h"
#include "lib/cuda/wave.h"

/* The lists of taps, which follow each other on the device. */
enum { FORCES, MOMENTS, VELOCITIES_NOTED, STRESSES_NOTED, LISTS };

typedef struct {
    spki_resident_wave *r;
    const spki_taps *lists[LISTS];
    int64_t first[LISTS + 1], sources;
    spki_device_tap *taps;
    double *wavelets, *host_wavelets; /* of every source, in each half step */
    float *notes;
} run;

static void send_taps(spk_status *status, run *u)
{
    const spki_device_grid *g = &u->r->grid;
    const int64_t count = u->first[LISTS], ny = g->cells[SPKI_Y];
    u->taps = spki_wave_room(status, u->r, SPKI_TAPS_BLOCK, count, sizeof *u->taps);
    if (*status != SPK_OK || count == u->r->taps)
        return;
    spki_device_tap *taps = spki_alloc(count, sizeof *taps);
    if (!taps) {
        *status = SPK_OUT_OF_MEMORY;
        return;
    }
    for (int list = 0; list < LISTS; list++) {
        for (int64_t n = 0; n < u->lists[list]->count; n++) {
            const spki_tap *t = &u->lists[list]->all[n];
            taps[u->first[list] + n] = (spki_device_tap){
                t->field * g->array + t->row / ny * g->plane + t->row % ny * g->row + t->i,
                t->owner, t->weight};
        }
    }
    spki_cuda_copy(status, u->taps, taps, (size_t)count * sizeof *taps);
    if (*status == SPK_OK)
        u->r->taps = count;
    free(taps);
}

static void send_wavelets(spk_status *status, run *u, const spk_wave *w, int64_t steps)
{
    const int64_t count = 2 * steps * u->sources;
    u->wavelets = spki_wave_room(status, u->r, SPKI_WAVELETS_BLOCK, count, sizeof(double));
    if (*status != SPK_OK || count == 0)
        return;
    u->host_wavelets = spki_alloc_zeroed(count, sizeof(double));
    if (!u->host_wavelets) {
        *status = SPK_OUT_OF_MEMORY;
        return;
    }
    for (int64_t level = 0; level < 2 * steps; level++)
        if (u->lists[level % 2]->count > 0)
            spki_sample_wavelets(&w->sources, &w->medium, level % 2, w->step + level / 2,
                                 u->host_wavelets + level * u->sources);
    spki_cuda_copy(status, u->wavelets, u->host_wavelets, (size_t)count * sizeof(double));
}

static bool sources_act(const run *u, int64_t level)
{
    for (int64_t n = 0; u->host_wavelets && n < u->sources; n++)
        if (u->host_wavelets[level * u->sources + n] != 0)
            return true;
    return false;
}

static void inject(spk_status *status, const run *u, int64_t level)
{
    if (sources_act(u, level))
        spki_queue_wave_job(status, u->r,
                            (spki_wave_job){SPKI_WAVE_INJECT, u->lists[level % 2]->count,
                                            .taps = u->taps + u->first[level % 2],
                                            .wavelets = u->wavelets + level * u->sources});
}

static spki_launch block_for(const spki_wave_tiles *t, int rim)
{
    const int columns = (t->size[SPKI_X] + 2 * rim) * (t->size[SPKI_Y] + 2 * rim);
    return spki_cuda_launch((columns + SPKI_WARP - 1) & -SPKI_WARP);
}

static void take_half(spk_status *status, const spki_resident_wave *r, bool stresses)
{
    if (r->scheme == SPKI_WAVE_PLAIN)
        spki_queue_wave_job(status, r,
                            (spki_wave_job){stresses ? SPKI_WAVE_STRESSES : SPKI_WAVE_VELOCITIES,
                                            .threads = spki_grid_cells(&r->grid)});
    else
        SPKI_CUDA(status, "launching half a step",
                  spki_launch_wave_march(block_for(&r->tiles, 0), &r->grid, &r->tiles, stresses));
}

static void take_both(spk_status *status, spki_resident_wave *r)
{
    SPKI_CUDA(status, "launching a step",
              spki_launch_wave_fused(block_for(&r->tiles, SPKI_RIM), &r->grid, &r->tiles));
    float *fresh = r->grid.next;
    r->grid.next = r->grid.fields;
    r->grid.fields = fresh;
}

/* A force acts between the halves, so they are fused only while none does. */
static void take_step(spk_status *status, const run *u, int64_t step)
{
    if (u->r->scheme == SPKI_WAVE_FUSED && !sources_act(u, 2 * step)) {
        take_both(status, u->r);
    } else {
        take_half(status, u->r, false);
        inject(status, u, 2 * step);
        take_half(status, u->r, true);
    }
    inject(status, u, 2 * step + 1);
}

spk_status spki_cuda_wave_run(const spk_wave *w, int64_t steps, bool *overflowed)
{
    const spki_taps *sources = w->sources.taps, *receivers = w->receivers.taps;
    run u = {w->offload.resident,
             {&sources[0], &sources[1], &receivers[0], &receivers[1]},
             .sources = w->sources.count};
    for (int list = 0; list < LISTS; list++)
        u.first[list + 1] = u.first[list] + u.lists[list]->count;
    const int64_t noted = u.first[LISTS] - u.first[VELOCITIES_NOTED];
    spk_status status = SPK_OK;
    spki_cuda_claim(&status, &u.r->device);
    send_taps(&status, &u);
    send_wavelets(&status, &u, w, steps);
    u.notes = spki_wave_room(&status, u.r, SPKI_NOTES_BLOCK, steps * noted, sizeof *u.notes);
    spki_reset_alarm(&status, u.r);
    for (int64_t step = 0; status == SPK_OK && step < steps; step++) {
        take_step(&status, &u, step);
        if (noted > 0)
            spki_queue_wave_job(&status, u.r,
                                (spki_wave_job){SPKI_WAVE_NOTE, noted, u.notes + step * noted,
                                                .taps = u.taps + u.first[VELOCITIES_NOTED]});
    }
    spki_cuda_copy(&status, w->receivers.noted, u.notes, (size_t)(steps * noted) * sizeof *u.notes);
    *overflowed = spki_alarm_raised(&status, u.r);
    free(u.host_wavelets);
    return status;
}
