/* Time steps: two levels of a walk each, with the sources, the surface and the receivers seen to
 * box by box, while the box is in cache. */
#include <stdatomic.h>

#include "lib/core/status.h"
#include "lib/core/team.h"
#include "lib/fdm/wave.h"
#include "lib/profile/phase.h"

/* A run is the steps between two looks for an overflow, and the most that receivers must note. */
enum { LONGEST_RUN = 120, MOST_NOTED = 1 << 24 };

typedef struct {
    spk_wave *w;
    int steps;
    atomic_bool overflowed;
} advance;

static void update(void *context, int64_t level, const spki_box *box)
{
    advance *a = context;
    const spk_wave *w = a->w;
    const spki_medium *m = &w->medium;
    const bool stresses = level % 2;
    bool finite = true;
    if (stresses)
        finite = m->kernels->stresses(&m->grid, box);
    else
        m->kernels->velocities(&m->grid, box);
    finite &= spki_inject(&w->sources, m, stresses, w->step + level / 2, box);
    spki_mirror_surface(m, stresses, box);
    spki_note_values(&w->receivers, m, stresses, level / 2, box);
    if (!finite)
        atomic_store_explicit(&a->overflowed, true, memory_order_relaxed);
}

/* A whole number of tiles or halos deep, and the same on every rank. */
static int64_t longest_run(const spk_wave *w)
{
    const int64_t wavelets = w->offload.resident ? 4 * w->sources.count : 0; /* two doubles each */
    const int64_t mine = w->receivers.taps[0].count + w->receivers.taps[1].count + wavelets;
    const int64_t taps = (int64_t)spki_fold_one(w->medium.place.ranks, SPKI_MOST, (double)mine);
    const int64_t depth = ((w->plan.halo ? w->plan.halo : w->plan.tiling.levels) + 1) / 2;
    const int64_t run = taps > MOST_NOTED / LONGEST_RUN ? MOST_NOTED / taps : LONGEST_RUN;
    return run > depth ? run / depth * depth : depth;
}

static spk_status prepare(spk_wave *w, int64_t steps, int64_t run)
{
    const spki_place *place = &w->medium.place;
    for (int half = 0; half < 2; half++) {
        spki_sort_taps(&w->sources.taps[half]);
        spki_sort_taps(&w->receivers.taps[half]);
    }
    spk_status status = spki_prepare_receivers(&w->receivers, steps, run);
    if (status == SPK_OK && place->hooks)
        status = place->hooks->prepare(w, run);
    return spki_agree(place->ranks, status);
}

static spk_status take_run(advance *a, int64_t steps)
{
    const spk_wave *w = a->w;
    const int64_t *size = w->medium.grid.size;
    const spki_stencil stencil = {{size[0], size[1], size[2]}, {1, 2, 2}, update, a};
    if (w->offload.resident) {
        bool overflowed = false;
        const spk_status status = w->offload.device->run(w, steps, &overflowed);
        atomic_store(&a->overflowed, overflowed);
        return status;
    }
    if (w->medium.place.hooks)
        w->medium.place.hooks->run(w, &stencil, steps);
    else
        w->plan.variant->walk(&stencil, &w->plan.tiling, 2 * steps);
    return SPK_OK;
}

static spk_status take_steps(void *context)
{
    advance *a = context;
    spk_wave *w = a->w;
    const int64_t longest = longest_run(w);
    const spki_place *place = &w->medium.place;
    spk_status status = prepare(w, a->steps, a->steps < longest ? a->steps : longest);
    for (int64_t left = a->steps, run; status == SPK_OK && left > 0; left -= run) {
        run = left < longest ? left : longest;
        status = take_run(a, run);
        if (status != SPK_OK)
            return status;
        spki_extend_traces(&w->receivers, run);
        w->step += run;
        if (spki_fold_one(place->ranks, SPKI_MOST, atomic_load(&a->overflowed)) > 0)
            return SPKI_FAIL(SPK_NOT_FINITE,
                             "the field was no longer finite by step %lld: a source or a starting "
                             "field is too strong for single precision",
                             (long long)w->step);
    }
    return status;
}

spk_status spk_wave_step(spk_wave *w, int steps)
{
    SPKI_PHASE("spk_wave_step");
    if (!w)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "w is NULL");
    spk_status status = SPK_OK;
    if (steps < 0)
        status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "steps is %d; it must not be negative", steps);
    status = spki_agree_on(w->medium.place.ranks, status, "steps", &steps, sizeof steps);
    if (status != SPK_OK)
        return status;
    const int threads = w->offload.resident ? 1 : w->plan.tiling.threads;
    return spki_with_team(threads, take_steps, &(advance){w, steps, false});
}
