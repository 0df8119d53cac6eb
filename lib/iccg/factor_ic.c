/* Incomplete Cholesky on a fixed pattern (Meijerink and van der Vorst):
 *
 *     f_ij = a_ij - sum over k before i and j of f_ik f_kj / d_k,     d_i = f_ii
 *
 * Each row is computed whole, both triangles, from finished earlier rows alone. So rows run in
 * parallel on the schedule and nothing is transposed.
 */
#include "lib/core/memory.h"
#include "lib/iccg/factor.h"

typedef struct {
    spki_attempt *attempt;
    int64_t widest[SPKI_MAX_PARTS]; /* the span of a row's columns */
} analysis;

/* Copies the pattern with each row in the order of elimination. The values' room holds the keys. */
static void sort_rows(void *context, int part)
{
    analysis *job = context;
    const spki_crs *a = job->attempt->problem->a;
    const spki_schedule *s = job->attempt->schedule;
    spki_factor *f = job->attempt->factor;
    const spki_range rows = spki_share_rows(a, part, s->parts);
    int64_t widest = 0;
    for (int64_t i = rows.begin; i < rows.end; i++) {
        const int64_t begin = a->ptr[i], end = f->own.ptr[i + 1] = a->ptr[i + 1];
        uint64_t *key = (uint64_t *)f->own.val;
        for (int64_t e = begin; e < end; e++)
            key[e] = (uint64_t)s->rank[a->col[e]] << 32 | (uint32_t)a->col[e];
        spki_sort_keys(key + begin, end - begin);
        for (int64_t e = begin; e < end; e++) {
            f->own.col[e] = (int32_t)(uint32_t)key[e];
            if (f->own.col[e] == i)
                f->first_later[i] = e + 1;
        }
        if (a->col[end - 1] - a->col[begin] > widest)
            widest = a->col[end - 1] - a->col[begin];
    }
    job->widest[part] = widest;
}

static spk_status analyse(spki_attempt *attempt)
{
    const spki_crs *a = attempt->problem->a;
    const int parts = attempt->schedule->parts;
    spki_factor *f = attempt->factor;
    f->own = (spki_crs){.rows = a->rows, .cols = a->cols};
    f->own.ptr = spki_alloc(a->rows + 1, sizeof *f->own.ptr);
    f->own.col = spki_alloc(spki_entries(a), sizeof *f->own.col);
    f->own.val = spki_alloc(spki_entries(a), sizeof *f->own.val);
    f->first_later = spki_alloc(a->rows, sizeof *f->first_later);
    if (!f->own.ptr || !f->own.col || !f->own.val || !f->first_later)
        return SPK_OUT_OF_MEMORY;
    f->own.ptr[0] = 0;
    f->entries = &f->own;
    analysis job = {.attempt = attempt};
    spki_for_parts(parts, sort_rows, &job);
    for (int part = 0; part < parts; part++)
        if (job.widest[part] + 16 > f->work_per_part)
            f->work_per_part = job.widest[part] + 16;
    f->work = spki_alloc_zeroed(parts * f->work_per_part, sizeof *f->work);
    return f->work ? SPK_OK : SPK_OUT_OF_MEMORY;
}

/* The row being computed, spread out by column. Fill lands on elements that nobody reads, or past
 * the span on one spare element, so dropping it takes no test. */
typedef struct {
    double *value;
    int32_t first;
    uint32_t span;
} spread_row;

static double *element(spread_row row, int32_t col)
{
    const uint32_t at = (uint32_t)(col - row.first);
    return &row.value[at < row.span ? at : row.span];
}

/* The entry of row k's later part in a given column, by bisection on rank; zero if there is none.
 */
static double later_entry(const spki_factor *f, const int32_t *rank, int32_t k, int32_t col)
{
    int64_t low = f->first_later[k], high = f->own.ptr[k + 1];
    while (high - low > 1) {
        const int64_t middle = low + (high - low) / 2;
        if (rank[f->own.col[middle]] <= rank[col])
            low = middle;
        else
            high = middle;
    }
    return f->own.col[low] == col ? f->own.val[low] : 0;
}

static void eliminate_row(spki_attempt *attempt, int32_t i, double *work)
{
    const spki_crs *a = attempt->problem->a;
    const spki_factor *f = attempt->factor;
    const spki_crs own = f->own;
    const int64_t begin = own.ptr[i], end = own.ptr[i + 1], diagonal_at = f->first_later[i] - 1;
    const int32_t first = a->col[a->ptr[i]];
    const spread_row row = {work, first, (uint32_t)(a->col[a->ptr[i + 1] - 1] - first + 1)};
    for (int64_t e = a->ptr[i]; e < a->ptr[i + 1]; e++)
        *element(row, a->col[e]) = a->val[e];
    const double diagonal = attempt->problem->survey.diagonal[i];
    *element(row, i) = (1 + attempt->shift) * diagonal;

    for (int64_t e = begin; e < diagonal_at; e++) {
        const int32_t k = own.col[e];
        /* Each factor takes half of 1 / d_k, so that (i, j) and (j, i) round alike. */
        const double half = fabs(f->scale[k]), multiplier = *element(row, k) * f->scale[k];
        const int64_t later = f->first_later[k], last = own.ptr[k + 1];
        if (last - later <= 16 * (end - e)) {
            for (int64_t g = later; g < last; g++)
                *element(row, own.col[g]) -= multiplier * (own.val[g] * half);
        } else { /* walking a hub's row for each of its neighbours would take quadratic time */
            for (int64_t g = e + 1; g < end; g++)
                *element(row, own.col[g]) -=
                    multiplier * (later_entry(f, attempt->schedule->rank, k, own.col[g]) * half);
        }
    }
    for (int64_t e = begin; e < end; e++)
        own.val[e] = *element(row, own.col[e]);
    const double sign = copysign(1, diagonal);
    f->scale[i] = sign / sqrt(spki_accept_pivot(attempt, sign * own.val[diagonal_at],
                                                fabs(diagonal), diagonal_at + 1 < end));
}

static void eliminate(void *context, int part, spki_range ranks)
{
    spki_attempt *attempt = context;
    double *work = attempt->factor->work + part * attempt->factor->work_per_part;
    for (int64_t k = ranks.begin; k < ranks.end; k++) {
        if (atomic_load_explicit(&attempt->broke_down, memory_order_relaxed))
            return;
        eliminate_row(attempt, attempt->schedule->order[k], work);
    }
}

const spki_factor_method spki_factor_ic0 = {
    .name = "ic0", .analyse = analyse, .eliminate = eliminate};

typedef struct {
    const spki_crs *graph;
    int parts;
    atomic_bool found;
} triangle_search;

/* Whether entries [begin, end) of one row share a column with row j, searching the longer list. */
static bool share_a_column(const spki_crs *g, int32_t i, int64_t begin, int32_t j)
{
    const int64_t end = g->ptr[i + 1];
    if (end - begin <= g->ptr[j + 1] - g->ptr[j]) {
        for (int64_t e = begin; e < end; e++)
            if (spki_find_entry(g, j, g->col[e]) >= 0)
                return true;
        return false;
    }
    for (int64_t e = g->ptr[j + 1] - 1; g->col[e] > j; e--)
        if (spki_find_entry(g, i, g->col[e]) >= 0)
            return true;
    return false;
}

static void search_rows(void *context, int part)
{
    triangle_search *job = context;
    const spki_crs *g = job->graph;
    const spki_range rows = spki_share_rows(g, part, job->parts);
    for (int32_t i = (int32_t)rows.begin; i < rows.end && !job->found; i++)
        for (int64_t e = g->ptr[i + 1] - 1; g->col[e] > i; e--)
            if (share_a_column(g, i, e + 1, g->col[e]))
                job->found = true;
}

bool spki_has_triangle(const spki_crs *graph, int parts)
{
    triangle_search job = {.graph = graph, .parts = parts};
    spki_for_parts(parts, search_rows, &job);
    return job.found;
}
