/* The calls that equip a wave, steer it and ask about it. Whatever computes with the caller's
 * numbers runs as a task, where no floating-point exception can trap. */
#include "lib/fdm/wave.h"

#include <stdio.h>
#include <string.h>

#include "lib/core/status.h"
#include "lib/core/team.h"

spk_status spk_wave_set_step(spk_wave *w, int64_t step)
{
    if (!w)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "w is NULL");
    spk_status status = SPK_OK;
    if (step < 0 || step > INT64_C(1) << 52)
        status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "step is %lld; it must be from 0 to 2^52",
                           (long long)step);
    status = spki_agree_on(w->medium.place.ranks, status, "steps", &step, sizeof step);
    if (status != SPK_OK)
        return status;
    w->step = step;
    for (int64_t i = 0; i < w->receivers.count; i++) {
        w->receivers.traces[i].first = step;
        w->receivers.traces[i].count = 0;
    }
    return SPK_OK;
}

typedef struct {
    spk_wave *w;
    const spk_wave_source *source;
    int field;
    double point[3];
} addition;

static spk_status add_source(void *context)
{
    const addition *a = context;
    return spki_add_source(&a->w->sources, &a->w->medium, a->source);
}

spk_status spk_wave_add_source(spk_wave *w, const spk_wave_source *source)
{
    if (!w)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "w is NULL");
    return spki_with_team(1, add_source, &(addition){.w = w, .source = source});
}

static spk_status add_receiver(void *context)
{
    const addition *a = context;
    return spki_add_receiver(&a->w->receivers, &a->w->medium, a->field, a->point, a->w->step);
}

spk_status spk_wave_add_receiver(spk_wave *w, spk_wave_field field, double x, double y, double z,
                                 int *number)
{
    if (!w)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "w is NULL");
    spk_status status = spki_agree_on(w->medium.place.ranks, spki_check_field(field), "fields",
                                      &field, sizeof field);
    if (status == SPK_OK)
        status = spki_with_team(1, add_receiver, &(addition){w, NULL, field, {x, y, z}});
    if (status == SPK_OK && number)
        *number = (int)w->receivers.count - 1;
    return status;
}

static spk_status check_trace(const spk_wave *w, int receiver, int64_t first, int count,
                              const float *samples)
{
    if (!samples && count != 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "samples is NULL");
    if (receiver < 0 || receiver >= w->receivers.count)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "there is no receiver %d: the %lld are numbered from 0", receiver,
                         (long long)w->receivers.count);
    const spki_trace *t = &w->receivers.traces[receiver];
    if (count < 0 || first < t->first || first > t->first + t->count - count)
        return SPKI_FAIL(
            SPK_INVALID_ARGUMENT,
            "receiver %d has recorded %lld steps from step %lld, not %d from step %lld", receiver,
            (long long)t->count, (long long)t->first, count, (long long)first);
    return w->medium.place.ranks ? spki_require_host(samples, "samples") : SPK_OK;
}

spk_status spk_wave_get_trace(const spk_wave *w, int receiver, int64_t first, int count,
                              float *samples)
{
    if (!w)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "w is NULL");
    const spki_ranks *ranks = w->medium.place.ranks;
    const int64_t request[] = {receiver, first, count};
    const spk_status status = spki_agree_on(ranks, check_trace(w, receiver, first, count, samples),
                                            "receivers or steps", request, sizeof request);
    if (status != SPK_OK || count == 0)
        return status;
    const spki_trace *t = &w->receivers.traces[receiver];
    const size_t bytes = (size_t)count * sizeof *samples;
    const spk_status delivered =
        t->kept ? spki_deliver(samples, t->samples + (first - t->first), bytes) : SPK_OK;
    spki_broadcast(ranks, t->keeper, samples, bytes);
    return delivered;
}

static spk_status name_choice(const char *parameter, const char *value, spk_device *wanted,
                              char named[SPKI_CHOICES_ROOM])
{
    if (!parameter || strcmp(parameter, "device") != 0)
        return spki_name_knob(spki_wave_knobs, parameter, value, named);
    const spk_status status = spki_parse_device(value ? value : "auto", wanted);
    return status == SPK_OK ? spki_set_choice(named, "wave", NULL) : status;
}

spk_status spk_wave_choose(spk_wave *w, const char *parameter, const char *value)
{
    if (!w)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "w is NULL");
    spki_wave_plan changed = w->plan;
    spk_device wanted = w->offload.wanted;
    spk_status status = name_choice(parameter, value, &wanted, changed.named);
    status = spki_agree_on(w->medium.place.ranks, status, "choices", changed.named,
                           strlen(changed.named));
    if (status == SPK_OK)
        status = spki_wave_replan(&w->medium, &changed);
    if (status == SPK_OK)
        status = spki_wave_settle(w, wanted, changed.named, false);
    if (status == SPK_OK)
        w->plan = changed;
    return status;
}

spk_status spk_wave_get_info(const spk_wave *w, spk_wave_info *info)
{
    if (!w)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "w is NULL");
    const spk_status status = spki_agree(
        w->medium.place.ranks, info ? SPK_OK : SPKI_FAIL(SPK_INVALID_ARGUMENT, "info is NULL"));
    if (status != SPK_OK)
        return status;
    const spki_tiling *t = &w->plan.tiling;
    *info = (spk_wave_info){.columns = (int)(t->tile[SPKI_X] * w->medium.kernels->lanes),
                            .rows = (int)t->tile[SPKI_Y],
                            .planes = (int)t->tile[SPKI_Z],
                            .steps = (t->levels + 1) / 2,
                            .threads = t->threads,
                            .tuned = w->plan.from_record,
                            .step = w->step,
                            .bytes = w->medium.bytes,
                            .halo = w->plan.halo};
    (void)snprintf(info->variant, sizeof info->variant, "%s", w->plan.variant->name);
    if (w->offload.resident) {
        w->offload.device->describe(w->offload.resident, info);
        info->tuned = w->offload.from_record;
    }
    return SPK_OK;
}
