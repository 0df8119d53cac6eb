/* Block multicolouring, after Iwashita, Nakashima and Takahashi: blocks of consecutive rows are
 * coloured, and keep their own order inside, which keeps most of the natural order's convergence.
 * When the layout then levels a range, a vector's lanes fall in different blocks of one colour:
 * that is the hierarchical form of Iwashita, Li and Fukaya. */
#include "lib/core/memory.h"
#include "lib/ordering/band.h"
#include "lib/ordering/ordering.h"

enum { BLOCKS_A_PART = 128, LEAST_BLOCK = 24, LARGEST_BLOCK = 768 };

typedef struct {
    const spki_crs *graph;
    spki_band band;
    int32_t size, blocks;
    int colors;
    int32_t *color;  /* of each block */
    int32_t *end;    /* of each colour in `sorted` */
    int32_t *sorted; /* the blocks, by colour */
} blocking;

static spki_range block_rows(const blocking *job, int64_t block)
{
    const int64_t end = (block + 1) * job->size;
    return (spki_range){block * job->size, end < job->graph->rows ? end : job->graph->rows};
}

/* Each block takes the lowest colour that no neighbour has. */
static void color_blocks(blocking *job, int32_t *color_of_row)
{
    const spki_crs g = *job->graph;
    int32_t *barred_for = job->end; /* at [colour + 1], the last block that could not have it */
    for (int32_t i = 0; i < g.rows; i++)
        color_of_row[i] = -1;
    for (int32_t block = 0; block < job->blocks; block++) {
        const spki_range rows = block_rows(job, block);
        barred_for[job->colors + 1] = -1;
        for (int64_t k = rows.begin; k < rows.end; k++) {
            const int32_t i = spki_band_row(&job->band, k);
            for (int64_t e = g.ptr[i]; e < g.ptr[i + 1]; e++)
                barred_for[color_of_row[g.col[e]] + 1] = block;
        }
        int32_t color = 0;
        while (barred_for[color + 1] == block)
            color++;
        job->colors += color == job->colors;
        job->color[block] = color;
        for (int64_t k = rows.begin; k < rows.end; k++)
            color_of_row[spki_band_row(&job->band, k)] = color;
    }
}

static void deal_blocks(const blocking *job, spki_schedule *s)
{
    int32_t rank = 0, *bound = s->bound;
    for (int32_t color = 0, first = 0; color < job->colors; first = job->end[color++]) {
        for (int part = 0; part < s->parts; part++) {
            const spki_range mine = spki_share(job->end[color] - first, part, s->parts);
            for (int64_t b = first + mine.begin; b < first + mine.end; b++) {
                const spki_range rows = block_rows(job, job->sorted[b]);
                for (int64_t k = rows.begin; k < rows.end; k++, rank++) {
                    s->order[rank] = spki_band_row(&job->band, k);
                    s->rank[s->order[rank]] = rank;
                }
            }
            *++bound = rank;
        }
    }
}

spk_status spki_order_blocks(const spki_ordering_request *request, spki_schedule *out)
{
    const int32_t n = request->graph->rows;
    blocking job = {.graph = request->graph, .size = LEAST_BLOCK};
    /* Multiples of 24 hold whole nodes of 1, 2, 3, 4 or 6 unknowns. */
    while (job.size < LARGEST_BLOCK && 2 * (int64_t)job.size * BLOCKS_A_PART * request->parts <= n)
        job.size *= 2;
    job.blocks = (n + job.size - 1) / job.size;
    int32_t *room = spki_alloc(n + 3 * (int64_t)job.blocks + 2, sizeof *room);
    spk_status status =
        room ? spki_find_band(job.graph, request->renumber, &job.band) : SPK_OUT_OF_MEMORY;
    if (status == SPK_OK) {
        job.color = room + n;
        job.sorted = job.color + job.blocks;
        job.end = job.sorted + job.blocks;
        color_blocks(&job, room);
        spki_sort_by_key(job.blocks, NULL, job.color, job.colors, job.end, job.sorted);
        *out = (spki_schedule){
            .n = n, .stages = job.colors, .parts = request->parts, .colors = job.colors};
        status = spki_schedule_allocate(out);
    }
    if (status == SPK_OK)
        deal_blocks(&job, out);
    spki_band_free(&job.band);
    free(room);
    return status;
}
