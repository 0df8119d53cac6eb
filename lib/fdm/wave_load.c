/* From the caller's model to the factors that the kernels read. */
#include <math.h>

#include "lib/fdm/sponge.h"
#include "lib/fdm/wave_medium.h"

typedef struct {
    const spki_medium *medium;
    const spk_wave_model *model;
    spki_wave_material material;
} loading;

static loading loading_of(const spki_medium *m, const spk_wave_model *model)
{
    const int64_t nx = model->nx;
    return (loading){m,
                     model,
                     {m->columns,
                      {m->turned ? nx : 1, m->turned ? 1 : nx, nx * model->ny},
                      model->density,
                      model->lambda,
                      model->mu}};
}

static void load_row(void *context, int part, int64_t j, int64_t k)
{
    (void)part;
    const loading *l = context;
    const spki_medium *m = l->medium;
    spki_zero_fields(m, j, k);
    m->kernels->prepare_row(&m->grid, &l->material, j, k);
    /* On the surface szz = 0 fixes the vertical strain, which softens lambda: plane stress. */
    for (int64_t i = 0; m->free_surface && k == 0 && i < m->columns; i++) {
        float *lambda = spki_cell_of(spki_modulus_row(m, SPKI_LAMBDA, j, k), i);
        const double shear = 2.0 * *spki_cell_of(spki_modulus_row(m, SPKI_MU, j, k), i);
        *lambda = (float)(*lambda * shear / (*lambda + shear));
    }
}

void spki_medium_load(const spki_medium *m, const spk_wave_model *model)
{
    loading l = loading_of(m, model);
    spki_for_rows(m, load_row, &l);
}

void spki_medium_set_dt(spki_medium *m, double dt)
{
    m->dt = dt;
    for (int axis = 0; axis < SPKI_AXES; axis++)
        m->grid.step_over_h[spki_grid_axis(m, axis)] = dt / m->spacing[axis];
}

static void attenuate_row(void *context, int part, int64_t j, int64_t k)
{
    (void)part;
    const loading *l = context;
    const spki_medium *m = l->medium;
    const int64_t *stride = l->material.stride;
    const float *quality = l->model->quality + j * stride[SPKI_Y] + k * stride[SPKI_Z];
    const float decay = (float)(M_PI * l->model->reference_frequency * m->dt);
    float *factor = spki_attenuation_row(m, j, k).first;
    for (int64_t i = 0; i < m->grid.size[SPKI_X] * m->kernels->lanes; i++)
        factor[i] = i < m->columns ? expf(-decay / quality[i * stride[SPKI_X]]) : 0;
}

void spki_medium_damp(spki_medium *m, const spk_wave_model *model)
{
    for (int axis = 0; axis < SPKI_AXES; axis++)
        for (int64_t i = 0; i < m->cells[axis]; i++) {
            const int64_t at = m->place.origin[axis] + i, to_end = m->place.whole[axis] - 1 - at;
            const bool open = axis == SPKI_Z && model->free_surface;
            m->grid.sponge[spki_grid_axis(m, axis)][i] =
                spki_sponge_factor(open || to_end < at ? to_end : at, model->sponge_width);
        }
    loading l = loading_of(m, model);
    if (m->attenuation)
        spki_for_rows(m, attenuate_row, &l);
    m->grid.attenuation = m->attenuation;
}
