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
    const scenario *scenario;
    float *velocity[3]; /* of the whole grid, as the library gives it */
    int step;           /* at which that was taken */
    float *traces;      /* by station, then component, then step */
    slice section, map; /* of the upward velocity: through the first source, and level */
    int slice_step;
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

/* files.c. The first makes the folder, and checks that each file can be written and is no input. */
spk_status prepare_folder(const scenario *s);
spk_status save_snapshot(const results *r, int number);
spk_status save_results(const results *r);

/* Each writes one file's bytes. `number` counts snapshots, or stations times components. */
void write_csv(FILE *out, const results *r, int number);
void write_sac(FILE *out, const results *r, int number);
void write_vtk(FILE *out, const results *r, int number);
void write_picture(FILE *out, const results *r, int number);

/* snapshot.c: cuts the section and the map from velocity[2]. */
spk_status take_slices(results *r);

#endif
