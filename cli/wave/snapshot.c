/* The velocity at the grid's nodes: all of it as VTK, or two slices for the picture. */
#include <endian.h>
#include <math.h>
#include <string.h>

#include "cli/wave/results.h"
#include "lib/core/memory.h"

/* A component lies half a cell along its own axis, so a node takes the mean of its two sides. */
static float at_node(const results *r, int axis, int i, int j, int k)
{
    const int *n = r->scenario->cells;
    const int64_t strides[] = {1, n[0], (int64_t)n[0] * n[1]};
    const int index[] = {i, j, k};
    const float *v = r->velocity[axis] + i + j * strides[1] + k * strides[2];
    return 0.5f * v[0] + 0.5f * v[index[axis] > 0 ? -strides[axis] : 0];
}

static void write_row(FILE *out, const results *r, int j, int k)
{
    for (int i = 0; i < r->scenario->cells[0]; i++) {
        uint32_t words[3];
        for (int axis = 0; axis < 3; axis++) {
            const float value = at_node(r, axis, i, j, k);
            memcpy(&words[axis], &value, sizeof value);
            words[axis] = htobe32(words[axis]);
        }
        (void)fwrite_unlocked(words, sizeof words, 1, out);
    }
}

/* VTK's legacy format, whose numbers are big-endian. */
void write_vtk(FILE *out, const results *r, int number)
{
    const scenario *s = r->scenario;
    (void)fprintf(out,
                  "# vtk DataFile Version 3.0\n"
                  "Snapshot %d: velocity in m/s at %.12g s; x north, y east, z down\n"
                  "BINARY\nDATASET STRUCTURED_POINTS\nDIMENSIONS %d %d %d\nORIGIN 0 0 0\n"
                  "SPACING %.9g %.9g %.9g\nPOINT_DATA %lld\nVECTORS velocity float\n",
                  number + 1, time_after(s, r->step), s->cells[0], s->cells[1], s->cells[2],
                  s->spacing[0], s->spacing[1], s->spacing[2], (long long)cell_count(s));
    for (int k = 0; k < s->cells[2]; k++)
        for (int j = 0; j < s->cells[1]; j++)
            write_row(out, r, j, k);
    (void)fputc('\n', out);
}

static int nearest_node(const scenario *s, int axis, double place)
{
    return (int)fmin(round(place / s->spacing[axis]), s->cells[axis] - 1);
}

spk_status take_slices(results *r)
{
    const scenario *s = r->scenario;
    const int nx = s->cells[0], ny = s->cells[1], nz = s->cells[2];
    r->section =
        (slice){.columns = nx, .rows = nz, .values = spki_alloc((int64_t)nx * nz, sizeof(float))};
    r->map =
        (slice){.columns = nx, .rows = ny, .values = spki_alloc((int64_t)nx * ny, sizeof(float))};
    if (!r->section.values || !r->map.values)
        return SPK_OUT_OF_MEMORY;
    const int across = nearest_node(s, 1, s->sources[0].wave.y);
    const int level = s->absorbing_top ? nearest_node(s, 2, s->sources[0].wave.z) : 0;
    r->section.position = across * s->spacing[1];
    r->map.position = level * s->spacing[2];
    for (int i = 0; i < nx; i++) {
        for (int k = 0; k < nz; k++)
            r->section.values[(int64_t)k * nx + i] = -at_node(r, 2, i, across, k);
        for (int j = 0; j < ny; j++)
            r->map.values[(int64_t)j * nx + i] = -at_node(r, 2, i, j, level);
    }
    return SPK_OK;
}
