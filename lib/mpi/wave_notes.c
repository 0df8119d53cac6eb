#include "lib/mpi/wave_notes.h"

#include "lib/core/memory.h"
#include "lib/mpi/wave_halo.h"

spk_status spki_prepare_notes(const spk_wave *w, int64_t steps)
{
    spki_wave_spread *s = w->medium.place.spread;
    const int64_t count = steps * (w->receivers.taps[0].count + w->receivers.taps[1].count);
    if (count == 0)
        return SPK_OK;
    float *notes = spki_grow(s->notes, 0, count, sizeof *notes, &s->notes_room);
    if (!notes)
        return SPK_OUT_OF_MEMORY;
    s->notes = notes;
    return SPK_OK;
}

typedef enum { PACK, EXPECT, UNPACK } errand;

/* Both ends have the taps that cross in the same order. Returns the floats in the message. */
static int64_t visit(const spk_wave *w, const spki_neighbour *n, errand what, int64_t steps,
                     float *message)
{
    const spki_receivers *r = &w->receivers;
    const spki_halo_array cells = {.lanes = 1, .depth = spki_halo_cells(2)};
    const spki_box theirs = spki_halo_from(w->medium.place.spread, &cells, n);
    const int64_t stride = r->taps[0].count + r->taps[1].count;
    int64_t floats = 0;
    for (int64_t i = 0; i < stride; i++) {
        const bool stresses = i >= r->taps[0].count;
        const spki_tap *tap = &r->taps[stresses].all[stresses ? i - r->taps[0].count : i];
        if (what == PACK ? r->traces[tap->owner].keeper != n->rank
                         : !spki_tap_is_in(&w->medium, tap, &theirs))
            continue;
        for (int64_t step = 0; what == PACK && step < steps; step++)
            message[floats + step] = r->noted[step * stride + i];
        for (int64_t step = 0; what == UNPACK && step < steps; step++)
            r->noted[step * stride + i] = message[floats + step];
        floats += steps;
    }
    return floats;
}

void spki_pass_notes(const spk_wave *w, int64_t steps)
{
    const spki_wave_spread *s = w->medium.place.spread;
    spki_message messages[2][SPKI_MOST_NEIGHBOURS] = {0};
    const spki_neighbour *from[SPKI_MOST_NEIGHBOURS];
    int counts[2] = {0};
    float *next = s->notes;
    for (int what = PACK; next && what <= EXPECT; what++)
        for (const spki_neighbour *n = s->neighbours; n < s->neighbours + s->count; n++) {
            const int64_t floats = visit(w, n, (errand)what, steps, next);
            if (floats == 0)
                continue;
            from[counts[what]] = n;
            messages[what][counts[what]++] =
                (spki_message){n->rank, next, floats * (int64_t)sizeof *next};
            next += floats;
        }
    spki_exchange(s->ranks, messages[PACK], counts[PACK], messages[EXPECT], counts[EXPECT]);
    for (int i = 0; i < counts[EXPECT]; i++)
        (void)visit(w, from[i], UNPACK, steps, messages[EXPECT][i].data);
}
