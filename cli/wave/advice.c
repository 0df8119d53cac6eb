/* What the user is told before the run. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "cli/json.h"
#include "cli/wave/scenario.h"

static void put_reals(const char *key, const double *values, int count)
{
    json_open(key, '[');
    for (int i = 0; i < count; i++)
        json_real(NULL, values[i]);
    json_close();
}

static void describe_source(const spk_wave_source *wave)
{
    say("source      at (%g, %g, %g) m, from %g s: ", wave->x, wave->y, wave->z, wave->start);
    if (wave->wavelet == SPK_KUPPER)
        say("a Kupper pulse of %g s\n", wave->duration);
    else if (wave->wavelet == SPK_RICKER)
        say("a Ricker wavelet of %g Hz\n", wave->frequency);
    else
        say("%d samples, %g s apart\n", wave->sample_count, wave->interval);
    json_open(NULL, '{');
    put_reals("place", (double[]){wave->x, wave->y, wave->z}, 3);
    put_reals("moment", wave->moment, 6);
    put_reals("force", wave->force, 3);
    json_real("start", wave->start);
    json_real("highest_frequency", highest_frequency(wave));
    json_close();
}

static double resolution(const scenario *s, const material *m)
{
    double frequency = 0;
    for (int i = 0; i < s->source_count; i++)
        frequency = fmax(frequency, highest_frequency(&s->sources[i].wave));
    return cells_per_wavelength(s, m, frequency);
}

static void describe_ranks(const int ranks[3])
{
    say("ranks       %d x %d x %d\n", ranks[0], ranks[1], ranks[2]);
    put_reals("ranks_per_axis", (double[]){ranks[0], ranks[1], ranks[2]}, 3);
}

void describe_scenario(const scenario *s, const material *m)
{
    if (s->is_demonstration)
        say("No model was given, so this is a demonstration. %s wave --help lists the options.\n",
            program_name);
    say("grid        %d x %d x %d cells of %g x %g x %g m, with %s sponge of %d\n", s->cells[0],
        s->cells[1], s->cells[2], s->spacing[0], s->spacing[1], s->spacing[2],
        s->absorbing_top ? "a" : "a free surface and a", s->sponge);
    if (world)
        describe_ranks(s->ranks);
    say("material    speeds from %g to %g m/s, ", m->slowest, m->fastest);
    if (m->model.quality)
        say("Q at %.3g Hz\n", s->q_frequency);
    else
        say("no attenuation\n");
    json_open("sources", '[');
    for (int i = 0; i < s->source_count; i++)
        describe_source(&s->sources[i].wave);
    json_close();
    say("resolution  %.3g cells in the shortest wavelength\n", resolution(s, m));
    say("time        %d steps of %g s, to %g s\n", s->steps, s->dt, s->duration);
    json_bool("demonstration", s->is_demonstration);
    put_reals("grid", (double[]){s->cells[0], s->cells[1], s->cells[2]}, 3);
    put_reals("spacing", s->spacing, 3);
    json_real("slowest", m->slowest);
    json_real("fastest", m->fastest);
    json_real("q_frequency", m->model.quality ? s->q_frequency : (double)NAN);
    json_real("cells_per_wavelength", resolution(s, m));
    json_integer("receivers", s->station_count);
    json_real("dt", s->dt);
    json_integer("steps", s->steps);
    (void)fflush(stdout);
}

__attribute__((format(printf, 1, 2))) static void warn(const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (is_first_rank())
        (void)fprintf(stderr, "%s: warning: %s\n", program_name, text);
    json_string(NULL, text);
}

static bool in_sponge(const scenario *s, const double place[3])
{
    for (int axis = 0; axis < 3; axis++) {
        const double cell = place[axis] / s->spacing[axis];
        const bool has_near_sponge = axis < 2 || s->absorbing_top;
        if ((has_near_sponge && cell < s->sponge - 1) || cell > s->cells[axis] - s->sponge)
            return true;
    }
    return false;
}

static void warn_about_units(const scenario *s, const material *m)
{
    if (m->slowest < 20)
        warn("a speed of %g looks like km/s, but is taken as m/s", m->slowest);
    if (m->densest < 25)
        warn("a greatest density of %g looks like g/cm3, but is taken as kg/m3", m->densest);
    const double deepest = s->layer_count > 1 ? s->layers[s->layer_count - 1].extent : HUGE_VAL;
    if (deepest < s->spacing[2] && !s->is_demonstration)
        warn("the last layer starts at %g m, within the first cell; are the depths in km?",
             deepest);
}

static void warn_about_sources(const scenario *s, const material *m)
{
    enum { LEAST_CELLS = 5 };
    if (resolution(s, m) < LEAST_CELLS)
        warn("the grid is too coarse for the wavelet: the shortest wave spans %.2g cells, and "
             "disperses with fewer than %d; make the spacing %g times finer, or the wavelet as "
             "much longer",
             resolution(s, m), LEAST_CELLS, ceil(10 * LEAST_CELLS / resolution(s, m)) / 10);
    for (int i = 0; i < s->source_count; i++) {
        const spk_wave_source *wave = &s->sources[i].wave;
        if (in_sponge(s, (double[]){wave->x, wave->y, wave->z}))
            warn("source %d is inside the sponge, which damps it; keep it %d cells from the edges",
                 i + 1, s->sponge);
        if (wave->start + wavelet_length(wave) / 2 > s->duration)
            warn("the run ends at %g s, before source %d is half over", s->duration, i + 1);
    }
}

static void warn_about_stations(const scenario *s)
{
    int damped = 0;
    const char *first_damped = NULL, *first_long = NULL;
    for (int i = s->station_count - 1; i >= 0; i--) {
        const station *each = &s->stations[i];
        if (in_sponge(s, each->place)) {
            damped++;
            first_damped = each->name;
        }
        first_long = strlen(each->name) > SAC_NAME ? each->name : first_long;
    }
    if (damped > 0)
        warn("receivers inside the sponge record damped waves: %d, from \"%s\" on", damped,
             first_damped);
    if (first_long)
        warn("a SAC header keeps only %d bytes of a name such as \"%s\"", SAC_NAME, first_long);
}

void warn_about_scenario(const scenario *s, const material *m)
{
    json_open("warnings", '[');
    warn_about_units(s, m);
    warn_about_sources(s, m);
    warn_about_stations(s);
    const int busy = s->ranks[0] * s->ranks[1] * s->ranks[2];
    if (world && busy < world->size)
        warn("the grid is divided among %d of the %d ranks, and the rest are idle", busy,
             world->size);
    json_close();
}
