#include "lib/fdm/wave_taps.h"

#include <float.h>
#include <math.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"

/* In cells. The spacing is a float, so a point meant for a node may miss it by that much. */
static double snapped(double position)
{
    const double node = round(position);
    return fabs(position - node) <= 2 * FLT_EPSILON * (1 + fabs(position)) ? node : position;
}

spk_status spki_check_point(const spki_medium *m, const char *what, const double point[3])
{
    for (int axis = 0; axis < SPKI_AXES; axis++) {
        const double last = (double)(m->place.whole[axis] - 1);
        const double position = snapped(point[axis] / m->spacing[axis]);
        if (!(position >= 0 && position <= last))
            return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                             "the %s at (%g, %g, %g) is outside the grid, whose %c runs from 0 to "
                             "%g m",
                             what, point[0], point[1], point[2], "xyz"[axis],
                             last * m -> spacing[axis]);
    }
    return SPK_OK;
}

typedef struct {
    int64_t first;
    int count;
    double weight[4];
} lagrange;

/* Through the four nearest nodes that the grid has. */
static lagrange interpolate(double position, int64_t nodes)
{
    lagrange l = {.count = nodes < 4 ? (int)nodes : 4};
    l.first = (int64_t)fmax(0, fmin(floor(position) - 1, (double)(nodes - l.count)));
    for (int node = 0; node < l.count; node++) {
        l.weight[node] = 1;
        for (int other = 0; other < l.count; other++)
            if (other != node)
                l.weight[node] *= (position - (double)(l.first + other)) / (node - other);
    }
    return l;
}

static bool contains(const spki_box *box, const int64_t cell[3])
{
    bool inside = true;
    for (int axis = 0; axis < SPKI_AXES; axis++)
        inside &= cell[axis] >= box->begin[axis] && cell[axis] < box->end[axis];
    return inside;
}

bool spki_tap_is_in(const spki_medium *m, const spki_tap *tap, const spki_box *cells)
{
    const int64_t ny = m->cells[SPKI_Y];
    return contains(cells, (const int64_t[]){tap->i, tap->row % ny, tap->row / ny});
}

float *spki_under_tap(const spki_medium *m, const spki_tap *tap, spki_row_finder *row,
                      int component)
{
    const int64_t j = tap->row % m->cells[SPKI_Y], k = tap->row / m->cells[SPKI_Y];
    return spki_cell_of(row(m, component, m->turned ? tap->i : j, k), m->turned ? j : tap->i);
}

int spki_spread_point(const spki_medium *m, int field, const double point[3],
                      spki_tap taps[SPKI_TAPS_PER_POINT], bool *leads)
{
    const spki_box medium = {.end = {m->cells[0], m->cells[1], m->cells[2]}};
    lagrange l[SPKI_AXES];
    int64_t first[SPKI_AXES];
    for (int axis = 0; axis < SPKI_AXES; axis++) {
        l[axis] = interpolate(
            snapped(point[axis] / m->spacing[axis] - 0.5 * spki_is_staggered(field, axis)),
            m->place.whole[axis]);
        first[axis] = l[axis].first - m->place.origin[axis];
    }
    if (leads)
        *leads = contains(&m->place.own, first);
    int count = 0;
    for (int k = 0; k < l[SPKI_Z].count; k++)
        for (int j = 0; j < l[SPKI_Y].count; j++)
            for (int i = 0; i < l[SPKI_X].count; i++) {
                const double weight = l[0].weight[i] * l[1].weight[j] * l[2].weight[k];
                const int64_t at[] = {first[0] + i, first[1] + j, first[2] + k};
                if (weight != 0 && contains(&medium, at))
                    taps[count++] = (spki_tap){at[1] + m->cells[SPKI_Y] * at[2], (int32_t)at[0],
                                               field, .weight = (float)weight};
            }
    return count;
}

spk_status spki_reserve_taps(spki_taps *taps, int64_t more)
{
    spki_tap *all = spki_grow(taps->all, taps->count, more, sizeof *all, &taps->room);
    if (!all)
        return SPK_OUT_OF_MEMORY;
    taps->all = all;
    return SPK_OK;
}

void spki_add_tap(spki_taps *taps, spki_tap tap)
{
    taps->all[taps->count++] = tap;
    taps->sorted = false;
}

/* A total order, so that sums do not depend on when the taps were sorted. */
static int by_place(const void *left, const void *right)
{
    const spki_tap *a = left, *b = right;
    const int64_t differences[] = {a->row - b->row, a->i - b->i, a->field - b->field,
                                   a->owner - b->owner};
    for (int i = 0; i < SPKI_COUNT(differences); i++)
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    return (a->weight > b->weight) - (a->weight < b->weight);
}

void spki_sort_taps(spki_taps *taps)
{
    if (!taps->sorted && taps->count > 0)
        qsort(taps->all, (size_t)taps->count, sizeof *taps->all, by_place);
    taps->sorted = true;
}

/* The first tap from `low` on that is not before cell i of the row. */
static const spki_tap *first_from(const spki_tap *low, const spki_tap *high, int64_t row, int64_t i)
{
    while (low < high) {
        const spki_tap *middle = low + (high - low) / 2;
        if (middle->row < row || (middle->row == row && middle->i < i))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* From a tap that lies outside the box, it leaps to the next place that could be inside. */
void spki_visit_taps(const spki_medium *m, const spki_taps *taps, const spki_box *box,
                     spki_tap_visitor *visit, void *context)
{
    if (taps->count == 0)
        return;
    spki_box cells = *box;
    cells.begin[SPKI_X] *= m->kernels->lanes;
    cells.end[SPKI_X] *= m->kernels->lanes;
    const int x = spki_grid_axis(m, SPKI_X), y = spki_grid_axis(m, SPKI_Y);
    const int64_t ny = m->cells[SPKI_Y];
    const spki_tap *end = taps->all + taps->count;
    const spki_tap *tap = first_from(taps->all, end, cells.begin[SPKI_Z] * ny, 0);
    while (tap < end && tap->row < cells.end[SPKI_Z] * ny) {
        const int64_t j = tap->row % ny, plane = tap->row - j;
        if (j < cells.begin[y] || j >= cells.end[y]) {
            tap = first_from(tap, end, plane + cells.begin[y] + (j < cells.begin[y] ? 0 : ny), 0);
        } else if (tap->i < cells.begin[x] || tap->i >= cells.end[x]) {
            tap = first_from(tap, end, tap->row + (tap->i >= cells.end[x]), cells.begin[x]);
        } else {
            visit(context, tap, spki_under_tap(m, tap, spki_field_row, tap->field));
            tap++;
        }
    }
}
