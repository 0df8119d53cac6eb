/* True residuals b - A x, on the caller's own matrix, and the norms that a verdict rests on. */
#include "lib/iccg/iterate.h"

#include <string.h>

#include "kernels/untrapped.h"
#include "lib/core/memory.h"

/* Rows that stay in cache while each column has its turn. */
enum { BLOCK_ROWS = 256 };

enum { NORM, SCALED, ENERGY, NOISE, SQUARES };

typedef struct {
    spki_iterate *const *its;
    int count;
    const spki_problem *problem;
    bool exact;
    double *woven; /* all the x, row by row; NULL to take them one at a time */
    double sum[SPKI_MOST_SUMMED_PARTS][SPKI_MAX_COLUMNS][SQUARES];
} measuring;

/* As if in twice the precision: Ogita, Rump and Oishi's compensated dot product. */
static void subtract_product_exactly(const spki_crs *a, const spki_iterate *it, spki_range rows)
{
    for (int64_t i = rows.begin; i < rows.end; i++) {
        double sum = it->b[i], error = 0;
        for (int64_t e = a->ptr[i]; e < a->ptr[i + 1]; e++) {
            const double term = -a->val[e] * it->x[a->col[e]], next = sum + term,
                         taken = next - sum;
            error += fma(-a->val[e], it->x[a->col[e]], -term);
            error += (sum - (next - taken)) + (term - taken);
            sum = next;
        }
        it->residual_room[i] = sum + error;
    }
}

static void add_squares(const spki_iterate *it, const double *diagonal, spki_range rows,
                        double sum[SQUARES])
{
    const double unit = it->unit, scaled_unit = it->scaled_unit, *r = it->residual;
    double norm = 0, scaled = 0, energy = 0;
#pragma omp simd reduction(+ : norm, scaled, energy)
    for (int64_t i = rows.begin; i < rows.end; i++) {
        const double plain = r[i] * unit, over_diagonal = r[i] / fabs(diagonal[i]) * scaled_unit;
        norm += plain * plain;
        scaled += over_diagonal * over_diagonal;
        energy += plain * over_diagonal;
    }
    sum[NORM] += norm;
    sum[SCALED] += scaled;
    sum[ENERGY] += energy;
}

/* A residual within the rounding of b_i is nothing that x could mend. On a penalty row it would yet
 * outweigh all the others, so the recurrence is not told of it. */
static void drop_noise(const spki_iterate *it, spki_range rows)
{
    const double *b = it->b;
    double *r = it->residual_room;
#pragma omp simd
    for (int64_t i = rows.begin; i < rows.end; i++)
        r[i] = fabs(r[i]) <= DBL_EPSILON * fabs(b[i]) ? 0 : r[i];
}

static void weave_share(void *context, int part)
{
    const measuring *job = context;
    const spki_range rows = spki_share_rows(job->problem->a, part, spki_summed_parts(job->problem));
    const double *x[SPKI_MAX_COLUMNS];
    for (int c = 0; c < SPKI_MAX_COLUMNS; c++)
        x[c] = job->its[c < job->count ? c : 0]->x;
    for (int64_t i = rows.begin; i < rows.end; i++)
        for (int c = 0; c < SPKI_MAX_COLUMNS; c++)
            job->woven[i * SPKI_MAX_COLUMNS + c] = x[c][i];
}

static void subtract_products(const measuring *job, spki_range rows, double noise[])
{
    const spki_problem *problem = job->problem;
    spki_systems systems = {.count = job->count, .x = job->woven};
    for (int c = 0; c < job->count; c++) {
        const spki_iterate *it = job->its[c];
        systems.b[c] = it->b;
        systems.r[c] = it->residual_room;
        systems.unit[c] = it->unit;
        if (it->x && !job->woven)
            noise[c] += problem->kernels->residual(problem->a, rows.begin, rows.end, it->b, it->x,
                                                   it->unit, it->residual_room);
        if (it->x && job->exact)
            subtract_product_exactly(problem->a, it, rows);
    }
    if (job->woven)
        problem->kernels->residuals(problem->a, rows.begin, rows.end, &systems, noise);
}

static void measure_share(void *context, int part)
{
    measuring *job = context;
    const spki_range rows = spki_own_rows(job->problem, part, spki_summed_parts(job->problem));
    double sum[SPKI_MAX_COLUMNS][SQUARES] = {0};
    double noise[SPKI_MAX_COLUMNS] = {0};
    for (int64_t i = rows.begin; i < rows.end; i += BLOCK_ROWS) {
        const spki_range block = {i, i + BLOCK_ROWS < rows.end ? i + BLOCK_ROWS : rows.end};
        subtract_products(job, block, noise);
        for (int c = 0; c < job->count; c++) {
            add_squares(job->its[c], job->problem->survey.diagonal, block, sum[c]);
            sum[c][NOISE] = noise[c];
            if (job->its[c]->x)
                drop_noise(job->its[c], block);
        }
    }
    memcpy(job->sum[part], sum, sizeof sum);
}

void spki_iterate_residuals(spki_iterate *const its[], int count, const spki_problem *problem,
                            bool exact, double *woven, spki_residual out[])
{
    measuring job; /* large, so its sums are left unset */
    job.its = its;
    job.count = count;
    job.problem = problem;
    job.exact = exact;
    job.woven = count >= SPKI_LEAST_WOVEN && !exact ? woven : NULL;
    for (int c = 0; c < count; c++) {
        its[c]->residual = its[c]->x ? its[c]->residual_room : its[c]->b;
        job.woven = its[c]->x ? job.woven : NULL;
    }
    if (job.woven)
        spki_for_parts(spki_summed_parts(problem), weave_share, &job);
    spki_for_parts(spki_summed_parts(problem), measure_share, &job);
    double totals[SPKI_MAX_COLUMNS * SQUARES] = {0};
    for (int part = 0; part < spki_summed_parts(problem); part++)
        for (int k = 0; k < count * SQUARES; k++)
            totals[k] += job.sum[part][k / SQUARES][k % SQUARES];
    spki_fold(spki_ranks_of(problem->partition), SPKI_SUM, totals, count * SQUARES);
    for (int c = 0; c < count; c++) {
        spki_iterate *it = its[c];
        const double *total = totals + c * SQUARES;
        out[c] = (spki_residual){sqrt(total[NORM]), sqrt(total[SCALED]),
                                 DBL_EPSILON * sqrt(total[NOISE])};
        it->gain =
            sqrt(it->unit) * sqrt(it->scaled_unit) / (total[ENERGY] > 0 ? sqrt(total[ENERGY]) : 1);
        if (it->x)
            (void)spki_remove_null_part(&problem->null_space, it->residual_room);
    }
}
