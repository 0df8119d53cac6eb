#include "lib/iccg/iterate.h"

#include <string.h>

#include "kernels/untrapped.h"
#include "lib/core/memory.h"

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
    spki_from_callers_rows(problem->partition, local + job.from_first);
    return local;
}

void spki_export_rows(const spki_problem *problem, const double *local, double *callers)
{
    copying job = {problem, local, NULL, 0, spki_own_range(problem).begin};
    job.to = callers;
    if (callers != local)
        spki_for_parts(problem->parts, copy_share, &job);
    spki_to_callers_rows(problem->partition, callers);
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

/* ---- Starting ---- */

typedef struct {
    const spki_problem *problem;
    const double *b, *guess;
    struct {
        double plain, scaled, poison;
    } largest[SPKI_MOST_SUMMED_PARTS];
} sizing;

static void size_share(void *context, int part)
{
    sizing *job = context;
    const spki_range rows = spki_own_rows(job->problem, part, spki_summed_parts(job->problem));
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
    spki_for_parts(spki_summed_parts(problem), size_share, &job);
    double plain = 0, scaled = 0, poison = 0;
    for (int part = 0; part < spki_summed_parts(problem); part++) {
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
        out->not_finite.row = spki_callers_row(problem->partition, i);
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
