/* The velocity at the grid's nodes: all of it as VTK, or two slices for the picture. */
#include <endian.h>
#include <math.h>
#include <string.h>

#include "cli/wave/platform.h"
#include "lib/core/memory.h"
#include "lib/fdm/wave.h"

/* VTK's legacy format, whose numbers are big-endian. */
static void pack_component(const results *r, int axis)
{
    for (int64_t i = 0; i < cells_in(&r->scenario->own); i++) {
        uint32_t word;
        memcpy(&word, &r->component[i], sizeof word);
        r->nodes[i].words[axis] = htobe32(word);
    }
}

spk_status take_velocity(const spk_wave *w, const results *r, bool for_snapshot)
{
    spk_status status = SPK_OK;
    for (int axis = for_snapshot ? 0 : 2; axis < 3 && status == SPK_OK; axis++) {
        status = spki_wave_get_at_nodes(w, (spk_wave_field)(SPK_VX + axis), r->component);
        if (status == SPK_OK && for_snapshot)
            pack_component(r, axis);
    }
    return status;
}

int format_vtk_header(char text[VTK_HEADER_ROOM], const results *r, int number)
{
    const scenario *s = r->scenario;
    return snprintf(text, VTK_HEADER_ROOM,
                    "# vtk DataFile Version 3.0\n"
                    "Snapshot %d: velocity in m/s at %.12g s; x north, y east, z down\n"
                    "BINARY\nDATASET STRUCTURED_POINTS\nDIMENSIONS %d %d %d\nORIGIN 0 0 0\n"
                    "SPACING %.9g %.9g %.9g\nPOINT_DATA %lld\nVECTORS velocity float\n",
                    number + 1, time_after(s, r->step), s->cells[0], s->cells[1], s->cells[2],
                    s->spacing[0], s->spacing[1], s->spacing[2], (long long)cell_count(s));
}

/* Across `axis`, at the node nearest to `place`. */
static spk_status take_slice(const results *r, int axis, double place, slice *out)
{
    const scenario *s = r->scenario;
    const int node = (int)fmin(round(place / s->spacing[axis]), s->cells[axis] - 1);
    block plane = whole_grid(s);
    plane.first[axis] = node;
    plane.cells[axis] = 1;
    const int64_t count = is_first_rank() ? cells_in(&plane) : 0;
    *out = (slice){.columns = plane.cells[0],
                   .rows = plane.cells[1] * plane.cells[2],
                   .position = node * s->spacing[axis],
                   .values = spki_alloc(count, sizeof(float))};
    spk_status status = agree(out->values ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK)
        status = s->platform->collect(&s->own, r->component, &plane, out->values);
    for (int64_t i = 0; status == SPK_OK && i < count; i++)
        out->values[i] = -out->values[i];
    return status;
}

spk_status take_slices(results *r)
{
    const scenario *s = r->scenario;
    const spk_wave_source *first = &s->sources[0].wave;
    const spk_status status = take_slice(r, 1, first->y, &r->section);
    return status == SPK_OK ? take_slice(r, 2, s->absorbing_top ? first->z : 0, &r->map) : status;
}
