/* All that differs between `spk wave` and `spk-mpi wave`. The rest of this folder serves both: it
 * works on the scenario's block, and leaves text files, in and out, to the first rank. */
#ifndef SPK_CLI_WAVE_PLATFORM_H
#define SPK_CLI_WAVE_PLATFORM_H

#include "cli/wave/results.h"

/* Each call is collective, and any status is the same on every rank. */
struct platform {
    /* The fraction of the ranks that run on this machine. */
    double (*machine_share)(void);

    /* Sets s->own and s->ranks. */
    spk_status (*divide)(scenario *s);

    spk_status (*stable_dt)(const spk_wave_model *model, float *dt);
    spk_status (*create)(const spk_wave_model *model, spk_wave **out);

    /* Each rank gives its block of one array, and the first gets a plane of the whole. */
    spk_status (*collect)(const block *own, const float *values, const block *plane, float *out);

    /* A trial of the write, and the write. */
    spk_status (*check_snapshot)(const char *path);
    spk_status (*save_snapshot)(const char *path, const results *r, int number);
};

/* run.c: runs `requested`. */
spk_status run_wave(const platform *p);

#define WAVE_SUMMARY "simulate seismic waves, and write seismograms"
#define WAVE_DETAILS(program)                                                                  \
    "Propagates elastic waves through layers or a gridded model. Units are SI; x is north,\n"  \
    "y east and z down, from the grid's corner. With no model it runs a demonstration.\n\n"    \
    "  " program " wave --layers crust.txt --grid 200,200,100 --spacing 100 --duration 8 \\\n" \
    "      --source 10000,10000,4000 --fault 30,60,90,1e15 --receiver TOP,14000,10000,0"

#endif
