/* Filling the halo around a block, with one message to and from each neighbour. */
#ifndef SPKI_MPI_WAVE_HALO_H
#define SPKI_MPI_WAVE_HALO_H

#include "lib/fdm/wave_medium.h"
#include "lib/mpi/wave_blocks.h"

/* An array over the medium. Along x it is counted in blocks of `lanes` cells. */
typedef struct {
    float *first;
    int64_t lanes;
    int64_t block, row, plane; /* floats from one to the next */
    int64_t depth;             /* to exchange, in cells */
} spki_halo_array;

typedef struct {
    spki_ranks *ranks;
    spki_place place;
    int64_t cells[3]; /* of the medium */
    spki_neighbour neighbours[SPKI_MOST_NEIGHBOURS];
    int count;
    float *out, *in;
    float *notes; /* of receivers, on their way */
    int64_t notes_room;
} spki_wave_spread;

typedef struct {
    const spki_wave_spread *spread;
    spki_halo_array arrays[2];
    int count, parts;
    bool at_rest; /* there is one array, and it does not change until the exchange is over */
} spki_halo_exchange;

/* The floats that `out` and `in` must each hold. */
int64_t spki_halo_room(const spki_wave_spread *s);

spki_halo_array spki_halo_of_fields(const spki_medium *m, bool stresses, int64_t depth);

/* The part of the halo that a neighbour fills, in the array's units. */
spki_box spki_halo_from(const spki_wave_spread *s, const spki_halo_array *a,
                        const spki_neighbour *n);

/* Between the two, the block may change unless it is at rest, and the halo must not be read. */
void spki_start_halo(const spki_halo_exchange *e);
void spki_finish_halo(const spki_halo_exchange *e);

#endif
