/* Weighted Laplacians of given graphs, and of a generated unstructured mesh. */
#include <limits.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "tuner/random.h"
#include "tuner/workloads_build.h"

/* Besides the first node of each piece, one node in this many is grounded. */
enum { NODES_PER_GROUND = 10000 };

static spk_status check_graph(int n, const int64_t *edge_ptr, const int *edge_to)
{
    if (n < 0 || edge_ptr[0] != 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "a graph needs n >= 0 and edge_ptr[0] = 0");
    for (int i = 0; i < n; i++)
        if (edge_ptr[i + 1] < edge_ptr[i])
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "edge_ptr decreases at node %d", i);
    if (edge_ptr[n] > (INT_MAX - n) / 2)
        return SPKI_FAIL(SPK_TOO_LARGE, "the graph's Laplacian could have more than %d entries",
                         INT_MAX);
    for (int64_t k = 0; k < edge_ptr[n]; k++)
        if (edge_to[k] < 0 || edge_to[k] >= n)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "an edge leads to node %d, in a graph of %d",
                             edge_to[k], n);
    return SPK_OK;
}

/* Lists each node itself and both ends of each edge in `loose`, then transposes that into
 * out->col, which sorts the rows. Repeats remain. */
static void sort_pattern(const int64_t *edge_ptr, const int *edge_to, int *loose, int *next,
                         spki_system *out)
{
    const int n = out->n;
    int *start = out->row_ptr;
    memset(next, 0, (size_t)n * sizeof *next);
    for (int64_t k = 0; k < edge_ptr[n]; k++)
        next[edge_to[k]]++;
    for (int i = 0; i < n; i++) {
        start[i + 1] = start[i] + 1 + next[i] + (int)(edge_ptr[i + 1] - edge_ptr[i]);
        loose[start[i]] = i;
        next[i] = start[i] + 1;
    }
    for (int i = 0; i < n; i++)
        for (int64_t k = edge_ptr[i]; k < edge_ptr[i + 1]; k++) {
            loose[next[i]++] = edge_to[k];
            loose[next[edge_to[k]]++] = i;
        }
    memcpy(next, start, (size_t)n * sizeof *next);
    for (int i = 0; i < n; i++)
        for (int k = start[i]; k < start[i + 1]; k++)
            out->col[next[loose[k]]++] = i;
}

static void drop_repeats(spki_system *s)
{
    int kept = 0;
    for (int i = 0, k = 0; i < s->n; i++) {
        for (int last = -1; k < s->row_ptr[i + 1]; k++)
            if (s->col[k] != last)
                last = s->col[kept++] = s->col[k];
        s->row_ptr[i + 1] = kept;
    }
}

static int find_root(int *parent, int i)
{
    while (parent[i] != i) {
        parent[i] = parent[parent[i]];
        i = parent[i];
    }
    return i;
}

/* Afterwards parent[i] = i for the first node of each connected piece, and for no other. */
static void find_pieces(const spki_system *s, int *parent)
{
    for (int i = 0; i < s->n; i++) {
        parent[i] = i;
        for (int k = s->row_ptr[i]; s->col[k] < i; k++) {
            const int a = find_root(parent, i), b = find_root(parent, s->col[k]);
            parent[a > b ? a : b] = a > b ? b : a;
        }
    }
}

static double edge_weight(uint64_t seed, int i, int j)
{
    const uint64_t low = (uint64_t)(i < j ? i : j), high = (uint64_t)(i < j ? j : i);
    return 1 + 9 * spki_random_at(seed, low << 32 | high);
}

static void fill_values(const int *parent, uint64_t seed, spki_system *s)
{
    spki_random random = {seed};
    for (int i = 0; i < s->n; i++) {
        const int grounded = parent[i] == i || spki_random_below(&random, NODES_PER_GROUND) == 0;
        double diagonal = grounded ? 10 : 0;
        int diagonal_slot = s->row_ptr[i];
        for (int k = s->row_ptr[i]; k < s->row_ptr[i + 1]; k++) {
            if (s->col[k] == i) {
                diagonal_slot = k;
            } else {
                s->val[k] = -edge_weight(seed, i, s->col[k]);
                diagonal -= s->val[k];
            }
        }
        s->val[diagonal_slot] = diagonal;
        s->b[i] = spki_random_between(&random, -1, 1);
    }
}

spk_status spki_make_laplacian(int n, const int64_t *edge_ptr, const int *edge_to, uint64_t seed,
                               spki_system *out)
{
    *out = (spki_system){0};
    spk_status status = check_graph(n, edge_ptr, edge_to);
    if (status != SPK_OK)
        return status;
    const int64_t entries = n + 2 * edge_ptr[n];
    int *loose = spki_alloc(entries, sizeof *loose);
    int *work = spki_alloc(n, sizeof *work);
    status = loose && work ? spki_system_allocate(n, entries, out) : SPK_OUT_OF_MEMORY;
    if (status == SPK_OK) {
        sort_pattern(edge_ptr, edge_to, loose, work, out);
        drop_repeats(out);
        find_pieces(out, work);
        fill_values(work, seed, out);
    }
    free(loose);
    free(work);
    return status;
}

/* The mesh has one point in each cell, joined to those within reach in the cells around. */
enum { EARLIER_NEIGHBOURS = 13 };
static const double REACH = 1.5;

static double squared_distance(const spki_box *box, int point, int other, int which)
{
    double sum = 0;
    for (int axis = 0; axis < 3; axis++, which /= 3) {
        const uint64_t seed = box->seed + 1 + (uint64_t)axis;
        const double gap = which % 3 - 1 + spki_random_at(seed, (uint64_t)other) -
                           spki_random_at(seed, (uint64_t)point);
        sum += gap * gap;
    }
    return sum;
}

static void join_points(const spki_box *box, int64_t *edge_ptr, int *edge_to)
{
    int64_t edges = edge_ptr[0] = 0;
    for (int point = 0; point < box->points; point++) {
        int at[3];
        spki_box_locate(box, point, at);
        for (int which = 0; which < EARLIER_NEIGHBOURS; which++) {
            const int other = spki_box_neighbour(box, at, which);
            if (other >= 0 && squared_distance(box, point, other, which) < REACH * REACH)
                edge_to[edges++] = other;
        }
        edge_ptr[point + 1] = edges;
    }
}

spk_status spki_make_mesh(const spki_grid *grid, spki_system *out)
{
    *out = (spki_system){0};
    spki_box box;
    spk_status status = spki_box_from_grid(grid, 2 * EARLIER_NEIGHBOURS + 1, &box);
    if (status != SPK_OK)
        return status;
    int64_t *edge_ptr = spki_alloc((int64_t)box.points + 1, sizeof *edge_ptr);
    int *edge_to = spki_alloc((int64_t)box.points * EARLIER_NEIGHBOURS, sizeof *edge_to);
    status = SPK_OUT_OF_MEMORY;
    if (edge_ptr && edge_to) {
        join_points(&box, edge_ptr, edge_to);
        status = spki_make_laplacian(box.points, edge_ptr, edge_to, box.seed, out);
    }
    free(edge_ptr);
    free(edge_to);
    return status;
}
