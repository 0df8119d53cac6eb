/* What `spk wave` is asked to simulate. Nothing here steps a wave or writes a file. */
#ifndef SPK_CLI_WAVE_SCENARIO_H
#define SPK_CLI_WAVE_SCENARIO_H

#include <stdbool.h>
#include <sys/stat.h>

#include "cli/command.h"
#include "cli/wave/block.h"
#include "spkernels/wave.h"

enum { VP, VS, DENSITY, QUALITY, PROPERTIES };
enum { MAX_NAME = 64, SAC_NAME = 8 };

typedef struct {
    double extent; /* the depth of its top, or its thickness */
    double property[PROPERTIES];
} layer;

typedef struct {
    spk_wave_source wave;
    const char *wavelet_path;
    float *samples;
    bool placed, has_mechanism, has_wavelet;
} source;

typedef struct {
    char name[MAX_NAME + 1];
    double place[3];
} station;

typedef struct platform platform;

typedef struct {
    const platform *platform;
    block own;    /* this process's share of the grid */
    int ranks[3]; /* along each axis; until the grid is divided, 0 leaves the choice open */

    int cells[3], sponge, absorbing_top, steps, threads;
    double spacing[3], dt, duration, q_frequency;
    bool is_demonstration;
    spk_device device;

    /* The material: layers, or for each property a number or the path of a raw file. */
    layer *layers;
    int layer_count, by_thickness;
    const char *volume[PROPERTIES];

    source *sources;
    station *stations;
    int source_count, station_count;

    const char *folder;
    int snapshots;
    double slice_time;
    struct stat *inputs; /* files that no output may replace */
    int input_count;
} scenario;

/* The block's model for the library, and the range of what is in the whole grid. */
typedef struct {
    spk_wave_model model;
    float *array[PROPERTIES];
    double slowest, fastest, densest;
} material;

static inline int64_t cell_count(const scenario *s)
{
    return (int64_t)s->cells[0] * s->cells[1] * s->cells[2];
}

static inline block whole_grid(const scenario *s)
{
    return (block){.cells = {s->cells[0], s->cells[1], s->cells[2]}};
}

/* options.c: the flags fill in `requested`. */
extern scenario requested;
extern const flag wave_flags[], wave_rank_flags[];

/* scenario.c: fills in the defaults, reads the files and chooses dt. Free both after a failure too.
 */
spk_status prepare_scenario(scenario *s, material *m);
spk_status note_input(scenario *s, const char *path);
void free_scenario(scenario *s);

/* material.c */
spk_status check_properties(const double property[PROPERTIES]);
spk_status load_material(scenario *s, material *m);
void free_material(material *m);

/* layers.c and volumes.c each fill the block's arrays of vp, vs, density and Q. */
spk_status add_layer(scenario *s, const char *text);
spk_status add_layers(scenario *s, const char *path);
spk_status fill_from_layers(scenario *s, float *const array[PROPERTIES]);
spk_status fill_from_volumes(scenario *s, float *const array[PROPERTIES]);

/* sources.c */
spk_status start_source(scenario *s);
void add_fault(source *to, double strike, double dip, double rake, double moment);
spk_status load_wavelet(scenario *s, source *to);
double highest_frequency(const spk_wave_source *wave);
double wavelet_length(const spk_wave_source *wave);

/* The grid's coarsest spacing fits this many times into the shortest wave of that frequency. */
double cells_per_wavelength(const scenario *s, const material *m, double frequency);

/* stations.c */
spk_status add_station(scenario *s, const char *text);
spk_status add_stations(scenario *s, const char *path);
spk_status check_station_names(const scenario *s);

/* advice.c: says what will run, and warns of what is probably a mistake. */
void describe_scenario(const scenario *s, const material *m);
void warn_about_scenario(const scenario *s, const material *m);

#endif
