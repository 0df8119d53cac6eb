#include "bench/searches/table.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/driver/problems.h"
#include "bench/driver/settings.h"

enum { MOST_POINTS = 1000000 };

static const char PARAMETER[] = "parameter ";

void bench_table_add(bench_table *table, const char *line)
{
    if (table->dimensions == SPKI_MAX_DIMENSIONS || table->times)
        errx(EXIT_FAILURE, "a table opens with at most %d parameters", SPKI_MAX_DIMENSIONS);
    bench_parameter *p = &table->parameters[table->dimensions++];
    *p = (bench_parameter){.ordered = true};
    bench_next_item(&line, ' ', p->name, sizeof p->name);
    for (char *end; line && p->count < SPKI_MAX_VALUES; p->count++) {
        bench_next_item(&line, ' ', p->values[p->count], SPKI_NAME_ROOM);
        p->numbers[p->count] = strtod(p->values[p->count], &end);
        p->ordered &= !*end;
    }
    table->size = p->count * (table->dimensions > 1 ? table->size : 1);
    if (line || table->size == 0 || table->size > MOST_POINTS)
        errx(EXIT_FAILURE, "%s takes 1 to %d values, in a table of at most %d points", p->name,
             SPKI_MAX_VALUES, MOST_POINTS);
}

void bench_table_allocate(bench_table *table)
{
    table->times = bench_alloc(table->size, sizeof *table->times);
}

void bench_table_write(const bench_table *table, const char *title, const char *path)
{
    FILE *file = fopen(path, "w");
    if (!file)
        err(EXIT_FAILURE, "%s", path);
    (void)fprintf(file, "# %s\n", title);
    for (int d = 0; d < table->dimensions; d++) {
        const bench_parameter *p = &table->parameters[d];
        (void)fprintf(file, "%s%s", PARAMETER, p->name);
        for (int i = 0; i < p->count; i++)
            (void)fprintf(file, " %s", p->values[i]);
        (void)fputc('\n', file);
    }
    for (int row = 0; row < table->size; row++) {
        const int samples = table->times[row][0] > 0 ? BENCH_TABLE_SAMPLES : 1;
        for (int i = 0; i < samples; i++)
            (void)fprintf(file, "%.0f%c", table->times[row][i], i + 1 < samples ? ' ' : '\n');
    }
    if (fclose(file) != 0)
        err(EXIT_FAILURE, "%s", path);
}

static bool read_row(char *line, double times[BENCH_TABLE_SAMPLES])
{
    if (strcmp(line, "0") == 0)
        return true;
    for (int i = 0; i < BENCH_TABLE_SAMPLES; i++)
        if (!((times[i] = strtod(line, &line)) > 0))
            return false;
    return !*line;
}

void bench_table_read(bench_table *table, const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        err(EXIT_FAILURE, "%s", path);
    *table = (bench_table){0};
    int rows = 0, number = 0;
    for (char line[2048]; fgets(line, sizeof line, file);) {
        number++;
        line[strcspn(line, "\n")] = 0;
        if (strncmp(line, PARAMETER, strlen(PARAMETER)) == 0) {
            bench_table_add(table, line + strlen(PARAMETER));
        } else if (line[0] != '#') {
            if (!table->times)
                bench_table_allocate(table);
            if (rows == table->size || !read_row(line, table->times[rows++]))
                errx(EXIT_FAILURE, "%s:%d: not a row of this table", path, number);
        }
    }
    (void)fclose(file);
    if (rows == 0 || rows < table->size)
        errx(EXIT_FAILURE, "%s has %d rows of %d", path, rows, table->size);
}

spki_point bench_table_point(const bench_table *table, int row)
{
    spki_point point = {0};
    for (int d = table->dimensions - 1; d >= 0; d--) {
        point.at[d] = row % table->parameters[d].count;
        row /= table->parameters[d].count;
    }
    return point;
}

int bench_table_row(const bench_table *table, const spki_point *point)
{
    int row = 0;
    for (int d = 0; d < table->dimensions; d++)
        row = row * table->parameters[d].count + point->at[d];
    return row;
}
