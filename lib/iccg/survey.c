#include "lib/iccg/survey.h"

#include "lib/core/memory.h"
#include "lib/core/status.h"

/* What one part found. A row or entry of -1 means no fault. */
typedef struct {
    uint64_t asymmetry;
    double least_diagonal, most_diagonal, coupling, wrong_coupling;
    int64_t longest_row, coupled_rows, loose_ends, penalty_rows, negative_rows;
    int32_t bad_row;
    int64_t lower_entries, upper_entries, unmatched, bad_entry;
} findings;

typedef struct {
    const spki_row_kernels *kernels;
    const spki_crs *a;
    int base, parts;
    double *diagonal;
    findings *found;
} surveying;

static bool is_sound(const spki_crs *a, int32_t i, double magnitude, double diagonal)
{
    return isfinite(magnitude) &&
           (diagonal != 0 || (magnitude == 0 && spki_find_entry(a, i, i) >= 0));
}

static void note_row(const spki_crs *a, int32_t i, double sum, double magnitude, double *diagonal,
                     findings *f)
{
    const double own = fabs(*diagonal), size = own == 0 ? *diagonal = 1 : own, inverse = 1 / size;
    f->least_diagonal = size < f->least_diagonal ? size : f->least_diagonal;
    f->most_diagonal = size > f->most_diagonal ? size : f->most_diagonal;
    const int64_t length = a->ptr[i + 1] - a->ptr[i];
    f->longest_row = length > f->longest_row ? length : f->longest_row;
    f->coupled_rows += magnitude > own;
    f->negative_rows += *diagonal < 0;
    f->penalty_rows += magnitude < 1.0001 * own;
    f->coupling += (magnitude - own) * inverse;
    f->wrong_coupling += (0.5 * magnitude + copysign(0.5, *diagonal) * sum - own) * inverse;
    f->loose_ends += !spki_touches_later_row(a, i) && spki_is_balanced(sum, magnitude, length);
}

static void survey_rows(void *context, int part)
{
    enum { BLOCK_ROWS = 128 };
    const surveying *job = context;
    const spki_crs a = *job->a;
    const spki_range rows = spki_share_rows(&a, part, job->parts);
    findings f = {.least_diagonal = INFINITY, .bad_row = -1, .bad_entry = -1};
    for (int64_t first = rows.begin; first < rows.end && f.bad_row < 0; first += BLOCK_ROWS) {
        const int64_t count = rows.end - first < BLOCK_ROWS ? rows.end - first : BLOCK_ROWS;
        double sum[BLOCK_ROWS], magnitude[BLOCK_ROWS], *diagonal = job->diagonal + first;
        f.asymmetry += job->kernels->total(&a, first, first + count,
                                           (spki_row_totals){sum, magnitude, diagonal});
        for (int64_t k = 0; k < count && f.bad_row < 0; k++) {
            const int32_t i = (int32_t)(first + k);
            if (is_sound(&a, i, magnitude[k], diagonal[k]))
                note_row(&a, i, sum[k], magnitude[k], &diagonal[k], &f);
            else
                f.bad_row = i;
        }
    }
    job->found[part] = f;
}

static spk_status explain_row(const spki_crs *a, int32_t i, int base)
{
    double magnitude = 0;
    for (int64_t e = a->ptr[i]; e < a->ptr[i + 1]; e++) {
        if (!isfinite(a->val[e]))
            return SPKI_FAIL(
                SPK_NOT_FINITE,
                "the matrix is not finite: row %d, column %d holds %g; check its assembly",
                i + base, a->col[e] + base, a->val[e]);
        magnitude += fabs(a->val[e]);
    }
    if (spki_find_entry(a, i, i) < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "row %d has no diagonal entry; every row needs one (rows and columns "
                         "are counted from %d here)",
                         i + base, base);
    if (!isfinite(magnitude))
        return SPKI_FAIL(SPK_NOT_FINITE,
                         "the entries of row %d overflow when added; scale the matrix", i + base);
    return SPKI_FAIL(
        SPK_NOT_POSITIVE_DEFINITE,
        "the matrix is not positive definite: row %d has a zero on the diagonal, as in "
        "a saddle-point system; use MINRES or a direct solver",
        i + base);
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
    const spki_range rows = spki_share_rows(a, part, job->parts);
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

static spk_status explain_asymmetry(const spki_crs *a, int32_t i, int64_t e, int base)
{
    const int32_t j = a->col[e];
    const char *cause =
        is_diagonal_row(a, i) || is_diagonal_row(a, j)
            ? "a boundary value seems to be imposed on the row alone: clear its column too, moving "
              "those terms to b"
            : "look for convection terms, rows scaled on their own, or a wrong index base; a "
              "matrix "
              "that is truly unsymmetric needs GMRES or BiCGSTAB";
    return SPKI_FAIL(SPK_NOT_SYMMETRIC,
                     "the matrix is not symmetric: entry (%d, %d) is %.9g but entry (%d, %d) is "
                     "%.9g; %s",
                     i + base, j + base, a->val[e], j + base, i + base,
                     a->val[spki_find_entry(a, j, i)], cause);
}

static spk_status check_symmetry(surveying *job, bool *needs_completing)
{
    spki_for_parts(job->parts, compare_triangles, job);
    int64_t surplus = 0, unmatched = 0;
    for (const findings *f = job->found; f < job->found + job->parts; f++) {
        surplus += f->upper_entries - f->lower_entries;
        unmatched += f->unmatched;
    }
    *needs_completing = surplus != 0 || unmatched != 0;
    for (const findings *f = job->found; f < job->found + job->parts && !*needs_completing; f++)
        if (f->bad_row >= 0)
            return explain_asymmetry(job->a, f->bad_row, f->bad_entry, job->base);
    return SPK_OK;
}

/* Pieces of either sign are solved together, each as it stands, so long as no edge joins them. */
static spk_status check_signs(const surveying *job)
{
    const spki_crs *a = job->a;
    for (int32_t i = 0; i < a->rows; i++)
        for (int64_t e = a->ptr[i]; e < a->ptr[i + 1]; e++)
            if (a->val[e] != 0 && (job->diagonal[i] < 0) != (job->diagonal[a->col[e]] < 0))
                return SPKI_FAIL(SPK_NOT_POSITIVE_DEFINITE,
                                 "the matrix is not positive definite: rows %d and %d are coupled "
                                 "but their diagonals are %g and %g; use MINRES or a direct solver",
                                 i + job->base, a->col[e] + job->base, job->diagonal[i],
                                 job->diagonal[a->col[e]]);
    return SPK_OK;
}

static int32_t sample_bandwidth(const spki_crs *a)
{
    int32_t widest = 0;
    for (int k = 0; k < 8 && a->rows > 0; k++) {
        const int32_t i = k == 0 ? 0 : spki_golden_sample(k, a->rows);
        if (a->ptr[i + 1] > a->ptr[i] && a->col[a->ptr[i + 1] - 1] - i > widest)
            widest = a->col[a->ptr[i + 1] - 1] - i;
    }
    return widest;
}

static spk_status conclude(surveying *job, spki_survey *survey, bool *needs_completing)
{
    const int32_t n = job->a->rows;
    *survey = (spki_survey){.diagonal = job->diagonal, .least_diagonal = INFINITY};
    survey->bandwidth = sample_bandwidth(job->a);
    survey->is_stencil = spki_is_stencil(job->a);
    uint64_t asymmetry = 0;
    int64_t negative_rows = 0, coupled_rows = 0;
    for (const findings *f = job->found; f < job->found + job->parts; f++) {
        if (f->bad_row >= 0)
            return explain_row(job->a, f->bad_row, job->base);
        asymmetry += f->asymmetry;
        negative_rows += f->negative_rows;
        survey->least_diagonal = fmin(survey->least_diagonal, f->least_diagonal);
        survey->most_diagonal = fmax(survey->most_diagonal, f->most_diagonal);
        survey->coupling += f->coupling;
        survey->wrong_coupling += f->wrong_coupling;
        survey->penalty_rows += f->penalty_rows;
        survey->loose_ends += f->loose_ends;
        coupled_rows += f->coupled_rows;
        if (f->longest_row > survey->longest_row)
            survey->longest_row = (int32_t)f->longest_row;
    }
    survey->coupling /= fmax(1, (double)coupled_rows);
    survey->wrong_coupling /= fmax(1, (double)coupled_rows);
    /* The hash spares most matrices a search for every entry's mirror image. */
    const spk_status status = asymmetry != 0 ? check_symmetry(job, needs_completing) : SPK_OK;
    if (status != SPK_OK || *needs_completing || negative_rows == 0 || negative_rows == n)
        return status;
    return check_signs(job);
}

spk_status spki_survey_matrix(const spki_row_kernels *kernels, const spki_crs *a, int base,
                              int parts, spki_survey *survey, bool *needs_completing)
{
    surveying job = {
        kernels, a, base, parts, survey->diagonal, spki_alloc(parts, sizeof(findings))};
    *needs_completing = false;
    if (!job.found)
        return SPK_OUT_OF_MEMORY;
    spki_for_parts(parts, survey_rows, &job);
    const spk_status status = conclude(&job, survey, needs_completing);
    free(job.found);
    return status;
}
