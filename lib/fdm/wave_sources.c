#include "lib/fdm/wave_sources.h"

#include <math.h>
#include <string.h>

#include "lib/core/device.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"

static double sampled(const spk_wave_source *s, double t)
{
    const double position = t / s->interval, last = s->sample_count - 1;
    const double slack = 1e-6 * (1 + last); /* dt is a float, and may be the interval itself */
    if (position < -1e-6 || position > last + slack)
        return 0;
    const double within = fmin(fmax(position, 0), last), fraction = within - floor(within);
    const float *sample = s->samples + (int)within;
    return fraction > 0 ? sample[0] + fraction * ((double)sample[1] - sample[0]) : sample[0];
}

static double wavelet(const spk_wave_source *s, double time)
{
    const double t = time - s->start;
    if (s->wavelet == SPK_SAMPLED)
        return sampled(s, t);
    if (s->wavelet == SPK_RICKER) {
        const double u = M_PI * (s->frequency * t - 1.5);
        return fabs(u) < 10 ? (1 - 2 * u * u) * exp(-u * u) : 0;
    }
    if (t <= 0 || t >= s->duration)
        return 0;
    const double sine = sin(M_PI * t / s->duration);
    return 0.75 * M_PI / s->duration * sine * sine * sine;
}

static spk_status check_positive(const char *name, double value)
{
    if (isfinite(value) && value > 0)
        return SPK_OK;
    return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the wavelet's %s is %g; it must be positive and finite",
                     name, value);
}

static spk_status check_wavelet(const spk_wave_source *s)
{
    if (!isfinite(s->start))
        return SPKI_FAIL(SPK_NOT_FINITE, "the source's start is %g", s->start);
    if (s->wavelet == SPK_KUPPER)
        return check_positive("duration", s->duration);
    if (s->wavelet == SPK_RICKER)
        return check_positive("frequency", s->frequency);
    if (s->wavelet != SPK_SAMPLED)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "wavelet %d is not an spk_wavelet", s->wavelet);
    if (!s->samples)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the wavelet's samples is NULL");
    if (spki_require_host(s->samples, "the wavelet's samples") != SPK_OK)
        return SPK_UNSUPPORTED;
    for (int i = 0; i < s->sample_count; i++)
        if (!isfinite(s->samples[i]))
            return SPKI_FAIL(SPK_NOT_FINITE, "the wavelet's sample %d, counted from 0, is %g", i,
                             s->samples[i]);
    const spk_status status = check_positive("sample_count", s->sample_count);
    return status == SPK_OK ? check_positive("interval", s->interval) : status;
}

/* A wavelet is sampled once a step, so a shorter one would release the wrong moment. */
static spk_status check_length(const spk_wave_source *s, double dt)
{
    enum { FEWEST_STEPS = 4 };
    if (s->wavelet == SPK_SAMPLED)
        return SPK_OK;
    const double length = s->wavelet == SPK_KUPPER ? s->duration : 1 / s->frequency;
    if (length >= FEWEST_STEPS * dt * (1 - 1e-6))
        return SPK_OK;
    return SPKI_FAIL(
        SPK_INVALID_ARGUMENT,
        "the wavelet's %s of %g s is under %d steps of dt = %g s, too few to sample it",
        s->wavelet == SPK_KUPPER ? "duration" : "period", length, FEWEST_STEPS, dt);
}

static double strength(const spk_wave_source *s, int field)
{
    return field < SPKI_AXES ? s->force[field] : -s->moment[field - SPKI_AXES];
}

static spk_status check_source(const spki_medium *m, const spk_wave_source *s)
{
    if (!s)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "source is NULL");
    for (int field = 0; field < SPKI_WAVE_FIELDS; field++)
        if (!isfinite(strength(s, field)))
            return SPKI_FAIL(SPK_NOT_FINITE, "the source's %s is not finite",
                             field < SPKI_AXES ? "force" : "moment");
    spk_status status = spki_check_point(m, "source", (const double[]){s->x, s->y, s->z});
    if (status == SPK_OK)
        status = check_wavelet(s);
    return status == SPK_OK ? check_length(s, m->dt) : status;
}

/* A cell on a free surface has half the volume. There szz stays zero: the strain that would cancel
 * the source's share acts on sxx and syy. */
static void add_tap(spki_taps *taps, const spki_medium *m, spki_tap tap, double amount)
{
    const bool on_surface =
        m->free_surface && tap.row < m->cells[SPKI_Y] && !spki_is_staggered(tap.field, SPKI_Z);
    amount *= tap.weight * (on_surface ? 2.0 : 1.0);
    if (tap.field < SPKI_AXES)
        amount *= *spki_under_tap(m, &tap, spki_buoyancy_row, tap.field);
    if (on_surface && tap.field == SPK_SZZ) {
        const double mu = *spki_under_tap(m, &tap, spki_modulus_row, SPKI_MU);
        const double softened = *spki_under_tap(m, &tap, spki_modulus_row, SPKI_LAMBDA);
        amount *= mu > 0 ? -softened / (2 * mu) : -1;
        spki_add_tap(taps, (spki_tap){tap.row, tap.i, SPK_SXX, tap.owner, (float)amount});
        tap.field = SPK_SYY;
    }
    tap.weight = (float)amount;
    spki_add_tap(taps, tap);
}

static spk_status make_room(spki_sources *s)
{
    spk_wave_source *all = spki_grow(s->all, s->count, 1, sizeof *all, &s->room);
    if (!all)
        return SPK_OUT_OF_MEMORY;
    s->all = all;
    const spk_status status = spki_reserve_taps(&s->taps[0], SPKI_AXES * SPKI_TAPS_PER_POINT);
    return status == SPK_OK
               ? spki_reserve_taps(&s->taps[1], (SPKI_STRESSES + 1) * SPKI_TAPS_PER_POINT)
               : status;
}

/* Whether any lie in the medium. */
static bool add_taps(spki_sources *s, const spki_medium *m, const spk_wave_source *source)
{
    const double point[] = {source->x, source->y, source->z};
    const double per_volume = m->dt / (m->spacing[0] * m->spacing[1] * m->spacing[2]);
    bool any = false;
    for (int field = 0; field < SPKI_WAVE_FIELDS; field++) {
        spki_tap taps[SPKI_TAPS_PER_POINT];
        const int count =
            strength(source, field) != 0 ? spki_spread_point(m, field, point, taps, NULL) : 0;
        for (int i = 0; i < count; i++) {
            taps[i].owner = (int32_t)s->count;
            add_tap(&s->taps[field >= SPKI_AXES], m, taps[i], strength(source, field) * per_volume);
        }
        any |= count > 0;
    }
    return any;
}

spk_status spki_add_source(spki_sources *s, const spki_medium *m, const spk_wave_source *source)
{
    spk_status status = check_source(m, source);
    if (status == SPK_OK)
        status = make_room(s);
    float *samples = NULL;
    if (status == SPK_OK && source->wavelet == SPK_SAMPLED) {
        samples = spki_alloc(source->sample_count, sizeof *samples);
        if (samples)
            memcpy(samples, source->samples, (size_t)source->sample_count * sizeof *samples);
        else
            status = SPK_OUT_OF_MEMORY;
    }
    status = spki_agree_on(m->place.ranks, status, "sources", source,
                           offsetof(spk_wave_source, wavelet));
    if (status != SPK_OK || !add_taps(s, m, source)) {
        free(samples);
        return status;
    }
    s->all[s->count] = *source;
    s->all[s->count++].samples = samples;
    return SPK_OK;
}

typedef struct {
    const spki_sources *sources;
    double time, wavelet;
    int32_t owner; /* of that wavelet: neighbouring taps mostly share one */
    bool finite;
} injection;

static void inject(void *context, const spki_tap *tap, float *value)
{
    injection *in = context;
    if (tap->owner != in->owner)
        in->wavelet = wavelet(&in->sources->all[tap->owner], in->time);
    in->owner = tap->owner;
    if (in->wavelet != 0)
        *value += (float)(tap->weight * in->wavelet);
    in->finite &= isfinite(*value) != 0;
}

/* Each half step takes the wavelet at its own middle. */
static double middle_of(const spki_medium *m, bool stresses, int64_t step)
{
    return ((double)step + 0.5 * stresses) * m->dt;
}

void spki_sample_wavelets(const spki_sources *s, const spki_medium *m, bool stresses, int64_t step,
                          double *wavelets)
{
    for (int64_t i = 0; i < s->count; i++)
        wavelets[i] = wavelet(&s->all[i], middle_of(m, stresses, step));
}

bool spki_inject(const spki_sources *s, const spki_medium *m, bool stresses, int64_t step,
                 const spki_box *box)
{
    injection in = {s, middle_of(m, stresses, step), .owner = -1, .finite = true};
    spki_visit_taps(m, &s->taps[stresses], box, inject, &in);
    return in.finite;
}

void spki_free_sources(spki_sources *s)
{
    for (int64_t i = 0; i < s->count; i++)
        free((void *)(uintptr_t)s->all[i].samples); // NOLINT(performance-no-int-to-ptr): our copy
    free(s->all);
    free(s->taps[0].all);
    free(s->taps[1].all);
}
