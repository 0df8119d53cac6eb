/* The files that `spk wave` writes, from plain arrays. */
#ifndef SPK_CLI_WAVE_RESULTS_H
#define SPK_CLI_WAVE_RESULTS_H

#include <stdio.h>

#include "cli/wave/scenario.h"

enum { NORTH, EAST, UP, COMPONENTS };

/* Values at a plane's nodes, row after row. */
typedef struct {
    int columns, rows;
    double position; /* along the third axis, in m */
    float *values;
} slice;

typedef struct {
    uint32_t words[3];
} vtk_node;

typedef struct {
    const scenario *scenario;
    float *component; /* of the velocity, at the block's nodes */
    vtk_node *nodes;  /* all three, if there are snapshots */
    int step;         /* at which those were taken */
    int slice_step;

    /* On the first rank alone. */
    float *traces;      /* by station, then component, then step */
    slice section, map; /* of the upward velocity: through the first source, and level */
} results;

static inline float *trace_of(const results *r, int station_number, int component)
{
    return r->traces + ((int64_t)station_number * COMPONENTS + component) * r->scenario->steps;
}

/* The time of the velocities after `steps` steps. */
static inline double time_after(const scenario *s, int steps)
{
    return (steps - 0.5) * s->dt;
}

/* Each writes one file's bytes. `number` counts snapshots, or stations times components. */
typedef void file_writer(FILE *out, const results *r, int number);
file_writer write_csv, write_sac, write_picture;

/* files.c. The first makes the folder, and checks that each file can be written and is no input.
 * All but the last are collective. */
spk_status prepare_folder(const scenario *s);
spk_status save_snapshot(const results *r, int number);
spk_status save_results(const results *r);
spk_status save_file(const char *path, file_writer *writer, const results *r, int number);

/* snapshot.c. Both are collective. The first leaves the downward velocity in `component`, from
 * which the second cuts the section and the map. */
spk_status take_velocity(const spk_wave *w, const results *r, bool for_snapshot);
spk_status take_slices(results *r);

/* A snapshot is this header, the grid's nodes and a newline. Returns the length. */
enum { VTK_HEADER_ROOM = 512 };
int format_vtk_header(char text[VTK_HEADER_ROOM], const results *r, int number);

#endif
