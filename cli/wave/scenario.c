/* Completing a request: the demonstration, what must be given, and the defaults. */
#include "cli/wave/scenario.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/wave/platform.h"
#include "cli/wave/table.h"
#include "lib/core/memory.h"

spk_status note_input(scenario *s, const char *path)
{
    struct stat *inputs = make_room(s->inputs, s->input_count, sizeof *inputs);
    if (!inputs)
        return SPK_OUT_OF_MEMORY;
    s->inputs = inputs;
    struct stat *next = &inputs[s->input_count];
    s->input_count += (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, next) : stat(path, next)) == 0;
    return SPK_OK;
}

/* Gives every rank the first's array, in the place of its own, unless *status is a failure. */
static void *share(void *items, int *count, size_t size, spk_status *status)
{
    if (!world || *status != SPK_OK)
        return items;
    spki_broadcast(world, 0, count, sizeof *count);
    if (*count == 0)
        return items;
    if (!is_first_rank()) {
        free(items);
        items = spki_alloc(*count, size);
    }
    *status = agree(items ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (*status == SPK_OK)
        spki_broadcast(world, 0, items, (size_t)*count * size);
    return items;
}

/* Only the first rank reads tables, as no other has the standard input. */
static spk_status share_tables(scenario *s)
{
    spk_status status = SPK_OK;
    s->layers = share(s->layers, &s->layer_count, sizeof *s->layers, &status);
    s->stations = share(s->stations, &s->station_count, sizeof *s->stations, &status);
    spki_broadcast(world, 0, &s->by_thickness, sizeof s->by_thickness);
    return status;
}

static spk_status share_wavelet(scenario *s, source *to)
{
    spk_status status = agree(is_first_rank() ? load_wavelet(s, to) : SPK_OK);
    spki_broadcast(world, 0, &to->wave, sizeof to->wave);
    to->samples = share(to->samples, &to->wave.sample_count, sizeof *to->samples, &status);
    to->wave.samples = to->samples;
    return status;
}

static double along(const scenario *s, int axis, double fraction)
{
    return fraction * (s->cells[axis] - 1) * s->spacing[axis];
}

/* An oblique thrust under sediments, and a line of receivers. Whatever was given is kept. */
static spk_status complete_demonstration(scenario *s)
{
    static const char *const crust[] = {"0 3000 1700 2200 100", "1000 5000 2900 2600 300",
                                        "3500 6000 3460 2700 500"};
    enum { STATIONS = 6 };
    if (s->cells[0] == 0)
        memcpy(s->cells, (int[]){160, 80, 72}, sizeof s->cells);
    if (s->spacing[0] == 0)
        s->spacing[0] = s->spacing[1] = s->spacing[2] = 100;
    if (s->steps == 0 && s->duration == 0)
        s->duration = 5;
    s->by_thickness = false;
    spk_status status = s->source_count == 0 ? start_source(s) : SPK_OK;
    for (int i = 0; i < SPKI_COUNT(crust) && status == SPK_OK; i++)
        status = add_layer(s, crust[i]);
    for (int i = s->station_count > 0 ? STATIONS : 0; i < STATIONS && status == SPK_OK; i++) {
        char row[64];
        (void)snprintf(row, sizeof row, "%g %g 0", along(s, 0, 0.35 + 0.09 * i), along(s, 1, 0.6));
        status = add_station(s, row);
    }
    if (status != SPK_OK)
        return status;
    source *quake = s->sources;
    if (!quake->placed) {
        quake->wave.x = along(s, 0, 0.3);
        quake->wave.y = along(s, 1, 0.5);
        quake->wave.z = along(s, 2, 0.35);
    }
    if (!quake->has_mechanism)
        add_fault(quake, 60, 50, 70, 1e14);
    quake->placed = quake->has_mechanism = true;
    return SPK_OK;
}

static bool has_volumes(const scenario *s)
{
    return s->volume[VP] || s->volume[VS] || s->volume[DENSITY] || s->volume[QUALITY];
}

static const char *find_omission(const scenario *s)
{
    if (s->layer_count > 0 && has_volumes(s))
        return "give either layers or --vp, --vs, --density and --q, not both";
    if (s->layer_count == 0 && !(s->volume[VP] && s->volume[VS] && s->volume[DENSITY]))
        return "--vp, --vs and --density are needed together";
    if (s->cells[0] == 0 || s->spacing[0] == 0)
        return "a model needs --grid NX,NY,NZ and --spacing H";
    if ((s->steps > 0) == (s->duration > 0))
        return "give one of --duration and --steps";
    if (s->source_count == 0 || !s->sources[0].placed)
        return "a model needs --source X,Y,Z";
    for (int i = 0; i < s->source_count; i++)
        if (!s->sources[i].has_mechanism)
            return "each --source needs --fault, --moment, --explosion or --force after it";
    return NULL;
}

/* Linux grants more memory than it has, and then kills the program that uses it. */
static spk_status check_memory(const scenario *s)
{
    enum { LEAST_BYTES_PER_CELL = 64, BYTES_PER_SAMPLE = 2 * 3 * sizeof(float) };
    const double cells = (double)s->cells[0] * s->cells[1] * s->cells[2];
    const double part = s->platform->machine_share();
    const double samples = (double)s->station_count * s->steps;
    const double needed = part * (LEAST_BYTES_PER_CELL * cells + BYTES_PER_SAMPLE * samples);
    const double held = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (needed <= held)
        return SPK_OK;
    return SPKI_FAIL(SPK_TOO_LARGE,
                     "%d x %d x %d cells and their seismograms need at least %.3g GB%s, and this "
                     "machine has %.3g GB",
                     s->cells[0], s->cells[1], s->cells[2], needed / 1e9,
                     part < 1 ? " a machine" : "", held / 1e9);
}

/* Rounds to two significant digits, which keeps times readable. */
static double two_digits(double value, double (*direction)(double))
{
    const double scale = pow(10, 1 - floor(log10(value)));
    return direction(value * scale) / scale;
}

static spk_status complete_wavelets(scenario *s, material *m)
{
    enum { CELLS_PER_WAVELENGTH = 6 };
    for (source *each = s->sources; each < s->sources + s->source_count; each++) {
        if (!each->has_wavelet)
            each->wave.duration =
                two_digits(2 * CELLS_PER_WAVELENGTH / cells_per_wavelength(s, m, 1), ceil);
        const spk_status status = each->wavelet_path ? share_wavelet(s, each) : SPK_OK;
        if (status != SPK_OK)
            return status;
    }
    if (s->q_frequency == 0)
        s->q_frequency = highest_frequency(&s->sources[0].wave) / 2.5;
    m->model.reference_frequency = m->model.quality ? (float)s->q_frequency : 0;
    return SPK_OK;
}

static spk_status complete_times(scenario *s, material *m)
{
    if (s->dt == 0) {
        float limit;
        const spk_status status = s->platform->stable_dt(&m->model, &limit);
        if (status != SPK_OK)
            return status;
        s->dt = two_digits(0.98 * (double)limit, floor);
    }
    m->model.dt = (float)s->dt;
    const double steps = s->steps > 0 ? s->steps : ceil(s->duration / s->dt * (1 - 1e-12));
    if (steps > INT_MAX)
        return SPKI_FAIL(SPK_TOO_LARGE, "%g s takes %.3g steps of %g s, and the limit is %d",
                         s->duration, steps, s->dt, INT_MAX);
    s->steps = (int)steps;
    s->duration = steps * s->dt;
    if (s->snapshots > s->steps)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%d snapshots are more than the %d steps",
                         s->snapshots, s->steps);
    if (s->slice_time > s->duration * (1 + 1e-12))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "--slice-time is after the end, at %g s",
                         s->duration);
    /* By default, when the first arrival has crossed much of the slice. */
    const spk_wave_source *first = &s->sources[0].wave;
    if (s->slice_time == 0)
        s->slice_time = fmin(s->duration, first->start + wavelet_length(first) / 2 +
                                              along(s, 0, 0.4) / m->fastest);
    return agree(check_memory(s));
}

static spk_status complete_request(scenario *s)
{
    s->is_demonstration = s->layer_count == 0 && !has_volumes(s);
    spk_status status = s->is_demonstration ? complete_demonstration(s) : SPK_OK;
    if (status == SPK_OK && find_omission(s))
        status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s; see %s wave --help", find_omission(s),
                           program_name);
    return status == SPK_OK ? check_station_names(s) : status;
}

spk_status prepare_scenario(scenario *s, material *m)
{
    spk_status status = share_tables(s);
    if (status == SPK_OK)
        status = agree(complete_request(s));
    if (status == SPK_OK)
        status = agree(check_memory(s));
    if (status == SPK_OK)
        status = s->platform->divide(s);
    if (status == SPK_OK)
        status = load_material(s, m);
    if (status == SPK_OK)
        status = complete_wavelets(s, m);
    return status == SPK_OK ? complete_times(s, m) : status;
}

void free_scenario(scenario *s)
{
    for (int i = 0; i < s->source_count; i++)
        free(s->sources[i].samples);
    free(s->sources);
    free(s->stations);
    free(s->layers);
    free(s->inputs);
}
