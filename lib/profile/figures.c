#include "lib/profile/figures.h"

#include <math.h>
#include <string.h>

#include "lib/core/clock.h"
#include "lib/core/status.h"
#include "lib/profile/regions.h"

const char *spki_metric_name(const spki_events *events, int metric)
{
    static const char *const names[SPKI_FIRST_COUNTER] = {"calls",
                                                          "threads",
                                                          "seconds",
                                                          "own_seconds",
                                                          "total_seconds",
                                                          "wait_seconds",
                                                          "imbalance",
                                                          "shortest_call",
                                                          "mean_call",
                                                          "longest_call",
                                                          "last_call",
                                                          "computation_seconds",
                                                          "communication_seconds",
                                                          "messages",
                                                          "bytes",
                                                          "reductions",
                                                          "launches",
                                                          "device_seconds",
                                                          "registers",
                                                          "static_shared_bytes",
                                                          "dynamic_shared_bytes",
                                                          "occupancy"};
    return metric < SPKI_FIRST_COUNTER ? names[metric] : events->name[metric - SPKI_FIRST_COUNTER];
}

int spki_find_metric(const spki_events *events, const char *name)
{
    for (int metric = 0; metric < SPKI_FIRST_COUNTER + events->count; metric++)
        if (strcmp(spki_metric_name(events, metric), name) == 0)
            return metric;
    return -1;
}

spk_status spki_check_metric(const char *name, int *metric)
{
    const spk_status status = spki_check_name(name, "metric");
    if (status != SPK_OK)
        return status;
    spki_events events;
    spki_get_events(&events);
    *metric = spki_find_metric(&events, name);
    if (*metric >= 0)
        return SPK_OK;
    spki_set_error("\"%.255s\" is not a counter given to spk_profile_start(), nor one of: %s", name,
                   spki_metric_name(&events, 0));
    for (int m = 1; m < SPKI_FIRST_COUNTER; m++)
        spki_set_error("%s, %s", spk_last_error(), spki_metric_name(&events, m));
    return SPK_INVALID_ARGUMENT;
}

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static void add_calls(spki_tally *to, const spki_tally *from)
{
    to->calls += from->calls;
    to->own += from->own;
    if (from->ended > 0 && (to->ended == 0 || from->shortest < to->shortest))
        to->shortest = from->shortest;
    to->longest = larger(to->longest, from->longest);
    to->last = from->last_at > to->last_at ? from->last : to->last;
    to->last_at = larger(to->last_at, from->last_at);
    to->ended += from->ended;
    to->ended_time += from->ended_time;
}

static void add_meters(spki_tally *to, const spki_tally *from)
{
    to->time += from->time;
    to->waited += from->waited;
    to->communicating += from->communicating;
    spki_add_traffic(&to->traffic, &from->traffic);
    spki_add_launches(&to->launches, &from->launches);
    for (int i = 0; i < SPKI_MAX_COUNTERS; i++)
        to->counts[i] += from->counts[i];
    to->counted |= from->counted;
    to->missed |= from->missed;
}

static void finish_thread(spki_sum *sum)
{
    const spki_tally *t = &sum->this_thread;
    sum->threads += sum->thread != NULL;
    sum->most_time = larger(sum->most_time, t->time);
    sum->most_own = larger(sum->most_own, t->own);
    sum->most_busy = larger(sum->most_busy, t->time - t->waited);
    sum->most_communicating = larger(sum->most_communicating, t->communicating);
    add_calls(&sum->all, t);
    add_meters(&sum->all, t);
    sum->this_thread = (spki_tally){0};
    sum->thread = NULL;
}

void spki_add_node(spki_sum *sum, const spki_thread *thread, const spki_node *node, bool nested,
                   int64_t now)
{
    if (sum->thread != thread)
        finish_thread(sum);
    sum->thread = thread;
    spki_tally tally = node->tally;
    tally.time += node->is_open ? now - node->began.time : 0;
    tally.own += node == thread->current ? now - thread->since : 0;
    tally.communicating = node->is_communication ? tally.time : tally.communicating;
    /* An open call's counts so far can be read by its own thread alone, so workers' shares of a
     * first call would pass for the whole. */
    tally.missed |= node->is_open && tally.ended == 0 ? ~0U : 0;
    add_calls(&sum->this_thread, &tally);
    if (!nested)
        add_meters(&sum->this_thread, &tally);
}

static double in_seconds(int64_t nanoseconds)
{
    return (double)nanoseconds / 1e9;
}

static void finish_launches(const spki_launches *launches, double figures[SPKI_FIGURES])
{
    if (launches->count == 0 || launches->untimed > 0)
        return;
    figures[SPKI_LAUNCHES] = (double)launches->count;
    figures[SPKI_DEVICE_SECONDS] = launches->seconds;
    figures[SPKI_REGISTERS] = launches->worst.registers;
    figures[SPKI_STATIC_SHARED_BYTES] = launches->worst.static_shared_bytes;
    figures[SPKI_DYNAMIC_SHARED_BYTES] = launches->worst.dynamic_shared_bytes;
    figures[SPKI_OCCUPANCY] = launches->worst.occupancy;
}

void spki_finish_sum(spki_sum *sum, double figures[SPKI_FIGURES])
{
    finish_thread(sum);
    const spki_tally *all = &sum->all;
    const int64_t busy = all->time - all->waited;
    for (int metric = 0; metric < SPKI_FIGURES; metric++)
        figures[metric] = NAN;
    figures[SPKI_CALLS] = (double)all->calls;
    figures[SPKI_THREADS] = (double)sum->threads;
    figures[SPKI_SECONDS] = in_seconds(sum->most_time);
    figures[SPKI_OWN_SECONDS] = in_seconds(sum->most_own);
    figures[SPKI_TOTAL_SECONDS] = in_seconds(all->time);
    figures[SPKI_WAIT_SECONDS] = in_seconds(all->waited);
    figures[SPKI_IMBALANCE] =
        (double)larger(sum->most_busy * sum->threads, 1) / (double)larger(busy, 1);
    figures[SPKI_COMPUTATION_SECONDS] = in_seconds(sum->most_time - sum->most_communicating);
    figures[SPKI_COMMUNICATION_SECONDS] = in_seconds(sum->most_communicating);
    figures[SPKI_MESSAGES] = (double)all->traffic.messages;
    figures[SPKI_BYTES] = (double)all->traffic.bytes;
    figures[SPKI_REDUCTIONS] = (double)all->traffic.reductions;
    finish_launches(&all->launches, figures);
    if (all->ended > 0) {
        figures[SPKI_SHORTEST_CALL] = in_seconds(all->shortest);
        figures[SPKI_MEAN_CALL] = in_seconds(all->ended_time) / (double)all->ended;
        figures[SPKI_LONGEST_CALL] = in_seconds(all->longest);
        figures[SPKI_LAST_CALL] = in_seconds(all->last);
    }
    const unsigned whole = all->counted & ~all->missed & spki_live_events();
    for (int i = 0; i < SPKI_MAX_COUNTERS; i++)
        if (whole >> i & 1)
            figures[SPKI_FIRST_COUNTER + i] = (double)all->counts[i];
}

typedef struct {
    const char *region;
    spki_sum sum;
} query;

static void add_matches(void *context, spki_thread *thread)
{
    query *q = context;
    const int64_t now = spki_nanoseconds();
    for (const spki_node *node = thread->root.next; node; node = node->next) {
        if (!spki_was_entered(node) || !spki_is_called(node, q->region))
            continue;
        const bool nested = node->depth > 1 && spki_is_within(node->parent, q->region);
        spki_add_node(&q->sum, thread, node, nested, now);
    }
}

void spki_figures_of(const char *region, int wanted, double figures[SPKI_FIGURES])
{
    if (spki_is_of_launches(wanted))
        spki_await_launches(region);
    query q = {.region = region};
    spki_each_thread(add_matches, &q);
    spki_finish_sum(&q.sum, figures);
}

static const char *why_absent(int metric, const double figures[SPKI_FIGURES])
{
    if (!spki_is_of_launches(metric))
        return isnan(figures[SPKI_LAST_CALL]) ? "no call has ended" : spki_counters_obstacle();
    if (!isnan(figures[SPKI_LAUNCHES]))
        return "a launch's kernel could not be identified; give all of its template's arguments";
    return "it has no launch, or one that met no GPU, a CUDA error or a graph's capture";
}

spk_status spk_profile_get(const char *region, const char *metric, double *value)
{
    if (!value)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "value is NULL");
    *value = NAN;
    int index = 0;
    spk_status status = spki_check_name(region, "region");
    if (status == SPK_OK)
        status = spki_check_metric(metric, &index);
    if (status != SPK_OK)
        return status;
    double figures[SPKI_FIGURES];
    spki_figures_of(region, index, figures);
    if (figures[SPKI_THREADS] == 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "no region \"%s\" has begun with the profiler on",
                         region);
    *value = figures[index];
    if (!isnan(*value))
        return SPK_OK;
    return SPKI_FAIL(SPK_UNSUPPORTED, "%s is absent from region \"%s\": %s", metric, region,
                     why_absent(index, figures));
}
