#include "tuner/sparse_problems.h"

#include <math.h>

#include "lib/core/memory.h"
#include "tuner/random.h"

enum { EDGES = 3 }; /* from each node, repeats included */

typedef int (*edge_rule)(spki_random *random, int n, int from, int edge);

static spk_status make_graph(const spki_grid *grid, edge_rule far_end, spki_system *out)
{
    const int n = grid->nx * grid->ny * grid->nz;
    int64_t *edge_ptr = spki_alloc(n + 1, sizeof *edge_ptr);
    int *edge_to = spki_alloc((int64_t)n * EDGES, sizeof *edge_to);
    spk_status status = SPK_OUT_OF_MEMORY;
    if (edge_ptr && edge_to) {
        spki_random random = {grid->seed};
        for (int i = 0; i <= n; i++)
            edge_ptr[i] = (int64_t)i * EDGES;
        for (int k = 0; k < n * EDGES; k++)
            edge_to[k] = far_end(&random, n, k / EDGES, k % EDGES);
        status = spki_make_laplacian(n, edge_ptr, edge_to, grid->seed, out);
    }
    free(edge_ptr);
    free(edge_to);
    return status;
}

/* Very uneven rows: one node in 64 draws most of the edges. */
static int to_a_hub(spki_random *random, int n, int from, int edge)
{
    (void)from;
    return spki_random_below(random, n) & (edge > 0 ? ~63 : ~0);
}

/* Like a power grid: a tree with a few loops, on which a factor is worth far more than on a
 * mesh. */
static int to_an_elder(spki_random *random, int n, int from, int edge)
{
    (void)n;
    const bool present = from > 0 && (edge == 0 || spki_random_below(random, 10) == 0);
    return present ? from - 1 - spki_random_below(random, 1 + from / 8) : from;
}

static spk_status make_hubs(const spki_grid *grid, spki_system *out)
{
    return make_graph(grid, to_a_hub, out);
}

static spk_status make_network(const spki_grid *grid, spki_system *out)
{
    return make_graph(grid, to_an_elder, out);
}

/* Of the workloads that share a shape, the first is searched and the others confirm. Each shape
 * needs ill-conditioned ones, or a weak and cheap preconditioner would pass for the best. */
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
    {.make = spki_make_elastic, .entries_per_node = 200},
    {.make = spki_make_elastic, .entries_per_node = 200, .dz = 0.1},
    {.make = spki_make_mesh, .entries_per_node = 13},
    {.make = make_network, .entries_per_node = 3.4},
    {.make = spki_make_jump, .entries_per_node = 5, .flat = true, .shuffled = true},
    {.make = spki_make_hex27, .entries_per_node = 27, .shuffled = true},
    {.make = spki_make_elastic, .entries_per_node = 200, .dz = 10, .shuffled = true},
    {.make = make_hubs, .entries_per_node = 1 + 2 * EDGES},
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
