/* The chores, and the scalars between passes. Neither depends on the working precision. */
#include "kernels/cuda/grid.cuh"

static __global__ void do_chore(const spki_chore chore, double *sums)
{
    double sum[SPKI_CHORE_SUMS] = {};
    for (int32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < chore.turns;
         i += gridDim.x * blockDim.x)
        spki_do_chore(&chore, i, sum);
    block_sum(sum, chore.kind == SPKI_SIZE_UP);
    for (int k = 0; k < SPKI_CHORE_SUMS && threadIdx.x == 0; k++)
        sums[blockIdx.x * SPKI_CHORE_SUMS + k] = sum[k];
}

int spki_launch_chore(spki_launch how, const spki_chore *chore, double *sums)
{
    return launch({how.stream, 256, false}, SPKI_CHORE_BLOCKS, do_chore, *chore, sums);
}

static __global__ void __launch_bounds__(SPKI_THIN_BLOCK)
    settle(spki_pass_kind kind, const spki_device_pass pass)
{
    admit_successor();
    spki_await_predecessor();
    const double2 *of_block =
        reinterpret_cast<double2 *>(pass.sums) + int64_t{blockIdx.x} * pass.blocks;
    double sum[2] = {};
#pragma unroll 4
    for (int32_t block = threadIdx.x; block < pass.blocks; block += SPKI_THIN_BLOCK) {
        const double2 part = of_block[block];
        sum[0] += part.x;
        sum[1] += part.y;
    }
    block_sum(sum);
    if (threadIdx.x == 0)
        spki_settle(kind, pass.scalars, blockIdx.x, sum);
}

int spki_launch_settling(spki_launch how, spki_pass_kind kind, const spki_device_pass *pass)
{
    how.block = SPKI_THIN_BLOCK;
    return launch(how, pass->columns, settle, kind, *pass);
}
