/* A wave across ranks: the ordinary handle, on a medium that is a block and its halo. */
#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/team.h"
#include "lib/mpi/ranks.h"
#include "lib/mpi/wave_halo.h"
#include "lib/mpi/wave_notes.h"
#include "lib/mpi/wave_walk.h"
#include "lib/profile/phase.h"

enum { MATERIALS = 4 };

static void exchange(const spki_wave_spread *s, spki_halo_array array, int parts)
{
    const spki_halo_exchange e = {s, {array}, 1, parts, .at_rest = true};
    spki_start_halo(&e);
    spki_finish_halo(&e);
}

static void refresh(const spki_medium *m)
{
    exchange(m->place.spread, spki_halo_of_fields(m, false, spki_halo_cells(2)), m->parts);
}

static void run(const spk_wave *w, const spki_stencil *stencil, int64_t steps)
{
    spki_walk_block(w, stencil, 2 * steps);
    spki_pass_notes(w, steps);
}

static void destroy(void *spread)
{
    spki_wave_spread *s = spread;
    s->ranks->ops->destroy(s->ranks);
    free(s->out);
    free(s->in);
    free(s->notes);
    free(s);
}

static const spki_wave_hooks hooks = {refresh, spki_prepare_notes, run, destroy};

static spk_status check_model(const spk_wave_model *model, const spk_wave_block *block)
{
    static const float unread;
    if (!model)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "model is NULL");
    spk_wave_model m = *model;
    if (block->size[0] == 0)
        m.density = m.lambda = m.mu = &unread;
    if (m.nx != block->grid[0] || m.ny != block->grid[1] || m.nz != block->grid[2])
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "the model is %d x %d x %d, but the block is of a grid of %d x %d x %d",
                         m.nx, m.ny, m.nz, block->grid[0], block->grid[1], block->grid[2]);
    const float *arrays[MATERIALS] = {m.density, m.lambda, m.mu, m.quality};
    spk_status status = spki_vet_wave_model(&m);
    for (int i = 0; status == SPK_OK && i < MATERIALS; i++)
        status = spki_require_host(arrays[i], "an array of the model");
    return status;
}

static spk_status agree_on_model(const spki_ranks *ranks, const spk_wave_model *m,
                                 const spk_wave_block *block, bool reads_dt)
{
    spk_status status = spki_agree(ranks, check_model(m, block));
    if (status != SPK_OK)
        return status;
    const struct {
        float numbers[4];
        int sponge_width, free_surface;
    } shared = {{m->dx, m->dy, m->dz, reads_dt ? m->dt : 0}, m->sponge_width, m->free_surface != 0};
    status =
        spki_agree_on(ranks, status, "spacings, time steps or boundaries", &shared, sizeof shared);

    /* An empty block has no say in whether there is a quality. */
    const float mine = m->quality ? m->reference_frequency : 0;
    float frequency = mine;
    spki_broadcast(ranks, 0, &frequency, sizeof frequency);
    return spki_agree_on(ranks, status, "attenuation", block->size[0] ? &mine : &frequency,
                         sizeof mine);
}

/* The model of the medium: the caller's arrays, with the neighbours' cells around them. */
typedef struct {
    spki_wave_spread *spread;
    spk_wave_model model;
    float *arrays;
} surroundings;

static void surround(const spki_wave_spread *s, const float *from, float *to)
{
    const spki_box *own = &s->place.own;
    const int64_t row = s->cells[0], plane = row * s->cells[1];
    for (int64_t k = own->begin[2]; k < own->end[2]; k++)
        for (int64_t j = own->begin[1]; j < own->end[1]; j++)
            memcpy(to + k * plane + j * row + own->begin[0], from + spki_row_start(own, j, k),
                   (size_t)(own->end[0] - own->begin[0]) * sizeof *to);
    const int64_t depth = spki_halo_cells(s->place.deepest_halo);
    exchange(s, (spki_halo_array){to, 1, 1, row, plane, depth}, 1);
}

/* The halo along x is rounded up to whole vectors. No cell that matters lies in the excess, but it
 * is swept, and so repeats the last that does. */
static void fill_excess(const spki_wave_spread *s, float *array)
{
    const int64_t depth = spki_halo_cells(s->place.deepest_halo), nx = s->cells[0];
    const int64_t first = s->place.own.begin[0] - depth, end = s->place.own.end[0] + depth;
    for (float *row = array; row < array + nx * s->cells[1] * s->cells[2]; row += nx) {
        for (int64_t i = 0; i < first; i++)
            row[i] = row[first];
        for (int64_t i = end; i < nx; i++)
            row[i] = row[end - 1];
    }
}

static spk_status gather_material(surroundings *u, const spk_wave_model *model)
{
    spki_wave_spread *s = u->spread;
    const int64_t cells = s->cells[0] * s->cells[1] * s->cells[2];
    s->out = spki_alloc(spki_halo_room(s), sizeof(float));
    s->in = spki_alloc(spki_halo_room(s), sizeof(float));
    u->arrays = spki_alloc((MATERIALS - !model->quality) * cells, sizeof(float));
    const spk_status status =
        spki_agree(s->ranks, s->out && s->in && u->arrays ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status != SPK_OK)
        return status;
    spk_wave_model *m = &u->model;
    *m = *model;
    m->nx = (int)s->cells[0];
    m->ny = (int)s->cells[1];
    m->nz = (int)s->cells[2];
    m->threads = spki_threads_for(s->ranks, model->threads);
    const float **arrays[MATERIALS] = {&m->density, &m->lambda, &m->mu, &m->quality};
    for (int i = 0; i < MATERIALS && *arrays[i]; i++) {
        surround(s, *arrays[i], u->arrays + i * cells);
        fill_excess(s, u->arrays + i * cells);
        *arrays[i] = u->arrays + i * cells;
    }
    return SPK_OK;
}

/* `status` is that of the call's other arguments. Whatever the outcome, release() follows. */
static spk_status survey(MPI_Comm comm, spk_status status, const spk_wave_model *model,
                         const spk_wave_block *block, bool reads_dt, surroundings *u)
{
    spki_ranks *ranks;
    const spk_status created = spki_ranks_create(comm, &ranks);
    if (created != SPK_OK)
        return created;
    spki_wave_spread *s = spki_alloc_zeroed(1, sizeof *s);
    status = spki_check_block(ranks, s ? status : SPK_OUT_OF_MEMORY, block);
    if (status == SPK_OK)
        status = agree_on_model(ranks, model, block, reads_dt);
    if (status != SPK_OK || !s) {
        ranks->ops->destroy(ranks);
        free(s);
        return status != SPK_OK ? status : SPK_OUT_OF_MEMORY;
    }
    s->ranks = ranks;
    s->place = (spki_place){.ranks = ranks, .hooks = &hooks, .spread = s};
    spki_place_block(block, &s->place, s->cells);
    s->count = spki_find_neighbours(block, ranks->rank, s->neighbours);
    u->spread = s;
    return gather_material(u, model);
}

static void release(const surroundings *u)
{
    if (u->spread)
        destroy(u->spread);
    free(u->arrays);
}

spk_status spk_mpi_wave_create(MPI_Comm comm, const spk_wave_model *model,
                               const spk_wave_block *block, spk_wave **out)
{
    SPKI_PHASE("spk_wave_create");
    surroundings u = {0};
    if (out)
        *out = NULL;
    spk_status status = survey(comm, out ? SPK_OK : SPKI_FAIL(SPK_INVALID_ARGUMENT, "out is NULL"),
                               model, block, true, &u);
    if (status == SPK_OK)
        status = spki_wave_create(&u.model, &u.spread->place, out);
    if (status == SPK_OK)
        u.spread = NULL;
    release(&u);
    return status;
}

spk_status spk_mpi_wave_stable_dt(MPI_Comm comm, const spk_wave_model *model,
                                  const spk_wave_block *block, float *dt)
{
    surroundings u = {0};
    spk_status status = survey(comm, dt ? SPK_OK : SPKI_FAIL(SPK_INVALID_ARGUMENT, "dt is NULL"),
                               model, block, false, &u);
    if (status == SPK_OK)
        status = spki_wave_stable_dt(&u.model, &u.spread->place, dt);
    release(&u);
    return status;
}

spk_status spk_mpi_wave_get_at_nodes(const spk_wave *w, spk_wave_field field, float *values)
{
    return spki_wave_get_at_nodes(w, field, values);
}
