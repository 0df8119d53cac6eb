/* The caller's own order. Threads share its levels: a row's level is one past the highest among the
 * earlier rows it touches, so taking level after level gives the very same factor. */
#include "lib/core/memory.h"
#include "lib/ordering/ordering.h"

spk_status spki_order_natural(const spki_ordering_request *request, spki_schedule *out)
{
    const spki_crs *g = request->graph;
    if (request->parts == 1)
        return spki_schedule_uncut(g, 1, out);
    int32_t *level = spki_alloc(g->rows, sizeof *level);
    if (!level)
        return SPK_OUT_OF_MEMORY;
    int levels = 0;
    for (int32_t i = 0; i < g->rows; i++) {
        int32_t highest = -1;
        for (int64_t e = g->ptr[i]; e < g->ptr[i + 1] && g->col[e] < i; e++)
            highest = level[g->col[e]] > highest ? level[g->col[e]] : highest;
        level[i] = highest + 1;
        levels += level[i] == levels;
    }
    const spk_status status = spki_schedule_colors(g, level, levels, NULL, request->parts, out);
    free(level);
    return status;
}
