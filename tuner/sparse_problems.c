#include "tuner/sparse_problems.h"

#include <math.h>

#include "lib/core/memory.h"
#include "tuner/random.h"

enum { HUB_EDGES = 3 };

/* Very uneven rows: each node is joined to a few others, and one node in 64 draws most edges. */
static spk_status make_hubs(const spki_grid *grid, spki_system *out)
{
    const int n = grid->nx * grid->ny * grid->nz;
    int64_t *edge_ptr = spki_alloc(n + 1, sizeof *edge_ptr);
    int *edge_to = spki_alloc((int64_t)n * HUB_EDGES, sizeof *edge_to);
    spk_status status = SPK_OUT_OF_MEMORY;
    if (edge_ptr && edge_to) {
        spki_random random = {grid->seed};
        for (int i = 0; i <= n; i++)
            edge_ptr[i] = (int64_t)i * HUB_EDGES;
        for (int64_t k = 0; k < (int64_t)n * HUB_EDGES; k++)
            edge_to[k] = spki_random_below(&random, n) & (k % HUB_EDGES ? ~63 : ~0);
        status = spki_make_laplacian(n, edge_ptr, edge_to, grid->seed, out);
    }
    free(edge_ptr);
    free(edge_to);
    return status;
}

/* Of the workloads that share a shape, the first is searched and the others confirm. */
static const struct {
    spk_status (*make)(const spki_grid *, spki_system *);
    double entries_per_node;
    double dz;
    bool flat, shuffled;
} workloads[] = {
    {.make = spki_make_jump, .entries_per_node = 7},
    {.make = spki_make_poisson, .entries_per_node = 7},
    {.make = spki_make_jump, .entries_per_node = 5, .flat = true},
    {.make = spki_make_jump, .entries_per_node = 7, .dz = 0.1},
    {.make = spki_make_hex27, .entries_per_node = 27},
    {.make = spki_make_elastic, .entries_per_node = 243},
    {.make = spki_make_mesh, .entries_per_node = 13},
    {.make = spki_make_mesh, .entries_per_node = 13, .shuffled = true},
    {.make = spki_make_hex27, .entries_per_node = 27, .shuffled = true},
    {.make = make_hubs, .entries_per_node = 1 + 2 * HUB_EDGES},
};
_Static_assert(SPKI_COUNT(workloads) == SPKI_SPARSE_WORKLOADS, "the header counts the workloads");

static int side(double length)
{
    return (int)fmax(2, round(length));
}

spk_status spki_make_sparse_problem(const spki_sample *problem, spki_system *out)
{
    static const double stretches[] = {1.1, 0.7, 1.6, 0.9};
    const int w = problem->workload;
    const double nodes = (double)problem->size / workloads[w].entries_per_node;
    const double mean_side = workloads[w].flat ? sqrt(nodes) : cbrt(nodes);

    spki_grid grid = {.dz = workloads[w].dz, .seed = 1 + (uint64_t)problem->instance};
    grid.ny = workloads[w].flat ? 1 : side(mean_side);
    grid.nx = side(mean_side * stretches[problem->instance % SPKI_COUNT(stretches)]);
    grid.nz = side(nodes / grid.nx / grid.ny);
    const spk_status status = workloads[w].make(&grid, out);
    return status == SPK_OK && workloads[w].shuffled ? spki_system_shuffle(out, grid.seed) : status;
}
