/* What the command line asked for. */
#ifndef BENCH_DRIVER_SETTINGS_H
#define BENCH_DRIVER_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>

#include "spkernels/iccg.h"

enum { BENCH_MOST_ROUNDS = 1000 };

typedef struct {
    const char *matrices; /* the folder that holds spd/, general/ and meshes/; may be NULL */
    const char *tables;   /* the folder of recorded times */
    const char *only;     /* patterns for the problems' names, with commas between; may be NULL */
    const char *results;  /* folders of tuning results, with commas between; may be NULL */
    int size;             /* the model problem's edge; zero leaves it to the section */
    int seed, rounds;
    int cores; /* that every contender gets */
    bool ours_only, verbose;
    iccg_options options;
    const char *shapes, *choices; /* lists, with commas; NULL unless given */
    struct {
        const char *transposes, *precisions, *betas; /* lists, with commas */
        const char *plot;
    } gemm; /* each is NULL unless given */
} bench_settings;

/* Exits with a message about `name` unless the text is a number in this range. */
int bench_whole_number(const char *name, const char *text, int least, int most);

/* Copies the next item of a list and steps past its separator. The list is NULL after the last. */
void bench_next_item(const char **list, char separator, char *item, size_t size);

typedef struct {
    int size[3];
    char name[48];
} bench_grid;

/* The same for a list of grids, each N or NXxNYxNZ. */
bench_grid bench_next_grid(const char **list);

/* Reads the options, and returns the index of the first argument that is not one. */
int bench_read_settings(int argc, char **argv, void (*list_sections)(void),
                        bench_settings *settings);

#endif
