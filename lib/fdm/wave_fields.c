/* Copying a field between the caller's layout and the kernels'. */
#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "lib/core/inline.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/core/team.h"
#include "lib/fdm/wave.h"

typedef struct {
    const spki_medium *medium;
    int field;
    const float *from;
    float *to;
    atomic_bool all_finite;
} transfer;

static int64_t own_size(const spki_medium *m, int axis)
{
    return m->place.own.end[axis] - m->place.own.begin[axis];
}

int64_t spki_own_cells(const spki_medium *m)
{
    return own_size(m, SPKI_X) * own_size(m, SPKI_Y) * own_size(m, SPKI_Z);
}

/* A row's share of the array, in the array's own order. By the bits, which cannot trap. */
static void check_row(void *context, int part, int64_t j, int64_t k)
{
    (void)part;
    transfer *t = context;
    const spki_box *own = &t->medium->own;
    if (!spki_owns_row(t->medium, j, k))
        return;
    const float *row = t->from + spki_row_start(own, j, k);
    const int64_t nx = own->end[SPKI_X] - own->begin[SPKI_X];
    uint32_t carries = 0;
#pragma omp simd reduction(| : carries)
    for (int64_t i = 0; i < nx; i++) {
        uint32_t bits;
        memcpy(&bits, row + i, sizeof bits);
        carries |= (bits & 0x7f800000) + 0x00800000;
    }
    if (carries >> 31)
        atomic_store_explicit(&t->all_finite, false, memory_order_relaxed);
}

/* Copies the cells from `i` on in whole pieces of `width`, which lie together in the grid, and
 * returns where it stopped. The blocks are too far apart for the hardware to see them coming. */
SPKI_ALWAYS_INLINE int64_t copy_pieces(int64_t width, int64_t stride, transfer t, spki_strand row,
                                       int64_t i, int64_t nx)
{
    enum { BLOCKS_AHEAD = 24 };
    for (; i + width <= nx; i += width) {
        float *cell = spki_cell_of(row, i);
        const uintptr_t ahead = (uintptr_t)cell + BLOCKS_AHEAD * (size_t)row.block * sizeof *cell;
        __builtin_prefetch((const void *)ahead); // NOLINT(performance-no-int-to-ptr): past the end
        if (stride == 1)
            memcpy(t.to ? t.to + i : cell, t.to ? cell : t.from + i, (size_t)width * sizeof *cell);
        else if (t.to)
            for (int64_t n = 0; n < width; n++)
                t.to[(i + n) * stride] = cell[n];
        else
            for (int64_t n = 0; n < width; n++)
                cell[n] = t.from[(i + n) * stride];
    }
    return i;
}

static void copy_row(void *context, int part, int64_t j, int64_t k)
{
    (void)part;
    transfer t = *(const transfer *)context;
    const spki_medium *m = t.medium;
    if (!spki_owns_row(m, j, k))
        return;
    if (t.to)
        t.to += spki_caller_row(m, j, k);
    else
        t.from += spki_caller_row(m, j, k);
    const spki_strand row = spki_own_part(m, spki_field_row(m, t.field, j, k));
    const int64_t nx = m->own.end[SPKI_X] - m->own.begin[SPKI_X], stride = spki_caller_stride(m);
    int64_t i = row.lanes >= 16 ? copy_pieces(16, stride, t, row, 0, nx) : 0;
    i = copy_pieces(4, stride, t, row, i, nx);
    (void)copy_pieces(1, stride, t, row, i, nx);
}

/* Which cell of the medium an element of the caller's arrays is. */
static void locate(const spki_medium *m, int64_t element, int64_t at[SPKI_AXES])
{
    for (int axis = 0; axis < SPKI_AXES; element /= own_size(m, axis++))
        at[axis] = m->place.own.begin[axis] + element % own_size(m, axis);
}

static spk_status refuse_value(const transfer *t)
{
    int64_t cell = 0, at[SPKI_AXES];
    while (isfinite(t->from[cell]))
        cell++;
    locate(t->medium, cell, at);
    for (int axis = 0; axis < SPKI_AXES; axis++)
        at[axis] += t->medium->place.origin[axis];
    return SPKI_FAIL(SPK_NOT_FINITE, "the value of cell (%d, %d, %d), counted from 0, is %g",
                     (int)at[0], (int)at[1], (int)at[2], t->from[cell]);
}

/* An overflow leaves NaNs past a row's end too, and in the halo. */
static void set_row(void *context, int part, int64_t j, int64_t k)
{
    const transfer *t = context;
    const spki_medium *m = t->medium;
    const spki_strand row = spki_field_row(m, t->field, j, k);
    const bool own = spki_owns_row(m, j, k);
    for (int64_t i = 0; own && i < m->own.begin[SPKI_X]; i++)
        *spki_cell_of(row, i) = 0;
    copy_row(context, part, j, k);
    for (int64_t i = own ? m->own.end[SPKI_X] : 0; i < m->grid.size[SPKI_X] * row.lanes; i++)
        *spki_cell_of(row, i) = 0;
}

void spki_read_field(const spki_medium *m, int field,
                     float *values) // NOLINT(*-non-const-parameter)
{
    spki_for_rows(m, copy_row, &(transfer){m, field, .to = values});
}

void spki_write_field(const spki_medium *m, int field, const float *values)
{
    spki_for_rows(m, set_row, &(transfer){m, field, .from = values});
    const int64_t *size = m->grid.size;
    spki_mirror_surface(m, field >= SPKI_AXES, &(spki_box){.end = {size[0], size[1], size[2]}});
}

static spk_status set_field(void *context)
{
    transfer *t = context;
    const spki_medium *m = t->medium;
    spki_for_rows(m, check_row, t);
    const spk_status status =
        spki_agree(m->place.ranks, atomic_load(&t->all_finite) ? SPK_OK : refuse_value(t));
    if (status == SPK_OK)
        spki_write_field(m, t->field, t->from);
    return status;
}

spk_status spki_check_field(spk_wave_field field)
{
    if ((unsigned)field >= SPKI_WAVE_FIELDS)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "field %d is not an spk_wave_field", field);
    return SPK_OK;
}

/* Collective, since all ranks must name the same field. `values` may be NULL where the block is
 * empty. */
static spk_status check_transfer(const spk_wave *w, spk_wave_field field, const float *values)
{
    if (!w)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "w is NULL");
    const spk_status status = values || own_size(&w->medium, SPKI_X) == 0
                                  ? spki_check_field(field)
                                  : SPKI_FAIL(SPK_INVALID_ARGUMENT, "values is NULL");
    return spki_agree_on(w->medium.place.ranks, status, "fields", &field, sizeof field);
}

spk_status spk_wave_set(spk_wave *w, spk_wave_field field, const float *values)
{
    spk_status status = check_transfer(w, field, values);
    if (status != SPK_OK)
        return status;
    if (w->offload.resident) {
        bool finite = true;
        status = w->offload.device->set(w->offload.resident, field, values, &finite);
        if (status != SPK_OK || finite) /* otherwise the host finds the cell, and refuses it */
            return status;
    }
    spki_host_copies copies = {0};
    values = spki_take_array(&status, &copies, values, "values", spki_own_cells(&w->medium),
                             sizeof *values);
    status = spki_agree(w->medium.place.ranks, status);
    if (status == SPK_OK)
        status = spki_with_team(w->medium.parts, set_field,
                                &(transfer){&w->medium, field, .from = values, .all_finite = true});
    spki_free_copies(&copies);
    return status;
}

static spk_status read_to_device(const spki_medium *m, int field, float *values)
{
    const int64_t cells = spki_own_cells(m);
    float *copy = spki_alloc(cells, sizeof *copy);
    if (!copy)
        return SPK_OUT_OF_MEMORY;
    spki_read_field(m, field, copy);
    const spk_status status = spki_deliver(values, copy, (size_t)cells * sizeof *copy);
    free(copy);
    return status;
}

spk_status spk_wave_get(const spk_wave *w, spk_wave_field field, float *values)
{
    spk_status status = check_transfer(w, field, values);
    if (status != SPK_OK)
        return status;
    if (w->offload.resident)
        status = w->offload.device->get(w->offload.resident, field, values);
    else if (spki_on_device(values))
        status = read_to_device(&w->medium, field, values);
    else
        spki_read_field(&w->medium, field, values);
    return spki_agree(w->medium.place.ranks, status);
}

/* A velocity lies half a cell along its own axis, so a node takes the mean of its two sides. Before
 * the block's first layer lies the halo or, at the grid's face, that layer again. */
static spk_status move_to_nodes(void *context)
{
    const transfer *t = context;
    const spki_medium *m = t->medium;
    const spki_box *own = &m->place.own;
    const int axis = t->field;
    const int64_t nx = own_size(m, SPKI_X), ny = own_size(m, SPKI_Y), cells = spki_own_cells(m);
    const int64_t strides[] = {1, nx, nx * ny, cells}, layer = strides[axis];
    if (m->place.hooks)
        m->place.hooks->refresh(m);
    for (int64_t first = 0; first < cells; first += strides[axis + 1]) {
        float *v = t->to + first;
        for (int64_t i = strides[axis + 1] - 1; i >= layer; i--)
            v[i] = 0.5F * v[i] + 0.5F * v[i - layer];
        for (int64_t i = 0; own->begin[axis] > 0 && i < layer; i++) {
            int64_t at[SPKI_AXES];
            locate(m, first + i, at);
            at[axis]--;
            v[i] = 0.5F * v[i] + 0.5F * *spki_cell_of(spki_field_row(m, axis, at[1], at[2]), at[0]);
        }
    }
    return SPK_OK;
}

spk_status spki_wave_get_at_nodes(const spk_wave *w, spk_wave_field field, float *values)
{
    spk_status status = check_transfer(w, field, values);
    if (status == SPK_OK && field > SPK_VZ)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "field %d is not a velocity", field);
    if (status == SPK_OK)
        status = spki_agree(w->medium.place.ranks, spki_require_host(values, "values"));
    if (status == SPK_OK)
        status = spk_wave_get(w, field, values);
    if (status != SPK_OK)
        return status;
    return spki_with_team(1, move_to_nodes, &(transfer){&w->medium, field, .to = values});
}
