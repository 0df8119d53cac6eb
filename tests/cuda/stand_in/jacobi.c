/* A Jacobi sweep as a loop over its threads. */
#include "kernels/cuda/jacobi.h"

int spki_launch_jacobi(spki_launch how, int blocks, spki_jacobi_kind kind,
                       const spki_device_sweep *sweep, double *sums)
{
    for (int block = 0; sums && block < blocks; block++)
        sums[block] = 0;
    for (int64_t thread = sweep->threads - 1; thread >= 0; thread--) {
        const double sum = spki_jacobi_share(kind, sweep, thread);
        if (sums)
            sums[thread / how.block % blocks] += sum;
    }
    return 0;
}
