/* The factor of two subdomains, on many threads.
 *
 * Each subdomain is cut into layers, one for each part, and each layer into bands that cross it. A
 * layer follows a stage or two behind the one before, so the tiles advance as a wavefront:
 *
 *     layer 2       0 1 2 3 4 5          (the band at each stage)
 *     layer 1     0 1 2 3 4 5
 *     layer 0   0 1 2 3 4 5
 */
#include "lib/core/memory.h"
#include "lib/ordering/ordering.h"

/* An iteration has two sweeps, and should meet no more than 100 barriers. */
enum { MOST_STAGES = 48, LEAST_TILE_ROWS = 512 };

typedef struct {
    const spki_crs *graph;
    spki_schedule base;
    int layers, bands; /* of each subdomain; of each layer */
    int32_t *depth;    /* by rank in `base`, and so is `band` */
    int32_t *band;
    int32_t *scratch;
    int lag[SPKI_MAX_PARTS]; /* of each layer behind the one before; then its first stage */
    spki_schedule *out;
} tiling;

static spki_range layer_ranks(const tiling *job, int layer)
{
    const spki_range all = spki_range_of(&job->base, 0, layer / job->layers);
    const spki_range mine = spki_share(all.end - all.begin, layer % job->layers, job->layers);
    return (spki_range){all.begin + mine.begin, all.begin + mine.end};
}

/* A row is as deep as its earlier neighbours, and deeper than the near ones. On a grid that is x +
 * y, whatever z, so bands of equal depth cross all layers alike. */
static void find_depths(void *context, int subdomain)
{
    const tiling *job = context;
    const spki_crs g = *job->graph;
    const spki_range ranks = spki_range_of(&job->base, 0, subdomain);
    const int32_t *rank = job->base.rank;
    int64_t farthest = 0;
    for (int64_t k = ranks.begin; k < ranks.end; k++) {
        const int32_t i = job->base.order[k];
        int32_t depth = 0;
        for (int64_t e = g.ptr[i]; e < g.ptr[i + 1]; e++) {
            const int64_t other = rank[g.col[e]];
            if (other >= k)
                continue;
            farthest = k - other > farthest ? k - other : farthest;
            const int32_t least = job->depth[other] + (2 * (k - other) <= farthest);
            depth = least > depth ? least : depth;
        }
        job->depth[k] = depth;
    }
}

/* Bands have equal numbers of rows, in order of depth. That order, scaled down to fit the counters,
 * still puts every row after those it depends on. */
static void cut_bands(void *context, int layer)
{
    const tiling *job = context;
    const spki_range ranks = layer_ranks(job, layer);
    const int32_t rows = (int32_t)(ranks.end - ranks.begin), *depth = job->depth + ranks.begin;
    int32_t least = INT32_MAX, most = 0, *band = job->band + ranks.begin;
    for (int32_t k = 0; k < rows; k++) {
        least = depth[k] < least ? depth[k] : least;
        most = depth[k] > most ? depth[k] : most;
    }
    enum { KEYS = 4096 };
    int32_t end[KEYS], *sorted = job->scratch + ranks.begin, shift = 0;
    while (rows > 0 && (most - least) >> shift >= KEYS)
        shift++;
    for (int32_t k = 0; k < rows; k++)
        band[k] = (depth[k] - least) >> shift;
    spki_sort_by_key(rows, NULL, band, KEYS, end, sorted);
    for (int b = 0; b < job->bands; b++) {
        const spki_range tile = spki_share(rows, b, job->bands);
        for (int64_t k = tile.begin; k < tile.end; k++)
            band[sorted[k]] = b;
    }
}

static void find_lag(void *context, int layer)
{
    tiling *job = context;
    const spki_crs g = *job->graph;
    const spki_range ranks = layer_ranks(job, layer);
    int lag = 0;
    for (int64_t k = ranks.begin; k < ranks.end && layer % job->layers > 0; k++) {
        const int32_t i = job->base.order[k];
        for (int64_t e = g.ptr[i]; e < g.ptr[i + 1]; e++) {
            const int32_t other = job->base.rank[g.col[e]];
            if (other < ranks.begin && job->band[other] + 1 - job->band[k] > lag)
                lag = job->band[other] + 1 - job->band[k];
        }
    }
    job->lag[layer] = lag;
}

/* Returns the stages that the wavefronts take, and turns each lag into a first stage. */
static int try_tiling(tiling *job)
{
    spki_for_parts(2 * job->layers, cut_bands, job);
    spki_for_parts(2 * job->layers, find_lag, job);
    int stages = 0;
    for (int layer = 0; layer < 2 * job->layers; layer++) {
        job->lag[layer] += layer % job->layers > 0 ? job->lag[layer - 1] : 0;
        stages = job->lag[layer] + job->bands > stages ? job->lag[layer] + job->bands : stages;
    }
    return stages;
}

static int smaller(int64_t a, int64_t b)
{
    return (int)(a < b ? a : b);
}

/* Most threads are busy when about half the stages go to bands and half to lags. One layer has no
 * lag, so the search ends. */
static int choose_tiling(tiling *job, int parts)
{
    job->layers = smaller(parts / 2, MOST_STAGES / 3);
    for (;; job->layers -= (job->layers + 5) / 6) {
        const int64_t room = 1 + job->base.n / (2 * (int64_t)job->layers * LEAST_TILE_ROWS);
        const int worthwhile = smaller(6 * (int64_t)job->layers, room);
        for (int bands = 2 * MOST_STAGES / 3; bands >= MOST_STAGES / 3; bands -= MOST_STAGES / 6) {
            job->bands = smaller(worthwhile, bands);
            const int stages = try_tiling(job);
            if (stages <= MOST_STAGES)
                return stages;
        }
    }
}

/* With threads to spare, the busy ones are spread over the machine's caches and memories. */
static int part_of(const tiling *job, int layer)
{
    return layer * job->out->parts / (2 * job->layers);
}

static void place_layer(void *context, int layer)
{
    const tiling *job = context;
    const spki_schedule *s = job->out;
    const spki_range ranks = layer_ranks(job, layer);
    int32_t next[MOST_STAGES];
    for (int b = 0; b < job->bands; b++)
        next[b] = (int32_t)spki_range_of(s, job->lag[layer] + b, part_of(job, layer)).begin;
    for (int64_t k = ranks.begin; k < ranks.end; k++) {
        const int32_t rank = next[job->band[k]]++;
        s->order[rank] = job->base.order[k];
        s->rank[job->base.order[k]] = rank;
    }
}

static spk_status build(tiling *job, int parts)
{
    spki_for_parts(2, find_depths, job);
    const int wavefront = choose_tiling(job, parts);
    spki_schedule *s = job->out;
    *s = (spki_schedule){.n = job->base.n, .stages = wavefront + 1, .parts = parts};
    if (spki_schedule_allocate(s) != SPK_OK)
        return SPK_OUT_OF_MEMORY;
    const spki_range separator = spki_range_of(&job->base, 1, 0);
    int32_t *size = s->bound + 1;
    size[(int64_t)wavefront * parts] = (int32_t)(separator.end - separator.begin);
    for (int layer = 0; layer < 2 * job->layers; layer++) {
        const spki_range ranks = layer_ranks(job, layer);
        for (int b = 0; b < job->bands; b++) {
            const spki_range tile = spki_share(ranks.end - ranks.begin, b, job->bands);
            size[(int64_t)(job->lag[layer] + b) * parts + part_of(job, layer)] =
                (int32_t)(tile.end - tile.begin);
        }
    }
    spki_schedule_accumulate(s);
    spki_for_parts(2 * job->layers, place_layer, job);
    for (int32_t k = (int32_t)separator.begin; k < separator.end; k++) {
        s->order[k] = job->base.order[k];
        s->rank[s->order[k]] = k;
    }
    return SPK_OK;
}

spk_status spki_order_pipeline(const spki_ordering_request *request, spki_schedule *out)
{
    if (request->parts < 4)
        return spki_order_subdomains(request, out);
    const int64_t n = request->graph->rows;
    tiling job = {.graph = request->graph, .out = out};
    job.depth = spki_alloc(3 * n, sizeof *job.depth);
    spk_status status = SPK_OUT_OF_MEMORY;
    if (job.depth) {
        job.band = job.depth + n;
        job.scratch = job.band + n;
        status = spki_order_subdomains(
            &(spki_ordering_request){.graph = job.graph, .parts = 2, .renumber = request->renumber},
            &job.base);
    }
    if (status == SPK_OK)
        status = build(&job, request->parts);
    spki_schedule_free(&job.base);
    free(job.depth);
    return status;
}
