/* Sweeps with no second array. Each part has a slab of planes, and writes a new plane back as soon
 * as the next has been computed. Its first and last, which its neighbours read, wait for them.
 *
 * This moves the fewest bytes for a single sweep, and faults in almost no fresh pages.
 */
#include <string.h>

#include "lib/core/fpmode.h"
#include "lib/core/memory.h"
#include "lib/core/team.h"
#include "lib/jacobi/job.h"

enum { SPARES = 3 }; /* for a slab's first plane, and two that the others take in turn */

typedef struct {
    const spki_jacobi_job *job;
    spki_jacobi_planes spare;
    int parts;
} slabs;

static spki_range slab_of(const slabs *s, int64_t part)
{
    const spki_range share = spki_share(s->job->ni - 2, (int)part, s->parts);
    return (spki_range){share.begin + 1, share.end + 1};
}

static float *spare_for(const slabs *s, int64_t part, int64_t i)
{
    const int64_t which = i == slab_of(s, part).begin ? 2 : i % 2;
    return s->spare.first + (part * SPARES + which) * s->spare.stride;
}

static void write_back(const slabs *s, int64_t part, int64_t i)
{
    const int64_t nj = s->job->grid.nj, nk = s->job->grid.nk;
    memcpy(s->job->p + (i * nj + 1) * nk, spare_for(s, part, i) + nk,
           (size_t)((nj - 2) * nk) * sizeof(float));
}

static void sweep_slab(const slabs *s, int64_t part, int64_t sweep)
{
    const int64_t nj = s->job->grid.nj, nk = s->job->grid.nk;
    const spki_range slab = slab_of(s, part);
    for (int64_t i = slab.begin; i < slab.end; i++) {
        const spki_jacobi_patch patch = {.i = i,
                                         .j = 1,
                                         .rows = nj - 2,
                                         .columns = nk,
                                         .from = s->job->p + i * nj * nk,
                                         .stride = nj * nk,
                                         .to = spare_for(s, part, i)};
        spki_jacobi_sweep_patch(s->job, sweep, &patch);
        if (i - 1 > slab.begin)
            write_back(s, part, i - 1);
    }
}

static void sweep_slabs(void *context, const spki_team *team)
{
    const slabs *s = context;
    const spki_range mine = spki_share(s->parts, team->rank, team->size);
    spki_fp_flush_subnormals();
    for (int64_t sweep = 0; sweep < s->job->sweeps; sweep++) {
        for (int64_t part = mine.begin; part < mine.end; part++)
            sweep_slab(s, part, sweep);
        spki_team_barrier(team);
        for (int64_t part = mine.begin; part < mine.end; part++) {
            write_back(s, part, slab_of(s, part).begin);
            write_back(s, part, slab_of(s, part).end - 1);
        }
        spki_team_barrier(team);
    }
}

spk_status spki_jacobi_in_place(const spki_jacobi_job *job)
{
    const int parts = job->plan.threads < job->ni - 2 ? job->plan.threads : (int)job->ni - 2;
    slabs s = {job, spki_jacobi_spare_planes(job, SPARES * parts, job->grid.nj), parts};
    if (!s.spare.block)
        return SPK_OUT_OF_MEMORY;
    spki_team_run(parts, sweep_slabs, &s);
    free(s.spare.block);
    return SPK_OK;
}
