/* Receivers and their names. */
#include <stdio.h>
#include <string.h>

#include "cli/wave/scenario.h"
#include "cli/wave/table.h"
#include "lib/core/memory.h"
#include "lib/core/text.h"

static const table_form form = {.description = "an optional name, x, y and z",
                                .columns = 4,
                                .headings = {" name station sta receiver code id ",
                                             " x north northing ", " y east easting ", " z depth "},
                                .has_label = true};

static spk_status check_name(const char *name)
{
    if (*name == '\0' || strlen(name) > MAX_NAME)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "a name must have from 1 to %d bytes", MAX_NAME);
    for (const unsigned char *c = (const unsigned char *)name; *c; c += spki_utf8_length(c))
        if (*c < ' ' || spki_utf8_length(c) == 0)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                             "the name has the byte 0x%02x; it must be printable UTF-8", *c);
    return SPK_OK;
}

static spk_status take_station(void *data, const table_row *row)
{
    scenario *s = data;
    const spk_status status = row->label ? check_name(row->label) : SPK_OK;
    if (status != SPK_OK)
        return status;
    station *stations = make_room(s->stations, s->station_count, sizeof *stations);
    if (!stations)
        return SPK_OUT_OF_MEMORY;
    s->stations = stations;
    station *next = &stations[s->station_count++];
    memcpy(next->place, row->value + 1, sizeof next->place);
    if (row->label)
        (void)snprintf(next->name, sizeof next->name, "%s", row->label);
    else
        (void)snprintf(next->name, sizeof next->name, "R%03d", s->station_count);
    return SPK_OK;
}

spk_status add_station(scenario *s, const char *text)
{
    return read_row(text, &form, take_station, s);
}

spk_status add_stations(scenario *s, const char *path)
{
    const spk_status status = read_table(path, &form, take_station, s);
    return status == SPK_OK ? note_input(s, path) : status;
}

/* Some file systems ignore case. */
static int by_name(const void *a, const void *b)
{
    return strcasecmp(((const station *)a)->name, ((const station *)b)->name);
}

spk_status check_station_names(const scenario *s)
{
    if (s->station_count < 2)
        return SPK_OK;
    station *sorted = spki_alloc(s->station_count, sizeof *sorted);
    if (!sorted)
        return SPK_OUT_OF_MEMORY;
    memcpy(sorted, s->stations, (size_t)s->station_count * sizeof *sorted);
    qsort(sorted, (size_t)s->station_count, sizeof *sorted, by_name);
    spk_status status = SPK_OK;
    for (int i = 1; i < s->station_count && status == SPK_OK; i++)
        if (by_name(&sorted[i - 1], &sorted[i]) == 0)
            status = SPKI_FAIL(SPK_INVALID_ARGUMENT,
                               "two receivers are named \"%s\", and would share their files",
                               sorted[i].name);
    free(sorted);
    return status;
}
