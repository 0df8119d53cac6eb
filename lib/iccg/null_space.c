#include "lib/iccg/null_space.h"

#include <string.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"

enum { LONGEST_STRETCH = 4096 };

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
    projection job = {.space = space, .v = v};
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
        projection job = {.space = space, .v = v, .along = basis->vectors + k * space->n};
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

/* What the caller declares need hold only as well as single precision or a printed file keeps it.
 */
static bool vanishes(double sum, double magnitude)
{
    return fabs(sum) <= 4 * (double)FLT_EPSILON * magnitude;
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
        if (!vanishes(sum, magnitude * size))
            return SPKI_FAIL(
                SPK_INVALID_ARGUMENT,
                "a declared null vector is not one: in row %d (counting from 0), A v is "
                "%.2g of the row's size; if a boundary condition holds the system, "
                "declare no null space",
                i, fabs(sum) / (magnitude * size));
    }
    return SPK_OK;
}

/* ---- Floating pieces ---- */

typedef struct {
    const spki_null_space *space;
    const spki_crs *a;
    int32_t *parent; /* a forest in which each tree's root is its first row */
    bool *grounded;
} joining;

static int32_t root_of(int32_t *parent, int32_t i)
{
    while (parent[i] != i)
        i = parent[i] = parent[parent[i]];
    return i;
}

/* Joins row i to its earlier neighbours among `columns`. */
static void join_row(const joining *job, int32_t i, spki_range columns)
{
    const spki_crs *a = job->a;
    int32_t root = root_of(job->parent, i);
    for (int64_t e = a->ptr[i]; a->col[e] < columns.end; e++) {
        if (a->col[e] < columns.begin || a->val[e] == 0)
            continue;
        const int32_t other = root_of(job->parent, a->col[e]), first = other < root ? other : root;
        job->parent[other] = job->parent[root] = first;
        root = first;
    }
}

static void join_within_part(void *context, int part)
{
    const joining *job = context;
    const spki_crs *a = job->a;
    const spki_range rows = spki_share_rows(a, part, job->space->parts);
    for (int32_t i = (int32_t)rows.begin; i < rows.end; i++) {
        double sum = 0, magnitude = 0;
        for (int64_t e = a->ptr[i]; e < a->ptr[i + 1]; e++) {
            sum += a->val[e];
            magnitude += fabs(a->val[e]);
        }
        job->grounded[i] = job->space->constants_declared
                               ? !vanishes(sum, magnitude)
                               : !spki_is_balanced(sum, magnitude, a->ptr[i + 1] - a->ptr[i]);
        job->parent[i] = i;
        join_row(job, i, (spki_range){rows.begin, i});
    }
}

/* Turns the forest into the number of each row's floating piece, or -1, and counts the pieces. */
static int32_t label_pieces(joining *job)
{
    const spki_crs *a = job->a;
    int32_t *label = job->parent, pieces = 0;
    spki_for_parts(job->space->parts, join_within_part, job);
    for (int part = 1; part < job->space->parts; part++) {
        const spki_range rows = spki_share_rows(a, part, job->space->parts);
        for (int32_t i = (int32_t)rows.begin; i < rows.end; i++)
            if (a->col[a->ptr[i]] < rows.begin)
                join_row(job, i, (spki_range){0, rows.begin});
    }
    for (int32_t i = a->rows - 1; i >= 0; i--)
        if (job->grounded[i])
            job->grounded[label[i]] = true;
    for (int32_t i = 0; i < a->rows; i++)
        label[i] = label[i] != i ? label[label[i]] : job->grounded[i] ? -1 : pieces++;
    return pieces;
}

/* Returns the number of stretches, and lists them unless `stretch` is NULL. */
static int32_t list_stretches(int32_t n, const int32_t *label, spki_stretch *stretch)
{
    int32_t count = 0;
    for (int32_t begin = 0, end = 0; begin < n; begin = end) {
        while (end < n && end - begin < LONGEST_STRETCH && label[end] == label[begin])
            end++;
        if (label[begin] >= 0 && stretch)
            stretch[count] = (spki_stretch){.begin = begin, .end = end, .piece = label[begin]};
        count += label[begin] >= 0;
    }
    return count;
}

static spk_status find_pieces(spki_null_space *space, const spki_crs *a, const double *diagonal)
{
    int32_t *label = spki_alloc(a->rows, sizeof *label + sizeof(bool));
    if (!label)
        return SPK_OUT_OF_MEMORY;
    const int32_t pieces = label_pieces(&(joining){space, a, label, (bool *)(label + a->rows)});
    space->piece = spki_alloc_zeroed(pieces, sizeof *space->piece);
    space->stretch = spki_alloc(list_stretches(a->rows, label, NULL), sizeof *space->stretch);
    if (space->piece && space->stretch) {
        space->pieces = pieces;
        space->stretches = list_stretches(a->rows, label, space->stretch);
        for (const spki_stretch *s = space->stretch; s < space->stretch + space->stretches; s++)
            space->piece[s->piece].rows += s->end - s->begin;
    }
    space->most_diagonal = 0;
    for (int32_t i = 0; i < a->rows && pieces > 0; i++)
        if (label[i] >= 0 && fabs(diagonal[i]) > space->most_diagonal)
            space->most_diagonal = fabs(diagonal[i]);
    free(label);
    return space->piece && space->stretch ? SPK_OK : SPK_OUT_OF_MEMORY;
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
                            ? find_pieces(space, a, survey->diagonal)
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
