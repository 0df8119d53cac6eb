/* A Cartesian division of a grid, and the neighbours of a block. */
#ifndef SPKI_MPI_WAVE_BLOCKS_H
#define SPKI_MPI_WAVE_BLOCKS_H

#include "lib/fdm/wave_place.h"
#include "spkernels/mpi.h"

enum { SPKI_MOST_NEIGHBOURS = 26, SPKI_DEEPEST_HALO = 16 /* half steps */ };

typedef struct {
    int rank;
    int way[3]; /* -1, 0 or 1 along each axis */
} spki_neighbour;

/* How far news travels in so many half steps. A stencil spans two cells, but the fields are
 * staggered, and so it advances only one and a half. */
static inline int64_t spki_halo_cells(int64_t half_steps)
{
    return (3 * half_steps + 1) / 2;
}

/* Collective. Refuses a block that spk_mpi_wave_divide() did not give to this rank. */
spk_status spki_check_block(const spki_ranks *ranks, spk_status status,
                            const spk_wave_block *block);

/* Fills in the place's geometry, and the size of the medium: the block and its deepest halo. */
void spki_place_block(const spk_wave_block *block, spki_place *place, int64_t cells[3]);

/* Across faces, edges and corners. Returns how many. */
int spki_find_neighbours(const spk_wave_block *block, int rank,
                         spki_neighbour found[SPKI_MOST_NEIGHBOURS]);

#endif
