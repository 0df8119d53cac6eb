#include "lib/fdm/wave_medium.h"

#include <string.h>

#include "kernels/least.h"
#include "lib/core/machine.h"
#include "lib/core/memory.h"
#include "lib/core/team.h"

enum { HALO = 2, CELLS_PER_PART = 4096 };

static int64_t padded(int64_t nx, int lanes)
{
    return (nx + lanes - 1) / lanes * lanes;
}

/* Narrower vectors serve rows that would be half padding, and large grids that the padding would
 * take past 80 bytes a cell. The baseline never does: it rounds differently, and a turned medium
 * must give the bits of one that is not. */
static const spki_wave_kernels *kernels_for(int64_t nx, bool attenuates, spki_isa isa)
{
    static const spki_wave_kernels *const kernels[] = {
        SPKI_EACH_ISA(SPKI_LIST_ADDRESS, spki_wave_single)};
    const int64_t most = nx < 128 ? 2 * nx - 1 : nx * (attenuates ? 106 : 112) / 100;
    const spki_wave_kernels *widest = kernels[0];
    for (int level = 1; level < SPKI_COUNT(kernels); level++)
        if (level <= (int)isa && (level == 1 || padded(nx, kernels[level]->lanes) <= most))
            widest = kernels[level];
    return widest;
}

/* The time for a cell, up to a factor. A row's padding costs as much as its cells, and its start as
 * much as a few. Long rows also leave room for few of them in a tile, until they are cut. */
static double cost_of_rows(int64_t length, bool tiled)
{
    enum { ROW_START = 6, CUT_ROW = 768, HALF_SPEED_ROW = 1100 };
    const double crowding = tiled ? (double)least(length, CUT_ROW) / HALF_SPEED_ROW : 0;
    return (double)(padded(length, 16) + ROW_START) / (double)length * (1 + crowding);
}

/* Turning must gain enough to pay for slower copies of the fields. A section's tiles have room for
 * rows of any length. */
static bool should_turn(int64_t nx, int64_t ny, int64_t nz)
{
    enum { CACHED_CELLS = 1 << 18 };
    const bool tiled = nx > 1 && ny > 1 && nz > 1 && nx * ny * nz > CACHED_CELLS;
    return 1.1 * cost_of_rows(ny, tiled) < cost_of_rows(nx, tiled);
}

/* The blocks of zeros before a field's first plane, and after its last. */
static int64_t margin_of(const spki_wave_grid *g)
{
    return HALO * (g->flat == SPKI_Z ? g->size[SPKI_X] : g->plane);
}

/* Takes whole cache lines from the one allocation. Before there is one, it only counts them. */
static float *carve(const spki_medium *m, int64_t *used, int64_t count)
{
    float *piece = m->memory ? m->memory + *used : NULL;
    *used += padded(count, 16);
    return piece;
}

static int64_t lay_out(spki_medium *m, bool attenuates)
{
    spki_wave_grid *g = &m->grid;
    const int64_t lanes = m->kernels->lanes, nz = g->size[SPKI_Z];
    const int64_t field = (nz * g->plane + 2 * margin_of(g)) * lanes;
    const int64_t material = spki_material_block(g, 0, nz) * lanes;
    int64_t used = 0;
    g->velocity = carve(m, &used, SPKI_AXES * field);
    g->stress = carve(m, &used, SPKI_STRESSES * field);
    g->buoyancy = carve(m, &used, SPKI_AXES * material);
    g->moduli = carve(m, &used, SPKI_MODULI * material);
    m->attenuation = attenuates ? carve(m, &used, material) : NULL;
    for (int axis = 0; axis < SPKI_AXES; axis++)
        g->sponge[spki_grid_axis(m, axis)] = carve(m, &used, padded(m->cells[axis], 16));
    return used;
}

/* All ranks take the same kernels, since the layout and the bits are theirs. */
static spk_status choose_kernels(spki_medium *m, bool attenuates)
{
    const spk_status status = spki_agree(m->place.ranks, spki_choose_isa(&m->isa));
    if (status != SPK_OK)
        return status;
    m->isa = (spki_isa)spki_fold_one(m->place.ranks, SPKI_LEAST, m->isa);
    m->kernels = kernels_for(m->place.whole[spki_grid_axis(m, SPKI_X)], attenuates, m->isa);
    return SPK_OK;
}

/* Planes share the rows of zeros between them. An odd length spreads them over cache sets. */
static spki_wave_grid grid_of(const spki_medium *m)
{
    const int across = spki_grid_axis(m, SPKI_Y), lanes = m->kernels->lanes;
    const int64_t blocks = padded(m->columns, lanes) / lanes, rows = m->cells[across];
    spki_wave_grid g = {{blocks, rows, m->cells[SPKI_Z]}, .plane = blocks * (rows + HALO) | 1};
    if (m->place.whole[across] == 1) {
        g.flat = SPKI_Y;
        g.plane = blocks;
    } else if (m->place.whole[SPKI_Z] == 1 && !m->free_surface) {
        g.flat = SPKI_Z;
    }
    return g;
}

spk_status spki_medium_create(const spk_wave_model *model, const spki_place *place, spki_medium *m)
{
    const spki_place alone = {.whole = {model->nx, model->ny, model->nz},
                              .own.end = {model->nx, model->ny, model->nz}};
    *m = (spki_medium){.place = place ? *place : alone,
                       .cells = {model->nx, model->ny, model->nz},
                       .spacing = {model->dx, model->dy, model->dz},
                       .turned = !place && should_turn(model->nx, model->ny, model->nz)};
    m->own = m->turned ? (spki_box){.end = {model->ny, model->nx, model->nz}} : m->place.own;
    m->columns = m->cells[spki_grid_axis(m, SPKI_X)];
    m->free_surface = model->free_surface && m->place.origin[SPKI_Z] == 0;
    const spk_status status = choose_kernels(m, model->quality != NULL);
    if (status != SPK_OK)
        return status;
    m->parts =
        spki_parts_for(m->cells[0] * m->cells[1] * m->cells[2], CELLS_PER_PART, model->threads);
    m->grid = grid_of(m);
    m->memory = spki_alloc(lay_out(m, model->quality != NULL), sizeof(float));
    if (!m->memory)
        return SPK_OUT_OF_MEMORY;
    m->bytes = lay_out(m, model->quality != NULL) * (int64_t)sizeof(float);
    spki_wave_grid *g = &m->grid;
    g->outgrows_l2 = m->bytes / m->parts > 1 << 20;
    g->velocity += margin_of(g) * SPKI_AXES * m->kernels->lanes;
    g->stress += margin_of(g) * SPKI_STRESSES * m->kernels->lanes;
    for (int axis = 0; axis < SPKI_AXES; axis++)
        for (int64_t i = 0; i < padded(m->cells[axis], 16); i++)
            g->sponge[spki_grid_axis(m, axis)][i] = i < m->cells[axis] ? 1 : 0;
    return SPK_OK;
}

/* The fields come first in the allocation. */
spk_status spki_medium_share(const spki_medium *m, spki_medium *twin)
{
    *twin = *m;
    twin->memory = spki_alloc(m->grid.buoyancy - m->memory, sizeof(float));
    if (!twin->memory)
        return SPK_OUT_OF_MEMORY;
    twin->grid.velocity = twin->memory + (m->grid.velocity - m->memory);
    twin->grid.stress = twin->memory + (m->grid.stress - m->memory);
    return SPK_OK;
}

typedef struct {
    const spki_medium *medium;
    spki_row_visitor *visit;
    void *context;
} tour;

static void visit_rows(void *context, int part)
{
    const tour *t = context;
    const int64_t ny = t->medium->grid.size[SPKI_Y], nz = t->medium->grid.size[SPKI_Z];
    const spki_range rows = spki_share(ny * nz, part, t->medium->parts);
    for (int64_t row = rows.begin; row < rows.end; row++)
        t->visit(t->context, part, row % ny, row / ny);
}

void spki_for_rows(const spki_medium *m, spki_row_visitor *visit, void *context)
{
    spki_for_parts(m->parts, visit_rows, &(tour){m, visit, context});
}

static spki_strand strand(const spki_medium *m, float *array, int components, int64_t block,
                          int index)
{
    const int64_t lanes = m->kernels->lanes;
    return (spki_strand){array + (block * components + index) * lanes, lanes, components * lanes};
}

spki_strand spki_blocks_row(const spki_medium *m, bool stresses, int64_t j, int64_t k)
{
    const int64_t block = spki_field_block(&m->grid, j, k);
    return stresses ? strand(m, m->grid.stress, SPKI_STRESSES, block, 0)
                    : strand(m, m->grid.velocity, SPKI_AXES, block, 0);
}

spki_strand spki_field_row(const spki_medium *m, int field, int64_t j, int64_t k)
{
    static const int turned[] = {SPK_VY,  SPK_VX,  SPK_VZ,  SPK_SYY, SPK_SXX,
                                 SPK_SZZ, SPK_SXY, SPK_SYZ, SPK_SXZ};
    const bool stress = field >= SPKI_AXES;
    spki_strand row = spki_blocks_row(m, stress, j, k);
    row.first += ((m->turned ? turned[field] : field) - stress * SPKI_AXES) * row.lanes;
    return row;
}

spki_strand spki_buoyancy_row(const spki_medium *m, int axis, int64_t j, int64_t k)
{
    return strand(m, m->grid.buoyancy, SPKI_AXES, spki_material_block(&m->grid, j, k),
                  spki_grid_axis(m, axis));
}

spki_strand spki_modulus_row(const spki_medium *m, int modulus, int64_t j, int64_t k)
{
    if (modulus >= SPKI_MU_XZ)
        modulus = SPKI_MU_XZ + spki_grid_axis(m, modulus - SPKI_MU_XZ);
    return strand(m, m->grid.moduli, SPKI_MODULI, spki_material_block(&m->grid, j, k), modulus);
}

spki_strand spki_attenuation_row(const spki_medium *m, int64_t j, int64_t k)
{
    return strand(m, m->attenuation, 1, spki_material_block(&m->grid, j, k), 0);
}

/* Each row also zeroes the halo that follows it, and the first the halo before. */
void spki_zero_fields(const spki_medium *m, int64_t j, int64_t k)
{
    const spki_wave_grid *g = &m->grid;
    const int64_t first = j == 0 && k == 0 ? -margin_of(g) : spki_field_block(g, j, k);
    int64_t end = spki_field_block(g, j + 1, k);
    if (j + 1 == g->size[SPKI_Y])
        end = spki_field_block(g, 0, k + 1) + (k + 1 == g->size[SPKI_Z] ? margin_of(g) : 0);
    const size_t bytes = (size_t)((end - first) * m->kernels->lanes) * sizeof(float);
    memset(strand(m, g->velocity, SPKI_AXES, first, 0).first, 0, SPKI_AXES * bytes);
    memset(strand(m, g->stress, SPKI_STRESSES, first, 0).first, 0, SPKI_STRESSES * bytes);
}

bool spki_is_staggered(int field, int axis)
{
    enum { X = 1, Y = 2, Z = 4 };
    static const int along[SPKI_WAVE_FIELDS] = {X, Y, Z, 0, 0, 0, X | Y, X | Z, Y | Z};
    return along[field] >> axis & 1;
}

/* A stencil reaches two planes up for a field that lies between the planes, and one otherwise. */
void spki_mirror_field(const spki_medium *m, int field, float sign, const spki_box *box)
{
    const bool between = spki_is_staggered(field, SPKI_Z);
    for (int64_t k = box->begin[SPKI_Z]; k < box->end[SPKI_Z] && k < HALO; k++)
        for (int64_t j = box->begin[SPKI_Y]; (between || k > 0) && j < box->end[SPKI_Y]; j++) {
            const spki_strand from = spki_field_row(m, field, j, k);
            float *to = spki_field_row(m, field, j, -k - between).first;
            for (int64_t block = box->begin[SPKI_X]; block < box->end[SPKI_X]; block++)
                for (int64_t at = block * from.block; at < block * from.block + from.lanes; at++)
                    to[at] = sign * from.first[at];
        }
}

void spki_mirror_surface(const spki_medium *m, bool stresses, const spki_box *box)
{
    static const int mirrored[][SPKI_AXES] = {{SPK_VX, SPK_VY, SPK_VZ},
                                              {SPK_SXZ, SPK_SYZ, SPK_SZZ}};
    if (!m->free_surface || box->begin[SPKI_Z] >= HALO)
        return;
    for (int64_t j = box->begin[SPKI_Y];
         stresses && box->begin[SPKI_Z] == 0 && j < box->end[SPKI_Y]; j++) {
        const spki_strand szz = spki_field_row(m, SPK_SZZ, j, 0);
        for (int64_t block = box->begin[SPKI_X]; block < box->end[SPKI_X]; block++)
            memset(szz.first + block * szz.block, 0, (size_t)szz.lanes * sizeof(float));
    }
    for (int i = 0; i < SPKI_AXES; i++)
        spki_mirror_field(m, mirrored[stresses][i], stresses ? -1 : 1, box);
}
