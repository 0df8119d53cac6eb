/* The flags of `spk wave`. */
#include <float.h>
#include <stdio.h>
#include <string.h>

#include "cli/gpu.h"
#include "cli/wave/scenario.h"
#include "cli/wave/table.h"
#include "lib/core/device.h"

scenario requested = {.sponge = 20, .folder = "wave-output"};

static spk_status read_triple(const char *text, const char *shape, const char *each, int least,
                              int values[3])
{
    char side[3][32];
    int length = 0;
    (void)sscanf(text, "%31[^x,]%*1[x,]%31[^x,]%*1[x,]%31[^x,]%n", side[0], side[1], side[2],
                 &length);
    if (length == 0 || text[length] != '\0')
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "expected %s, not \"%s\"", shape, text);
    spk_status status = SPK_OK;
    for (int axis = 0; axis < 3 && status == SPK_OK; axis++)
        status = parse_count(each, side[axis], least, &values[axis]);
    return status;
}

static spk_status read_grid(const char *text)
{
    return read_triple(text, "NX,NY,NZ", "each side", 1, requested.cells);
}

static spk_status read_ranks(const char *text)
{
    return read_triple(text, "PX,PY,PZ", "each count", 0, requested.ranks);
}

/* The library works in single precision. */
static spk_status check_positive(double value)
{
    if (value >= (double)FLT_MIN && value <= (double)FLT_MAX)
        return SPK_OK;
    return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%g is not from %.0e to %.0e; it must be positive",
                     value, (double)FLT_MIN, (double)FLT_MAX);
}

static spk_status read_positive(const char *text, double *value)
{
    const spk_status status = read_numbers(text, "one number", 1, value);
    return status == SPK_OK ? check_positive(*value) : status;
}

static spk_status read_spacing(const char *text)
{
    double *h = requested.spacing;
    spk_status status = SPK_OK;
    if (parse_number(text, h))
        h[1] = h[2] = h[0];
    else
        status = read_numbers(text, "H or DX,DY,DZ", 3, h);
    for (int axis = 0; axis < 3 && status == SPK_OK; axis++)
        status = check_positive(h[axis]);
    return status;
}

static spk_status read_dt(const char *text)
{
    return read_positive(text, &requested.dt);
}

static spk_status read_duration(const char *text)
{
    return read_positive(text, &requested.duration);
}

static spk_status read_layer(const char *text)
{
    return add_layer(&requested, text);
}

/* The first rank reads the tables, and prepare_scenario() hands them on. */
static spk_status read_layers(const char *path)
{
    return is_first_rank() ? add_layers(&requested, path) : SPK_OK;
}

static spk_status read_receiver(const char *text)
{
    return add_station(&requested, text);
}

static spk_status read_receivers(const char *path)
{
    return is_first_rank() ? add_stations(&requested, path) : SPK_OK;
}

static spk_status read_folder(const char *path)
{
    requested.folder = path;
    if (*path == '\0' || strcmp(path, "-") == 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the results are several files, and need a folder");
    return SPK_OK;
}

/* Starting a GPU is slow, so even "auto" must be asked for. */
static spk_status read_device(const char *name)
{
    const spk_status status = spki_parse_device(name, &requested.device);
    if (status != SPK_OK || requested.device == SPK_DEVICE_CPU)
        return status;
    return enable_gpu() == SPK_OK || requested.device == SPK_DEVICE_AUTO ? SPK_OK : SPK_UNSUPPORTED;
}

/* Reads `count` numbers for the latest source. The first may be described before it is placed. */
static spk_status read_for_source(const char *text, const char *shape, int count, double *values,
                                  source **latest)
{
    spk_status status = count > 0 ? read_numbers(text, shape, count, values) : SPK_OK;
    if (status == SPK_OK && requested.source_count == 0)
        status = start_source(&requested);
    if (status == SPK_OK)
        *latest = &requested.sources[requested.source_count - 1];
    return status;
}

static spk_status read_source(const char *text)
{
    double place[3];
    source *to = NULL;
    spk_status status = read_for_source(text, "X,Y,Z", 3, place, &to);
    if (status == SPK_OK && to->placed)
        status = start_source(&requested);
    if (status != SPK_OK)
        return status;
    to = &requested.sources[requested.source_count - 1];
    to->wave.x = place[0];
    to->wave.y = place[1];
    to->wave.z = place[2];
    to->placed = true;
    return SPK_OK;
}

typedef enum { MOMENT, FAULT, EXPLOSION, FORCE } mechanism;

static spk_status read_mechanism(mechanism kind, const char *shape, int count, const char *text)
{
    double v[MAX_COLUMNS];
    source *to = NULL;
    const spk_status status = read_for_source(text, shape, count, v, &to);
    if (status != SPK_OK)
        return status;
    if (kind == FAULT && (v[1] < 0 || v[1] > 90))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the dip is %g, not from 0 to 90 degrees", v[1]);
    if (kind == FAULT)
        add_fault(to, v[0], v[1], v[2], v[3]);
    else if (kind == EXPLOSION)
        for (int i = 0; i < 3; i++)
            to->wave.moment[i] += v[0];
    else
        for (int i = 0; i < count; i++)
            (kind == FORCE ? to->wave.force : to->wave.moment)[i] += v[i];
    to->has_mechanism = true;
    return SPK_OK;
}

static spk_status read_moment(const char *text)
{
    return read_mechanism(MOMENT, "XX,YY,ZZ,XY,XZ,YZ", 6, text);
}

static spk_status read_fault(const char *text)
{
    return read_mechanism(FAULT, "STRIKE,DIP,RAKE,M0", 4, text);
}

static spk_status read_explosion(const char *text)
{
    return read_mechanism(EXPLOSION, "M0", 1, text);
}

static spk_status read_force(const char *text)
{
    return read_mechanism(FORCE, "FX,FY,FZ", 3, text);
}

static spk_status read_wavelet(spk_wavelet kind, const char *text)
{
    source *to = NULL;
    const spk_status status = read_for_source(text, NULL, 0, NULL, &to);
    if (status != SPK_OK)
        return status;
    to->has_wavelet = true;
    to->wave.wavelet = kind;
    to->wavelet_path = kind == SPK_SAMPLED ? text : NULL;
    if (kind == SPK_SAMPLED)
        return SPK_OK;
    return read_positive(text, kind == SPK_KUPPER ? &to->wave.duration : &to->wave.frequency);
}

static spk_status read_kupper(const char *text)
{
    return read_wavelet(SPK_KUPPER, text);
}

static spk_status read_ricker(const char *text)
{
    return read_wavelet(SPK_RICKER, text);
}

static spk_status read_samples(const char *path)
{
    return read_wavelet(SPK_SAMPLED, path);
}

static spk_status read_start(const char *text)
{
    double start = 0;
    source *to = NULL;
    const spk_status status = read_for_source(text, "one number", 1, &start, &to);
    if (status != SPK_OK)
        return status;
    to->wave.start = start;
    return start < 0 ? SPKI_FAIL(SPK_INVALID_ARGUMENT, "the run starts at 0 s, after this")
                     : SPK_OK;
}

#define READER(name, shape, read, help)                         \
    {                                                           \
        name, FLAG_READER, 0, &(flag_reader){shape, read}, help \
    }

const flag wave_flags[] = {
    READER("grid", "NX,NY,NZ", read_grid, "cells to the north, east and down, with the sponge"),
    READER("spacing", "H", read_spacing, "in m; or DX,DY,DZ"),
    READER("duration", "S", read_duration, "the time to simulate"),
    {"steps", FLAG_POSITIVE, 0, &requested.steps, "in place of --duration"},
    READER("dt", "S", read_dt, "the time step; by default, just within the stable limit"),
    {"sponge", FLAG_COUNT, 0, &requested.sponge, "absorbing cells inside each face (20)"},
    {"absorbing-top", FLAG_SWITCH, 0, &requested.absorbing_top,
     "a sponge in place of the free surface"},
    READER("layers", "FILE", read_layers, "rows of depth, vp, vs, density and optionally Q"),
    READER("layer", "ROW", read_layer, "one such row; may be repeated"),
    {"thickness", FLAG_SWITCH, 0, &requested.by_thickness,
     "rows start with a thickness, not a depth"},
    {"vp", FLAG_PATH, 0, &requested.volume[VP],
     "raw float32, x fastest; or one number for all cells"},
    {"vs", FLAG_PATH, 0, &requested.volume[VS], "likewise; 0 is a fluid"},
    {"density", FLAG_PATH, 0, &requested.volume[DENSITY], "likewise"},
    {"q", FLAG_PATH, 0, &requested.volume[QUALITY], "likewise; without it, no attenuation"},
    {"q-frequency", FLAG_REAL, 0, &requested.q_frequency,
     "where Q holds; by default, from the first source"},
    READER("source", "X,Y,Z", read_source,
           "a source, which the next 8 options describe; may be repeated"),
    READER("fault", "S,D,R,M0", read_fault,
           "strike, dip and rake in degrees, and the moment in N m"),
    READER("moment", "TENSOR", read_moment, "XX,YY,ZZ,XY,XZ,YZ in N m"),
    READER("explosion", "M0", read_explosion, "equal XX, YY and ZZ"),
    READER("force", "FX,FY,FZ", read_force, "multiplies the wavelet, to give N"),
    READER("kupper", "S", read_kupper,
           "a pulse of this length; by default, one that the grid resolves"),
    READER("ricker", "HZ", read_ricker, "a Ricker wavelet of this peak frequency"),
    READER("wavelet", "FILE", read_samples, "rows of time and value, evenly spaced"),
    READER("start", "S", read_start, "delays the wavelet"),
    READER("receivers", "FILE", read_receivers, "rows of an optional name, x, y and z"),
    READER("receiver", "ROW", read_receiver, "one such row; may be repeated"),
    {"output", FLAG_READER, 'o', &(flag_reader){"FOLDER", read_folder},
     "the folder for the results (wave-output)"},
    {"snapshots", FLAG_COUNT, 0, &requested.snapshots,
     "write the velocity N times, evenly, as VTK"},
    {"slice-time", FLAG_REAL, 0, &requested.slice_time, "when the picture's slices are taken"},
    {"threads", FLAG_POSITIVE, 0, &requested.threads, "use at most N threads"},
    READER("device", "NAME", read_device, "cpu (the default), gpu, auto"),
    {0}};

const flag wave_rank_flags[] = {
    READER("ranks", "PX,PY,PZ", read_ranks, "ranks along each axis; 0, the default, is automatic"),
    {0}};
