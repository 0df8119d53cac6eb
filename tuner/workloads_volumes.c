/* Cell-centred finite volumes for -div(k grad phi) = f: the seven-point problems. */
#include <limits.h>
#include <math.h>

#include "kernels/least.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "tuner/random.h"
#include "tuner/workloads_build.h"

enum { STENCIL = 7, BLOCK_SIDE = 8 };

/* Two half cells in series. Without a field every conductivity is 1. */
static double face_conductivity(const double *field, int64_t cell, int64_t other)
{
    return field ? 2 * (field[cell] * field[other]) / (field[cell] + field[other]) : 1;
}

/* Returns the number of entries. Their columns are `step` away from the cell's own. */
static inline int make_row(const spki_box *box, const double shape[3], const double *field,
                           int64_t cell, const int at[3], int step[STENCIL], double val[STENCIL])
{
    int k = 0, diagonal_slot = 0;
    double diagonal = 0;
    for (int side = -3; side <= 3; side++) {
        if (side == 0) {
            diagonal_slot = k++;
            continue;
        }
        const int axis = abs(side) - 1;
        if (at[axis] == (side < 0 ? 0 : box->size[axis] - 1))
            continue;
        step[k] = side < 0 ? -box->stride[axis] : box->stride[axis];
        const double coupling = shape[axis] * face_conductivity(field, cell, cell + step[k]);
        diagonal += coupling;
        val[k++] = -coupling;
    }
    if (at[2] == box->size[2] - 1)
        diagonal += 2 * shape[2] * face_conductivity(field, cell, cell);
    step[diagonal_slot] = 0;
    val[diagonal_slot] = diagonal;
    return k;
}

static double source_at(const spki_box *box, const int at[3])
{
    return (at[0] + at[1] + at[2] + 3) * box->step[0] * box->step[1] * box->step[2];
}

static spk_status assemble(const spki_box *box, const double *field, spki_system *out)
{
    const double *h = box->step;
    const double shape[3] = {h[1] * h[2] / h[0], h[0] * h[2] / h[1], h[0] * h[1] / h[2]};
    const spk_status status =
        spki_system_allocate(box->points, (int64_t)STENCIL * box->points, out);
    for (int cell = 0; cell < out->n; cell++) {
        int at[3], step[STENCIL];
        spki_box_locate(box, cell, at);
        const int first = out->row_ptr[cell];
        const int count = make_row(box, shape, field, cell, at, step, out->val + first);
        for (int k = 0; k < count; k++)
            out->col[first + k] = cell + step[k];
        out->row_ptr[cell + 1] = first + count;
        out->b[cell] = source_at(box, at);
    }
    return status;
}

spk_status spki_make_poisson(const spki_grid *grid, spki_system *out)
{
    *out = (spki_system){0};
    spki_box box;
    const spk_status status = spki_box_from_grid(grid, STENCIL, &box);
    return status == SPK_OK ? assemble(&box, NULL, out) : status;
}

static void fill_block(int cells, spki_system_block *out)
{
    const int plane = cells * cells;
    const spki_box box = {
        .size = {cells, cells, cells}, .stride = {1, cells, plane}, .step = {1, 1, 1}};
    out->row_ptr[0] = 0;
    for (int i = 0; i < out->rows; i++) {
        const int64_t cell = out->first_row + i, first = out->row_ptr[i];
        const int in_plane = (int)(cell % plane);
        const int at[3] = {in_plane % cells, in_plane / cells, (int)(cell / plane)};
        int step[STENCIL];
        const int count = make_row(&box, box.step, NULL, cell, at, step, out->val + first);
        for (int k = 0; k < count; k++)
            out->col[first + k] = cell + step[k];
        out->row_ptr[i + 1] = first + count;
        out->b[i] = source_at(&box, at);
    }
}

spk_status spki_make_poisson_block(int cells, int part, int parts, spki_system_block *out)
{
    enum { MOST_ROWS = INT_MAX / STENCIL };
    *out = (spki_system_block){0};
    const double plane = (double)cells * cells;
    if (plane > INT_MAX || plane * cells > (double)MOST_ROWS * parts)
        return SPKI_FAIL(SPK_TOO_LARGE,
                         "a %d x %d x %d grid is too large: this problem takes at most %d points "
                         "on each of the %d rank(s)",
                         cells, cells, cells, MOST_ROWS, parts);
    const int64_t points = (int64_t)plane * cells, each = points / parts, left = points % parts;
    out->first_row = each * part + least(part, left);
    out->rows = (int)each + (part < left);
    out->row_ptr = spki_alloc(out->rows + 1, sizeof *out->row_ptr);
    out->col = spki_alloc((int64_t)STENCIL * out->rows, sizeof *out->col);
    out->val = spki_alloc((int64_t)STENCIL * out->rows, sizeof *out->val);
    out->b = spki_alloc(out->rows, sizeof *out->b);
    if (!out->row_ptr || !out->col || !out->val || !out->b)
        return SPK_OUT_OF_MEMORY;
    fill_block(cells, out);
    return SPK_OK;
}

void spki_system_block_free(spki_system_block *block)
{
    free(block->row_ptr);
    free(block->col);
    free(block->val);
    free(block->b);
}

static double jumping_conductivity(const spki_box *box, int cell)
{
    int at[3];
    spki_box_locate(box, cell, at);
    int block = 0;
    for (int axis = 0; axis < 3; axis++)
        block += at[axis] / BLOCK_SIDE * box->stride[axis];
    const double of_block = pow(1000, spki_random_at(box->seed, (uint64_t)block));
    return of_block * (0.9 + 0.2 * spki_random_at(~box->seed, (uint64_t)cell));
}

spk_status spki_make_jump(const spki_grid *grid, spki_system *out)
{
    *out = (spki_system){0};
    spki_box box;
    spk_status status = spki_box_from_grid(grid, STENCIL, &box);
    if (status != SPK_OK)
        return status;
    double *field = spki_alloc(box.points, sizeof *field);
    if (!field)
        return SPK_OUT_OF_MEMORY;
    for (int cell = 0; cell < box.points; cell++)
        field[cell] = jumping_conductivity(&box, cell);
    status = assemble(&box, field, out);
    free(field);
    return status;
}
