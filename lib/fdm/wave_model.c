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

static const char *const FAULTS[] = {
    "a value is not finite",
    "the density must be positive (for a vacuum above the model, set free_surface)",
    "mu must not be negative",
    "the bulk modulus lambda + 2 mu / 3 must be positive, so vs must be below 0.866 vp",
    "the quality Q must be positive (infinite for no attenuation)"};

/* A bit for each of those. It has no branch, and so runs in vectors. */
static inline int faults_of(float density, float lambda, float mu, float quality)
{
    const float bulk = (float)(3.0 * lambda + 2.0 * mu);
    return (0 * density + 0 * lambda + 0 * mu != 0) | (density < FLT_MIN) << 1 | (mu < 0) << 2 |
           (bulk <= 0) << 3 | !(quality > 0) << 4;
}

static int faults_in(const spk_wave_model *m, int64_t cell)
{
    return faults_of(m->density[cell], m->lambda[cell], m->mu[cell],
                     m->quality ? m->quality[cell] : 1);
}

typedef struct {
    const spk_wave_model *model;
    int parts;
    struct finding {
        spki_extremes extremes;
        int64_t bad_cell;
    } found[SPKI_MAX_PARTS];
} survey;

/* The extremes are of no account if a cell is bad. */
static void survey_part(void *context, int part)
{
    survey *s = context;
    const spk_wave_model m = *s->model;
    const spki_range cells = spki_share((int64_t)m.nx * m.ny * m.nz, part, s->parts);
    const float *quality = m.quality ? m.quality : m.density;
    double speed_squared = 0;
    float lambda = 0, mu = 0, density = INFINITY;
    int faults = 0;
    // clang-format off
#pragma omp simd reduction(max : speed_squared, lambda, mu) reduction(min : density) \
                 reduction(| : faults)
    // clang-format on
    for (int64_t cell = cells.begin; cell < cells.end; cell++) {
        const float r = m.density[cell], l = m.lambda[cell], u = m.mu[cell];
        const double squared = (l + 2.0 * u) / r;
        faults |= faults_of(r, l, u, quality[cell]);
        speed_squared = squared > speed_squared ? squared : speed_squared;
        lambda = l > lambda ? l : lambda;
        mu = u > mu ? u : mu;
        density = r < density ? r : density;
    }
    int64_t bad = faults ? cells.begin : -1;
    while (faults && !faults_in(&m, bad))
        bad++;
    s->found[part] = (struct finding){{speed_squared, lambda, mu, density}, bad};
}

static spk_status refuse_cell(const spk_wave_model *m, const int64_t origin[3], int64_t cell)
{
    const bool finite = isfinite(m->density[cell]) && isfinite(m->lambda[cell]) &&
                        isfinite(m->mu[cell]) && !(m->quality && isnan(m->quality[cell]));
    return SPKI_FAIL(finite ? SPK_INVALID_ARGUMENT : SPK_NOT_FINITE,
                     "cell (%d, %d, %d), counted from 0, has density %g, lambda %g and mu %g: %s",
                     (int)(origin[0] + cell % m->nx), (int)(origin[1] + cell / m->nx % m->ny),
                     (int)(origin[2] + cell / m->nx / m->ny), m->density[cell], m->lambda[cell],
                     m->mu[cell], FAULTS[__builtin_ctz((unsigned)faults_in(m, cell))]);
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
