/* The fused passes of CG, a level at a time. Compiled once for each precision.
 *
 * A level takes microseconds, so latency counts as much as bandwidth: its kernel starts early, and
 * holds its first entries in registers by the time that the level before ends.
 */
#include "kernels/cuda/grid.cuh"
#include "kernels/cuda/pass_rows.h"

/* The whole warp must call it. Its threads outside positions [begin, end) do nothing. */
template <spki_pass_kind kind>
SPKI_THREAD void run_thread(const spki_device_pass &pass, int64_t thread, int32_t begin,
                            int32_t end, double sum[2])
{
    const int lanes = 1 << pass.matrix.shift;
    const int32_t i = thread >> pass.matrix.shift;
    const bool active = i >= begin && i < end, leads = active && (thread & (lanes - 1)) == 0;
    const spki_pass_vectors v = spki_vectors_of(&pass, blockIdx.y);
    const spki_entries_ahead ahead = spki_first_entries(&pass.matrix, thread, active);
    spki_await_predecessor();

    const spki_recurrence *s = &pass.scalars->of[blockIdx.y];
    const real alpha = s->alpha, beta = s->beta;
    const bool measure = kind == SPKI_EISENSTAT_UPDATE && s->step >= s->first_measured;
    spki_pass_row row = {};
    if (leads)
        spki_load_row(kind, &pass, v, i, measure, &row);
    spki_add_entries(kind, &pass.matrix, ahead, v, measure, &row);
    row.swept = group_sum(row.swept, lanes);
    if (measure)
        row.of_residual = group_sum(row.of_residual, lanes);
    if (leads)
        spki_finish_row(kind, v, i, row, alpha, beta, sum);
}

SPKI_THREAD int64_t first_thread(const spki_device_pass &pass, int32_t position)
{
    return (int64_t{position} << pass.matrix.shift) & -SPKI_WARP;
}

template <spki_pass_kind kind>
SPKI_THREAD void leave_sums(const spki_device_pass &pass, int32_t block, double (&sum)[2])
{
    if (kind == SPKI_PLAIN_DIRECTION)
        return;
    block_sum(sum);
    if (threadIdx.x == 0)
        reinterpret_cast<double2 *>(pass.sums)[int64_t{blockIdx.y} * pass.blocks + block] =
            make_double2(sum[0], sum[1]);
}

template <spki_pass_kind kind>
static __global__ void __launch_bounds__(SPKI_LARGEST_BLOCK)
    wide_level(const spki_device_pass pass, const spki_stage stage)
{
    admit_successor();
    double sum[2] = {};
    const int64_t thread =
        first_thread(pass, stage.begin) + int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    run_thread<kind>(pass, thread, stage.begin, stage.end, sum);
    leave_sums<kind>(pass, stage.first_block + blockIdx.x, sum);
}

template <spki_pass_kind kind>
static __global__ void __launch_bounds__(SPKI_THIN_BLOCK)
    thin_levels(const spki_device_pass pass, const spki_stage stage)
{
    constexpr bool backward = kind == SPKI_PLAIN_DIRECTION || kind == SPKI_EISENSTAT_DIRECTION;
    admit_successor();
    double sum[2] = {};
    for (int32_t k = 0; k < stage.levels; k++) {
        const int32_t level = stage.first_level + (backward ? stage.levels - 1 - k : k);
        const int32_t begin = level > 0 ? pass.level_end[level - 1] : 0;
        run_thread<kind>(pass, first_thread(pass, begin) + threadIdx.x, begin,
                         pass.level_end[level], sum);
        __syncthreads();
    }
    leave_sums<kind>(pass, stage.first_block, sum);
}

template <spki_pass_kind kind>
static int launch_stage(spki_launch how, const spki_device_pass *pass, spki_stage stage)
{
    const bool thin = stage.levels > 1;
    how.block = thin ? SPKI_THIN_BLOCK : how.block;
    return launch(how, dim3(stage.blocks, pass->columns),
                  thin ? thin_levels<kind> : wide_level<kind>, *pass, stage);
}

int BY_PRECISION(spki_launch_pass_single, spki_launch_pass)(spki_launch how, spki_pass_kind kind,
                                                            const spki_device_pass *pass,
                                                            spki_stage stage)
{
    switch (kind) {
    case SPKI_PLAIN_DIRECTION:
        return launch_stage<SPKI_PLAIN_DIRECTION>(how, pass, stage);
    case SPKI_PLAIN_PRODUCT:
        return launch_stage<SPKI_PLAIN_PRODUCT>(how, pass, stage);
    case SPKI_PLAIN_UPDATE:
        return launch_stage<SPKI_PLAIN_UPDATE>(how, pass, stage);
    case SPKI_EISENSTAT_DIRECTION:
        return launch_stage<SPKI_EISENSTAT_DIRECTION>(how, pass, stage);
    default:
        return launch_stage<SPKI_EISENSTAT_UPDATE>(how, pass, stage);
    }
}
