/* Rows of numbers, from a file or an option, as people and spreadsheets write them.
 *
 * A line's fields are parted by semicolons if it has any, else by commas if it has any, else by
 * blanks. They may be quoted. A header, which may be a comment, puts the columns in any order. */
#ifndef SPK_CLI_WAVE_TABLE_H
#define SPK_CLI_WAVE_TABLE_H

#include <stdbool.h>
#include <stddef.h>

#include "lib/core/status.h"

enum { MAX_COLUMNS = 6 };

typedef struct {
    const char *description; /* of a row, for messages */
    int columns;
    const char *headings[MAX_COLUMNS]; /* for each, the words that name it, each between spaces */
    bool has_label;                    /* the first column is text, and may be left out */
    bool last_is_optional;
} table_form;

typedef struct {
    double value[MAX_COLUMNS]; /* NaN where left out */
    const char *label;         /* or NULL */
    const char *first_heading; /* what the header calls the first column, or "" */
} table_row;

typedef spk_status row_taker(void *data, const table_row *row);

/* Gives each row to `take`. A failure names the file and the line. */
spk_status read_table(const char *path, const table_form *form, row_taker *take, void *data);

/* The same for the one row in an option's value. */
spk_status read_row(const char *text, const table_form *form, row_taker *take, void *data);

/* Exactly `count` finite numbers. */
spk_status read_numbers(const char *text, const char *description, int count, double *values);

/* Returns an array of `count` items, or a longer copy, with room for one more. After a failure it
 * returns NULL, and the array is as it was. */
void *make_room(void *items, int count, size_t size);

#endif
