/* The kernels as loops over their threads. */
#include <string.h>

#include "kernels/cuda/launch.h"
#include "tests/cuda/stand_in/device.h"

int spki_launch_product(spki_launch how, const spki_device_rows *a, const spki_device_product *p)
{
    if (!stand_in_can_launch(how, a->threads, 1) || a->threads % SPKI_WARP != 0 ||
        !spki_cuda_holds(p->y) || (p->alpha != 0 && !spki_cuda_holds(p->x)))
        return STAND_IN_REFUSES;
    double sum = 0;
    for (int64_t thread = a->threads - 1; thread >= 0; thread--) {
        const spki_share_of_row share = spki_product_share(a->format, a, p, (uint64_t)thread);
        sum += share.sum;
        if (thread % (1 << share.shift) != 0)
            continue;
        if (share.row >= 0)
            spki_store_product(p, share.row, sum);
        sum = 0;
    }
    return 0;
}

int spki_launch_chore(spki_launch how, const spki_chore *chore, double *sums)
{
    (void)how;
    memset(sums, 0, sizeof(double[SPKI_CHORE_BLOCKS][SPKI_CHORE_SUMS]));
    for (int32_t i = chore->turns - 1; i >= 0; i--)
        spki_do_chore(chore, i, sums + i % SPKI_CHORE_BLOCKS * SPKI_CHORE_SUMS);
    return 0;
}

int spki_launch_settling(spki_launch how, spki_pass_kind kind, const spki_device_pass *pass)
{
    (void)how;
    for (int c = 0; c < pass->columns; c++) {
        double sum[2] = {0};
        for (int32_t k = 0; k < 2 * pass->blocks; k++)
            sum[k % 2] += pass->sums[2 * c * pass->blocks + k];
        spki_settle(kind, pass->scalars, c, sum);
    }
    return 0;
}
