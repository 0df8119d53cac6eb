#include "lib/region/grid.h"

#include <stdio.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"

_Static_assert(SPK_MAX_PARAMETERS <= SPKI_MAX_DIMENSIONS, "a searcher must hold every axis");

enum { PICK_BITS = 63 };

/* The other characters of the library's names join identifiers together, in pins and records. */
spk_status spki_check_identifier(const char *what, const char *name)
{
    char copy[SPKI_NAME_ROOM];
    const size_t length = name ? spki_scan_name(name, copy, sizeof copy) : 0;
    if (length > 0 && name[length] == '\0' && !strpbrk(name, ".+-"))
        return SPK_OK;
    return SPKI_FAIL(
        SPK_INVALID_ARGUMENT,
        "the name of %s must be 1 to %d letters, digits and underscores, not \"%.80s\"", what,
        SPKI_NAME_ROOM - 1, name ? name : "(NULL)");
}

static int write_value(const spki_axis *axis, int index, char text[SPKI_NAME_ROOM])
{
    return axis->labels ? snprintf(text, SPKI_NAME_ROOM, "%s", axis->labels[index])
                        : snprintf(text, SPKI_NAME_ROOM, "%d", (int)axis->values[index]);
}

static int find_value(const spki_axis *axis, const char *value)
{
    char text[SPKI_NAME_ROOM];
    for (int i = 0; i < axis->count; i++)
        if (write_value(axis, i, text) > 0 && strcmp(text, value) == 0)
            return i;
    return -1;
}

static int find_axis(const spki_grid *grid, const char *name)
{
    for (int i = 0; i < grid->count; i++)
        if (strcmp(grid->axes[i].name, name) == 0)
            return i;
    return -1;
}

static spk_status read_labels(spki_axis *axis, int count, const char *list)
{
    axis->labels = spki_alloc(count, sizeof *axis->labels);
    if (!axis->labels)
        return SPK_OUT_OF_MEMORY;
    for (; axis->count < count; axis->count++) {
        char label[2 * SPKI_NAME_ROOM];
        list += strspn(list, " ");
        const size_t length = strcspn(list, ",");
        (void)snprintf(label, sizeof label, "%.*s", (int)length, list);
        list += length + (list[length] == ',');
        if (spki_check_identifier("an alternative", label) != SPK_OK)
            return SPK_INVALID_ARGUMENT;
        if (find_value(axis, label) >= 0)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s lists %s twice", axis->name, label);
        memcpy(axis->labels[axis->count], label, length + 1);
        axis->values[axis->count] = axis->count;
    }
    return SPK_OK;
}

static spk_status insert_values(spki_axis *axis, int count, const int *values)
{
    for (; axis->count < count; axis->count++) {
        const int value = values[axis->count];
        int at = axis->count;
        for (; at > 0 && axis->values[at - 1] > value; at--)
            axis->values[at] = axis->values[at - 1];
        if (at > 0 && axis->values[at - 1] == value)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s lists %d twice", axis->name, value);
        axis->values[at] = value;
        axis->first += value < values[0];
    }
    return SPK_OK;
}

/* Of the longest list of choices, with a comma after each. */
static size_t longest_choices(const spki_axis axes[], int count)
{
    size_t total = 0;
    for (int a = 0; a < count; a++) {
        char text[SPKI_NAME_ROOM];
        int longest = 0;
        for (int i = 0; i < axes[a].count; i++) {
            const int length = write_value(&axes[a], i, text);
            longest = length > longest ? length : longest;
        }
        total += strlen(axes[a].name) + (size_t)longest + 2;
    }
    return total;
}

static spk_status fill_axis(spki_grid *grid, int count, const int *values, const char *labels)
{
    spki_axis *axis = &grid->axes[grid->count];
    axis->shift = grid->count > 0 ? axis[-1].shift + axis[-1].bits : 0;
    while (1 << axis->bits < count)
        axis->bits++;
    if (axis->shift + axis->bits > PICK_BITS)
        return SPKI_FAIL(SPK_TOO_LARGE,
                         "with %s, there are too many candidates to number in %d bits", axis->name,
                         PICK_BITS);
    axis->values = spki_alloc(count, sizeof *axis->values);
    if (!axis->values)
        return SPK_OUT_OF_MEMORY;
    const spk_status status =
        labels ? read_labels(axis, count, labels) : insert_values(axis, count, values);
    if (status == SPK_OK && longest_choices(grid->axes, grid->count + 1) > SPKI_CHOICES_ROOM)
        return SPKI_FAIL(SPK_TOO_LARGE,
                         "with %s, a record's choices could pass %d characters: shorten the names",
                         axis->name, SPKI_CHOICES_ROOM - 1);
    return status;
}

static void release_axis(spki_axis *axis)
{
    free(axis->values);
    free(axis->labels);
    *axis = (spki_axis){0};
}

spk_status spki_grid_add(spki_grid *grid, const char *name, int count, const int *values,
                         const char *labels)
{
    if (spki_check_identifier("a parameter", name) != SPK_OK)
        return SPK_INVALID_ARGUMENT;
    if (find_axis(grid, name) >= 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "there is already a parameter %s", name);
    if (count < 1 || (!values && !labels))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s has no values", name);
    if (grid->count == SPK_MAX_PARAMETERS || count > SPK_MAX_VALUES)
        return SPKI_FAIL(SPK_TOO_LARGE, "%s is past the limit of %d parameters of %d values", name,
                         SPK_MAX_PARAMETERS, SPK_MAX_VALUES);
    memcpy(grid->axes[grid->count].name, name, strlen(name) + 1);
    const spk_status status = fill_axis(grid, count, values, labels);
    if (status == SPK_OK)
        grid->count++;
    else
        release_axis(&grid->axes[grid->count]);
    return status;
}

void spki_grid_release(spki_grid *grid)
{
    while (grid->count > 0)
        release_axis(&grid->axes[--grid->count]);
}

spki_pick spki_pick_at(const spki_grid *grid, const spki_point *point)
{
    spki_pick pick = 0;
    for (int i = 0; i < grid->count; i++)
        pick |= (spki_pick)point->at[i] << grid->axes[i].shift;
    return pick;
}

spki_point spki_point_of(const spki_grid *grid, spki_pick pick)
{
    spki_point point = {0};
    for (int i = 0; i < grid->count; i++)
        point.at[i] = spki_index_on(&grid->axes[i], pick);
    return point;
}

spki_pick spki_first_pick(const spki_grid *grid)
{
    spki_point point = {0};
    for (int i = 0; i < grid->count; i++)
        point.at[i] = grid->axes[i].first;
    return spki_pick_at(grid, &point);
}

spki_pick spki_next_pick(const spki_grid *grid, spki_pick pick)
{
    spki_point point = spki_point_of(grid, pick);
    for (int i = grid->count - 1; i >= 0; i--) {
        point.at[i] = (point.at[i] + 1) % grid->axes[i].count;
        if (point.at[i] != grid->axes[i].first)
            break;
    }
    return spki_pick_at(grid, &point);
}

void spki_pick_to_choices(const spki_grid *grid, spki_pick pick, char choices[SPKI_CHOICES_ROOM])
{
    memset(choices, 0, SPKI_CHOICES_ROOM);
    for (int i = 0; i < grid->count; i++) {
        char value[SPKI_NAME_ROOM];
        (void)write_value(&grid->axes[i], spki_index_on(&grid->axes[i], pick), value);
        (void)spki_set_choice(choices, grid->axes[i].name, value); /* spki_grid_add() saw to room */
    }
}

bool spki_pick_from_choices(const spki_grid *grid, const char *choices, spki_pick *pick)
{
    spki_point point = spki_point_of(grid, spki_first_pick(grid));
    for (spki_setting setting; spki_next_setting(&choices, &setting);) {
        const int a = find_axis(grid, setting.parameter);
        if (a < 0)
            return false;
        point.at[a] = grid->axes[a].pinned ? 0 : find_value(&grid->axes[a], setting.value);
        if (point.at[a] < 0)
            return false;
    }
    *pick = spki_pick_at(grid, &point);
    return true;
}

spk_status spki_grid_pin(spki_grid *grid, const spki_setting *pin)
{
    const int a = find_axis(grid, pin->parameter + strcspn(pin->parameter, ".") + 1);
    if (a < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "SPK_PIN: there is no parameter %s", pin->parameter);
    spki_axis *axis = &grid->axes[a];
    const int index = find_value(axis, pin->value);
    if (index < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "SPK_PIN: %s is not among the values of %s",
                         pin->value, pin->parameter);
    axis->values[0] = axis->values[index];
    if (axis->labels)
        memmove(axis->labels[0], axis->labels[index], SPKI_NAME_ROOM);
    axis->first = 0;
    axis->count = 1;
    axis->pinned = true;
    return SPK_OK;
}

int spki_pinned_count(const spki_grid *grid)
{
    int count = 0;
    for (int i = 0; i < grid->count; i++)
        count += grid->axes[i].pinned;
    return count;
}
