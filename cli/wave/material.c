/* From speeds and densities to the library's model. */
#include <math.h>

#include "cli/wave/scenario.h"
#include "lib/core/memory.h"

spk_status check_properties(const double property[PROPERTIES])
{
    static const char *const names[] = {"vp", "vs", "the density", "Q"};
    for (int p = 0; p < PROPERTIES; p++) {
        const double value = property[p];
        if (!(value > 0 || (p == VS && value == 0)) || (isinf(value) && p != QUALITY))
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is %g, and must be a positive number%s",
                             names[p], value, p == VS ? " or 0" : "");
    }
    if (4 * property[VS] * property[VS] >= 3 * property[VP] * property[VP])
        return SPKI_FAIL(
            SPK_INVALID_ARGUMENT,
            "vs is %g and vp is %g, but vs must be below 0.866 vp; are they exchanged?",
            property[VS], property[VP]);
    return SPK_OK;
}

static bool attenuates(const scenario *s)
{
    for (int i = 0; i < s->layer_count; i++)
        if (isfinite(s->layers[i].property[QUALITY]))
            return true;
    return s->volume[QUALITY] != NULL;
}

/* Puts lambda in the place of vp, and mu in that of vs. */
static void convert_to_moduli(material *m, int64_t count)
{
    float slowest = HUGE_VALF, fastest = 0, densest = 0;
    for (int64_t i = 0; i < count; i++) {
        const float vp = m->array[VP][i], vs = m->array[VS][i], density = m->array[DENSITY][i];
        const float slow = vs > 0 ? vs : vp;
        slowest = slow < slowest ? slow : slowest;
        fastest = vp > fastest ? vp : fastest;
        densest = density > densest ? density : densest;
        m->array[VP][i] = density * (vp * vp - 2 * vs * vs);
        m->array[VS][i] = density * vs * vs;
    }
    m->slowest = spki_fold_one(world, SPKI_LEAST, slowest);
    m->fastest = spki_fold_one(world, SPKI_MOST, fastest);
    m->densest = spki_fold_one(world, SPKI_MOST, densest);
}

static spk_status allocate_arrays(const scenario *s, material *m)
{
    for (int p = 0; p < (attenuates(s) ? PROPERTIES : QUALITY); p++) {
        m->array[p] = spki_alloc(cells_in(&s->own), sizeof(float));
        if (!m->array[p])
            return SPK_OUT_OF_MEMORY;
    }
    return SPK_OK;
}

spk_status load_material(scenario *s, material *m)
{
    spk_status status = agree(allocate_arrays(s, m));
    if (status == SPK_OK)
        status = (s->layer_count > 0 ? fill_from_layers : fill_from_volumes)(s, m->array);
    if (status != SPK_OK)
        return status;
    convert_to_moduli(m, cells_in(&s->own));
    m->model = (spk_wave_model){.nx = s->cells[0],
                                .ny = s->cells[1],
                                .nz = s->cells[2],
                                .sponge_width = s->sponge,
                                .dx = (float)s->spacing[0],
                                .dy = (float)s->spacing[1],
                                .dz = (float)s->spacing[2],
                                .density = m->array[DENSITY],
                                .lambda = m->array[VP],
                                .mu = m->array[VS],
                                .quality = m->array[QUALITY],
                                .free_surface = !s->absorbing_top,
                                .threads = s->threads,
                                .device = s->device};
    return SPK_OK;
}

void free_material(material *m)
{
    for (int p = 0; p < PROPERTIES; p++)
        free(m->array[p]);
    *m = (material){0};
}
