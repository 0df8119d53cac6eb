/* Cuthill-McKee levels made independent (CM), their reverse (RCM), and the cyclic colouring of the
 * reverse (CM-RCM), as Nakajima and co-workers formulate them. */
#include "lib/core/memory.h"
#include "lib/ordering/band.h"
#include "lib/ordering/ordering.h"

enum { UNPLACED = -1, CANDIDATE = -2 };

/* Turns the neighbours of `row` that are in state `from` to state `to`, and lists them. */
static int32_t turn_neighbors(const spki_crs *g, int32_t row, int32_t from, int32_t to,
                              int32_t *level, int32_t *list)
{
    int32_t count = 0;
    for (int64_t e = g->ptr[row]; e < g->ptr[row + 1]; e++) {
        const int32_t j = g->col[e];
        if (level[j] == from) {
            level[j] = to;
            list[count++] = j;
        }
    }
    return count;
}

/* `candidate` and `kept` have room for n rows each. Returns the number of levels. */
static int find_levels(const spki_crs *g, int32_t *level, int32_t *candidate, int32_t *kept)
{
    for (int32_t i = 0; i < g->rows; i++)
        level[i] = UNPLACED;
    int32_t candidates = 1, first_unplaced = 0;
    candidate[0] = spki_least_connected_row(g);
    level[candidate[0]] = CANDIDATE;
    for (int levels = 1;; levels++) {
        int32_t count = 0;
        for (int32_t c = 0; c < candidates; c++) {
            spki_prefetch_rows(g, candidate, c, candidates, false, NULL);
            if (level[candidate[c]] != CANDIDATE)
                continue;
            level[candidate[c]] = levels - 1;
            kept[count++] = candidate[c];
            turn_neighbors(g, candidate[c], CANDIDATE, UNPLACED, level, kept + count);
        }
        candidates = 0;
        for (int32_t k = 0; k < count; k++)
            candidates +=
                turn_neighbors(g, kept[k], UNPLACED, CANDIDATE, level, candidate + candidates);
        if (candidates > 0)
            continue;
        while (first_unplaced < g->rows && level[first_unplaced] != UNPLACED)
            first_unplaced++;
        if (first_unplaced == g->rows)
            return levels;
        candidate[candidates++] = first_unplaced;
        level[first_unplaced] = CANDIDATE;
    }
}

/* The least m >= `colors` such that no edge spans a multiple of m levels. */
static int cycle_length(const spki_crs *g, const int32_t *level, int levels, int colors,
                        int32_t *spanned)
{
    for (int d = 0; d < levels; d++)
        spanned[d] = false;
    for (int32_t i = 0; i < g->rows; i++)
        for (int64_t e = g->ptr[i]; e < g->ptr[i + 1] && g->col[e] < i; e++)
            spanned[abs(level[i] - level[g->col[e]])] = true;
    for (; colors < levels; colors++) {
        int span = colors;
        while (span < levels && !spanned[span])
            span += colors;
        if (span >= levels)
            return colors;
    }
    return levels;
}

typedef enum { FORWARD, REVERSED, CYCLIC } arrangement;

static spk_status order(const spki_ordering_request *request, arrangement how, spki_schedule *out)
{
    const spki_crs *g = request->graph;
    const int64_t n = g->rows;
    int32_t *level = spki_alloc(3 * n, sizeof *level);
    if (!level)
        return SPK_OUT_OF_MEMORY;
    int32_t *scratch = level + n, *by_level = level + 2 * n;
    const int levels = find_levels(g, level, scratch, by_level);
    for (int32_t i = 0; how != FORWARD && i < n; i++)
        level[i] = levels - 1 - level[i];
    int colors = levels;
    if (how == CYCLIC) {
        colors = cycle_length(g, level, levels, request->colors, scratch);
        /* Whole levels stay together within a colour, so that their columns still form runs. */
        spki_sort_by_key(g->rows, NULL, level, levels, scratch, by_level);
        for (int32_t i = 0; i < n; i++)
            level[i] %= colors;
    }
    const spk_status status = spki_schedule_colors(
        g, level, colors, how == CYCLIC ? by_level : NULL, request->parts, out);
    free(level);
    return status;
}

spk_status spki_order_cm(const spki_ordering_request *request, spki_schedule *out)
{
    return order(request, FORWARD, out);
}

spk_status spki_order_rcm(const spki_ordering_request *request, spki_schedule *out)
{
    return order(request, REVERSED, out);
}

spk_status spki_order_cmrcm(const spki_ordering_request *request, spki_schedule *out)
{
    return order(request, CYCLIC, out);
}
