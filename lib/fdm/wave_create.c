/* From a model to a wave's handle, or to its limit on dt. Both compute in tasks, where no
 * floating-point exception can trap. */
#include <float.h>
#include <math.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/core/team.h"
#include "lib/fdm/wave.h"
#include "lib/fdm/wave_stability.h"
#include "lib/profile/phase.h"

typedef struct {
    spk_wave_model model;
    const spki_place *place;
    spki_medium *medium;
    bool limit_only;
    double limit;
    float rounded_limit; /* here, so that the caller's rounding mode has no say */
} birth;

/* The limit as the message prints it, rounded down so that it is itself accepted. */
static double four_digits_below(double x)
{
    const double unit = pow(10, floor(log10(x)) - 3);
    return floor(x / unit) * unit;
}

static spk_status refuse_dt(const birth *b, const spki_extremes *extremes)
{
    const bool contrasts = b->limit < 0.98 * spki_smooth_limit(b->medium, extremes->speed_squared);
    return SPKI_FAIL(
        SPK_INVALID_ARGUMENT,
        "dt = %g s would be unstable: the limit is %.4g s, for a greatest vp of %g m/s%s",
        b->model.dt, four_digits_below(b->limit), sqrt(extremes->speed_squared),
        contrasts ? " and the model's sharp contrasts" : "");
}

static spk_status fill_medium(void *context)
{
    birth *b = context;
    const float dt = b->model.dt;
    if (!b->limit_only && (!isnormal(dt) || dt < 0))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "dt is %g; it must be positive and finite", dt);
    spki_extremes extremes;
    spk_status status = spki_survey_material(&b->model, b->medium, &extremes);
    if (status != SPK_OK)
        return status;
    /* A dt that was computed as the limit may have been rounded up. */
    const double enough = b->limit_only ? INFINITY : dt * (1.0 - FLT_EPSILON);
    status = spki_stable_step(b->medium, &b->model, &extremes, enough, &b->limit);
    b->limit = fmin(b->limit, FLT_MAX);
    b->rounded_limit = (float)b->limit;
    if (status != SPK_OK || b->limit_only)
        return status;
    if (b->limit < enough)
        return refuse_dt(b, &extremes);
    spki_medium_load(b->medium, &b->model);
    spki_medium_set_dt(b->medium, dt);
    spki_medium_damp(b->medium, &b->model);
    return SPK_OK;
}

static spk_status make_medium(void *context)
{
    const birth *b = context;
    const spk_status status = spki_medium_create(&b->model, b->place, b->medium);
    return spki_agree(b->medium->place.ranks, status);
}

/* The material is checked and averaged on the host, wherever it comes from. */
static spk_status bear(birth *b)
{
    spk_wave_model *m = &b->model;
    const float **arrays[] = {&m->density, &m->lambda, &m->mu, &m->quality};
    spki_host_copies copies = {0};
    spk_status status = SPK_OK;
    for (int i = 0; i < SPKI_COUNT(arrays) && *arrays[i]; i++)
        *arrays[i] = spki_take_array(&status, &copies, *arrays[i], "the material",
                                     (int64_t)m->nx * m->ny * m->nz, sizeof(float));
    if (status == SPK_OK)
        status = spki_with_team(1, make_medium, b);
    if (status == SPK_OK)
        status = spki_with_team(b->medium->parts, fill_medium, b);
    spki_free_copies(&copies);
    return status;
}

static spk_status check_model(void *context)
{
    return spki_check_wave_model(*(const spk_wave_model **)context);
}

spk_status spki_vet_wave_model(const spk_wave_model *model)
{
    return spki_with_team(1, check_model, (void *)&model);
}

spk_status spki_wave_create(const spk_wave_model *model, const spki_place *place, spk_wave **out)
{
    spk_wave w = {.plan.threads = model->threads};
    spk_status status = bear(&(birth){.model = *model, .place = place, .medium = &w.medium});
    if (status == SPK_OK)
        status = spki_wave_replan(&w.medium, &w.plan);
    if (status == SPK_OK)
        status = spki_wave_settle(&w, model->device, "", true);
    spk_wave *handle = NULL;
    if (status == SPK_OK) {
        handle = spki_alloc(1, sizeof *handle);
        status = spki_agree(w.medium.place.ranks, handle ? SPK_OK : SPK_OUT_OF_MEMORY);
    }
    if (status != SPK_OK) {
        free(handle);
        spki_wave_leave_device(&w.offload);
        free(w.medium.memory);
        return status;
    }
    *handle = w;
    *out = handle;
    return SPK_OK;
}

spk_status spk_wave_create(const spk_wave_model *model, spk_wave **out)
{
    SPKI_PHASE("spk_wave_create");
    if (!out)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "out is NULL");
    *out = NULL;
    const spk_status status = spki_vet_wave_model(model);
    return status == SPK_OK ? spki_wave_create(model, NULL, out) : status;
}

spk_status spki_wave_stable_dt(const spk_wave_model *model, const spki_place *place, float *dt)
{
    spki_medium medium = {0};
    birth b = {.model = *model, .place = place, .medium = &medium, .limit_only = true};
    const spk_status status = bear(&b);
    free(medium.memory);
    if (status == SPK_OK)
        *dt = b.rounded_limit;
    return status;
}

spk_status spk_wave_stable_dt(const spk_wave_model *model, float *dt)
{
    const spk_status status =
        dt ? spki_vet_wave_model(model) : SPKI_FAIL(SPK_INVALID_ARGUMENT, "dt is NULL");
    return status == SPK_OK ? spki_wave_stable_dt(model, NULL, dt) : status;
}

void spk_wave_destroy(spk_wave *w)
{
    if (!w)
        return;
    spki_wave_leave_device(&w->offload);
    spki_free_sources(&w->sources);
    spki_free_receivers(&w->receivers);
    if (w->medium.place.hooks)
        w->medium.place.hooks->destroy(w->medium.place.spread);
    free(w->medium.memory);
    free(w);
}
