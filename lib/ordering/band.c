#include "lib/ordering/band.h"

#include "lib/core/memory.h"

int32_t spki_least_connected_row(const spki_crs *g)
{
    int32_t best = 0;
    for (int32_t i = 1; i < g->rows; i++)
        if (g->ptr[i + 1] - g->ptr[i] < g->ptr[best + 1] - g->ptr[best])
            best = i;
    return best;
}

/* A mesh numbered with any care has edges that span at most about n^(2/3) rows. */
static bool is_scattered(const spki_crs *g)
{
    enum { SAMPLES = 128, LEAST_ROWS = 4096 };
    if (g->rows < LEAST_ROWS)
        return false;
    int far = 0;
    for (int32_t k = 0; k < SAMPLES; k++) {
        const int32_t i = spki_golden_sample(k, g->rows);
        far += g->col[g->ptr[i + 1] - 1] - g->col[g->ptr[i]] > g->rows / 5;
    }
    return far > SAMPLES / 8;
}

/* `sequence` has room for n + 1. It starts from a row of few neighbours, likely at a corner. */
static void search(const spki_crs *graph, int32_t *sequence, int32_t *reach, bool *seen)
{
    const spki_crs g = *graph;
    int32_t queued = 0, unseen = 0;
    for (int32_t k = 0; k < g.rows; k++) {
        if (k == queued) {
            while (seen[unseen])
                unseen++;
            sequence[queued++] = k == 0 ? spki_least_connected_row(graph) : unseen;
            seen[sequence[k]] = true;
        }
        spki_prefetch_rows(&g, sequence, k, queued, false, NULL);
        for (int64_t e = g.ptr[sequence[k]], end = g.ptr[sequence[k] + 1]; e < end; e++) {
            const int32_t j = sequence[queued] = g.col[e];
            queued += !seen[j];
            seen[j] = true;
        }
        reach[k] = queued - 1;
    }
}

spk_status spki_find_band(const spki_crs *graph, bool always_search, spki_band *band)
{
    const int64_t n = graph->rows;
    *band = (spki_band){0};
    if (!always_search && !is_scattered(graph))
        return SPK_OK;
    band->sequence = spki_alloc(2 * n + 1, sizeof *band->sequence);
    bool *seen = spki_alloc_zeroed(n, sizeof *seen);
    if (band->sequence && seen) {
        band->reach = band->sequence + n + 1;
        search(graph, band->sequence, band->reach, seen);
    }
    free(seen);
    return band->reach ? SPK_OK : SPK_OUT_OF_MEMORY;
}

void spki_band_free(spki_band *band)
{
    free(band->sequence);
    *band = (spki_band){0};
}
