#include "tuner/report/sections.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int spki_by_machine(const spki_record *a, const spki_record *b)
{
    const int order = strcmp(a->cpu, b->cpu);
    return order ? order : strcmp(a->isa, b->isa);
}

int spki_by_operation(const spki_record *a, const spki_record *b)
{
    const int order = spki_by_machine(a, b);
    return order ? order : strcmp(a->operation, b->operation);
}

int spki_by_series(const spki_record *a, const spki_record *b)
{
    int order = spki_by_operation(a, b);
    if (order == 0)
        order = b->threads - a->threads;
    return order ? order : strcmp(a->shape, b->shape);
}

int spki_by_key(const spki_record *a, const spki_record *b)
{
    const int order = spki_by_series(a, b);
    return order ? order : (a->size > b->size) - (a->size < b->size);
}

bool spki_next_section(spki_section *rest, spki_order *order, spki_section *part)
{
    const bool has_record = rest->records < rest->records_end,
               has_job = rest->jobs < rest->jobs_end;
    if (!has_record && !has_job)
        return false;
    *part = *rest;
    const bool job_first = has_job && (!has_record || order(&rest->jobs->id, rest->records) < 0);
    part->id = job_first ? &rest->jobs->id : rest->records;
    while (rest->records < rest->records_end && order(rest->records, part->id) == 0)
        rest->records++;
    while (rest->jobs < rest->jobs_end && order(&rest->jobs->id, part->id) == 0)
        rest->jobs++;
    part->records_end = rest->records;
    part->jobs_end = rest->jobs;
    return true;
}

static int against_record(const void *id, const void *record)
{
    return spki_by_key(id, record);
}

/* A survey comes after any job with its key. */
static int against_job(const void *id, const void *element)
{
    const spki_logged_job *job = element;
    const int order = spki_by_key(id, &job->id);
    return order ? order : -job->is_survey;
}

const spki_record *spki_record_of(const spki_section *s, const spki_logged_job *job)
{
    if (job->is_survey || s->records == s->records_end)
        return NULL;
    return bsearch(&job->id, s->records, (size_t)(s->records_end - s->records), sizeof *s->records,
                   against_record);
}

const spki_logged_job *spki_job_of(const spki_section *s, const spki_record *record)
{
    if (s->jobs == s->jobs_end)
        return NULL;
    return bsearch(record, s->jobs, (size_t)(s->jobs_end - s->jobs), sizeof *s->jobs, against_job);
}

double spki_gain_of(const spki_record *record)
{
    return 100 / fmax(1, record->percent);
}

double spki_median_seconds(const spki_candidate *candidate)
{
    spki_candidate copy = *candidate;
    return copy.rounds > 0 ? spki_median(copy.rounds, copy.seconds) : (double)NAN;
}

double spki_best_seconds(const spki_log *log, const spki_logged_job *job)
{
    double seconds = (double)NAN;
    for (int64_t i = job->first; job->has_winner && i < job->first + job->searched; i++) {
        const spki_logged_contest *contest = &log->contests[i];
        for (int64_t c = contest->first; c < contest->first + contest->count; c++)
            if (strcmp(log->candidates[c].choices, job->id.choices) == 0)
                seconds = fmin(seconds, spki_median_seconds(&log->candidates[c]));
    }
    return seconds;
}

const spki_logged_tune *spki_roofs_below(const spki_section *machine, int64_t limit)
{
    const spki_logged_tune *best = NULL;
    for (int64_t i = 0; i < machine->log->tune_count; i++) {
        const spki_logged_tune *t = &machine->log->tunes[i];
        if (spki_by_machine(&t->id, machine->id) == 0 && t->threads < limit &&
            (!best || t->threads > best->threads ||
             (t->threads == best->threads && t->time >= best->time)))
            best = t;
    }
    return best;
}
