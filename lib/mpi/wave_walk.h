/* Taking a block through time while its halo travels. */
#ifndef SPKI_MPI_WAVE_WALK_H
#define SPKI_MPI_WAVE_WALK_H

#include "lib/fdm/wave.h"

/* `stencil` is that of the whole medium. */
void spki_walk_block(const spk_wave *w, const spki_stencil *stencil, int64_t levels);

#endif
