#include "lib/iccg/null_space.h"

#include <string.h>

#include "kernels/untrapped.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"

/* ---- Projections ---- */

typedef struct {
    const spki_null_space *space;
    double *v;
    const double *along;
    double coefficient;
    double sum[SPKI_MAX_PARTS];
} projection;

static void sum_stretches(void *context, int part)
{
    const projection *job = context;
    const spki_range mine = spki_share(job->space->stretches, part, job->space->parts);
    for (spki_stretch *s = job->space->stretch + mine.begin; s < job->space->stretch + mine.end;
         s++) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int32_t i = s->begin; i < s->end; i++)
            sum += job->v[i];
        s->sum = sum;
    }
}

static void subtract_means(void *context, int part)
{
    const projection *job = context;
    const spki_range mine = spki_share(job->space->stretches, part, job->space->parts);
    for (int64_t k = mine.begin; k < mine.end; k++) {
        const spki_stretch s = job->space->stretch[k];
        const double mean = job->space->piece[s.piece].mean;
#pragma omp simd
        for (int32_t i = s.begin; i < s.end; i++)
            job->v[i] -= mean;
    }
}

double spki_average_pieces(const spki_null_space *space)
{
    double norm = 0;
    for (spki_piece *p = space->piece; p < space->piece + space->pieces; p++) {
        p->mean /= p->rows;
        norm = hypot(norm, p->mean * sqrt(p->rows));
    }
    return norm;
}

static double remove_constants(const spki_null_space *space, double *v)
{
    if (space->pieces == 0)
        return 0;
    projection job = {.space = space};
    job.v = v;
    spki_for_parts(space->parts, sum_stretches, &job);
    for (int32_t p = 0; p < space->pieces; p++)
        space->piece[p].mean = 0;
    for (const spki_stretch *s = space->stretch; s < space->stretch + space->stretches; s++)
        space->piece[s->piece].mean += s->sum;
    const double norm = spki_average_pieces(space);
    spki_for_parts(space->parts, subtract_means, &job);
    return norm;
}

static void dot_share(void *context, int part)
{
    projection *job = context;
    const spki_range mine = spki_share(job->space->n, part, job->space->parts);
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = mine.begin; i < mine.end; i++)
        sum += job->along[i] * job->v[i];
    job->sum[part] = sum;
}

static void subtract_share(void *context, int part)
{
    const projection *job = context;
    const spki_range mine = spki_share(job->space->n, part, job->space->parts);
    const double coefficient = job->coefficient;
#pragma omp simd
    for (int64_t i = mine.begin; i < mine.end; i++)
        job->v[i] -= coefficient * job->along[i];
}

static double dot(projection *job)
{
    spki_for_parts(job->space->parts, dot_share, job);
    double sum = 0;
    for (int part = 0; part < job->space->parts; part++)
        sum += job->sum[part];
    return sum;
}

static double remove_basis(const spki_null_space *space, const spki_basis *basis, double *v)
{
    double norm = 0;
    for (int64_t k = 0; k < basis->count; k++) {
        projection job = {.space = space, .along = basis->vectors + k * space->n};
        job.v = v;
        job.coefficient = dot(&job);
        spki_for_parts(space->parts, subtract_share, &job);
        norm = hypot(norm, job.coefficient);
    }
    return norm;
}

double spki_remove_null_part(const spki_null_space *space, double *v)
{
    const double constants = remove_constants(space, v);
    return hypot(constants, remove_basis(space, &space->rest, v));
}

double spki_remove_declared_part(const spki_null_space *space, double *v)
{
    return space->constants_declared ? spki_remove_null_part(space, v)
                                     : remove_basis(space, &space->declared, v);
}

/* ---- Declared vectors ---- */

/* Gram-Schmidt, twice over, on a vector whose largest element is `size`. One that adds nothing to
 * the basis and the constants found so far is left out. */
static void extend_basis(const spki_null_space *space, spki_basis *basis, const double *vector,
                         double size)
{
    double *v = basis->vectors + (int64_t)basis->count * space->n, removed = 0;
    for (int32_t i = 0; i < space->n; i++)
        v[i] = vector[i] / size;
    for (int round = 0; round < 2; round++)
        removed += remove_constants(space, v) + remove_basis(space, basis, v);
    const double norm = sqrt(dot(&(projection){.space = space, .v = v, .along = v}));
    if (norm <= 1e-6 * removed)
        return;
    for (int32_t i = 0; i < space->n; i++)
        v[i] /= norm;
    basis->count++;
}

spk_status spki_null_space_declare(spki_null_space *space, int32_t n, int parts,
                                   const iccg_options *options)
{
    *space = (spki_null_space){.n = n, .parts = parts};
    space->constants_declared = options->null_constants != 0;
    const int64_t count = options->null_vectors;
    if (count == 0)
        return SPK_OK;
    space->declared.vectors = spki_alloc(count * n, sizeof(double));
    space->rest.vectors = spki_alloc(count * n, sizeof(double));
    if (!space->declared.vectors || !space->rest.vectors)
        return SPK_OUT_OF_MEMORY;
    for (int k = 0; k < count; k++) {
        const double *vector = options->null_space + (int64_t)k * n;
        double size = 0;
        for (int32_t i = 0; i < n; i++) {
            if (!isfinite(vector[i]))
                return SPKI_FAIL(SPK_NOT_FINITE,
                                 "null vector %d is not finite: element %d is %g (counting from 0)",
                                 k, i, vector[i]);
            size = fabs(vector[i]) > size ? fabs(vector[i]) : size;
        }
        if (size > 0)
            extend_basis(space, &space->declared, vector, size);
    }
    return SPK_OK;
}

/* A wrong declaration would quietly solve another system, so A v must vanish in every row. */
static spk_status check_declared(const spki_null_space *space, const spki_crs *a, const double *v)
{
    double size = 0;
    for (int32_t i = 0; i < space->n; i++)
        size = fabs(v[i]) > size ? fabs(v[i]) : size;
    for (int32_t i = 0; i < space->n; i++) {
        double sum = 0, magnitude = 0;
        for (int64_t e = a->ptr[i]; e < a->ptr[i + 1]; e++) {
            sum += a->val[e] * v[a->col[e]];
            magnitude += fabs(a->val[e]);
        }
        if (!spki_vanishes(sum, magnitude * size))
            return SPKI_FAIL(
                SPK_INVALID_ARGUMENT,
                "a declared null vector is not one: in row %d (counting from 0), A v is "
                "%.2g of the row's size; if a boundary condition holds the system, "
                "declare no null space",
                i, fabs(sum) / (magnitude * size));
    }
    return SPK_OK;
}

static void forget_pieces(spki_null_space *space)
{
    free(space->piece);
    free(space->stretch);
    space->piece = NULL;
    space->stretch = NULL;
    space->pieces = space->stretches = space->rest.count = 0;
}

spk_status spki_null_space_find(spki_null_space *space, const spki_crs *a,
                                const spki_survey *survey)
{
    forget_pieces(space);
    spk_status status = survey->loose_ends > 0 || space->constants_declared
                            ? spki_find_floating_pieces(space, a, survey->diagonal)
                            : SPK_OK;
    for (int64_t k = 0; k < space->declared.count && status == SPK_OK; k++) {
        const double *v = space->declared.vectors + k * space->n;
        status = check_declared(space, a, v);
        extend_basis(space, &space->rest, v, 1);
    }
    return status;
}

void spki_null_space_free(spki_null_space *space)
{
    forget_pieces(space);
    free(space->declared.vectors);
    free(space->rest.vectors);
    *space = (spki_null_space){0};
}
