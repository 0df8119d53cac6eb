#include "lib/iccg/survey.h"

#include <inttypes.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"

/* What one part found. A row or entry of -1 means no fault. */
typedef struct {
    spki_row_figures figures;
    int32_t bad_row;
    int64_t lower_entries, upper_entries, unmatched, bad_entry;
} findings;

typedef struct {
    const spki_row_kernels *kernels;
    const spki_crs *a;
    const spki_partition *partition;
    spki_range own;
    int base, parts;
    double *diagonal;
    findings *found;
} surveying;

/* The caller's number for a row. */
static int64_t name_of(const surveying *job, int64_t i)
{
    return spki_callers_row(job->partition, i) + job->base;
}

static void survey_rows(void *context, int part)
{
    const surveying *job = context;
    const spki_range rows = spki_share_own_rows(job->a, job->partition, part, job->parts);
    double *diagonal = job->diagonal;
    findings f = {.figures = job->kernels->survey(job->a, rows.begin, rows.end, diagonal),
                  .bad_row = -1,
                  .bad_entry = -1};
    const bool any_is_odd = f.figures.sum[SPKI_ODD_ROWS] > 0;
    for (int32_t i = (int32_t)rows.begin; any_is_odd && i < rows.end && f.bad_row < 0; i++) {
        if (isnan(diagonal[i]) || (diagonal[i] == 0 && spki_find_entry(job->a, i, i) < 0))
            f.bad_row = i;
        else if (diagonal[i] == 0)
            diagonal[i] = 1;
    }
    job->found[part] = f;
}

/* Ghosts' rows hold the mirror images of the own rows' entries in their columns. */
static uint64_t hash_ghosts(const surveying *job, int64_t begin, int64_t end)
{
    return begin < end ? job->kernels->survey(job->a, begin, end, job->diagonal).asymmetry : 0;
}

static spk_status explain_row(const surveying *job, int32_t i)
{
    const spki_crs *a = job->a;
    const int64_t row = name_of(job, i);
    double magnitude = 0;
    for (int64_t e = a->ptr[i]; e < a->ptr[i + 1]; e++) {
        if (!isfinite(a->val[e]))
            return SPKI_FAIL(SPK_NOT_FINITE,
                             "the matrix is not finite: row %" PRId64 ", column %" PRId64
                             " holds %g; check its assembly",
                             row, name_of(job, a->col[e]), a->val[e]);
        magnitude += fabs(a->val[e]);
    }
    if (spki_find_entry(a, i, i) < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "row %" PRId64 " has no diagonal entry; every row needs one (rows and "
                         "columns are counted from %d here)",
                         row, job->base);
    if (!isfinite(magnitude))
        return SPKI_FAIL(SPK_NOT_FINITE,
                         "the entries of row %" PRId64 " overflow when added; scale the matrix",
                         row);
    return SPKI_FAIL(SPK_NOT_POSITIVE_DEFINITE,
                     "the matrix is not positive definite: row %" PRId64 " has a zero on the "
                     "diagonal, as in a saddle-point system; use MINRES or a direct solver",
                     row);
}

static spk_status check_rows(surveying *job)
{
    spki_for_parts(job->parts, survey_rows, job);
    for (const findings *f = job->found; f < job->found + job->parts; f++)
        if (f->bad_row >= 0)
            return explain_row(job, f->bad_row);
    return SPK_OK;
}

/* Rounding may have happened in single precision, or in sums as large as the diagonal. */
static bool differ(const surveying *job, int64_t i, int64_t j, double upper, double lower)
{
    const double left = fabs(job->diagonal[i]), right = fabs(job->diagonal[j]);
    return fabs(upper - lower) > (double)FLT_EPSILON * (fabs(upper) + fabs(lower)) +
                                     4096 * DBL_EPSILON * (left < right ? left : right);
}

static void compare_triangles(void *context, int part)
{
    const surveying *job = context;
    const spki_crs *a = job->a;
    const spki_range rows = spki_share_own_rows(a, job->partition, part, job->parts);
    findings f = job->found[part];
    for (int32_t i = (int32_t)rows.begin; i < rows.end && f.unmatched == 0; i++) {
        int64_t e = a->ptr[i + 1] - 1;
        for (; a->col[e] > i; e--) {
            const int32_t j = a->col[e];
            const int64_t mirror = spki_find_entry(a, j, i);
            f.unmatched += mirror < 0;
            if (mirror >= 0 && f.bad_row < 0 && differ(job, i, j, a->val[e], a->val[mirror])) {
                f.bad_row = i;
                f.bad_entry = e;
            }
        }
        f.upper_entries += a->ptr[i + 1] - 1 - e;
        f.lower_entries += e - a->ptr[i];
    }
    job->found[part] = f;
}

static bool is_diagonal_row(const spki_crs *a, int32_t i)
{
    for (int64_t e = a->ptr[i]; e < a->ptr[i + 1]; e++)
        if (a->col[e] != i && a->val[e] != 0)
            return false;
    return true;
}

static spk_status explain_asymmetry(const surveying *job, int32_t i, int64_t e)
{
    const spki_crs *a = job->a;
    const int32_t j = a->col[e];
    const int64_t row = name_of(job, i), column = name_of(job, j);
    const char *cause =
        is_diagonal_row(a, i) || is_diagonal_row(a, j)
            ? "a boundary value seems to be imposed on the row alone: clear its column too, moving "
              "those terms to b"
            : "look for convection terms, rows scaled on their own, or a wrong index base; a "
              "matrix that is truly unsymmetric needs GMRES or BiCGSTAB";
    const double value = a->val[e], mirror = a->val[spki_find_entry(a, j, i)];
    const char *other_cause =
        value == 0 || mirror == 0
            ? ". If you meant to give one triangle, some entries have strayed into the other"
            : "";
    return SPKI_FAIL(SPK_NOT_SYMMETRIC,
                     "the matrix is not symmetric: entry (%" PRId64 ", %" PRId64 ") is %.9g but "
                     "entry (%" PRId64 ", %" PRId64 ") is %.9g; %s%s",
                     row, column, value, column, row, mirror, cause, other_cause);
}

static spk_status check_symmetry(surveying *job, bool *needs_completing)
{
    const spki_ranks *ranks = spki_ranks_of(job->partition);
    spki_for_parts(job->parts, compare_triangles, job);
    double surplus_and_unmatched[2] = {0};
    for (const findings *f = job->found; f < job->found + job->parts; f++) {
        surplus_and_unmatched[0] += (double)(f->upper_entries - f->lower_entries);
        surplus_and_unmatched[1] += (double)f->unmatched;
    }
    spki_fold(ranks, SPKI_SUM, surplus_and_unmatched, 2);
    *needs_completing = surplus_and_unmatched[0] != 0 || surplus_and_unmatched[1] != 0;
    if (*needs_completing)
        return SPK_OK;
    spk_status status = SPK_OK;
    for (const findings *f = job->found; f < job->found + job->parts && status == SPK_OK; f++)
        if (f->bad_row >= 0)
            status = explain_asymmetry(job, f->bad_row, f->bad_entry);
    return spki_agree(ranks, status);
}

/* Pieces of either sign are solved together, each as it stands, so long as no edge joins them. */
static spk_status check_signs(const surveying *job)
{
    const spki_crs *a = job->a;
    for (int64_t i = job->own.begin; i < job->own.end; i++)
        for (int64_t e = a->ptr[i]; e < a->ptr[i + 1]; e++)
            if (a->val[e] != 0 && (job->diagonal[i] < 0) != (job->diagonal[a->col[e]] < 0))
                return SPKI_FAIL(SPK_NOT_POSITIVE_DEFINITE,
                                 "the matrix is not positive definite: rows %" PRId64
                                 " and %" PRId64
                                 " are coupled but their diagonals are %g and %g; use MINRES or a "
                                 "direct solver",
                                 name_of(job, i), name_of(job, a->col[e]), job->diagonal[i],
                                 job->diagonal[a->col[e]]);
    return SPK_OK;
}

static int64_t sample_bandwidth(const spki_crs *a, spki_range rows)
{
    const int32_t count = (int32_t)(rows.end - rows.begin);
    int64_t widest = 0;
    for (int k = 0; k < 8 && count > 0; k++) {
        const int64_t i = rows.begin + (k == 0 ? 0 : spki_golden_sample(k, count));
        if (a->ptr[i + 1] > a->ptr[i] && a->col[a->ptr[i + 1] - 1] - i > widest)
            widest = a->col[a->ptr[i + 1] - 1] - i;
    }
    return widest;
}

/* The figures of all parts and ranks: the rows' own, and these. */
enum { ROWS = SPKI_ROW_SUMS, STENCIL_ROWS, SUMS };
enum { BANDWIDTH = SPKI_ROW_PEAKS, HASH_DIFFERS, PEAKS };

typedef struct {
    double sum[SUMS], peak[PEAKS];
} totals;

static totals add_up(const surveying *job)
{
    totals t = {.sum[ROWS] = (double)(job->own.end - job->own.begin),
                .peak = {[SPKI_MINUS_LEAST_DIAGONAL] = -INFINITY,
                         [BANDWIDTH] = (double)sample_bandwidth(job->a, job->own)}};
    t.sum[STENCIL_ROWS] = spki_is_stencil(job->a) ? t.sum[ROWS] : 0;
    uint64_t asymmetry =
        hash_ghosts(job, 0, job->own.begin) + hash_ghosts(job, job->own.end, job->a->rows);
    for (const findings *f = job->found; f < job->found + job->parts; f++) {
        asymmetry += f->figures.asymmetry;
        for (int k = 0; k < SPKI_ROW_SUMS; k++)
            t.sum[k] += f->figures.sum[k];
        for (int k = 0; k < SPKI_ROW_PEAKS; k++)
            t.peak[k] = fmax(t.peak[k], f->figures.peak[k]);
    }
    t.peak[HASH_DIFFERS] = asymmetry != 0;
    spki_fold(spki_ranks_of(job->partition), SPKI_SUM, t.sum, SUMS);
    spki_fold(spki_ranks_of(job->partition), SPKI_MOST, t.peak, PEAKS);
    return t;
}

static void fill_ghosts(const surveying *job)
{
    if (job->own.begin == job->own.end)
        for (int32_t i = 0; i < job->a->rows; i++)
            job->diagonal[i] = 1; /* for the ghost that belongs to nobody */
    spki_update_ghosts(job->partition, job->diagonal, sizeof *job->diagonal);
}

static spk_status conclude(surveying *job, spki_survey *survey, bool *needs_completing)
{
    const totals t = add_up(job);
    const double coupled_rows = fmax(1, t.sum[SPKI_COUPLED_ROWS]);
    *survey = (spki_survey){.diagonal = job->diagonal,
                            .least_diagonal = -t.peak[SPKI_MINUS_LEAST_DIAGONAL],
                            .most_diagonal = t.peak[SPKI_MOST_DIAGONAL],
                            .coupling = t.sum[SPKI_COUPLING] / coupled_rows,
                            .wrong_coupling = t.sum[SPKI_WRONG_COUPLING] / coupled_rows,
                            .penalty_rows = (int64_t)t.sum[SPKI_PENALTY_ROWS],
                            .longest_row = (int32_t)t.peak[SPKI_LONGEST_ROW],
                            .bandwidth = (int32_t)t.peak[BANDWIDTH],
                            .is_stencil = 2 * t.sum[STENCIL_ROWS] > t.sum[ROWS],
                            .grounded_rows = (int64_t)t.sum[SPKI_GROUNDED_ROWS],
                            .loose_starts = (int64_t)t.sum[SPKI_LOOSE_STARTS],
                            .loose_ends = (int64_t)t.sum[SPKI_LOOSE_ENDS]};
    fill_ghosts(job);
    /* The hash spares most matrices a search for every entry's mirror image. */
    const spk_status status =
        t.peak[HASH_DIFFERS] != 0 ? check_symmetry(job, needs_completing) : SPK_OK;
    const bool one_sign =
        t.sum[SPKI_NEGATIVE_ROWS] == 0 || t.sum[SPKI_NEGATIVE_ROWS] == t.sum[ROWS];
    if (status != SPK_OK || *needs_completing || one_sign)
        return status;
    return spki_agree(spki_ranks_of(job->partition), check_signs(job));
}

spk_status spki_survey_matrix(const spki_row_kernels *kernels, const spki_crs *a,
                              const spki_partition *partition, int base, int parts,
                              spki_survey *survey, bool *needs_completing)
{
    surveying job = {kernels, a,     partition,        spki_own_among(partition, a->rows),
                     base,    parts, survey->diagonal, spki_alloc(parts, sizeof(findings))};
    *needs_completing = false;
    spk_status status =
        spki_agree(spki_ranks_of(partition), job.found ? check_rows(&job) : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK)
        status = conclude(&job, survey, needs_completing);
    free(job.found);
    return status;
}
