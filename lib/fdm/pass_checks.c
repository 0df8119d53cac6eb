/* What is refused before anything is written: bad bounds, missing arrays and overlap. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "lib/core/device.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/fdm/pass.h"
#include "spkernels/wave.h"

static spk_status read_bounds(spki_pass *p, const spk_grid *g, int axis)
{
    const char name = (char)('x' + axis);
    const int64_t lower = g->lower[axis];
    p->extent[axis] = g->upper[axis] - lower + 1;
    p->range.begin[axis] = g->first[axis] - lower;
    p->range.end[axis] = g->last[axis] - lower + 1;
    if (p->extent[axis] < 1)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "along %c, upper (%d) is below lower (%d)", name,
                         g->upper[axis], g->lower[axis]);
    if (spki_pass_size(p, axis) < 0)
        return SPKI_FAIL(
            SPK_INVALID_ARGUMENT,
            "along %c, last (%d) is below first (%d); an empty range ends at first - 1", name,
            g->last[axis], g->first[axis]);
    if (p->range.begin[axis] < 0 || p->range.end[axis] > p->extent[axis])
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "along %c, the range %d to %d leaves the arrays' bounds, %d to %d", name,
                         g->first[axis], g->last[axis], g->lower[axis], g->upper[axis]);
    return SPK_OK;
}

/* The elements from an array's first to its last, over the axes below `axes`. */
static int64_t span(const spki_pass *p, int axes)
{
    int64_t elements = 1;
    for (int axis = 0; axis < axes; axis++)
        elements += (p->extent[axis] - 1) * p->stride[axis];
    return elements;
}

static spk_status read_stride(spki_pass *p, int axis, int64_t given, const char *name)
{
    p->stride[axis] = given ? given : p->stride[axis - 1] * p->extent[axis - 1];
    if (p->stride[axis] < span(p, axis))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "%s is %" PRId64 ", but these bounds need at least %" PRId64, name, given,
                         span(p, axis));
    if (p->stride[axis] > SPK_MAX_CELLS / p->extent[axis])
        return SPKI_FAIL(SPK_TOO_LARGE,
                         "with these bounds and this %s, an array is past the limit of %" PRId64
                         " elements",
                         name, SPK_MAX_CELLS);
    return SPK_OK;
}

spk_status spki_pass_read_grid(spki_pass *pass, const spk_grid *grid)
{
    if (!grid)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "grid is NULL");
    if (grid->threads < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "threads is negative: %d", grid->threads);
    spk_status status = SPK_OK;
    for (int axis = 0; status == SPK_OK && axis < 3; axis++)
        status = read_bounds(pass, grid, axis);
    pass->stride[0] = 1;
    if (status == SPK_OK)
        status = read_stride(pass, 1, grid->row_stride, "row_stride");
    return status == SPK_OK ? read_stride(pass, 2, grid->plane_stride, "plane_stride") : status;
}

static int64_t elements_between(const float *from, const float *to)
{
    return (int64_t)((uintptr_t)to - (uintptr_t)from) / (int64_t)sizeof *from;
}

/* Whether some two cells of a plane lie `gap` apart. Only the two nearest rows can serve. */
static bool meet_in_plane(const spki_pass *p, int64_t gap)
{
    const int64_t rows = gap / p->stride[1], rest = gap % p->stride[1];
    return (rows < p->extent[1] && rest < p->extent[0]) ||
           (rows + 1 < p->extent[1] && p->stride[1] - rest < p->extent[0]);
}

/* Exact, since the rows or planes of several arrays may be interleaved. */
static bool arrays_overlap(const spki_pass *p, const float *x, const float *y)
{
    const int64_t gap = llabs(elements_between(x, y));
    if (gap >= span(p, 3))
        return false;
    const int64_t planes = gap / p->stride[2], rest = gap % p->stride[2];
    return meet_in_plane(p, rest) ||
           (planes + 1 < p->extent[2] && meet_in_plane(p, p->stride[2] - rest));
}

/* The name of a damping array that overlaps `out`, or NULL. */
static const char *damping_within(const spki_pass *p, const float *out)
{
    static const char *const names[] = {"gx", "gy", "gz"};
    for (int axis = 0; axis < 3; axis++) {
        const int64_t gap = elements_between(out, p->profile[axis]);
        if (p->profile[axis] && gap > -p->extent[axis] && gap < span(p, 3))
            return names[axis];
    }
    return p->q && arrays_overlap(p, out, p->q) ? "q" : NULL;
}

static spk_status check_arrays(const spki_pass *p, int outputs, int inputs,
                               const char *const names[])
{
    const float *arrays[SPKI_MOST_OUTPUTS + SPKI_MOST_INPUTS];
    const int count = outputs + inputs;
    for (int a = 0; a < count; a++) {
        arrays[a] = a < outputs ? p->out[a] : p->in[a - outputs];
        if (!arrays[a])
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is NULL", names[a]);
        if (spki_require_host(arrays[a], names[a]) != SPK_OK)
            return SPK_UNSUPPORTED;
    }
    for (int a = 0; a < outputs; a++) {
        const char *other = damping_within(p, p->out[a]);
        for (int b = a + 1; !other && b < count; b++)
            other = arrays_overlap(p, p->out[a], arrays[b]) ? names[b] : NULL;
        if (other)
            return SPKI_FAIL(
                SPK_INVALID_ARGUMENT,
                "%s is written but overlaps %s; check the pointers, bounds and strides", names[a],
                other);
    }
    return SPK_OK;
}

spk_status spki_pass_open(spki_pass *pass, const spk_grid *grid, const spk_damping *damping,
                          int outputs, int inputs, const char *const names[])
{
    if (!isfinite(pass->step))
        return SPKI_FAIL(SPK_NOT_FINITE, "dt is not finite");
    if (damping) {
        pass->profile[0] = damping->gx;
        pass->profile[1] = damping->gy;
        pass->profile[2] = damping->gz;
        pass->q = damping->q;
        const float *const given[] = {damping->gx, damping->gy, damping->gz, damping->q};
        for (int k = 0; k < SPKI_COUNT(given); k++)
            if (spki_require_host(given[k], "an array of the damping") != SPK_OK)
                return SPK_UNSUPPORTED;
    }
    const spk_status status = spki_pass_read_grid(pass, grid);
    return status == SPK_OK ? check_arrays(pass, outputs, inputs, names) : status;
}
