#include "lib/fdm/wave_model.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/core/team.h"

spk_status spki_check_wave_cells(int nx, int ny, int nz)
{
    const int sizes[] = {nx, ny, nz};
    for (int axis = 0; axis < 3; axis++)
        if (sizes[axis] < 1)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "n%c is %d; it must be at least 1", "xyz"[axis],
                             sizes[axis]);
    if ((int64_t)nx * ny > SPK_MAX_CELLS / nz)
        return SPKI_FAIL(SPK_TOO_LARGE, "a grid of %d x %d x %d is past the limit of %lld cells",
                         nx, ny, nz, (long long)SPK_MAX_CELLS);
    return SPK_OK;
}

static spk_status check_grid(const spk_wave_model *m)
{
    const float spacings[] = {m->dx, m->dy, m->dz};
    const spk_status status = spki_check_wave_cells(m->nx, m->ny, m->nz);
    for (int axis = 0; status == SPK_OK && axis < 3; axis++)
        if (!isnormal(spacings[axis]) || spacings[axis] < 0)
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "d%c is %g; it must be positive and finite",
                             "xyz"[axis], spacings[axis]);
    return status;
}

spk_status spki_check_wave_model(const spk_wave_model *m)
{
    if (!m)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "model is NULL");
    const spk_status status = check_grid(m);
    if (status != SPK_OK)
        return status;
    if (!m->density || !m->lambda || !m->mu)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is NULL",
                         m->density ? (m->lambda ? "mu" : "lambda") : "density");
    if (m->sponge_width < 0 || m->threads < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is %d; it must not be negative",
                         m->threads < 0 ? "threads" : "sponge_width",
                         m->threads < 0 ? m->threads : m->sponge_width);
    if (m->quality && (!isnormal(m->reference_frequency) || m->reference_frequency < 0))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "reference_frequency is %g; with a quality it must be positive and finite",
                         m->reference_frequency);
    return SPK_OK;
}

/* What is wrong with a cell, or NULL. */
static inline const char *fault_of(const spk_wave_model *m, int64_t cell)
{
    const float density = m->density[cell], lambda = m->lambda[cell], mu = m->mu[cell];
    if (!isfinite(density) || !isfinite(lambda) || !isfinite(mu))
        return "a value is not finite";
    if (density < FLT_MIN)
        return "the density must be positive (for a vacuum above the model, set free_surface)";
    if (mu < 0)
        return "mu must not be negative";
    if (3.0 * lambda + 2.0 * mu <= 0)
        return "the bulk modulus lambda + 2 mu / 3 must be positive, so vs must be below 0.866 vp";
    if (m->quality && !(m->quality[cell] > 0))
        return "the quality Q must be positive (infinite for no attenuation)";
    return NULL;
}

typedef struct {
    const spk_wave_model *model;
    int parts;
    struct finding {
        spki_extremes extremes;
        int64_t bad_cell;
    } found[SPKI_MAX_PARTS];
} survey;

static void survey_part(void *context, int part)
{
    survey *s = context;
    const spk_wave_model m = *s->model;
    const spki_range cells = spki_share((int64_t)m.nx * m.ny * m.nz, part, s->parts);
    struct finding f = {{.density = INFINITY}, -1};
    for (int64_t cell = cells.begin; cell < cells.end; cell++) {
        if (fault_of(&m, cell)) {
            f.bad_cell = cell;
            break;
        }
        const double density = m.density[cell];
        const double stiffness = m.lambda[cell] + 2.0 * m.mu[cell];
        if (stiffness > f.extremes.speed_squared * density)
            f.extremes.speed_squared = stiffness / density;
        if (m.lambda[cell] > f.extremes.lambda)
            f.extremes.lambda = m.lambda[cell];
        if (m.mu[cell] > f.extremes.mu)
            f.extremes.mu = m.mu[cell];
        if (density < f.extremes.density)
            f.extremes.density = density;
    }
    s->found[part] = f;
}

static spk_status refuse_cell(const spk_wave_model *m, const int64_t origin[3], int64_t cell)
{
    const bool finite = isfinite(m->density[cell]) && isfinite(m->lambda[cell]) &&
                        isfinite(m->mu[cell]) && !(m->quality && isnan(m->quality[cell]));
    return SPKI_FAIL(finite ? SPK_INVALID_ARGUMENT : SPK_NOT_FINITE,
                     "cell (%d, %d, %d), counted from 0, has density %g, lambda %g and mu %g: %s",
                     (int)(origin[0] + cell % m->nx), (int)(origin[1] + cell / m->nx % m->ny),
                     (int)(origin[2] + cell / m->nx / m->ny), m->density[cell], m->lambda[cell],
                     m->mu[cell], fault_of(m, cell));
}

spk_status spki_survey_material(const spk_wave_model *model, const spki_medium *medium,
                                spki_extremes *extremes)
{
    survey s;
    s.model = model;
    s.parts = medium->parts;
    spki_for_parts(s.parts, survey_part, &s);
    spk_status status = SPK_OK;
    double most[] = {0, 0, 0, -INFINITY};
    for (const struct finding *f = s.found; status == SPK_OK && f < s.found + s.parts; f++) {
        const spki_extremes *e = &f->extremes;
        const double found[] = {e->speed_squared, e->lambda, e->mu, -e->density};
        for (int i = 0; i < SPKI_COUNT(most); i++)
            most[i] = fmax(most[i], found[i]);
        if (f->bad_cell >= 0)
            status = refuse_cell(model, medium->place.origin, f->bad_cell);
    }
    spki_fold(medium->place.ranks, SPKI_MOST, most, SPKI_COUNT(most));
    *extremes = (spki_extremes){most[0], most[1], most[2], -most[3]};
    return spki_agree(medium->place.ranks, status);
}
