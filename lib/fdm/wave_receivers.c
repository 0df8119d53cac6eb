#include "lib/fdm/wave_receivers.h"

#include <string.h>

#include "lib/core/memory.h"

static spk_status make_room(spki_receivers *r, spki_taps *list)
{
    spki_trace *traces = spki_grow(r->traces, r->count, 1, sizeof *traces, &r->room);
    if (!traces)
        return SPK_OUT_OF_MEMORY;
    r->traces = traces;
    return spki_reserve_taps(list, SPKI_TAPS_PER_POINT);
}

spk_status spki_add_receiver(spki_receivers *r, const spki_medium *m, int field,
                             const double point[3], int64_t step)
{
    const spki_ranks *ranks = m->place.ranks;
    spki_taps *list = &r->taps[field >= SPKI_AXES];
    spk_status status = spki_check_point(m, "receiver", point);
    if (status == SPK_OK)
        status = make_room(r, list);
    status = spki_agree_on(ranks, status, "receivers", point, SPKI_AXES * sizeof *point);
    if (status != SPK_OK)
        return status;
    spki_trace trace = {.first = step};
    spki_tap taps[SPKI_TAPS_PER_POINT];
    const int count = spki_spread_point(m, field, point, taps, &trace.kept);
    trace.keeper = (int)spki_fold_one(ranks, SPKI_MOST, ranks && trace.kept ? ranks->rank : 0);
    for (int i = 0; i < count; i++) {
        taps[i].owner = (int32_t)r->count;
        if (trace.kept || spki_tap_is_in(m, &taps[i], &m->place.own))
            spki_add_tap(list, taps[i]);
    }
    r->traces[r->count++] = trace;
    return SPK_OK;
}

static float *noted_at(const spki_receivers *r, bool stresses, int64_t step)
{
    return r->noted + step * (r->taps[0].count + r->taps[1].count) +
           (stresses ? r->taps[0].count : 0);
}

spk_status spki_prepare_receivers(spki_receivers *r, int64_t steps, int64_t run)
{
    if (r->count == 0)
        return SPK_OK;
    for (spki_trace *t = r->traces; t < r->traces + r->count; t++) {
        if (!t->kept)
            continue;
        float *samples = spki_grow(t->samples, t->count, steps, sizeof *samples, &t->room);
        if (!samples)
            return SPK_OUT_OF_MEMORY;
        t->samples = samples;
    }
    float *noted = spki_grow(r->noted, 0, run * (r->taps[0].count + r->taps[1].count),
                             sizeof *noted, &r->noted_room);
    if (!noted)
        return SPK_OUT_OF_MEMORY;
    r->noted = noted;
    return SPK_OK;
}

typedef struct {
    const spki_tap *first;
    float *noted;
} notebook;

static void note(void *context, const spki_tap *tap, float *value) // NOLINT(*-non-const-parameter)
{
    const notebook *n = context;
    n->noted[tap - n->first] = *value;
}

void spki_note_values(const spki_receivers *r, const spki_medium *m, bool stresses, int64_t step,
                      const spki_box *box)
{
    const spki_taps *taps = &r->taps[stresses];
    if (taps->count > 0)
        spki_visit_taps(m, taps, box, note, &(notebook){taps->all, noted_at(r, stresses, step)});
}

static void sum_taps(const spki_receivers *r, bool stresses, int64_t steps)
{
    const int64_t stride = r->taps[0].count + r->taps[1].count;
    for (int64_t i = 0; i < r->taps[stresses].count; i++) {
        const spki_tap *tap = &r->taps[stresses].all[i];
        if (!r->traces[tap->owner].kept)
            continue;
        const float *noted = noted_at(r, stresses, 0) + i;
        float *samples = r->traces[tap->owner].samples + r->traces[tap->owner].count;
        for (int64_t step = 0; step < steps; step++)
            samples[step] += tap->weight * noted[step * stride];
    }
}

void spki_extend_traces(spki_receivers *r, int64_t steps)
{
    for (int64_t i = 0; i < r->count; i++)
        if (r->traces[i].kept)
            memset(r->traces[i].samples + r->traces[i].count, 0, (size_t)steps * sizeof(float));
    sum_taps(r, false, steps);
    sum_taps(r, true, steps);
    for (int64_t i = 0; i < r->count; i++)
        r->traces[i].count += steps;
}

void spki_free_receivers(spki_receivers *r)
{
    for (int64_t i = 0; i < r->count; i++)
        free(r->traces[i].samples);
    free(r->traces);
    free(r->taps[0].all);
    free(r->taps[1].all);
    free(r->noted);
}
