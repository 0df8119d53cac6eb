/* A real tuning job on each family, with every parameter's default set to its worst value, against
 * the best plan that a scan from the true defaults finds. */
#include <math.h>
#include <string.h>

#include "bench/common/ours.h"
#include "bench/driver/plan_race.h"
#include "bench/driver/problems.h"
#include "bench/driver/report.h"
#include "bench/sections/sections.h"
#include "tuner/families.h"
#include "tuner/job.h"
#include "tuner/load.h"

enum { SIZE_FACTOR = 4 };

/* A region need not offer the value that its true default has. This stands for it. */
static const char TRUE_DEFAULT[] = "true-default";

static struct {
    const spki_family *family;
    spk_status (*prepare)(void *data, const char *choices);
    char defaults[SPKI_CHOICES_ROOM];
} handicap;

static void lay_over_defaults(const char *choices, char plan[SPKI_CHOICES_ROOM])
{
    memcpy(plan, handicap.defaults, SPKI_CHOICES_ROOM);
    for (spki_setting s; spki_next_setting(&choices, &s);)
        bench_require(
            spki_set_choice(plan, s.parameter, strcmp(s.value, TRUE_DEFAULT) ? s.value : NULL));
}

static spk_status prepare_handicapped(void *data, const char *choices)
{
    char plan[SPKI_CHOICES_ROOM];
    lay_over_defaults(choices, plan);
    return handicap.prepare(data, plan);
}

static spk_status open_handicapped(const spki_sample *problem, spki_region *region)
{
    /* The library might pass over a record of bad choices; a default it would not. */
    spki_sample named = *problem;
    named.by_name = true;
    spk_status status = handicap.family->open(&named, region);
    for (int i = 0; status == SPK_OK && i < region->parameter_count; i++)
        status = spki_region_offer(region, region->parameters[i].name, TRUE_DEFAULT);
    handicap.prepare = region->prepare;
    region->prepare = prepare_handicapped;
    return status;
}

/* The best of a few turns, or NAN for a plan that does not run. */
static double seconds_of(const spki_region *region, const char plan[SPKI_CHOICES_ROOM])
{
    spki_candidate candidate = {0};
    memcpy(candidate.choices, plan, SPKI_CHOICES_ROOM);
    double least = INFINITY;
    for (int i = 0; i < SPKI_MIN_ROUNDS; i++) {
        if (spki_take_turn(region, &candidate) != SPK_OK)
            return NAN;
        least = fmin(least, candidate.seconds[i]);
    }
    return least;
}

/* Gives each parameter in turn its fastest value, or with a sign of -1 its slowest. */
static void scan(const spki_region *region, double sign, char plan[SPKI_CHOICES_ROOM])
{
    memset(plan, 0, SPKI_CHOICES_ROOM);
    for (int i = 0; i < region->parameter_count; i++) {
        const spki_parameter *p = &region->parameters[i];
        char trial[SPKI_CHOICES_ROOM];
        memcpy(trial, plan, sizeof trial);
        double record = sign * seconds_of(region, plan);
        for (int v = 0; v < p->count; v++) {
            bench_require(spki_set_choice(trial, p->name, p->values[v]));
            const double score = sign * seconds_of(region, trial);
            if (score < record) {
                record = score;
                memcpy(plan, trial, sizeof trial);
            }
        }
    }
}

static double recover(const spki_family *family)
{
    const spki_sample problem = {.size = family->first_size * SIZE_FACTOR, .by_name = true};
    char best[SPKI_CHOICES_ROOM], tuned[SPKI_CHOICES_ROOM];
    spki_region region = {0};
    bench_require(family->open(&problem, &region));
    scan(&region, 1, best);
    scan(&region, -1, handicap.defaults);

    spki_family handicapped = *family;
    handicapped.open = open_handicapped;
    handicap.family = family;
    const spki_job job = {.family = &handicapped, .size = problem.size, .workload_count = 1};
    spki_record record;
    (void)spki_lost_share(0);
    bench_require(spki_run_job(&job, &(spki_session){.deadline = INFINITY}, &record));
    if (spki_is_disturbed(spki_lost_share(0)))
        (void)puts("The cores were busy during the next job, which a tune would have dropped.");
    lay_over_defaults(record.choices, tuned);

    const double before = bench_plan_ratio(&region, best, handicap.defaults);
    const double after = bench_plan_ratio(&region, best, tuned);
    (void)printf("%-8s %-25s %6.2f %6.2f  %s%s | %s\n", region.key.operation, region.key.shape,
                 before, after, after > BENCH_PLAN_TOLERANCE ? "SHORT " : "",
                 *tuned ? tuned : "default", *best ? best : "default");
    family->close(region.data);
    return after;
}

void bench_bad_defaults(const bench_settings *settings)
{
    bench_summary summary = {0};
    (void)printf("%-34s %6s %6s  %s\n", "time, where the best plan's is 1", "bad", "tuned",
                 "tuned plan | best plan");
    for (const spki_family *const *f = spki_cpu_families(); *f; f++)
        if ((*f)->workloads > 0 && bench_is_selected(settings, (*f)->operation))
            bench_summary_add(&summary, (*f)->operation, recover(*f));
    bench_summary_print(&summary, "tuned from bad defaults, over the best");
}
