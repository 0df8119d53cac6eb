/* What tunes are worth, on problems that they never saw: each folder of results against the
 * default, and two folders against each other. */
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/common/ours.h"
#include "bench/driver/plan_race.h"
#include "bench/driver/problems.h"
#include "bench/driver/report.h"
#include "bench/sections/sections.h"
#include "lib/autotune/folder.h"
#include "lib/core/clock.h"
#include "tuner/families.h"

enum { TUNES = 2, SIZE_STEP = 4 };

/* A tune's instances end below this one. Its sizes are powers of two times the first. */
enum { UNSEEN_INSTANCE = 10 };
static const double UNSEEN_SIZES[] = {1.4, 0.7, 1.2, 0.85};

/* For each of the settings' rounds, over all the families. */
static const double ROUND_SECONDS = 14;

typedef struct {
    spki_results tunes[TUNES];
    int count;
    bench_summary against_default, against_each_other;
    int problems, slower, apart;
} audit;

static const char *choices_of(const spki_results *tune, const spki_key *key)
{
    const spki_record *record = spki_nearest_record(tune->records, tune->count, key);
    return record ? record->choices : "";
}

/* Of plan `b` to plan `a`. The same plan is not timed against itself. */
static double ratio_of(const spki_region *region, const char *a, const char *b)
{
    return strcmp(a, b) == 0 ? 1 : bench_plan_ratio(region, a, b);
}

static void compare(audit *a, const spki_region *region)
{
    const spki_key *key = &region->key;
    const char *first = choices_of(&a->tunes[0], key);
    const char *second = a->count > 1 ? choices_of(&a->tunes[1], key) : first;
    a->problems++;
    if (!*first && !*second)
        return;
    char name[64];
    (void)snprintf(name, sizeof name, "%s %s %" PRId64, key->operation, key->shape, key->size);
    const bool alike = strcmp(first, second) == 0;
    const double one = ratio_of(region, "", first),
                 two = alike ? one : ratio_of(region, "", second);
    const double between = !*first ? two : !*second ? 1 / one : ratio_of(region, first, second);
    const double gap = fmax(between, 1 / between);
    const bool slower = fmax(one, two) > BENCH_PLAN_TOLERANCE, apart = gap > BENCH_PLAN_TOLERANCE;
    a->slower += slower;
    a->apart += apart;
    bench_summary_add(&a->against_default, name, one);
    bench_summary_add(&a->against_default, name, two);
    bench_summary_add(&a->against_each_other, name, gap);
    (void)printf("%-34s %6.2f %6.2f %6.2f  %s%s%s | %s\n", name, one, two, gap,
                 slower ? "SLOWER " : "", apart ? "APART " : "", *first ? first : "default",
                 alike ? "the same" : (*second ? second : "default"));
}

/* Each pass climbs the sizes as far as the time allows, with another workload at each. */
static void audit_family(audit *a, const spki_family *family, int seed, double seconds)
{
    const double end = spki_seconds() + seconds;
    for (int pass = 0; pass < 2 * family->workloads && spki_seconds() < end; pass++) {
        int workload = pass + seed;
        double last = 0;
        for (int64_t size = family->first_size;
             size <= family->last_size && 2 * SIZE_STEP * last < end - spki_seconds();
             size *= SIZE_STEP) {
            const double start = spki_seconds();
            const double scale = UNSEEN_SIZES[pass % (sizeof UNSEEN_SIZES / sizeof(double))];
            const spki_sample problem = {.workload = workload++ % family->workloads,
                                         .size = (int64_t)(scale * (double)size),
                                         .instance = UNSEEN_INSTANCE + seed % 1000 + pass};
            spki_region region = {0};
            bench_require(family->open(&problem, &region));
            compare(a, &region);
            family->close(region.data);
            last = spki_seconds() - start;
        }
    }
}

static void load_tunes(audit *a, const char *folders)
{
    for (char folder[PATH_MAX]; folders && a->count < TUNES; a->count++) {
        bench_next_item(&folders, ',', folder, sizeof folder);
        bench_require(spki_load_folder(folder, &a->tunes[a->count]));
        if (a->tunes[a->count].count == 0)
            bench_report_fault(folder, "it has no results");
    }
    if (folders)
        bench_report_fault("--results", "it takes one folder or two");
}

static void audit_tunes(const bench_settings *settings)
{
    audit a = {0};
    load_tunes(&a, settings->results ? settings->results : "tuning");
    int families = 0;
    for (const spki_family *const *f = spki_cpu_families(); *f; f++)
        families += (*f)->workloads > 0 && bench_is_selected(settings, (*f)->operation);
    (void)printf("%-34s %6s %6s %6s  %s\n", "time, where the default's is 1", "first", "second",
                 "gap", "plans");
    for (const spki_family *const *f = spki_cpu_families(); *f && families > 0; f++)
        if (bench_is_selected(settings, (*f)->operation))
            audit_family(&a, *f, settings->seed, settings->rounds * ROUND_SECONDS / families);
    bench_summary_print(&a.against_default, "tuned time over the default's, where they differ");
    bench_summary_print(&a.against_each_other, "gap between the tunes");
    (void)printf("Of %d problems, %d are over 5%% slower tuned, and on %d the tunes are over 5%% "
                 "apart.\n",
                 a.problems, a.slower, a.apart);
    for (int i = 0; i < TUNES; i++)
        free(a.tunes[i].records);
}

void bench_tuning(const bench_settings *settings)
{
    audit_tunes(settings);
    (void)putchar('\n');
    bench_bad_defaults(settings);
}
