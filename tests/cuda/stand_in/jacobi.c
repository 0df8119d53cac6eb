/* A Jacobi sweep as a loop over its threads. */
#include "kernels/cuda/jacobi.h"
#include "tests/cuda/stand_in/device.h"

int spki_launch_jacobi(spki_launch how, int blocks, spki_jacobi_kind kind,
                       const spki_device_sweep *sweep, double *sums)
{
    bool resident = spki_cuda_holds(sweep->from) && spki_cuda_holds(sweep->to) &&
                    (!sums || spki_cuda_holds(sums));
    for (int name = 0; name < SPKI_COEFFICIENTS; name++)
        resident = resident && spki_cuda_holds(sweep->coefficient[name]);
    if (!resident || !stand_in_can_launch(how, blocks, 1) || sweep->from == sweep->to)
        return STAND_IN_REFUSES;
    for (int block = 0; sums && block < blocks; block++)
        sums[block] = 0;
    for (int64_t thread = sweep->threads - 1; thread >= 0; thread--) {
        const double sum = spki_jacobi_share(kind, sweep, thread);
        if (sums)
            sums[thread / how.block % blocks] += sum;
    }
    return 0;
}
