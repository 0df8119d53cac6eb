#include "tuner/log_reader.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "lib/autotune/folder.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "tuner/log.h"

enum { LINE_ROOM = 1024 };

/* No measurement comes near these, and no ratio or product of two between them overflows. */
static const double TINIEST = 1e-30, HUGEST = 1e30;

/* After a bad field the others are still read, and the line then fails as a whole. */
typedef struct {
    spki_log *log;
    char *rest; /* of the line; NULL at its end */
    bool sound;
    enum { NOTHING, MACHINE, JOB, CONTEST } reached; /* how many of these three are open */
    spki_logged_tune *tune;
    spki_logged_job *job;
    spki_logged_contest *contest;
} reader;

static const char *word(reader *r)
{
    const char *next = strsep(&r->rest, " ");
    r->sound &= next && *next;
    return next ? next : "";
}

static void copy_word(reader *r, char *to, size_t room)
{
    r->sound &= (size_t)snprintf(to, room, "%s", word(r)) < room;
}

static double real(reader *r)
{
    char *end;
    const double value = strtod(word(r), &end);
    r->sound &= !*end && (value == 0 || (value >= TINIEST && value <= HUGEST));
    return value;
}

static int64_t whole(reader *r, int64_t most)
{
    char *end;
    const int64_t value = strtoll(word(r), &end, 10);
    r->sound &= !*end && value >= 0 && value <= most;
    return r->sound ? value : 0;
}

static void read_choices(reader *r, char choices[SPKI_CHOICES_ROOM])
{
    copy_word(r, choices, SPKI_CHOICES_ROOM);
    if (strcmp(choices, "default") == 0)
        *choices = '\0';
    r->sound &= spki_check_choices(choices) == SPK_OK;
}

static void read_machine(reader *r)
{
    spki_logged_tune *t = r->tune = &r->log->tunes[r->log->tune_count++];
    *t = (spki_logged_tune){0};
    r->reached = MACHINE;
    copy_word(r, t->id.cpu, sizeof t->id.cpu);
    copy_word(r, t->id.isa, sizeof t->id.isa);
    t->time = whole(r, INT64_C(1) << 37);
    t->topology.cores = (int)whole(r, INT_MAX);
    t->topology.hardware_threads = (int)whole(r, INT_MAX);
    t->topology.numa_nodes = (int)whole(r, INT_MAX);
    t->topology.l1_bytes = whole(r, INT64_MAX);
    t->topology.l2_bytes = whole(r, INT64_MAX);
    t->topology.l3_bytes = whole(r, INT64_MAX);
}

static void read_roofs(reader *r)
{
    r->tune->threads = (int)whole(r, INT_MAX);
    r->tune->peak = real(r);
    r->tune->bandwidth.read = real(r);
    r->tune->bandwidth.update = real(r);
}

static void read_job(reader *r, bool is_survey)
{
    spki_log *log = r->log;
    spki_logged_job *job = r->job = &log->jobs[log->job_count++];
    *job = (spki_logged_job){.id = r->tune->id,
                             .tune = log->tune_count - 1,
                             .first = log->contest_count,
                             .is_survey = is_survey};
    r->reached = JOB;
    copy_word(r, job->id.operation, sizeof job->id.operation);
    copy_word(r, job->id.shape, sizeof job->id.shape);
    job->id.threads = (int)whole(r, INT_MAX);
    job->id.size = whole(r, INT64_MAX);
}

static void read_contest(reader *r)
{
    r->contest = &r->log->contests[r->log->contest_count++];
    *r->contest = (spki_logged_contest){whole(r, INT64_MAX), r->log->candidate_count, 0};
    r->job->count++;
    r->reached = CONTEST;
}

static void read_try(reader *r)
{
    spki_candidate *c = &r->log->candidates[r->log->candidate_count++];
    *c = (spki_candidate){0};
    r->contest->count++;
    read_choices(r, c->choices);
    const char *name = word(r);
    int verdict = 0;
    while (spki_verdict_name(verdict) && strcmp(spki_verdict_name(verdict), name) != 0)
        verdict++;
    r->sound &= spki_verdict_name(verdict) != NULL;
    c->verdict = (spki_verdict)verdict;
    while (r->rest && c->rounds < SPKI_MAX_ROUNDS)
        c->seconds[c->rounds++] = real(r);
}

static void read_best(reader *r)
{
    read_choices(r, r->job->id.choices);
    r->job->has_winner = true;
    r->job->searched = r->job->count;
    r->job->flops = real(r);
    r->job->bytes = real(r);
}

static void read_counter(reader *r)
{
    spki_logged_counter counter = {.value = (double)NAN};
    copy_word(r, counter.name, sizeof counter.name);
    if (r->rest && strcmp(r->rest, "absent") == 0)
        r->rest = NULL;
    else
        counter.value = real(r);
    if (r->job->counter_count < SPKI_MAX_LOGGED_COUNTERS)
        r->job->counters[r->job->counter_count++] = counter;
}

/* Whether the line is of this kind. If so, what it belongs to must have come. */
static bool is(reader *r, const char *kind, const char *wanted, bool in_place)
{
    const bool matches = strcmp(kind, wanted) == 0;
    r->sound &= !matches || in_place;
    return matches && in_place;
}

static bool read_line(reader *r)
{
    const char *kind = strsep(&r->rest, " ");
    if (is(r, kind, "machine", r->reached == NOTHING))
        read_machine(r);
    else if (is(r, kind, "roofs", r->reached >= MACHINE))
        read_roofs(r);
    else if (is(r, kind, "job", r->reached >= MACHINE) ||
             is(r, kind, "survey", r->reached >= MACHINE))
        read_job(r, *kind == 's');
    else if (is(r, kind, "contest", r->reached >= JOB))
        read_contest(r);
    else if (is(r, kind, "try", r->reached == CONTEST))
        read_try(r);
    else if (is(r, kind, "best", r->reached >= JOB))
        read_best(r);
    else if (is(r, kind, "counter", r->reached >= JOB))
        read_counter(r);
    else
        r->rest = NULL;
    return r->sound && !r->rest;
}

/* A line adds at most one item. The open ones are the last of their lists, which may move. */
static bool make_room(reader *r)
{
    spki_log *log = r->log;
    void *moved;
    if (!(moved = spki_grow(log->tunes, log->tune_count, 1, sizeof *log->tunes, &log->tune_room)))
        return false;
    log->tunes = moved;
    if (!(moved = spki_grow(log->jobs, log->job_count, 1, sizeof *log->jobs, &log->job_room)))
        return false;
    log->jobs = moved;
    if (!(moved = spki_grow(log->contests, log->contest_count, 1, sizeof *log->contests,
                            &log->contest_room)))
        return false;
    log->contests = moved;
    if (!(moved = spki_grow(log->candidates, log->candidate_count, 1, sizeof *log->candidates,
                            &log->candidate_room)))
        return false;
    log->candidates = moved;
    r->tune = r->reached >= MACHINE ? &log->tunes[log->tune_count - 1] : NULL;
    r->job = r->reached >= JOB ? &log->jobs[log->job_count - 1] : NULL;
    r->contest = r->reached == CONTEST ? &log->contests[log->contest_count - 1] : NULL;
    return true;
}

spk_status spki_read_log(FILE *file, const char *path, spki_log *log)
{
    reader r = {.log = log, .sound = true};
    char line[LINE_ROOM];
    for (int64_t number = 1; fgets(line, sizeof line, file) && !feof(file); number++) {
        char *end = strchr(line, '\n');
        if (end)
            *end = '\0';
        if (number == 1 && strcmp(line, SPKI_LOG_HEADING) != 0)
            return SPKI_FAIL(SPK_BAD_FILE,
                             "%s:1: this library reads logs that start with \"" SPKI_LOG_HEADING
                             "\"; remove the file",
                             path);
        if (!make_room(&r))
            return SPK_OUT_OF_MEMORY;
        r.rest = line;
        if (!end || !read_line(&r))
            return SPKI_FAIL(SPK_BAD_FILE,
                             "%s:%" PRId64 ": the line is damaged; mend it or remove the file",
                             path, number);
    }
    return ferror(file) ? SPKI_FAIL(SPK_IO_ERROR, "cannot read %s: %s", path, strerror(errno))
                        : SPK_OK;
}

static spk_status read_file(FILE *file, const char *path, void *log)
{
    return spki_read_log(file, path, log);
}

spk_status spki_load_logs(const char *folder, spki_log *log)
{
    return spki_read_folder(folder, "*" SPKI_LOG_SUFFIX, read_file, log);
}

void spki_free_log(const spki_log *log)
{
    free(log->tunes);
    free(log->jobs);
    free(log->contests);
    free(log->candidates);
}
