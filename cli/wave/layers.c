/* A model of horizontal layers. */
#include <math.h>
#include <string.h>

#include "cli/wave/scenario.h"
#include "cli/wave/table.h"

static const table_form form = {
    .description = "depth (or thickness), vp, vs, density and optionally Q",
    .columns = 1 + PROPERTIES,
    .headings = {" depth top z thickness thick thk h ", " vp alpha ", " vs beta ",
                 " density dens rho ", " q qs qmu quality "},
    .last_is_optional = true};

static spk_status take_layer(void *data, const table_row *row)
{
    scenario *s = data;
    layer next = {.extent = row->value[0]};
    memcpy(next.property, row->value + 1, sizeof next.property);
    if (isnan(next.property[QUALITY]))
        next.property[QUALITY] = HUGE_VAL;
    const spk_status status = check_properties(next.property);
    if (status != SPK_OK)
        return status;
    layer *layers = make_room(s->layers, s->layer_count, sizeof *layers);
    if (!layers)
        return SPK_OUT_OF_MEMORY;
    s->layers = layers;
    layers[s->layer_count++] = next;
    s->by_thickness |= row->first_heading[0] == 'h' || strncmp(row->first_heading, "th", 2) == 0;
    return SPK_OK;
}

spk_status add_layer(scenario *s, const char *text)
{
    return read_row(text, &form, take_layer, s);
}

spk_status add_layers(scenario *s, const char *path)
{
    const spk_status status = read_table(path, &form, take_layer, s);
    return status == SPK_OK ? note_input(s, path) : status;
}

/* Makes each extent the depth of the top. The last layer has no bottom, whatever its thickness. */
static spk_status find_tops(scenario *s)
{
    double depth = 0;
    for (int i = 0; s->by_thickness && i < s->layer_count; i++) {
        const double thickness = s->layers[i].extent;
        s->layers[i].extent = depth;
        depth += thickness;
    }
    s->by_thickness = false;
    if (s->layers[0].extent != 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "the first layer's top is at %g m, not 0; if the rows start with "
                         "thicknesses, add --thickness",
                         s->layers[0].extent);
    for (int i = 1; i < s->layer_count; i++)
        if (s->layers[i].extent <= s->layers[i - 1].extent)
            return SPKI_FAIL(
                SPK_INVALID_ARGUMENT,
                "layer %d starts at a depth of %g m, which is not below layer %d at %g m", i + 1,
                s->layers[i].extent, i, s->layers[i - 1].extent);
    return SPK_OK;
}

/* The material between two depths, from `first` down. Moduli are averaged harmonically and density
 * arithmetically (Moczo and others, 2002), so that an interface need not lie on the grid. */
static void average(const layer *first, const layer *end, double from, double to,
                    double out[PROPERTIES])
{
    double density = 0, loss = 0, bulk_compliance = 0, shear_compliance = 0;
    for (const layer *l = first; l < end && l->extent < to; l++) {
        const double bottom = l + 1 < end ? fmin(l[1].extent, to) : to;
        const double share = (bottom - fmax(l->extent, from)) / (to - from);
        const double *p = l->property, mu = p[DENSITY] * p[VS] * p[VS];
        density += share * p[DENSITY];
        loss += share / p[QUALITY];
        bulk_compliance += share / (p[DENSITY] * p[VP] * p[VP] - 4 * mu / 3);
        shear_compliance += mu > 0 ? share / mu : HUGE_VAL;
    }
    out[VP] = sqrt((1 / bulk_compliance + 4 / (3 * shear_compliance)) / density);
    out[VS] = sqrt(1 / (shear_compliance * density));
    out[DENSITY] = density;
    out[QUALITY] = loss > 0 ? 1 / loss : HUGE_VAL;
}

spk_status fill_from_layers(scenario *s, float *const array[PROPERTIES])
{
    const spk_status status = find_tops(s);
    const int64_t plane = (int64_t)s->own.cells[0] * s->own.cells[1];
    const int top = s->own.first[2];
    const layer *first = s->layers, *end = first + s->layer_count;
    for (int k = top; status == SPK_OK && k < top + s->own.cells[2]; k++) {
        const double from = fmax(0, k - 0.5) * s->spacing[2];
        while (first + 1 < end && first[1].extent <= from)
            first++;
        double property[PROPERTIES];
        average(first, end, from, (k + 0.5) * s->spacing[2], property);
        for (int p = 0; p < PROPERTIES; p++)
            for (int64_t i = 0; array[p] && i < plane; i++)
                array[p][(k - top) * plane + i] = (float)property[p];
    }
    return status;
}
