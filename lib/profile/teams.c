/* The library's own teams: each worker's share of an order goes into the worker's tree, along the
 * path of the regions that the thread which gave the order has open. */
#include "lib/core/clock.h"
#include "lib/profile/events.h"
#include "lib/profile/phase.h"
#include "lib/profile/regions.h"

typedef struct {
    spki_order order;
    const spki_node *region;
    int64_t leader_worked;
} watch;

/* A thread's node at the same path as another thread's. NULL if memory runs out. */
static spki_node *twin_of(spki_thread *t, const spki_node *region)
{
    const char *names[SPK_PROFILE_MAX_DEPTH];
    int count = 0;
    for (; region->parent; region = region->parent)
        names[count++] = region->name;
    spki_node *node = region->under_worker ? &t->worker_root : &t->root;
    while (node && count > 0)
        node = spki_child(t, node, names[--count]);
    return node;
}

static void help(spki_thread *t, const watch *w, const spki_team *team)
{
    spki_reading from, to;
    (void)pthread_mutex_lock(&t->lock);
    const bool was_idle = !t->current;
    if (was_idle)
        spki_start_meters(t);
    (void)pthread_mutex_unlock(&t->lock);
    spki_read_meters(t, &from);
    w->order.body(w->order.context, team);
    spki_read_meters(t, &to);

    (void)pthread_mutex_lock(&t->lock);
    if (was_idle)
        spki_counters_pause(&t->counters);
    spki_node *node = spki_is_profiling() ? twin_of(t, w->region) : NULL;
    if (node)
        node->tally.own += to.time - from.time;
    for (; node && node->parent; node = node->parent) {
        node->tally.helped++;
        spki_charge(&node->tally, &from, &to);
    }
    (void)pthread_mutex_unlock(&t->lock);
}

static void take_share(void *context, const spki_team *team)
{
    watch *w = context;
    spki_thread *helper = team->rank > 0 ? spki_this_thread(true) : NULL;
    if (helper) {
        help(helper, w, team);
        return;
    }
    const int64_t began = spki_nanoseconds();
    w->order.body(w->order.context, team);
    if (team->rank == 0)
        w->leader_worked = spki_nanoseconds() - began;
}

void spki_watch_order(const spki_order *order)
{
    spki_thread *t = spki_this_thread(false);
    watch w = {.order = *order};
    if (t) {
        (void)pthread_mutex_lock(&t->lock);
        w.region = t->current;
        (void)pthread_mutex_unlock(&t->lock);
    }
    if (!w.region) {
        spki_carry_out(order);
        return;
    }
    const int64_t began = spki_nanoseconds();
    spki_carry_out(&(spki_order){order->threads, take_share, &w});
    t->idled += spki_nanoseconds() - began - w.leader_worked;
}
