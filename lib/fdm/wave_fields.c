/* Copying a field between the caller's layout and the kernels'. */
#include <math.h>
#include <stdatomic.h>
#include <string.h>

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

static int64_t row_start(const spki_medium *m, int64_t j, int64_t k)
{
    return (k * m->cells[SPKI_Y] + j) * m->cells[SPKI_X];
}

/* By the bits, which vectorises and cannot trap. */
static void check_row(void *context, int part, int64_t j, int64_t k)
{
    (void)part;
    transfer *t = context;
    const float *row = t->from + row_start(t->medium, j, k);
    const int64_t nx = t->medium->cells[SPKI_X];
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

/* Four cells always lie together, and a copy of that constant size is one instruction. */
static void copy_row(void *context, int part, int64_t j, int64_t k)
{
    (void)part;
    const transfer t = *(const transfer *)context;
    const spki_strand row = spki_field_row(t.medium, t.field, j, k);
    const int64_t nx = t.medium->cells[SPKI_X], start = row_start(t.medium, j, k);
    for (int64_t i = 0; i < nx; i += 4) {
        float *to = t.to ? t.to + start + i : spki_cell_of(row, i);
        const float *from = t.to ? spki_cell_of(row, i) : t.from + start + i;
        if (i + 4 <= nx)
            memcpy(to, from, 4 * sizeof *to);
        else
            memcpy(to, from, (size_t)(nx - i) * sizeof *to);
    }
    /* An overflow leaves NaNs past the row's end too. */
    for (int64_t i = nx; t.from && i % row.lanes != 0; i++)
        *spki_cell_of(row, i) = 0;
}

static spk_status set_field(void *context)
{
    transfer *t = context;
    const spki_medium *m = t->medium;
    spki_for_rows(m, check_row, t);
    if (!atomic_load(&t->all_finite)) {
        const int64_t nx = m->cells[SPKI_X], ny = m->cells[SPKI_Y];
        int64_t cell = 0;
        while (isfinite(t->from[cell]))
            cell++;
        return SPKI_FAIL(SPK_NOT_FINITE, "the value of cell (%d, %d, %d), counted from 0, is %g",
                         (int)(cell % nx), (int)(cell / nx % ny), (int)(cell / nx / ny),
                         t->from[cell]);
    }
    spki_for_rows(m, copy_row, t);
    const int64_t *size = m->grid.size;
    spki_mirror_surface(m, t->field >= SPKI_AXES, &(spki_box){.end = {size[0], size[1], size[2]}});
    return SPK_OK;
}

spk_status spki_check_field(const spk_wave *w, spk_wave_field field)
{
    if (!w)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "w is NULL");
    if ((unsigned)field >= SPKI_WAVE_FIELDS)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "field %d is not an spk_wave_field", field);
    return SPK_OK;
}

spk_status spk_wave_set(spk_wave *w, spk_wave_field field, const float *values)
{
    const spk_status status =
        values ? spki_check_field(w, field) : SPKI_FAIL(SPK_INVALID_ARGUMENT, "values is NULL");
    if (status != SPK_OK)
        return status;
    return spki_with_team(w->medium.parts, set_field,
                          &(transfer){&w->medium, field, .from = values, .all_finite = true});
}

spk_status spk_wave_get(const spk_wave *w, spk_wave_field field, float *values)
{
    const spk_status status =
        values ? spki_check_field(w, field) : SPKI_FAIL(SPK_INVALID_ARGUMENT, "values is NULL");
    if (status == SPK_OK)
        spki_for_rows(&w->medium, copy_row, &(transfer){&w->medium, field, .to = values});
    return status;
}
