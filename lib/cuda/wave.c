/* A wave's arrays on the device, and the shape of its tiles. */
#include "lib/cuda/wave.h"

#include <stdio.h>

#include "kernels/least.h"
#include "lib/core/memory.h"
#include "lib/cuda/device.h"

enum { JOB_BLOCK = 256, ATTENUATION = SPKI_AXES + SPKI_MODULI };

static const struct {
    const char *name;
    int tile[SPKI_AXES], rim;
} variants[] = {[SPKI_WAVE_PLAIN] = {"gpu-plain", {SPKI_WARP, 8, 1}, 0},
                [SPKI_WAVE_MARCHING] = {"gpu-marching", {SPKI_WARP, 8, 32}, 0},
                [SPKI_WAVE_FUSED] = {"gpu-fused", {SPKI_WARP, 10, 64}, SPKI_RIM}};

static const char *variant_name(int index)
{
    return index >= 0 && index < SPKI_COUNT(variants) ? variants[index].name : NULL;
}

void *spki_wave_room(spk_status *status, spki_resident_wave *r, spki_wave_block_name name,
                     int64_t count, size_t size)
{
    const int64_t bytes = count * (int64_t)size;
    if (*status == SPK_OK && bytes > r->blocks[name].bytes) {
        spki_cuda_free(r->blocks[name].start);
        r->blocks[name].start = spki_cuda_alloc(status, count, size);
        r->blocks[name].bytes = *status == SPK_OK ? bytes : 0;
    }
    return r->blocks[name].start;
}

void spki_queue_wave_job(spk_status *status, const spki_resident_wave *r, spki_wave_job job)
{
    if (job.threads > 0)
        SPKI_CUDA(status, "launching a wave's kernel",
                  spki_launch_wave_job(spki_cuda_launch(JOB_BLOCK), &r->grid, &job));
}

void spki_reset_alarm(spk_status *status, const spki_resident_wave *r)
{
    spki_cuda_fill(status, r->grid.alarm, 0, sizeof *r->grid.alarm);
}

bool spki_alarm_raised(spk_status *status, const spki_resident_wave *r)
{
    int raised = 0;
    spki_cuda_copy(status, &raised, r->grid.alarm, sizeof raised);
    return raised != 0;
}

/* ---- Arrays ---- */

static int64_t parts_of(int64_t whole, int64_t part)
{
    return (whole + part - 1) / part;
}

/* Rows start on a cache line, or if they are short on one of its four sectors, unless even that
 * would make them mostly padding. */
static spki_device_grid lay_out(const spki_medium *m)
{
    const int64_t nx = m->cells[SPKI_X], unit = nx >= 128 ? SPKI_WARP : nx >= 16 ? 8 : 1;
    spki_device_grid g = {.row = parts_of(nx + SPKI_RIM, unit) * unit,
                          .free_surface = m->free_surface};
    g.plane = g.row * (m->cells[SPKI_Y] + SPKI_RIM);
    g.array = g.plane * m->cells[SPKI_Z];
    for (int axis = 0; axis < SPKI_AXES; axis++) {
        g.cells[axis] = m->cells[axis];
        g.weights[axis] = fdm_weights_for(m->grid.step_over_h[spki_grid_axis(m, axis)]);
    }
    return g;
}

/* Nine arrays of zeros, after the two rows that the first plane needs before it. */
static float *make_fields(spk_status *status, spki_resident_wave *r, spki_wave_block_name name)
{
    const int64_t lead = SPKI_RIM * r->grid.row, count = lead + SPKI_WAVE_FIELDS * r->grid.array;
    float *start = spki_wave_room(status, r, name, count, sizeof *start);
    spki_cuda_fill(status, start, 0, (size_t)count * sizeof *start);
    spki_cuda_wait(status); /* the next call may be on another stream */
    return *status == SPK_OK ? start + lead : NULL;
}

static size_t packed_bytes(const spki_resident_wave *r)
{
    return (size_t)spki_grid_cells(&r->grid) * sizeof(float);
}

static void queue_on_cells(spk_status *status, const spki_resident_wave *r, spki_wave_job_kind kind,
                           const float *packed, const float *array)
{
    spki_queue_wave_job(status, r,
                        (spki_wave_job){kind, spki_grid_cells(&r->grid), spki_unconst(packed),
                                        .array = spki_unconst(array)});
}

/* The values, in the device's memory. */
static const float *send(spk_status *status, const spki_resident_wave *r, const float *values)
{
    if (spki_cuda_holds(values))
        return values;
    float *packed = r->blocks[SPKI_PACKED_BLOCK].start;
    spki_cuda_upload(status, packed, values, packed_bytes(r), r->parts);
    return packed;
}

typedef struct {
    const spki_medium *medium;
    int factor;
    float *values;
} packing;

static void pack_row(void *context, int part, int64_t j, int64_t k)
{
    (void)part;
    const packing *p = context;
    const spki_medium *m = p->medium;
    const spki_strand row = p->factor < SPKI_AXES ? spki_buoyancy_row(m, p->factor, j, k)
                            : p->factor < ATTENUATION
                                ? spki_modulus_row(m, p->factor - SPKI_AXES, j, k)
                                : spki_attenuation_row(m, j, k);
    float *to = p->values + spki_caller_row(m, j, k);
    for (int64_t i = 0; i < m->columns; i++)
        to[i * spki_caller_stride(m)] = *spki_cell_of(row, i);
}

static void send_material(spk_status *status, spki_resident_wave *r, const spki_medium *m)
{
    spki_device_grid *g = &r->grid;
    const int factors = ATTENUATION + (m->attenuation != NULL);
    float *arrays =
        spki_wave_room(status, r, SPKI_MATERIAL_BLOCK, factors * g->array, sizeof(float));
    if (*status != SPK_OK)
        return;
    g->buoyancy = arrays;
    g->moduli = arrays + SPKI_AXES * g->array;
    g->attenuation = m->attenuation ? arrays + ATTENUATION * g->array : NULL;
    packing p = {m, .values = spki_alloc(spki_grid_cells(g), sizeof(float))};
    if (!p.values)
        *status = SPK_OUT_OF_MEMORY;
    for (; *status == SPK_OK && p.factor < factors; p.factor++) {
        spki_for_rows(m, pack_row, &p);
        queue_on_cells(status, r, SPKI_WAVE_PUT, send(status, r, p.values),
                       arrays + p.factor * g->array);
    }
    free(p.values);
}

static void send_sponge(spk_status *status, spki_resident_wave *r, const spki_medium *m)
{
    const int64_t *n = m->cells;
    float *next = spki_wave_room(status, r, SPKI_SPONGE_BLOCK, n[0] + n[1] + n[2], sizeof *next);
    for (int axis = 0; *status == SPK_OK && axis < SPKI_AXES; next += n[axis++]) {
        spki_cuda_copy(status, next, m->grid.sponge[spki_grid_axis(m, axis)],
                       (size_t)n[axis] * sizeof *next);
        r->grid.sponge[axis] = next;
    }
}

static void destroy(spki_resident_wave *r)
{
    for (int name = 0; name < SPKI_WAVE_BLOCKS; name++)
        spki_cuda_free(r->blocks[name].start);
    pthread_mutex_destroy(&r->reading);
    free(r);
}

static spk_status create(const spki_medium *m, spki_resident_wave **out)
{
    spki_resident_wave *r = spki_alloc(1, sizeof *r);
    if (!r)
        return SPK_OUT_OF_MEMORY;
    *r = (spki_resident_wave){.device = -1, .parts = m->parts, .grid = lay_out(m)};
    pthread_mutex_init(&r->reading, NULL);
    spk_status status = SPK_OK;
    spki_cuda_claim(&status, &r->device);
    r->grid.fields = make_fields(&status, r, SPKI_FIELDS_BLOCK);
    r->grid.alarm = spki_wave_room(&status, r, SPKI_ALARM_BLOCK, 1, sizeof(int));
    (void)spki_wave_room(&status, r, SPKI_PACKED_BLOCK, spki_grid_cells(&r->grid), sizeof(float));
    send_material(&status, r, m);
    send_sponge(&status, r, m);
    if (status == SPK_OK)
        *out = r;
    else
        destroy(r);
    return status;
}

static spk_status set(spki_resident_wave *r, int field, const float *values, bool *finite)
{
    const spki_device_grid *g = &r->grid;
    float *array = g->fields + field * g->array;
    spk_status status = SPK_OK;
    spki_cuda_claim(&status, &r->device);
    const float *packed = send(&status, r, values);
    if (finite) {
        spki_reset_alarm(&status, r);
        queue_on_cells(&status, r, SPKI_WAVE_VET, packed, NULL);
        *finite = !spki_alarm_raised(&status, r);
        if (!*finite)
            return status;
    }
    queue_on_cells(&status, r, SPKI_WAVE_PUT, packed, array);
    if (field == SPK_SZZ && g->free_surface)
        spki_cuda_fill(&status, array, 0, (size_t)g->plane * sizeof *array);
    spki_cuda_wait(&status);
    return status;
}

static spk_status get(spki_resident_wave *r, int field, float *values)
{
    float *packed = spki_cuda_holds(values) ? values : r->blocks[SPKI_PACKED_BLOCK].start;
    spk_status status = SPK_OK;
    pthread_mutex_lock(&r->reading);
    spki_cuda_claim(&status, &r->device);
    queue_on_cells(&status, r, SPKI_WAVE_TAKE, packed, r->grid.fields + field * r->grid.array);
    spki_cuda_copy(&status, values, packed, packed == values ? 0 : packed_bytes(r));
    pthread_mutex_unlock(&r->reading);
    return status;
}

/* ---- Tiles ---- */

/* No larger than the grid, nor than a block has threads for. A small grid gets shallower tiles, so
 * that there are enough to fill a device. */
static spki_wave_tiles tiles_for(const spki_device_grid *g, spki_wave_scheme scheme,
                                 const int wished[SPKI_AXES])
{
    enum { ENOUGH_TILES = 1024, SHALLOWEST = 4 };
    const int rims = 2 * variants[scheme].rim;
    spki_wave_tiles t = {.all = 1};
    for (int axis = 0; axis < SPKI_AXES; axis++) {
        int64_t size = wished[axis] ? wished[axis] : variants[scheme].tile[axis];
        if (axis == SPKI_X)
            size = least(size, SPKI_LARGEST_BLOCK / (1 + rims) - rims);
        if (axis == SPKI_Y)
            size = least(size, SPKI_LARGEST_BLOCK / (t.size[SPKI_X] + rims) - rims);
        while (axis == SPKI_Z && !wished[axis] && size > SHALLOWEST + rims &&
               t.all * parts_of(g->cells[axis], size) < ENOUGH_TILES)
            size /= 2;
        t.size[axis] = (int)least(size, g->cells[axis]);
        t.count[axis] = parts_of(g->cells[axis], t.size[axis]);
        t.all *= t.count[axis];
    }
    return t;
}

/* Marching needs planes that fill its blocks, and some depth. */
static spki_wave_scheme usual_scheme(const spki_device_grid *g)
{
    const int64_t *n = g->cells;
    return n[SPKI_X] >= 16 && n[SPKI_Y] >= 4 && n[SPKI_Z] >= 4 ? SPKI_WAVE_MARCHING
                                                               : SPKI_WAVE_PLAIN;
}

static spk_status arrange(spki_resident_wave *r, spki_wave_wishes wishes)
{
    const spki_wave_scheme scheme =
        wishes.variant ? (spki_wave_scheme)(wishes.variant - 1) : usual_scheme(&r->grid);
    spk_status status = SPK_OK;
    spki_cuda_claim(&status, &r->device);
    if (scheme == SPKI_WAVE_FUSED && !r->grid.next)
        r->grid.next = make_fields(&status, r, SPKI_SPARE_BLOCK);
    if (status == SPK_OK) {
        r->scheme = scheme;
        r->tiles = tiles_for(&r->grid, scheme, wishes.tile);
    }
    return status;
}

static void describe(const spki_resident_wave *r, spk_wave_info *info)
{
    const bool tiled = r->scheme != SPKI_WAVE_PLAIN;
    (void)snprintf(info->variant, sizeof info->variant, "%s", variants[r->scheme].name);
    info->columns = tiled ? r->tiles.size[SPKI_X] : (int)r->grid.cells[SPKI_X];
    info->rows = tiled ? r->tiles.size[SPKI_Y] : (int)r->grid.cells[SPKI_Y];
    info->planes = tiled ? r->tiles.size[SPKI_Z] : (int)r->grid.cells[SPKI_Z];
    info->steps = info->threads = 1;
    for (int name = 0; name < SPKI_WAVE_BLOCKS; name++)
        info->device_bytes += r->blocks[name].bytes;
}

const spki_device_wave spki_cuda_wave = {variant_name,       create,   arrange, set, get,
                                         spki_cuda_wave_run, describe, destroy};
