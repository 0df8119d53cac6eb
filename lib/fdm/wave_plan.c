#include "lib/fdm/wave_plan.h"

#include "kernels/least.h"
#include "lib/core/machine.h"
#include "lib/core/memory.h"
#include "lib/core/team.h"
#include "lib/fdm/wave_offload.h"

enum { FUSED, TILED, SKEWED };

static const spki_wave_variant variants[SPKI_WAVE_CPU_VARIANTS] = {
    [FUSED] = {"fused", .walk = spki_walk_slabs},
    [TILED] = {"tiled", spki_walk_slabs, .tiled = true},
    [SKEWED] = {"skewed", spki_walk_skewed, .tiled = true, .skewed = true},
};

enum { VARIANT, COLUMNS, ROWS, PLANES, STEPS, HALO, THREADS };

const spki_knob spki_wave_knobs[] = {[VARIANT] = {"wave", .row_name = spki_wave_variant_name},
                                     [COLUMNS] = {"wave_columns", .most = 1 << 20},
                                     [ROWS] = {"wave_rows", .most = 1 << 20},
                                     [PLANES] = {"wave_planes", .most = 1 << 20},
                                     [STEPS] = {"wave_steps", .most = 1 << 10},
                                     [HALO] = {"wave_halo", .most = 1 << 10},
                                     [THREADS] = {"threads", .most = SPKI_MAX_PARTS},
                                     {0}};

const char *spki_wave_variant_name(int index)
{
    const spki_device *device = spki_get_device();
    if (index >= SPKI_COUNT(variants))
        return device ? device->wave->variant_name(index - SPKI_COUNT(variants)) : NULL;
    return index >= 0 ? variants[index].name : NULL;
}

spk_status spki_wave_device_wishes(const spki_key *key, const char *named, spki_wave_wishes *wishes)
{
    spki_knob_settings chosen;
    const spk_status status = spki_look_up_knobs(spki_wave_knobs, key, named, NULL, &chosen);
    const int *value = chosen.value, variant = value[VARIANT] - SPKI_COUNT(variants);
    *wishes = (spki_wave_wishes){
        variant > 0 ? variant : 0, {value[COLUMNS], value[ROWS], value[PLANES]}, chosen.tuned};
    return status;
}

enum { CELL_BYTES = (SPKI_WAVE_FIELDS + SPKI_AXES + SPKI_MODULI) * sizeof(float) };

/* Along the grid's axes. All ranks plan for the largest block, since they wait for it. */
static spki_medium planned_for(const spki_medium *medium)
{
    spki_medium m = *medium;
    m.cells[SPKI_X] = m.columns;
    m.cells[SPKI_Y] = m.grid.size[SPKI_Y];
    if (!m.place.ranks)
        return m;
    for (int axis = 0; axis < SPKI_AXES; axis++)
        m.cells[axis] = m.grid.size[axis] = m.place.largest[axis];
    m.grid.size[SPKI_X] = (m.cells[SPKI_X] + m.kernels->lanes - 1) / m.kernels->lanes;
    m.bytes = m.cells[SPKI_X] * m.cells[SPKI_Y] * m.cells[SPKI_Z] * CELL_BYTES;
    return m;
}

spki_key spki_wave_key(const spki_medium *medium, int threads)
{
    const spki_medium m = planned_for(medium);
    const int64_t nx = m.cells[SPKI_X], ny = m.cells[SPKI_Y], nz = m.cells[SPKI_Z];
    const char *shape = nx < 96 ? "short-rows" : nx < 384 ? "rows" : "long-rows";
    return (spki_key){"wave", ny < 16 || nz < 16 ? "flat" : shape, nx * ny * nz,
                      spki_threads_on_offer(threads), m.isa};
}

/* A grid that stays in cache gains nothing from time tiles. */
static int usual_variant(const spki_medium *m)
{
    if (m->bytes <= 2 << 20)
        return FUSED;
    const spki_topology *machine = spki_get_topology();
    return m->bytes <= machine->l3_bytes / 2 + m->parts * machine->l2_bytes ? TILED : SKEWED;
}

static int64_t at_least(int64_t least, int64_t x)
{
    return x > least ? x : least;
}

static int64_t or_else(int chosen, int64_t usual)
{
    return chosen > 0 ? chosen : usual;
}

/* The rows of `columns` cells that a skewed tile may keep in cache: half of the thread's share of
 * L3, which serves up to eight cores on many processors. */
static int64_t rows_in_cache(const spki_medium *m, int64_t columns)
{
    const int64_t sharers = m->parts < 8 ? at_least(2, m->parts) : 8;
    return spki_get_topology()->l3_bytes / sharers / 2 / CELL_BYTES / columns;
}

/* A tile keeps four planes for each step, and leans by four rows, which it must fetch again. So it
 * should be about as wide as it leans, unless the grid is thinner than that. */
static int64_t usual_steps(int64_t thinnest, int64_t rows)
{
    enum { DEEPEST = 8 };
    int64_t steps = DEEPEST;
    while (steps > 2 && 4 * steps * (5 * steps < thinnest ? 5 * steps : thinnest) > rows)
        steps--;
    return steps;
}

static spki_tiling tiling_for(const spki_medium *m, const spki_wave_variant *v, const int chosen[])
{
    enum { PLANE_CELLS = 4096, STREAM_CELLS = 512 };
    const int64_t *size = m->grid.size, lanes = m->kernels->lanes, nx = size[SPKI_X] * lanes;
    spki_tiling t = {{size[SPKI_X], size[SPKI_Y], size[SPKI_Z]}, 1, m->parts};
    if (!v->tiled)
        return t;
    /* A cut row leans by whole vectors, so rows are cut only where few would fit in cache. */
    const int64_t thinnest = least(size[SPKI_Y], size[SPKI_Z]);
    const int64_t longest = PLANE_CELLS / least(thinnest, 4);
    const int64_t columns = or_else(chosen[COLUMNS], nx <= longest ? nx : longest / 2);
    t.tile[SPKI_X] = (columns + lanes - 1) / lanes;
    t.tile[SPKI_Y] = or_else(chosen[ROWS], at_least(8, PLANE_CELLS / columns));
    if (!v->skewed)
        return t;
    const int64_t rows = rows_in_cache(m, columns);
    const int64_t steps = or_else(chosen[STEPS], usual_steps(thinnest, rows));
    /* Each thread trails the one before by a move of the front, so many threads need short ones.
     * But a move must bring enough cells that lie together in memory. */
    const int64_t stream =
        STREAM_CELLS / (spki_front_axis(size) == SPKI_Y ? nx : nx * size[SPKI_Y]);
    t.tile[SPKI_Z] = or_else(chosen[PLANES], at_least(stream, m->parts <= 8 ? 3 : 1));
    t.tile[SPKI_Y] = or_else(chosen[ROWS], at_least(12, rows / (4 * steps + t.tile[SPKI_Z])));
    t.levels = 2 * (int)steps;
    return t;
}

/* Repeated work pays only for tiles in time, or in a block so small that latency counts. */
static int usual_halo(const spki_medium *m, const spki_wave_variant *v)
{
    return v->skewed ? m->place.usual_halo : v->tiled ? 1 : 2;
}

spk_status spki_wave_replan(const spki_medium *medium, spki_wave_plan *plan)
{
    const spki_medium m = planned_for(medium);
    const spki_key key = spki_wave_key(medium, plan->threads);
    spki_knob_settings chosen;
    const spk_status status =
        spki_agree(m.place.ranks, spki_look_up_knobs(spki_wave_knobs, &key, plan->named,
                                                     plan->is_tuned ? plan->tuned : NULL, &chosen));
    if (status != SPK_OK)
        return status;
    if (!chosen.value[VARIANT] || chosen.value[VARIANT] > SPKI_COUNT(variants))
        chosen.value[VARIANT] = 1 + usual_variant(&m);
    spki_broadcast(m.place.ranks, 0, &chosen, sizeof chosen);
    plan->variant = &variants[chosen.value[VARIANT] - 1];
    plan->tiling = tiling_for(&m, plan->variant, chosen.value);
    if (chosen.value[THREADS])
        plan->tiling.threads =
            chosen.value[THREADS] < key.threads ? chosen.value[THREADS] : key.threads;
    const int64_t halo = or_else(chosen.value[HALO], usual_halo(&m, plan->variant));
    plan->halo = (int)least(halo, m.place.deepest_halo);
    plan->from_record = chosen.tuned;
    return SPK_OK;
}
