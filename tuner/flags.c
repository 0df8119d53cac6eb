/* The builds are the candidates of an ordinary contest. Its clock is the sum of the costs that they
 * report, so starting a process and generating problems count for nothing. */
#include "tuner/flags.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/autotune/search.h"
#include "lib/core/status.h"
#include "tuner/log.h"

/* Options show where the data is in cache, so the problems are small. */
enum { SIZE_FACTOR = 4, WORKLOADS = 4, MAX_BUILDS = 16 };

/* Seconds after which a build's measurement ends as hung. */
enum { PATIENCE = 120 };

static const double TOLERATED_LOSS = 1.05;

static bool is_listed(const char *name, const char *list)
{
    const size_t length = strlen(name);
    for (const char *at = list; (at = strstr(at, name)); at += length)
        if ((at == list || at[-1] == ',') && (at[length] == ',' || at[length] == '\0'))
            return true;
    return false;
}

static spk_status measure_default(const spki_family *family, const spki_sample *problem,
                                  double *seconds)
{
    spki_region region = {0};
    spki_candidate plan = {0};
    spk_status status = family->open(problem, &region);
    *seconds = INFINITY;
    for (int i = 0; status == SPK_OK && i < SPKI_MIN_ROUNDS; i++)
        if ((status = spki_take_turn(&region, &plan)) == SPK_OK)
            *seconds = fmin(*seconds, plan.seconds[i]);
    family->close(region.data);
    return status;
}

spk_status spki_measure_defaults(const spki_family *const families[], const char *operations,
                                 int instance, spki_costs *costs)
{
    spk_status status = SPK_OK;
    costs->count = 0;
    (void)alarm(PATIENCE);
    for (; *families; families++) {
        const spki_family *f = *families;
        const int count = f->workloads < WORKLOADS ? f->workloads : WORKLOADS;
        for (int i = 0; status == SPK_OK && i < count && costs->count < SPKI_MAX_COSTS; i++) {
            const spki_sample problem = {.workload =
                                             (i * f->workloads / count + instance) % f->workloads,
                                         .size = f->first_size * SIZE_FACTOR,
                                         .instance = instance};
            if (is_listed(f->operation, operations))
                status = measure_default(f, &problem, &costs->seconds[costs->count++]);
        }
    }
    (void)alarm(0);
    if (costs->count == 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "no operation is called \"%s\"", operations);
    return status;
}

static void read_costs(int pipe_end, spki_costs *costs)
{
    FILE *in = fdopen(pipe_end, "r");
    costs->count = 0;
    for (char line[64]; in && costs->count < SPKI_MAX_COSTS && fgets(line, sizeof line, in);)
        costs->seconds[costs->count++] = strtod(line, NULL);
    (void)(in ? fclose(in) : close(pipe_end));
}

spk_status spki_run_build(const void *data, int build, int instance, spki_costs *costs)
{
    const spki_builds *builds = data;
    const char *program = builds->programs[build];
    char number[16];
    (void)snprintf(number, sizeof number, "%d", instance);
    const union {
        const char *given[5];
        char *const spawned[5];
    } arguments = {{program, "--time", builds->operations, number, NULL}};
    int ends[2], ending = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return SPKI_FAIL(SPK_IO_ERROR, "cannot make a pipe: %s", strerror(errno));
    pid_t child;
    posix_spawn_file_actions_t actions;
    (void)posix_spawn_file_actions_init(&actions);
    (void)posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    const int error = posix_spawn(&child, program, &actions, NULL, arguments.spawned, environ);
    (void)posix_spawn_file_actions_destroy(&actions);
    (void)close(ends[1]);
    read_costs(ends[0], costs);
    if (error)
        return SPKI_FAIL(SPK_IO_ERROR, "cannot run %s: %s", program, strerror(error));
    const bool ended = waitpid(child, &ending, 0) == child;
    if (WIFEXITED(ending) && WEXITSTATUS(ending) == SPKI_EXIT_BUSY)
        return SPK_STOPPED;
    if (WIFEXITED(ending) && WEXITSTATUS(ending) == 127) /* how POSIX lets a spawn fail late */
        return SPKI_FAIL(SPK_IO_ERROR, "cannot run %s", program);
    if (!ended || ending != 0 || costs->count == 0)
        return SPKI_FAIL(SPK_UNSUPPORTED, "%s gave a wrong answer, crashed or hung", program);
    return SPK_OK;
}

typedef struct {
    spki_build_meter *meter;
    const void *data;
    const char *const *names;
    FILE *out;
    int build, instance;
    double now;
    bool busy;
    spki_costs least[MAX_BUILDS]; /* for each problem, over the rounds */
} comparison;

/* Zero for the default, which is the empty list. */
static int build_named(const char *choices)
{
    char value[SPKI_NAME_ROOM] = "0";
    (void)spki_find_choice(choices, "build", value);
    return (int)strtol(value, NULL, 10);
}

static spk_status choose_build(void *data, const char *choices)
{
    ((comparison *)data)->build = build_named(choices);
    return SPK_OK;
}

/* The cost is the geometric mean, in microseconds so that no turn looks too short to time. */
static spk_status run_build(void *data)
{
    comparison *c = data;
    spki_costs costs, *least = &c->least[c->build];
    const spk_status status =
        c->busy ? SPK_STOPPED : c->meter(c->data, c->build, c->instance, &costs);
    c->busy = status == SPK_STOPPED;
    if (status != SPK_OK)
        return status;
    double logarithms = 0;
    for (int i = 0; i < costs.count; i++) {
        logarithms += log(costs.seconds[i]);
        if (i >= least->count || costs.seconds[i] < least->seconds[i])
            least->seconds[i] = costs.seconds[i];
    }
    least->count = costs.count;
    c->now += 1e6 * exp(logarithms / costs.count);
    return SPK_OK;
}

static spk_status checked_by_the_meter(void *data)
{
    (void)data;
    return SPK_OK;
}

static double cost_so_far(void *data)
{
    return ((comparison *)data)->now;
}

static void show_build(void *data, const spki_region *region, const spki_candidate *candidate)
{
    const comparison *c = data;
    (void)region;
    if (c->busy)
        return;
    (void)fprintf(c->out, "    %-40s %s", c->names[build_named(candidate->choices)],
                  c->instance ? "again, " : "");
    if (candidate->verdict == SPKI_DECLINED)
        (void)fprintf(c->out, "REJECTED: %s\n", spk_last_error());
    else
        (void)fprintf(c->out, "%s, %.2fx\n", spki_verdict_name((int)candidate->verdict),
                      1 / candidate->ratio);
}

static bool loses_nowhere(const comparison *c, int build)
{
    for (int i = 0; i < c->least[build].count; i++)
        if (c->least[build].seconds[i] > TOLERATED_LOSS * c->least[0].seconds[i])
            return false;
    return true;
}

static spk_status find_winner(comparison *c, int count, int *winner)
{
    spki_region region = {.data = c,
                          .prepare = choose_build,
                          .run = run_build,
                          .check = checked_by_the_meter,
                          .clock = cost_so_far};
    const spki_session session = {.deadline = INFINITY, .observe = show_build, .data = c};
    spk_status status = SPK_OK;
    for (int i = 1; status == SPK_OK && i < count; i++)
        status = spki_offer_number(&region, "build", i);
    char best[SPKI_CHOICES_ROOM] = "";
    if (status == SPK_OK)
        status = spki_search_parameter(&region, &session, region.parameters, best, NULL);
    const int leader = build_named(best);
    if (status != SPK_OK || leader == 0 || !loses_nowhere(c, leader))
        return status;

    spki_candidate again = {0};
    c->instance = 1;
    memset(c->least, 0, sizeof c->least);
    status = spki_compare_with_default(&region, &session, best, &again);
    if (status == SPK_OK && again.verdict == SPKI_FASTER && loses_nowhere(c, leader))
        *winner = leader;
    return status;
}

spk_status spki_compare_builds(int count, const char *const names[], spki_build_meter *meter,
                               const void *data, FILE *out, int *winner)
{
    *winner = 0;
    if (count < 2 || count > MAX_BUILDS)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "compare 2 to %d builds, not %d", MAX_BUILDS, count);
    comparison c = {.meter = meter, .data = data, .names = names, .out = out};
    const spk_status status = find_winner(&c, count, winner);
    return c.busy ? SPKI_FAIL(SPK_STOPPED, "the cores are busy, so the earlier options are kept")
                  : status;
}
