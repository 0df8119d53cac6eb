/* Cell-centred finite volumes for -div(k grad phi) = f: the seven-point problems. */
#include <math.h>

#include "lib/core/memory.h"
#include "tuner/random.h"
#include "tuner/workloads_build.h"

enum { STENCIL = 7, BLOCK_SIDE = 8 };

/* Two half cells in series. Without a field every conductivity is 1. */
static double face_conductivity(const double *field, int cell, int other)
{
    return field ? 2 * (field[cell] * field[other]) / (field[cell] + field[other]) : 1;
}

static void fill_row(const spki_box *box, const double shape[3], const double *field, int cell,
                     spki_system *out)
{
    int at[3];
    spki_box_locate(box, cell, at);
    int k = out->row_ptr[cell];
    int diagonal_slot = k;
    double diagonal = 0;
    for (int side = -3; side <= 3; side++) {
        if (side == 0) {
            diagonal_slot = k++;
            continue;
        }
        const int axis = abs(side) - 1;
        if (at[axis] == (side < 0 ? 0 : box->size[axis] - 1))
            continue;
        const int other = side < 0 ? cell - box->stride[axis] : cell + box->stride[axis];
        const double coupling = shape[axis] * face_conductivity(field, cell, other);
        diagonal += coupling;
        out->col[k] = other;
        out->val[k++] = -coupling;
    }
    if (at[2] == box->size[2] - 1)
        diagonal += 2 * shape[2] * face_conductivity(field, cell, cell);
    out->col[diagonal_slot] = cell;
    out->val[diagonal_slot] = diagonal;
    out->row_ptr[cell + 1] = k;
    out->b[cell] = (at[0] + at[1] + at[2] + 3) * box->step[0] * box->step[1] * box->step[2];
}

static spk_status assemble(const spki_box *box, const double *field, spki_system *out)
{
    const double *h = box->step;
    const double shape[3] = {h[1] * h[2] / h[0], h[0] * h[2] / h[1], h[0] * h[1] / h[2]};
    const spk_status status =
        spki_system_allocate(box->points, (int64_t)STENCIL * box->points, out);
    for (int cell = 0; cell < out->n; cell++)
        fill_row(box, shape, field, cell, out);
    return status;
}

spk_status spki_make_poisson(const spki_grid *grid, spki_system *out)
{
    *out = (spki_system){0};
    spki_box box;
    const spk_status status = spki_box_from_grid(grid, STENCIL, &box);
    return status == SPK_OK ? assemble(&box, NULL, out) : status;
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
