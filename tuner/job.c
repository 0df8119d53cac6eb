#include "tuner/job.h"

#include <math.h>
#include <string.h>

#include "lib/autotune/search.h"
#include "lib/core/clock.h"
#include "lib/core/status.h"
#include "tuner/guard.h"
#include "tuner/log.h"

typedef struct {
    const spki_job *job;
    const spki_session *session;
    spki_record *record;
    double gain;            /* of the winner over the default, on the problem that was searched */
    double opening_seconds; /* of that problem */
} inquiry;

enum { MOST_SWEEPS = 4, MOST_HEARINGS = 3 };

/* No noise gives this much: it shows that the defaults do not suit the machine. */
static const double LARGE_GAIN = 1.3;

/* The thread counts on offer, but for one. */
static spki_parameter teams_of(const spki_region *region)
{
    spki_parameter teams = {.name = "threads"};
    for (int i = 0; i < region->parameter_count; i++) {
        const spki_parameter *p = &region->parameters[i];
        for (int v = 0; strcmp(p->name, teams.name) == 0 && v < p->count; v++)
            if (strcmp(p->values[v], "1") != 0)
                memcpy(teams.values[teams.count++], p->values[v], SPKI_NAME_ROOM);
    }
    return teams;
}

/* Takes the parameters in turn until all have been tried on the final plan, since a value may pay
 * only once a later parameter is right; after a large gain, until they have been tried twice.
 * Each sweep ends with a second try of more threads, which a shared host can deny any gain for a
 * while with no trace in the kernel's accounts. */
static spk_status sweep(inquiry *q, spki_region *region, char best[SPKI_CHOICES_ROOM])
{
    const int steps = region->parameter_count + (teams_of(region).count > 0);
    spk_status status = SPK_OK;
    for (int i = 0, tried = 0; status == SPK_OK && i < MOST_SWEEPS * steps &&
                               tried < (q->gain > LARGE_GAIN ? 2 : 1) * steps;
         i++) {
        const int step = i % steps;
        spki_parameter teams = teams_of(region);
        spki_parameter *next = step < region->parameter_count ? &region->parameters[step] : &teams;
        double gain = 1;
        if (next->count > 0)
            status = spki_search_parameter(region, q->session, next, best, &gain);
        q->gain *= gain;
        tried = gain > 1 ? 0 : tried + 1;
    }
    return status;
}

static spk_status search(inquiry *q, char best[SPKI_CHOICES_ROOM])
{
    const spki_sample problem = {
        .workload = q->job->workloads[0], .size = q->job->size, .by_name = true};
    spki_region region = {0};
    const double start = spki_seconds();
    spk_status status = q->job->family->open(&problem, &region);
    q->opening_seconds = spki_seconds() - start;
    if (status == SPK_OK) {
        *q->record = spki_record_for(&region.key, SPKI_REACH);
        spki_guard_region(&region);
        spki_log_job(&region.key);
        status = sweep(q, &region, best);
    }
    if (status == SPK_OK)
        spki_log_best(&region, best);
    q->job->family->close(region.data);
    spki_end_turns();
    return status;
}

/* Choices are numerical if their gain depends on more of a problem than its shape tells. */
typedef struct {
    const char *choices;
    bool numerical;
} claim;

/* What some witnesses of one size have found. */
typedef struct {
    int heard;
    double product; /* of their ratios to the default */
    bool agrees, saw_wrong_answer;
} panel;

static bool is_objection(claim c, spki_verdict verdict)
{
    return verdict != SPKI_FASTER && (c.numerical || verdict != SPKI_LEVEL);
}

/* Races the choices against the default on a problem that the search never saw. One that turns out
 * to have another shape stays undecided. A burst of the machine's other work should not undo a
 * large gain, so an objection to that must be repeated. */
static spk_status hear(const inquiry *q, claim c, int witness, int64_t size,
                       spki_candidate *outcome)
{
    const spki_job *job = q->job;
    const spki_sample problem = {.workload = job->workloads[(witness + 1) % job->workload_count],
                                 .size = size,
                                 .instance = witness + 1};
    /* Generating a problem cannot be interrupted. */
    if (spki_seconds() + 2 * SPKI_REACH * q->opening_seconds > q->session->deadline)
        return SPKI_FAIL(SPK_STOPPED, "no time is left to confirm the winner");
    spki_region region = {0};
    spk_status status = job->family->open(&problem, &region);
    if (status == SPK_OK && strcmp(region.key.shape, q->record->shape) == 0) {
        spki_guard_region(&region);
        int hearings = q->gain > LARGE_GAIN ? MOST_HEARINGS : 1;
        do
            status = spki_compare_with_default(&region, q->session, c.choices, outcome);
        while (status == SPK_OK && --hearings > 0 && outcome->verdict != SPKI_WRONG &&
               is_objection(c, outcome->verdict));
    }
    job->family->close(region.data);
    spki_end_turns();
    return status;
}

/* The one test: a panel agrees if no witness objects, and their mean gain is clear. It has every
 * other witness, from `first`. */
static spk_status hear_panel(const inquiry *q, claim c, int first, int64_t size, panel *p)
{
    /* Small problems differ most among themselves, and are cheap to hear. */
    const int fewest = q->opening_seconds < 0.01 ? 6 : 2;
    const int witnesses = q->job->workload_count > fewest ? q->job->workload_count : fewest;
    *p = (panel){.product = 1};
    for (int i = first; i < witnesses; i += 2) {
        spki_candidate outcome = {.verdict = SPKI_UNDECIDED};
        const spk_status status = hear(q, c, i, size, &outcome);
        if (status == SPK_OK && outcome.verdict == SPKI_UNDECIDED)
            continue;
        p->saw_wrong_answer = outcome.verdict == SPKI_WRONG;
        if (status != SPK_OK || is_objection(c, outcome.verdict))
            return status;
        p->heard++;
        p->product *= outcome.ratio;
    }
    p->agrees = p->heard > 0 && spki_clearly_beats(pow(p->product, 1.0 / p->heard), 1);
    return SPK_OK;
}

/* Enters the choices in the record if a panel at each end of its reach agrees. If only one does,
 * there may be a crossover, as there is for threads: the other end moves to the job's own size. */
static spk_status confirm(const inquiry *q, claim c)
{
    const int64_t size = q->job->size;
    spki_record record = *q->record;
    panel ends[2] = {0};
    spk_status status = hear_panel(q, c, 0, size / SPKI_REACH, &ends[0]);
    if (status == SPK_OK)
        status = hear_panel(q, c, 1, size * SPKI_REACH, &ends[1]);
    const int weak = ends[0].agrees;
    if (status == SPK_OK && ends[0].agrees != ends[1].agrees && !ends[weak].saw_wrong_answer) {
        *(weak ? &record.largest : &record.smallest) = record.size;
        status = hear_panel(q, c, weak, size, &ends[weak]);
    }
    if (ends[0].agrees && ends[1].agrees) {
        const double mean =
            pow(ends[0].product * ends[1].product, 1.0 / (ends[0].heard + ends[1].heard));
        memcpy(record.choices, c.choices, SPKI_CHOICES_ROOM);
        record.percent = (int)fmax(1, round(100 * mean));
        *q->record = record;
    }
    return status;
}

spk_status spki_run_job(const spki_job *job, const spki_session *session, spki_record *record)
{
    inquiry q = {.job = job, .session = session, .record = record, .gain = 1};
    char best[SPKI_CHOICES_ROOM] = "", safe[SPKI_CHOICES_ROOM];
    spk_status status = search(&q, best);
    memcpy(safe, best, sizeof safe);
    for (const char *const *name = job->family->numerical; status == SPK_OK && *name; name++)
        status = spki_set_choice(safe, *name, NULL);

    if (status == SPK_OK && strcmp(best, safe) != 0)
        status = confirm(&q, (claim){best, .numerical = true});
    if (status == SPK_OK && !*record->choices && *safe)
        status = confirm(&q, (claim){safe, .numerical = false});
    return status;
}
