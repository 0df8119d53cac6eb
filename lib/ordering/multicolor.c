/* MC(c): each colour takes, in ascending order, up to n / c rows with no edge between them. */
#include "lib/core/memory.h"
#include "lib/ordering/ordering.h"

typedef struct {
    int32_t barred_to; /* the last row that an earlier neighbour barred from it */
    int32_t rows, next;
} paint;

/* Giving each row in turn the first colour that has room, and that no earlier neighbour has, comes
 * to the same in one pass. Colours with room are a linked list that ends in an unused one, so a row
 * passes over no more of them than it has neighbours. */
static int color_rows(const spki_crs *graph, int32_t most_rows, int32_t *color, paint *palette)
{
    const spki_crs g = *graph;
    int32_t colors = 0, first = 0;
    palette[0] = (paint){-1, 0, 1};
    for (int32_t i = 0; i < g.rows; i++) {
        for (int64_t e = g.ptr[i], end = g.ptr[i + 1]; e < end && g.col[e] < i; e++)
            palette[color[g.col[e]]].barred_to = i;
        int32_t *link = &first;
        while (palette[*link].barred_to == i)
            link = &palette[*link].next;
        const int32_t c = color[i] = *link;
        if (c == colors)
            palette[++colors] = (paint){-1, 0, c + 2};
        if (++palette[c].rows == most_rows)
            *link = palette[c].next;
    }
    return colors;
}

spk_status spki_order_multicolor(const spki_ordering_request *request, spki_schedule *out)
{
    const spki_crs *g = request->graph;
    int32_t *color = spki_alloc(g->rows, sizeof *color);
    paint *palette = spki_alloc((int64_t)g->rows + 1, sizeof *palette);
    spk_status status = SPK_OUT_OF_MEMORY;
    if (color && palette) {
        const int32_t most_rows = g->rows > request->colors ? g->rows / request->colors : 1;
        const int colors = color_rows(g, most_rows, color, palette);
        status = spki_schedule_colors(g, color, colors, NULL, request->parts, out);
    }
    free(color);
    free(palette);
    return status;
}
