#include "lib/sparse/spmv_shape.h"

#include <math.h>

#include "lib/sparse/spmv_node.h"
#include "lib/sparse/spmv_plan.h"
#include "lib/sparse/spmv_tile.h"

/* The cost of one column of a slice, where a gather's is 1. In cache that is the time of its loads,
 * and from memory its bytes. */
typedef struct {
    double run, window, panel, sorted;
    double unsorting; /* of a slice */
} column_costs;

static const column_costs FROM_MEMORY = {0.7, 0.8, 0.7, 0.87, 0.3};

/* The fewer its lanes, the less a gather loses to one load. Only AVX-512 permutes a window. */
static column_costs in_cache(int lanes)
{
    const bool widest = lanes >= 8;
    return (column_costs){.run = 0.4 + 0.8 / lanes,
                          .window = widest ? 0.6 : 1.15,
                          .panel = 0.26 + 0.8 / lanes,
                          .sorted = widest ? 0.8 : 0.72,
                          .unsorting = 0.9};
}

/* Every row counts here, since a sample would miss the few that are huge. */
static int64_t slice_columns(const spki_crs *a, int lanes)
{
    int64_t columns = 0;
    for (int32_t first = 0; first < a->rows; first += lanes) {
        int64_t longest = 0;
        for (int32_t i = first; i < first + lanes && i < a->rows; i++)
            longest = a->ptr[i + 1] - a->ptr[i] > longest ? a->ptr[i + 1] - a->ptr[i] : longest;
        columns += longest;
    }
    return columns;
}

static double mean_column_cost(const spki_crs *a, int lanes, const column_costs *cost)
{
    enum { MOST_SAMPLES = 48 };
    const int32_t slices = a->rows / lanes;
    double total = 1, columns = 1;
    for (int32_t k = 0; k < MOST_SAMPLES && k < slices / 4; k++) {
        const spki_slice slice =
            spki_count_columns(a, spki_golden_sample(k, slices) * lanes, lanes);
        total += cost->run * slice.runs + cost->window * slice.windows + slice.gathers;
        columns += slice.runs + slice.windows + slice.gathers;
    }
    return total / columns;
}

static void cost_slices(const spki_crs *a, int lanes, double total[SPKI_SPMV_SHAPES])
{
    const column_costs cost = spki_spmv_is_large(spki_entries(a)) ? FROM_MEMORY : in_cache(lanes);
    const double entries = (double)spki_entries(a), columns = (double)slice_columns(a, lanes);
    /* Padding alone can push panels out of cache, though it has to be a good deal. */
    const double panels = fmax(columns, entries / spki_panel_density(a, NULL, lanes));
    const bool spills = spki_spmv_is_large((int64_t)(0.7 * panels * lanes));
    total[SPKI_BLOCKS] = panels * (spills ? FROM_MEMORY.panel : cost.panel);
    total[SPKI_BANDS] = columns * mean_column_cost(a, lanes, &cost);
    total[SPKI_IRREGULAR] = (cost.sorted * entries + cost.unsorting * a->rows) / lanes;
}

/* For each entry. From memory, what is stored counts; in cache, only the size of the blocks. */
static double node_cost(const spki_crs *a, int lanes, int parts)
{
    const spki_node_survey stored = spki_survey_nodes(a, parts);
    if (spki_spmv_is_large(spki_entries(a)))
        return 0.57 * stored.values + 1.28 * stored.blocks;
    return in_cache(lanes).sorted * (0.75 + stored.blocks / stored.values);
}

typedef struct {
    const spki_crs *a;
    int lanes, parts;
    double margin;
    bool fits[SPKI_SPMV_SHAPES];
} inspection;

/* In cache, padding costs as much as entries do. From memory, shared values pay for much of it. */
static spk_status inspect(void *context)
{
    inspection *job = context;
    const spki_tile_survey tiles = spki_survey_tiles(job->a);
    const bool worth_sharing =
        tiles.fill > (spki_spmv_is_large(spki_entries(job->a)) ? 0.45 : 0.88);
    job->fits[SPKI_CONSTANT_GRID] = worth_sharing && tiles.repeated > 0.9;
    job->fits[SPKI_SYMMETRIC_GRID] = worth_sharing && tiles.mirrored > 0.8;
    job->fits[SPKI_GRID] = tiles.fill > 0.88;
    if (job->margin == 1 && (job->fits[SPKI_CONSTANT_GRID] || job->fits[SPKI_GRID]))
        return SPK_OK;
    const double nodes = node_cost(job->a, job->lanes, job->parts);
    job->fits[SPKI_SYMMETRIC_GRID] &=
        job->fits[SPKI_GRID] || 0.4 < job->margin * nodes * tiles.fill;
    /* Only a close second is worth a pass over the rows of a grid. */
    if (job->margin == 1 && job->fits[SPKI_SYMMETRIC_GRID])
        return SPK_OK;
    double cost[SPKI_SPMV_SHAPES], least = INFINITY;
    cost[SPKI_NODES] = nodes * (double)spki_entries(job->a) / job->lanes;
    cost_slices(job->a, job->lanes, cost);
    for (int shape = SPKI_NODES; shape < SPKI_SPMV_SHAPES; shape++)
        least = fmin(least, cost[shape]);
    for (int shape = SPKI_NODES; shape < SPKI_SPMV_SHAPES; shape++)
        job->fits[shape] = cost[shape] <= job->margin * least;
    return SPK_OK;
}

/* As a task, since comparing a signalling NaN could trap in the caller's floating-point mode. */
static inspection inspected(const spki_crs *a, int lanes, int parts, double margin)
{
    inspection job = {.a = a, .lanes = lanes, .parts = parts, .margin = margin};
    (void)spki_with_team(1, inspect, &job);
    return job;
}

spki_spmv_shape spki_spmv_shape_of(const spki_crs *a, int lanes, int parts)
{
    const inspection job = inspected(a, lanes, parts, 1);
    int shape = 0;
    while (shape < SPKI_IRREGULAR && !job.fits[shape])
        shape++;
    return (spki_spmv_shape)shape;
}

bool spki_spmv_is_nearly(const spki_crs *a, int lanes, int parts, spki_spmv_shape shape)
{
    return inspected(a, lanes, parts, 1.25).fits[shape];
}
