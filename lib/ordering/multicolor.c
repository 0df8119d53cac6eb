/* MC(c): each colour takes, in ascending order, up to n / c rows with no edge between them. */
#include "lib/core/memory.h"
#include "lib/ordering/ordering.h"

/* The uncoloured rows are a linked list, and a colour passes over only the neighbours of its own
 * rows, so the whole takes linear time. Until row i is coloured, color[i] is -2 - (the last colour
 * to bar it). */
static int color_rows(const spki_crs *g, int32_t most_rows, int32_t *color, int32_t *next)
{
    for (int32_t i = 0; i < g->rows; i++) {
        color[i] = -1;
        next[i] = i + 1;
    }
    int colors = 0;
    for (int32_t first = 0; first < g->rows; colors++) {
        const int32_t barred = -2 - colors;
        int32_t *link = &first;
        for (int32_t taken = 0; taken < most_rows && *link < g->rows;) {
            const int32_t i = *link;
            if (color[i] == barred) {
                link = &next[i];
                continue;
            }
            color[i] = colors;
            *link = next[i];
            taken++;
            for (int64_t e = g->ptr[i]; e < g->ptr[i + 1]; e++)
                if (color[g->col[e]] < 0)
                    color[g->col[e]] = barred;
        }
    }
    return colors;
}

spk_status spki_order_multicolor(const spki_ordering_request *request, spki_schedule *out)
{
    const spki_crs *g = request->graph;
    int32_t *color = spki_alloc(2 * (int64_t)g->rows, sizeof *color);
    if (!color)
        return SPK_OUT_OF_MEMORY;
    const int32_t most_rows = g->rows > request->colors ? g->rows / request->colors : 1;
    const int colors = color_rows(g, most_rows, color, color + g->rows);
    const spk_status status = spki_schedule_colors(g, color, colors, NULL, request->parts, out);
    free(color);
    return status;
}
