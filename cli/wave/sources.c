/* Sources: their mechanisms, their wavelets, and the frequencies in those. */
#include <math.h>
#include <stdlib.h>

#include "cli/wave/scenario.h"
#include "cli/wave/table.h"

/* A new source keeps the wavelet of the one before it. */
spk_status start_source(scenario *s)
{
    source *sources = make_room(s->sources, s->source_count, sizeof *sources);
    if (!sources)
        return SPK_OUT_OF_MEMORY;
    s->sources = sources;
    const source last = s->source_count > 0 ? sources[s->source_count - 1] : (source){0};
    sources[s->source_count++] = (source){.wave = {.wavelet = last.wave.wavelet,
                                                   .duration = last.wave.duration,
                                                   .frequency = last.wave.frequency},
                                          .wavelet_path = last.wavelet_path,
                                          .has_wavelet = last.has_wavelet};
    return SPK_OK;
}

/* M = M0 (n d' + d n'), with the normal and the slip of Aki and Richards. */
void add_fault(source *to, double strike, double dip, double rake, double moment)
{
    const double s = strike * M_PI / 180, d = dip * M_PI / 180, r = rake * M_PI / 180;
    const double normal[] = {-sin(d) * sin(s), sin(d) * cos(s), -cos(d)};
    const double slip[] = {cos(r) * cos(s) + cos(d) * sin(r) * sin(s),
                           cos(r) * sin(s) - cos(d) * sin(r) * cos(s), -sin(r) * sin(d)};
    static const int axes[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
    for (int c = 0; c < 6; c++) {
        const int i = axes[c][0], j = axes[c][1];
        to->wave.moment[c] += moment * (normal[i] * slip[j] + normal[j] * slip[i]);
    }
}

typedef struct {
    float *values;
    int count;
    double first_time, last_time;
} series;

static spk_status take_sample(void *data, const table_row *row)
{
    series *s = data;
    const double time = row->value[0], gap = time - s->last_time;
    if (time < 0 || (s->count > 0 && gap <= 0))
        return SPKI_FAIL(SPK_BAD_FILE, "the time is %g s, but times must rise, from 0 or later",
                         time);
    /* Times that were rounded for printing are a little uneven. */
    const double usual = s->count > 1 ? (s->last_time - s->first_time) / (s->count - 1) : gap;
    if (fabs(gap - usual) > 0.05 * usual)
        return SPKI_FAIL(SPK_BAD_FILE,
                         "this comes %g s after the last sample, but those above are %g s apart",
                         gap, usual);
    float *values = make_room(s->values, s->count, sizeof *values);
    if (!values)
        return SPK_OUT_OF_MEMORY;
    s->values = values;
    s->first_time = s->count == 0 ? time : s->first_time;
    s->last_time = time;
    values[s->count++] = (float)row->value[1];
    return SPK_OK;
}

spk_status load_wavelet(scenario *s, source *to)
{
    static const table_form form = {
        .description = "time and value",
        .columns = 2,
        .headings = {" time t seconds ", " value amplitude amp wavelet stf rate s "}};
    series read = {0};
    const spk_status status = read_table(to->wavelet_path, &form, take_sample, &read);
    to->wave.samples = to->samples = read.values;
    if (status != SPK_OK)
        return status;
    if (read.count < 2)
        return SPKI_FAIL(SPK_BAD_FILE, "%s: a wavelet needs two samples or more", to->wavelet_path);
    to->wave.sample_count = read.count;
    to->wave.start += read.first_time;
    to->wave.interval = (read.last_time - read.first_time) / (read.count - 1);
    if (highest_frequency(&to->wave) == 0)
        return SPKI_FAIL(SPK_BAD_FILE, "%s: every sample is zero", to->wavelet_path);
    return note_input(s, to->wavelet_path);
}

/* The root mean square frequency, which by Parseval's theorem is that of the slope over the value.
 */
static double mean_frequency(const spk_wave_source *wave)
{
    double power = 0, slope_power = 0, last = 0;
    for (int i = 0; i < wave->sample_count; i++) {
        const double value = wave->samples[i];
        power += value * value;
        slope_power += (value - last) * (value - last);
        last = value;
    }
    return power > 0 ? sqrt(slope_power / power) / (2 * M_PI * wave->interval) : 0;
}

/* Above this, the spectrum is within a few percent of nothing. */
double highest_frequency(const spk_wave_source *wave)
{
    if (wave->wavelet == SPK_KUPPER)
        return 2 / wave->duration;
    return 2.5 * (wave->wavelet == SPK_RICKER ? wave->frequency : mean_frequency(wave));
}

double wavelet_length(const spk_wave_source *wave)
{
    if (wave->wavelet == SPK_KUPPER)
        return wave->duration;
    return wave->wavelet == SPK_RICKER ? 3 / wave->frequency
                                       : (wave->sample_count - 1) * wave->interval;
}

double cells_per_wavelength(const scenario *s, const material *m, double frequency)
{
    return m->slowest / (frequency * fmax(s->spacing[0], fmax(s->spacing[1], s->spacing[2])));
}
