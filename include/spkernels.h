/* libspkernels: tuned numerical kernels for C, C++ and Fortran.
 *
 * Every call that can fail returns an spk_status, and spk_last_error() then gives the cause. The
 * library never prints, never aborts, and leaves the caller's OpenMP and floating-point settings as
 * they were. It may be called from several threads, and from inside a parallel region; threads may
 * share a handle wherever the call takes it const.
 */
#ifndef SPKERNELS_H
#define SPKERNELS_H

#include "spkernels/capture.h"
#include "spkernels/footprint.h"
#include "spkernels/gemm.h"
#include "spkernels/iccg.h"
#include "spkernels/io.h"
#include "spkernels/jacobi.h"
#include "spkernels/matrix.h"
#include "spkernels/oat.h"
#include "spkernels/profile.h"
#include "spkernels/region.h"
#include "spkernels/site.h"
#include "spkernels/status.h"
#include "spkernels/stress.h"
#include "spkernels/variants.h"
#include "spkernels/wave.h"

#endif
