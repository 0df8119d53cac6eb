#include "lib/mpi/wave_blocks.h"

#include <math.h>
#include <string.h>

#include "kernels/least.h"
#include "lib/fdm/wave_model.h"
#include "lib/mpi/ranks.h"

/* Cuts across x fall between vectors of any length. Elsewhere a block is thick enough to fill its
 * neighbour's halo for a whole step. */
static const int64_t UNIT[] = {16, 1, 1}, THINNEST[] = {1, 4, 4};

static int64_t units_along(const spk_wave_block *b, int axis)
{
    return (b->grid[axis] + UNIT[axis] - 1) / UNIT[axis];
}

static int most_ranks(const spk_wave_block *b, int axis)
{
    const int64_t most = units_along(b, axis) / THINNEST[axis];
    return most > 1 ? (int)most : 1;
}

static int64_t thickest(const spk_wave_block *b, int axis)
{
    const int64_t units = (units_along(b, axis) + b->ranks[axis] - 1) / b->ranks[axis];
    return least(units * UNIT[axis], b->grid[axis]);
}

static double cut_faces(const spk_wave_block *b, int axis)
{
    return (double)least(b->ranks[axis] - 1, 2);
}

/* A face costs about as much as three more layers of cells, and far more if it cuts the rows. */
static double cost_of(const spk_wave_block *b)
{
    static const double layers[] = {24, 3, 3};
    double cost = 1;
    for (int axis = 0; axis < 3; axis++)
        cost *= (double)thickest(b, axis) + cut_faces(b, axis) * layers[axis];
    return cost;
}

/* Of equal divisions this takes the one that cuts the slowest axes. */
static void choose_ranks(spk_wave_block *best, const int wanted[3], int size)
{
    spk_wave_block b = *best;
    int from[3], to[3], *n = b.ranks;
    for (int axis = 0; axis < 3; axis++) {
        to[axis] = (int)least(most_ranks(&b, axis), wanted[axis] ? wanted[axis] : size);
        from[axis] = wanted[axis] ? to[axis] : 1;
    }
    double lowest = INFINITY;
    for (n[0] = from[0]; n[0] <= to[0]; n[0]++)
        for (n[1] = from[1]; n[1] <= least(to[1], size / n[0]); n[1]++)
            for (n[2] = from[2]; n[2] <= least(to[2], size / n[0] / n[1]); n[2]++)
                if (cost_of(&b) < lowest) {
                    lowest = cost_of(&b);
                    *best = b;
                }
}

static bool locate(const spk_wave_block *b, int rank, int at[3])
{
    at[0] = rank % b->ranks[0];
    at[1] = rank / b->ranks[0] % b->ranks[1];
    at[2] = rank / b->ranks[0] / b->ranks[1];
    return at[2] < b->ranks[2];
}

static spk_status divide(const spki_ranks *ranks, const int grid[3], const int wanted[3],
                         spk_wave_block *b)
{
    const spk_status status = spki_check_wave_cells(grid[0], grid[1], grid[2]);
    if (status != SPK_OK)
        return status;
    int left = ranks->size, at[3];
    for (int axis = 0; axis < 3; axis++)
        left = wanted[axis] < 0 ? 0 : left / (wanted[axis] ? wanted[axis] : 1);
    if (left == 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "%d ranks cannot be laid out as %d x %d x %d along the axes", ranks->size,
                         wanted[0], wanted[1], wanted[2]);
    *b = (spk_wave_block){.grid = {grid[0], grid[1], grid[2]}, .ranks = {1, 1, 1}};
    choose_ranks(b, wanted, ranks->size);
    const bool has_cells = locate(b, ranks->rank, at);
    for (int axis = 0; has_cells && axis < 3; axis++) {
        const int64_t units = units_along(b, axis), parts = b->ranks[axis];
        const int64_t end = units * (at[axis] + 1) / parts * UNIT[axis];
        b->first[axis] = (int)(units * at[axis] / parts * UNIT[axis]);
        b->size[axis] = (int)least(end, grid[axis]) - b->first[axis];
    }
    return SPK_OK;
}

static spk_status agree_on_division(const spki_ranks *ranks, spk_status status,
                                    const spk_wave_block *block)
{
    return spki_agree_on(ranks, status, "grids or divisions", block,
                         offsetof(spk_wave_block, first));
}

spk_status spk_mpi_wave_divide(MPI_Comm comm, int nx, int ny, int nz, const int ranks[3],
                               spk_wave_block *block)
{
    static const int automatic[3];
    spki_ranks *all;
    spk_status status = spki_ranks_create(comm, &all);
    if (status != SPK_OK)
        return status;
    status = block ? divide(all, (const int[]){nx, ny, nz}, ranks ? ranks : automatic, block)
                   : SPKI_FAIL(SPK_INVALID_ARGUMENT, "block is NULL");
    status = agree_on_division(all, status, block);
    all->ops->destroy(all);
    return status;
}

spk_status spki_check_block(const spki_ranks *ranks, spk_status status, const spk_wave_block *block)
{
    spk_wave_block expected;
    if (status == SPK_OK && !block)
        status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "block is NULL");
    if (status == SPK_OK && (divide(ranks, block->grid, block->ranks, &expected) != SPK_OK ||
                             memcmp(block, &expected, sizeof expected) != 0))
        status = SPKI_FAIL(SPK_INVALID_ARGUMENT,
                           "the block is not the one that spk_mpi_wave_divide() gave this rank");
    return agree_on_division(ranks, status, block);
}

/* A halo of n half steps adds 0.75 n layers to each face's work, and leaves 1 / n of the traffic
 * with memory. There is room for the tuner to try twice the best depth by that reckoning. */
static void choose_depths(const spk_wave_block *b, spki_place *p)
{
    double faces_per_layer = 0;
    int64_t deepest = SPKI_DEEPEST_HALO;
    for (int axis = 0; axis < 3; axis++)
        if (b->ranks[axis] > 1) {
            faces_per_layer += cut_faces(b, axis) / (double)p->largest[axis];
            deepest = least(deepest, 2 * (units_along(b, axis) / b->ranks[axis] * UNIT[axis]) / 3);
        }
    const int64_t usual = faces_per_layer > 0 ? 2 * lround(sqrt(0.25 / faces_per_layer)) : deepest;
    p->deepest_halo = (int)least(deepest, usual > 2 ? 2 * usual : 4);
    p->usual_halo = (int)least(p->deepest_halo, usual > 2 ? usual : 2);
}

void spki_place_block(const spk_wave_block *block, spki_place *place, int64_t cells[3])
{
    for (int axis = 0; axis < 3; axis++) {
        place->whole[axis] = block->grid[axis];
        place->largest[axis] = thickest(block, axis);
    }
    choose_depths(block, place);
    for (int axis = 0; axis < 3; axis++) {
        const int64_t first = block->first[axis], size = block->size[axis], unit = UNIT[axis];
        const int64_t depth = (spki_halo_cells(place->deepest_halo) + unit - 1) / unit * unit;
        const int64_t halo = size > 0 ? depth : 0, before = least(halo, first);
        place->origin[axis] = first - before;
        place->own.begin[axis] = before;
        place->own.end[axis] = before + size;
        cells[axis] = before + least(size + halo, block->grid[axis] - first);
    }
}

int spki_find_neighbours(const spk_wave_block *block, int rank,
                         spki_neighbour found[SPKI_MOST_NEIGHBOURS])
{
    int at[3], count = 0;
    const bool has_cells = locate(block, rank, at);
    for (int i = 0; has_cells && i < 27; i++) {
        spki_neighbour n = {.way = {i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1}};
        bool exists = true;
        for (int axis = 2; exists && axis >= 0; axis--) {
            const int place = at[axis] + n.way[axis];
            exists = place >= 0 && place < block->ranks[axis];
            n.rank = n.rank * block->ranks[axis] + place;
        }
        if (exists && n.rank != rank)
            found[count++] = n;
    }
    return count;
}
