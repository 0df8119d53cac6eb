/* Times recorded at every point of a space. docs/searches.md gives the file's format. */
#ifndef BENCH_SEARCHES_TABLE_H
#define BENCH_SEARCHES_TABLE_H

#include "lib/autotune/region.h"
#include "lib/autotune/searcher.h"

enum { BENCH_TABLE_SAMPLES = 25 };

typedef struct {
    char name[SPKI_NAME_ROOM], values[SPKI_MAX_VALUES][SPKI_NAME_ROOM];
    int count;
    bool ordered;
    double numbers[SPKI_MAX_VALUES];
} bench_parameter;

typedef struct {
    int dimensions;
    bench_parameter parameters[SPKI_MAX_DIMENSIONS];
    int size;                             /* points, with the last dimension fastest */
    double (*times)[BENCH_TABLE_SAMPLES]; /* in microseconds; zeros where the kernel declined */
} bench_table;

/* Each of these exits with a message if it fails. */

/* Adds the parameter "NAME VALUE...", which is ordered if its values are numbers. */
void bench_table_add(bench_table *table, const char *line);

/* Makes room for the times, once the parameters are in. Release `times` with free(). */
void bench_table_allocate(bench_table *table);

void bench_table_write(const bench_table *table, const char *title, const char *path);
void bench_table_read(bench_table *table, const char *path);

spki_point bench_table_point(const bench_table *table, int row);
int bench_table_row(const bench_table *table, const spki_point *point);

#endif
