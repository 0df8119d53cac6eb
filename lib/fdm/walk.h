/* The orders in which threads may apply a stencil to a grid, level after level.
 *
 * A level reads what the one before it wrote, up to `reach` away, and overwrites what the one
 * before that wrote: a leapfrog's half step, or a Jacobi sweep between two arrays.
 */
#ifndef SPKI_FDM_WALK_H
#define SPKI_FDM_WALK_H

#include "kernels/fdm/box.h"

typedef struct {
    int64_t size[3];
    int reach[3];
    void (*update)(void *context, int64_t level, const spki_box *box); /* never an empty one */
    void *context;
} spki_stencil;

typedef struct {
    int64_t tile[3]; /* each at least 1 */
    int levels;      /* of a skewed tile */
    int threads;
} spki_tiling;

/* Both flush subnormals to zero while they run, and allocate nothing. */

/* Each thread has a slab, which it takes tile by tile. All meet after every level. */
void spki_walk_slabs(const spki_stencil *s, const spki_tiling *t, int64_t levels);

/* Wonnacott's time skewing. A tile takes several levels while it is in cache, as a front that moves
 * along axis 2 (or 1, if the grid is flat) by tile[2] at a time. Threads take the tiles in turn,
 * each following the one before, so that what they share is still in cache too. */
void spki_walk_skewed(const spki_stencil *s, const spki_tiling *t, int64_t levels);

/* The levels that each tile takes at a time, until fewer are left. It is even where it can be.
 * A grid with fewer tiles than threads may take fewer; one level is a walk in slabs. */
int64_t spki_band_depth(const spki_tiling *t, int64_t levels);

/* The axis along which that front moves. */
int spki_front_axis(const int64_t size[3]);

/* In an update, the rank of the thread, which is below the tiling's threads. */
int spki_walker(void);

#endif
