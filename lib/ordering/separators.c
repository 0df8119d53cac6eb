/* The slabs of subdomains.c go on alternating from rank to rank, so a separator goes first or last
 * by the number of slabs before it. Those that touch, as at the edges of blocks, take turns in the
 * order of a colouring by Jones and Plassmann's method. */
#include "lib/ordering/separators.h"

#include <string.h>

#include "lib/core/memory.h"

enum { UNCOLORED = INT32_MAX };

typedef struct {
    const spki_crs *graph;
    const spki_partition *p;
    int32_t *phase;
    int32_t side; /* -1 for first, 1 for last */
    bool *taken;  /* by colour, from 1 */
} coloring;

/* Returns whether there is a separator. */
static bool paint(const coloring *job, int32_t color)
{
    const spki_crs *g = job->graph;
    const spki_range own = job->p->own;
    for (int64_t e = g->ptr[own.end]; e < g->ptr[g->rows]; e++)
        if (g->col[e] < own.end)
            job->phase[g->col[e]] = job->side * color;
    return own.begin < own.end && own.end < g->rows;
}

/* The colour of the neighbour's separator, if it touches this one on the same side; or zero. */
static int32_t rival_color(const coloring *job, const spki_neighbor *n)
{
    const spki_crs *g = job->graph;
    for (int64_t i = n->ghosts.begin; i < n->ghosts.end; i++) {
        const int32_t color = job->side * job->phase[i];
        for (int64_t e = g->ptr[i]; color > 0 && e < g->ptr[i + 1]; e++)
            if (g->col[e] != i && job->phase[g->col[e]] != 0)
                return color;
    }
    return 0;
}

/* Scattered, so that few ranks wait in a chain. */
static uint32_t priority(int rank)
{
    return (uint32_t)rank * 2654435769U;
}

/* Zero while a rival with the first choice has yet to make it. */
static int32_t choose_color(const coloring *job)
{
    const spki_partition *p = job->p;
    memset(job->taken, 0, (size_t)p->neighbors + 2);
    for (const spki_neighbor *n = p->neighbor; n < p->neighbor + p->neighbors; n++) {
        const int32_t color = rival_color(job, n);
        if (color == UNCOLORED && priority(n->rank) > priority(p->ranks->rank))
            return 0;
        if (color <= p->neighbors)
            job->taken[color] = true;
    }
    int32_t color = 1;
    while (job->taken[color])
        color++;
    return color;
}

spk_status spki_find_phases(const spki_crs *graph, const spki_partition *p, int parts,
                            int32_t *phase, bool *reversed)
{
    const int slabs = p->own.begin < p->own.end ? parts : 0;
    coloring job = {graph, p, phase, .taken = spki_alloc(p->neighbors + 2, sizeof(bool))};
    int64_t before = 0;
    spk_status status = spki_agree(p->ranks, job.taken ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK)
        status = spki_sum_before(p->ranks, slabs, &before);
    if (status == SPK_OK) {
        *reversed = before % 2 == 1;
        job.side = (before + slabs) % 2 == 1 ? 1 : -1;
        bool waits = paint(&job, UNCOLORED);
        spki_update_ghosts(p, phase, sizeof *phase);
        while (spki_fold_one(p->ranks, SPKI_MOST, waits) > 0) {
            const int32_t color = waits ? choose_color(&job) : 0;
            waits = waits && !(color > 0 && paint(&job, color));
            spki_update_ghosts(p, phase, sizeof *phase);
        }
    }
    free(job.taken);
    return status;
}
