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
    int32_t reach[SPKI_MAX_PARTS];
} analysis;

/* Puts each row in the order of elimination. The values' room holds the keys. */
static void sort_rows(void *context, int part)
{
    analysis *job = context;
    const spki_schedule *s = job->attempt->schedule;
    const spki_factor *f = job->attempt->factor;
    const spki_crs own = f->own;
    const spki_range rows = spki_share_rows(&own, part, s->parts);
    uint64_t *key = (uint64_t *)own.val;
    int32_t reach = 0;
    for (int32_t i = (int32_t)rows.begin; i < rows.end; i++) {
        const int64_t begin = own.ptr[i], end = own.ptr[i + 1];
        const bool reversed = s->rank[own.col[begin]] > s->rank[own.col[end - 1]];
        for (int64_t e = begin; e < end; e++) {
            const int32_t j = own.col[e];
            key[reversed ? begin + end - 1 - e : e] = (uint64_t)s->rank[j] << 32 | (uint32_t)j;
            reach = j - i > reach ? j - i : reach;
        }
        spki_sort_keys(key + begin, end - begin);
        for (int64_t e = begin; e < end; e++) {
            own.col[e] = (int32_t)(uint32_t)key[e];
            if (own.col[e] == i)
                f->first_later[i] = e + 1;
        }
    }
    job->reach[part] = reach;
}

spk_status spki_ic_analyse(spki_attempt *attempt)
{
    const int64_t n = attempt->schedule->n;
    const int parts = attempt->schedule->parts;
    spki_factor *f = attempt->factor;
    f->first_later = spki_alloc(n, sizeof *f->first_later);
    if (!f->first_later)
        return SPK_OUT_OF_MEMORY;
    analysis job = {.attempt = attempt};
    spki_for_parts(parts, sort_rows, &job);
    for (int part = 0; part < parts; part++)
        f->reach = job.reach[part] > f->reach ? job.reach[part] : f->reach;
    f->work_per_part = (4 * f->reach < n ? 4 * f->reach : n) + 16;
    f->work = spki_alloc_zeroed(parts * f->work_per_part, sizeof *f->work);
    return f->work ? SPK_OK : SPK_OUT_OF_MEMORY;
}

static spk_status analyse_without_fill(spki_attempt *attempt)
{
    const spk_status status = spki_copy_pattern(attempt);
    return status == SPK_OK ? spki_ic_analyse(attempt) : status;
}

/* The entry of row k's later part in a given column, by bisection on rank; zero if there is
 * none. */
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

/* The row is spread out in `work`, over every column within two steps of it. Fill lands on elements
 * that nobody reads, so dropping it takes no test. */
static void eliminate_row(spki_attempt *attempt, int32_t i, double *work)
{
    const spki_crs *a = attempt->problem->a;
    const spki_factor *f = attempt->factor;
    const spki_crs own = f->own;
    const int64_t begin = own.ptr[i], end = own.ptr[i + 1], diagonal_at = f->first_later[i] - 1;
    const int64_t first = i > 2 * f->reach ? i - 2 * f->reach : 0;
    for (int64_t e = begin; e < end && end - begin > a->ptr[i + 1] - a->ptr[i]; e++)
        work[own.col[e] - first] = 0;
    for (int64_t e = a->ptr[i]; e < a->ptr[i + 1]; e++)
        work[a->col[e] - first] = a->val[e];
    const double diagonal = attempt->problem->survey.diagonal[i];
    work[i - first] = (1 + attempt->shift) * diagonal;

    for (int64_t e = begin; e < diagonal_at; e++) {
        const int32_t k = own.col[e];
        /* Each factor takes half of 1 / d_k, so that (i, j) and (j, i) round alike. */
        const double half = fabs(f->scale[k]), multiplier = work[k - first] * f->scale[k];
        const int64_t later = f->first_later[k], last = own.ptr[k + 1];
        if (last - later <= 16 * (end - e)) {
            for (int64_t g = later; g < last; g++)
                work[own.col[g] - first] -= multiplier * (own.val[g] * half);
        } else { /* walking a hub's row for each of its neighbours would take quadratic time */
            for (int64_t g = e + 1; g < end; g++)
                work[own.col[g] - first] -=
                    multiplier * (later_entry(f, attempt->schedule->rank, k, own.col[g]) * half);
        }
    }
    for (int64_t e = begin; e < end; e++)
        own.val[e] = work[own.col[e] - first];
    const double sign = copysign(1, diagonal);
    f->scale[i] = sign / sqrt(spki_accept_pivot(attempt, sign * own.val[diagonal_at],
                                                fabs(diagonal), diagonal_at + 1 < end));
}

void spki_ic_eliminate(void *context, int part, spki_range ranks)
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
    .name = "ic0", .analyse = analyse_without_fill, .eliminate = spki_ic_eliminate};

typedef struct {
    const spki_crs *graph;
    int parts;
    atomic_bool found;
} triangle_search;

/* Whether rows i and j share a column after j, given that j is at `at` in row i. */
static inline bool share_a_column(const spki_crs *g, int32_t i, int64_t at, int32_t j)
{
    enum { MOST_STEPS = 16 };
    int64_t e = g->ptr[i + 1] - 1, f = g->ptr[j + 1] - 1;
    for (int step = 0; step < MOST_STEPS && e > at && g->col[e] != g->col[f]; step++) {
        if (g->col[e] > g->col[f])
            e--;
        else
            f--;
    }
    /* To merge all of a hub's row for each of its neighbours would take quadratic time. */
    if (e - at <= f - g->ptr[j]) {
        for (; e > at; e--)
            if (spki_find_entry(g, j, g->col[e]) >= 0)
                return true;
        return false;
    }
    for (; g->col[f] > j; f--)
        if (spki_find_entry(g, i, g->col[f]) >= 0)
            return true;
    return false;
}

static void search_rows(void *context, int part)
{
    triangle_search *job = context;
    const spki_crs *g = job->graph;
    const spki_range rows = spki_share_rows(g, part, job->parts);
    for (int32_t i = (int32_t)rows.begin; i < rows.end && !job->found; i++)
        for (int64_t e = g->ptr[i + 1] - 2; e >= g->ptr[i] && g->col[e] > i; e--)
            if (share_a_column(g, i, e, g->col[e]))
                job->found = true;
}

bool spki_has_triangle(const spki_crs *graph, int parts)
{
    triangle_search job = {.graph = graph, .parts = parts};
    spki_for_parts(parts, search_rows, &job);
    return job.found;
}
