#include "tuner/load.h"

#include <dirent.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/clock.h"
#include "lib/core/team.h"

/* One rival on two cores takes a third; an idle system's own chores, under a hundredth. */
static const double TOLERATED = 0.15;

/* Seconds. It spans two of a cgroup's usual periods. */
static const double PROBE = 0.25;

/* Steal is counted in hundredths of a second, so a few of them prove nothing. */
static const double FEWEST_TICKS = 40;

enum { MOST_THREADS = 1024 };

typedef struct {
    double when, worked, stolen; /* the last two in ticks, over all processors */
    int count;
    struct {
        long id;
        double waited;
    } threads[MOST_THREADS];
} accounts;

/* The numbers on a file's first line, after any word. Those that are missing are zero. */
static void read_numbers(const char *path, int count, double numbers[])
{
    char line[256] = "";
    FILE *file = fopen(path, "re");
    if (file && !fgets(line, sizeof line, file))
        *line = '\0';
    if (file)
        (void)fclose(file);
    char *next = line + strcspn(line, "0123456789");
    for (int i = 0; i < count; i++)
        numbers[i] = strtod(next, &next);
}

static void read_waits(accounts *a)
{
    enum { RAN, WAITED, FIELDS };
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        return;
    for (const struct dirent *task; a->count < MOST_THREADS && (task = readdir(tasks));) {
        const long id = strtol(task->d_name, NULL, 10);
        char path[64];
        double nanoseconds[FIELDS];
        (void)snprintf(path, sizeof path, "/proc/self/task/%ld/schedstat", id);
        read_numbers(path, FIELDS, nanoseconds);
        a->threads[a->count].id = id;
        a->threads[a->count++].waited = 1e-9 * nanoseconds[WAITED];
    }
    (void)closedir(tasks);
}

static void read_accounts(accounts *a)
{
    enum { USER, NICE, SYSTEM, STEAL = 7, FIELDS };
    double ticks[FIELDS];
    read_numbers("/proc/stat", FIELDS, ticks);
    *a = (accounts){.when = spki_seconds(),
                    .worked = ticks[USER] + ticks[NICE] + ticks[SYSTEM],
                    .stolen = ticks[STEAL]};
    read_waits(a);
}

/* A team is as slow as its unluckiest thread. */
static double longest_wait(const accounts *before, const accounts *after)
{
    double longest = 0;
    for (int i = 0; i < after->count; i++) {
        double waited = after->threads[i].waited;
        for (int j = 0; j < before->count; j++)
            if (before->threads[j].id == after->threads[i].id)
                waited -= before->threads[j].waited;
        longest = fmax(longest, waited);
    }
    return longest;
}

static void spin_until(void *end, const spki_team *team)
{
    (void)team;
    while (spki_seconds() < *(const double *)end)
        continue;
}

double spki_lost_share(double spin)
{
    static accounts last;
    const accounts before = last;
    if (spin > 0)
        spki_team_run(spki_threads_on_offer(0), spin_until, &(double){spki_seconds() + spin});
    read_accounts(&last);
    const double stolen = last.stolen - before.stolen;
    return fmin(1, longest_wait(&before, &last) / (last.when - before.when) +
                       stolen / fmax(FEWEST_TICKS, last.worked - before.worked + stolen));
}

bool spki_is_disturbed(double lost_share)
{
    return lost_share > TOLERATED;
}

double spki_wait_for_quiet(spki_load_gauge *gauge, double seconds)
{
    (void)gauge(0);
    double lost = gauge(PROBE);
    for (int probes = 1; spki_is_disturbed(lost) && probes * PROBE < seconds; probes++)
        lost = gauge(PROBE);
    return lost;
}
