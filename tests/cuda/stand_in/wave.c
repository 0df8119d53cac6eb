/* The wave's kernels as loops over their threads, from the last to the first. */
#include <string.h>

#include "kernels/cuda/wave_threads.h"
#include "tests/cuda/stand_in/device.h"

static int refusal(spki_launch how, int64_t blocks)
{
    return stand_in_can_launch(how, blocks, 1) ? 0 : STAND_IN_REFUSES;
}

int spki_launch_wave_job(spki_launch how, const spki_device_grid *g, const spki_wave_job *job)
{
    for (int64_t n = job->threads - 1; n >= 0; n--)
        spki_do_wave_job(job->kind, g, job, n);
    return job->packed && !spki_cuda_holds(job->packed) ? STAND_IN_REFUSES
                                                        : refusal(how, job->threads);
}

int spki_launch_wave_march(spki_launch how, const spki_device_grid *g, const spki_wave_tiles *t,
                           bool stresses)
{
    for (int64_t tile = t->all - 1; tile >= 0; tile--)
        for (int thread = how.block - 1; thread >= 0; thread--)
            spki_march_in_tile(g, stresses, t, tile, thread);
    return refusal(how, t->all);
}

/* Each thread runs from one barrier to the next before another does, so that a board that is
 * written too soon gives a wrong answer here too. */
static void fuse_tile(const spki_device_grid *g, const spki_wave_tiles *t, int64_t tile, int block)
{
    spki_marcher s[SPKI_LARGEST_BLOCK];
    spki_boards boards;
    memset(&boards, -1, sizeof boards);
    for (int thread = 0; thread < block; thread++)
        s[thread] = spki_set_out(g, t, tile, thread);
    const int64_t first = s->post.first - SPKI_RIM, end = s->post.end + SPKI_RIM;
    for (int64_t k = first; k <= end; k++) {
        for (int thread = block - 1; thread >= 0; thread--) {
            if (k > first)
                spki_follow(g, t, &s[thread], k - 1, thread, &boards);
            if (k < end)
                spki_lead(g, &s[thread], k, thread, &boards);
        }
    }
}

int spki_launch_wave_fused(spki_launch how, const spki_device_grid *g, const spki_wave_tiles *t)
{
    for (int64_t tile = t->all - 1; tile >= 0 && !refusal(how, t->all); tile--)
        fuse_tile(g, t, tile, how.block);
    return refusal(how, t->all);
}
