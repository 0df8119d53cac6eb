#include "lib/iccg/iterate.h"

#include <string.h>

#include "kernels/untrapped.h"
#include "lib/core/memory.h"

/* Rows that stay in cache while each column has its turn; and a cap on the parts, for the stack. */
enum { BLOCK_ROWS = 256, MOST_PARTS = 128 };

static int parts_of(const spki_problem *problem)
{
    return problem->parts < MOST_PARTS ? problem->parts : MOST_PARTS;
}

spk_status spki_iterate_allocate(spki_iterate *it, int32_t n)
{
    /* Room that a solve does not need is never touched, and costs nothing. */
    double *room = spki_alloc(4 * (int64_t)n, sizeof *room);
    if (!room)
        return SPK_OUT_OF_MEMORY;
    *it = (spki_iterate){.x_room = {room, room + 2 * (int64_t)n},
                         .residual_room = room + n,
                         .b_room = room + 3 * (int64_t)n};
    return SPK_OK;
}

void spki_iterate_free(spki_iterate *it)
{
    free(it->x_room[0]);
    *it = (spki_iterate){0};
}

typedef struct {
    const spki_problem *problem;
    const double *from;
    double *to;
    int64_t from_first, to_first; /* the row of each array's first element */
} copying;

static void copy_share(void *context, int part)
{
    const copying *job = context;
    const spki_range rows = spki_own_rows(job->problem, part, job->problem->parts);
    const size_t bytes = (size_t)(rows.end - rows.begin) * sizeof *job->to;
    if (bytes == 0)
        return;
    double *to = job->to + (rows.begin - job->to_first);
    if (job->from)
        memcpy(to, job->from + (rows.begin - job->from_first), bytes);
    else
        memset(to, 0, bytes);
}

static double *copy(const spki_problem *problem, const double *from, double *to)
{
    if (from != to)
        spki_for_parts(problem->parts, copy_share, &(copying){problem, from, to, 0, 0});
    return to;
}

double *spki_import_rows(const spki_problem *problem, const double *callers, double *local)
{
    copying job = {problem, callers, local, spki_own_range(problem).begin, 0};
    if (callers != local)
        spki_for_parts(problem->parts, copy_share, &job);
    return local;
}

void spki_export_rows(const spki_problem *problem, const double *local, double *callers)
{
    copying job = {problem, local, NULL, 0, spki_own_range(problem).begin};
    job.to = callers;
    if (callers != local)
        spki_for_parts(problem->parts, copy_share, &job);
}

void spki_iterate_finish(const spki_iterate *it, const spki_problem *problem, double *x)
{
    spki_export_rows(problem, it->kept, x);
}

void spki_iterate_move(spki_iterate *it, const spki_problem *problem, double *spare)
{
    (void)spki_remove_null_part(&problem->null_space, spare);
    spki_update_ghosts(problem->partition, spare, sizeof *spare);
    it->x = spare;
}

double *spki_iterate_make_writable(spki_iterate *it, const spki_problem *problem)
{
    it->residual = copy(problem, it->residual, it->residual_room);
    return copy(problem, it->x, spki_iterate_spare(it));
}

/* ---- True residuals ---- */

enum { NORM, SCALED, ENERGY, NOISE, SQUARES };

typedef struct {
    spki_iterate *const *its;
    int count;
    const spki_problem *problem;
    bool exact;
    double *woven; /* all the x, row by row; NULL to take them one at a time */
    double sum[MOST_PARTS][SPKI_MAX_COLUMNS][SQUARES];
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
    const spki_range rows = spki_share_rows(job->problem->a, part, parts_of(job->problem));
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
    const spki_range rows = spki_own_rows(job->problem, part, parts_of(job->problem));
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
        spki_for_parts(parts_of(problem), weave_share, &job);
    spki_for_parts(parts_of(problem), measure_share, &job);
    double totals[SPKI_MAX_COLUMNS * SQUARES] = {0};
    for (int part = 0; part < parts_of(problem); part++)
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

/* ---- Starting ---- */

typedef struct {
    const spki_problem *problem;
    const double *b, *guess;
    struct {
        double plain, scaled, poison;
    } largest[MOST_PARTS];
} sizing;

static void size_share(void *context, int part)
{
    sizing *job = context;
    const spki_range rows = spki_own_rows(job->problem, part, parts_of(job->problem));
    const double *diagonal = job->problem->survey.diagonal, *b = job->b;
    const double *guess = job->guess ? job->guess : b;
    double plain = 0, scaled = 0, poison = 0;
#ifndef __clang__ /* which cannot vectorise a maximum, and would warn */
#pragma omp simd reduction(max : plain, scaled) reduction(+ : poison)
#endif
    for (int64_t i = rows.begin; i < rows.end; i++) {
        const double size = fabs(b[i]), over_diagonal = fabs(b[i] / diagonal[i]);
        plain = size > plain ? size : plain;
        scaled = over_diagonal > scaled ? over_diagonal : scaled;
        poison += 0 * b[i] + 0 * guess[i];
    }
    job->largest[part].plain = plain;
    job->largest[part].scaled = scaled;
    job->largest[part].poison = poison;
}

/* Sets the units, and returns whether b and the guess are finite. */
static bool choose_units(spki_iterate *it, const spki_problem *problem, const double *guess)
{
    sizing job;
    job.problem = problem;
    job.b = it->b;
    job.guess = guess;
    spki_for_parts(parts_of(problem), size_share, &job);
    double plain = 0, scaled = 0, poison = 0;
    for (int part = 0; part < parts_of(problem); part++) {
        plain = fmax(plain, job.largest[part].plain);
        scaled = fmax(scaled, job.largest[part].scaled);
        poison += job.largest[part].poison;
    }
    double most[] = {plain, scaled, poison != 0};
    spki_fold(spki_ranks_of(problem->partition), SPKI_MOST, most, SPKI_COUNT(most));
    it->unit = spki_unit_for(most[0]);
    it->scaled_unit = spki_unit_for(most[1]);
    return most[2] == 0;
}

static void locate_not_finite(const spki_problem *problem, const double *b, const double *guess,
                              spki_rhs *out)
{
    const spki_ranks *ranks = spki_ranks_of(problem->partition);
    const spki_range own = spki_own_range(problem);
    int64_t i = own.begin;
    while (i < own.end && isfinite(b[i]) && (!guess || isfinite(guess[i])))
        i++;
    if (i < own.end) {
        const bool in_guess = guess && isfinite(b[i]);
        out->not_finite.found = true;
        out->not_finite.in_guess = in_guess;
        out->not_finite.row = spki_global_row(problem->partition, i);
        out->not_finite.value = in_guess ? guess[i] : b[i];
    }
    if (ranks)
        spki_broadcast(
            ranks, (int)spki_fold_one(ranks, SPKI_LEAST, i < own.end ? ranks->rank : ranks->size),
            &out->not_finite, sizeof out->not_finite);
}

void spki_iterate_start(spki_iterate *it, const spki_problem *problem, const double *b,
                        const double *guess, spki_rhs *out)
{
    const spki_null_space *space = &problem->null_space;
    *out = (spki_rhs){0};
    it->x = it->kept = NULL;
    if (problem->partition) {
        b = spki_import_rows(problem, b, it->b_room);
        guess = guess ? spki_import_rows(problem, guess, spki_iterate_spare(it)) : NULL;
    }
    it->b = b;
    if (!choose_units(it, problem, guess)) {
        locate_not_finite(problem, b, guess, out);
        return;
    }
    out->unit = it->unit;
    double declared = 0, rest = 0;
    if (spki_null_dimension(space) > 0) {
        it->b = copy(problem, b, it->b_room);
        declared = spki_remove_declared_part(space, it->b_room) * it->unit;
        rest = spki_remove_null_part(space, it->b_room) * it->unit;
        /* Once more, for the rounding errors of removing a part far larger than what is left. */
        (void)spki_remove_null_part(space, it->b_room);
    }
    spki_iterate_residuals(&it, 1, problem, false, NULL, &out->b);
    spki_note_removal(space, declared, rest, it->scaled_unit, out);
    if (!guess || out->b.norm == 0)
        return;
    it->x = guess;
    if (spki_null_dimension(space) > 0 || problem->partition)
        spki_iterate_move(it, problem, copy(problem, guess, spki_iterate_spare(it)));
}
