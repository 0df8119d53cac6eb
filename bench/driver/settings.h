/* What the command line asked for. */
#ifndef BENCH_DRIVER_SETTINGS_H
#define BENCH_DRIVER_SETTINGS_H

#include <stdbool.h>

#include "spkernels/iccg.h"

enum { BENCH_MOST_ROUNDS = 1000 };

typedef struct {
    const char *matrices; /* the folder that holds spd/, general/ and meshes/; may be NULL */
    const char *only;     /* patterns for the problems' names, with commas between; may be NULL */
    int size;             /* the model problem's edge; zero leaves it to the section */
    int seed, rounds;
    int cores; /* that every contender gets */
    bool ours_only, verbose;
    iccg_options options;
    struct {
        const char *shapes, *transposes, *precisions, *betas, *choices; /* lists, with commas */
        const char *plot;
    } gemm; /* each is NULL unless given */
} bench_settings;

/* Exits with a message about `name` unless the text is a number in this range. */
int bench_whole_number(const char *name, const char *text, int least, int most);

/* Reads the options, and returns the index of the first argument that is not one. */
int bench_read_settings(int argc, char **argv, void (*list_sections)(void),
                        bench_settings *settings);

#endif
