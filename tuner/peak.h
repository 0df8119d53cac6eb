/* The machine's measured limits: the roofs of a roofline (Williams, Waterman and Patterson, 2009).
 */
#ifndef SPKI_TUNER_PEAK_H
#define SPKI_TUNER_PEAK_H

#include "kernels/isa.h"
#include "spkernels/status.h"

/* Operations a second in double precision, from multiply-adds on registers; single precision has
 * twice the lanes. It is one sample, lasting about `seconds`. Zero threads means OpenMP's number.
 */
double spki_measure_fma_peak(spki_isa isa, int threads, double seconds);

/* Bytes a second, through arrays far larger than the caches. */
typedef struct {
    double read;   /* summing an array */
    double update; /* y += x, counting two reads and a write */
} spki_bandwidth;

/* The best of several passes, which take a fraction of a second in all. */
spk_status spki_measure_bandwidth(spki_isa isa, int threads, spki_bandwidth *bandwidth);

#endif
