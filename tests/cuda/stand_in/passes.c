/* The passes as loops over their threads. Compiled once for each precision. */
#include "kernels/cuda/launch.h"
#include "kernels/cuda/pass_rows.h"
#include "tests/cuda/stand_in/device.h"

static void run_row(spki_pass_kind kind, const spki_device_pass *pass, int c, int32_t i,
                    double sum[2])
{
    const spki_recurrence *s = &pass->scalars->of[c];
    const bool measure = kind == SPKI_EISENSTAT_UPDATE && s->step >= s->first_measured;
    const spki_pass_vectors v = spki_vectors_of(pass, c);
    const spki_slices *m = &pass->matrix;
    spki_pass_row row = {0};
    spki_load_row(kind, pass, v, i, measure, &row);
    for (int64_t thread = (int64_t)i << m->shift; thread >> m->shift == i; thread++)
        spki_add_entries(kind, m, spki_first_entries(m, thread, true), v, measure, &row);
    spki_finish_row(kind, v, i, row, (real)s->alpha, (real)s->beta, sum);
}

/* Rows run against the sweep, and only if the launch has threads for them. So a level whose rows
 * are not independent, or a launch that is too small, gives a wrong answer here too. */
static void run_level(spki_pass_kind kind, const spki_device_pass *pass, int c, int32_t begin,
                      int32_t end, int64_t threads, double sum[2])
{
    const int shift = pass->matrix.shift;
    const int64_t last_thread = ((int64_t)begin << shift & -SPKI_WARP) + threads - 1;
    for (int32_t k = 0; k < end - begin; k++) {
        const int32_t i = spki_is_backward(kind) ? begin + k : end - 1 - k;
        if (i <= last_thread >> shift)
            run_row(kind, pass, c, i, sum);
    }
}

int BY_PRECISION(spki_launch_pass_single, spki_launch_pass)(spki_launch how, spki_pass_kind kind,
                                                            const spki_device_pass *pass,
                                                            spki_stage stage)
{
    /* The kernels write their sums in pairs. */
    if (!stand_in_can_launch(how, stage.blocks, pass->columns) ||
        (uintptr_t)pass->sums % sizeof(double[2]) != 0)
        return STAND_IN_REFUSES;
    for (int c = 0; c < pass->columns; c++) {
        double *sum = pass->sums + 2 * (c * pass->blocks + stage.first_block);
        for (int32_t k = 0; k < 2 * stage.blocks; k++)
            sum[k] = 0;
        if (stage.levels == 1)
            run_level(kind, pass, c, stage.begin, stage.end, (int64_t)stage.blocks * how.block,
                      sum);
        for (int32_t k = 0; k < stage.levels && stage.levels > 1; k++) {
            const int32_t l =
                stage.first_level + (spki_is_backward(kind) ? stage.levels - 1 - k : k);
            run_level(kind, pass, c, l > 0 ? pass->level_end[l - 1] : 0, pass->level_end[l],
                      SPKI_THIN_BLOCK, sum);
        }
    }
    return 0;
}
