#include "lib/iccg/null_space.h"

#include <inttypes.h>
#include <string.h>

#include "kernels/untrapped.h"
#include "lib/core/device.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"

static const spki_ranks *ranks_of(const spki_null_space *space)
{
    return spki_ranks_of(space->partition);
}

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
        const double mean = job->space->piece_mean[s.piece];
#pragma omp simd
        for (int32_t i = s.begin; i < s.end; i++)
            job->v[i] -= mean;
    }
}

static double average(const spki_null_space *space, int32_t begin, int32_t end)
{
    double norm = 0;
    for (int32_t p = begin; p < end; p++) {
        space->piece_mean[p] /= space->piece_rows[p];
        norm = hypot(norm, space->piece_mean[p] * sqrt(space->piece_rows[p]));
    }
    return norm;
}

/* The norm of all the ranks' norms, whose squares might overflow. */
static double join_norms(const spki_ranks *ranks, double norm)
{
    const double most = spki_fold_one(ranks, SPKI_MOST, norm), share = norm / (most > 0 ? most : 1);
    return most * sqrt(spki_fold_one(ranks, SPKI_SUM, share * share));
}

double spki_average_pieces(const spki_null_space *space)
{
    double own = average(space, space->crossing, space->pieces);
    if (space->partition && space->total_pieces > space->crossing)
        own = join_norms(ranks_of(space), own);
    if (space->crossing == 0)
        return own;
    spki_fold(ranks_of(space), SPKI_SUM, space->piece_mean, space->crossing);
    return hypot(own, average(space, 0, space->crossing));
}

static double remove_constants(const spki_null_space *space, double *v)
{
    if (space->total_pieces == 0)
        return 0;
    projection job = {.space = space};
    job.v = v;
    spki_for_parts(space->parts, sum_stretches, &job);
    for (int32_t p = 0; p < space->pieces; p++)
        space->piece_mean[p] = 0;
    for (const spki_stretch *s = space->stretch; s < space->stretch + space->stretches; s++)
        space->piece_mean[s->piece] += s->sum;
    const double norm = spki_average_pieces(space);
    spki_for_parts(space->parts, subtract_means, &job);
    return norm;
}

static spki_range share_of(const spki_null_space *space, int part)
{
    const spki_range share = spki_share(space->own.end - space->own.begin, part, space->parts);
    return (spki_range){space->own.begin + share.begin, space->own.begin + share.end};
}

static void dot_share(void *context, int part)
{
    projection *job = context;
    const spki_range mine = share_of(job->space, part);
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = mine.begin; i < mine.end; i++)
        sum += job->along[i] * job->v[i];
    job->sum[part] = sum;
}

static void subtract_share(void *context, int part)
{
    const projection *job = context;
    const spki_range mine = share_of(job->space, part);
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
    return spki_fold_one(ranks_of(job->space), SPKI_SUM, sum);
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

/* Gram-Schmidt, twice over, on the own rows' elements of a vector whose largest is `size`. One that
 * adds nothing to the basis and the constants found so far is left out. */
static void extend_basis(const spki_null_space *space, spki_basis *basis, const double *vector,
                         double size)
{
    double *v = basis->vectors + (int64_t)basis->count * space->n, removed = 0;
    for (int64_t i = space->own.begin; i < space->own.end; i++)
        v[i] = vector[i - space->own.begin] / size;
    for (int round = 0; round < 2; round++)
        removed += remove_constants(space, v) + remove_basis(space, basis, v);
    const double norm = sqrt(dot(&(projection){.space = space, .v = v, .along = v}));
    if (norm <= 1e-6 * removed)
        return;
    for (int64_t i = space->own.begin; i < space->own.end; i++)
        v[i] /= norm;
    basis->count++;
}

static double largest_of(const spki_null_space *space, const double *v, int64_t length)
{
    double size = 0;
    for (int64_t i = 0; i < length; i++)
        size = fabs(v[i]) > size ? fabs(v[i]) : size;
    return spki_fold_one(ranks_of(space), SPKI_MOST, size);
}

static spk_status check_given(const spki_null_space *space, const double *vector, int k)
{
    const int64_t length = space->own.end - space->own.begin;
    for (int64_t i = 0; i < length; i++)
        if (!isfinite(vector[i]))
            return SPKI_FAIL(
                SPK_NOT_FINITE,
                "null vector %d is not finite: element %" PRId64 " is %g (counting from 0)", k,
                spki_callers_row(space->partition, space->own.begin + i), vector[i]);
    return SPK_OK;
}

spk_status spki_null_space_declare(spki_null_space *space, int32_t n,
                                   const spki_partition *partition, int parts,
                                   const iccg_options *options)
{
    *space = (spki_null_space){.partition = partition,
                               .n = n,
                               .own = spki_own_among(partition, n),
                               .parts = parts,
                               .constants_declared = options->null_constants != 0};
    const int64_t count = options->null_vectors, length = space->own.end - space->own.begin;
    if (count == 0)
        return SPK_OK;
    space->declared.vectors = spki_alloc(count * n, sizeof(double));
    space->rest.vectors = spki_alloc(count * n, sizeof(double));
    spk_status status = space->declared.vectors && space->rest.vectors ? SPK_OK : SPK_OUT_OF_MEMORY;
    if (status == SPK_OK && length > 0 && !options->null_space)
        status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "null_vectors is %d, but null_space is NULL",
                           options->null_vectors);
    spki_host_copies copies = {0};
    const double *given = spki_take_array(&status, &copies, options->null_space, "null_space",
                                          count * length, sizeof *given);
    status = spki_agree(ranks_of(space), status);
    double *vector = space->rest.vectors; /* which is not yet in use */
    for (int k = 0; k < count && status == SPK_OK && vector; k++) {
        for (int64_t i = 0; i < length; i++)
            vector[i] = given[k * length + i];
        spki_from_callers_rows(partition, vector);
        status = spki_agree(ranks_of(space), check_given(space, vector, k));
        if (status != SPK_OK)
            break;
        const double size = largest_of(space, vector, length);
        if (size > 0)
            extend_basis(space, &space->declared, vector, size);
    }
    spki_free_copies(&copies);
    return status;
}

/* A wrong declaration would quietly solve another system, so A v must vanish in every row. */
static spk_status check_declared(const spki_null_space *space, const spki_crs *a, double *v)
{
    const double size = largest_of(space, v + space->own.begin, space->own.end - space->own.begin);
    spki_update_ghosts(space->partition, v, sizeof *v);
    for (int64_t i = space->own.begin; i < space->own.end; i++) {
        double sum = 0, magnitude = 0;
        for (int64_t e = a->ptr[i]; e < a->ptr[i + 1]; e++) {
            sum += a->val[e] * v[a->col[e]];
            magnitude += fabs(a->val[e]);
        }
        if (!spki_vanishes(sum, magnitude * size))
            return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                             "a declared null vector is not one: in row %" PRId64
                             " (counting from 0), A v is "
                             "%.2g of the row's size; if a boundary condition holds the system, "
                             "declare no null space",
                             spki_callers_row(space->partition, i), fabs(sum) / (magnitude * size));
    }
    return SPK_OK;
}

static void forget_pieces(spki_null_space *space)
{
    free(space->piece_rows);
    free(space->stretch);
    space->piece_rows = space->piece_mean = NULL;
    space->stretch = NULL;
    space->total_pieces = space->pieces = space->crossing = space->stretches = space->rest.count =
        0;
}

spk_status spki_null_space_find(spki_null_space *space, const spki_crs *a,
                                const spki_survey *survey)
{
    forget_pieces(space);
    const bool may_float = survey->loose_starts > 0 && survey->loose_ends > 0;
    spk_status status = may_float || space->constants_declared
                            ? spki_find_floating_pieces(space, a, survey)
                            : SPK_OK;
    for (int64_t k = 0; k < space->declared.count && status == SPK_OK; k++) {
        double *v = space->declared.vectors + k * space->n;
        status = spki_agree(ranks_of(space), check_declared(space, a, v));
        extend_basis(space, &space->rest, v + space->own.begin, 1);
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
