/* A launch is counted at once, and waits in a queue for its time. Each new one looks at two others,
 * so the queue stays about as long as the device's own, and only a reader ever waits. */
#include "lib/profile/launches.h"

#include <math.h>

#include "lib/core/memory.h"
#include "lib/profile/locks.h"
#include "lib/profile/tree.h"

typedef struct pending {
    struct pending *next;
    spk_profile_timer timer;
    void *data;
    spki_thread *thread;
    spki_node *node; /* the innermost region around it, or NULL */
    unsigned resets; /* the thread's, at the launch */
} pending;

static pending *first, **end_of_queue = &first;
static int64_t queued;

/* Held while launches are out of the queue, so that no reader misses them. It comes before the
 * profiler's other locks, but for that of the requests. */
static pthread_mutex_t collecting = PTHREAD_MUTEX_INITIALIZER;

/* Unlike fmax(), this keeps a NaN: one kernel's unknown figure could be the largest. */
static double most(double a, double b)
{
    return isnan(a) || a > b ? a : b;
}

void spki_add_launches(spki_launches *to, const spki_launches *from)
{
    spk_profile_resources *a = &to->worst;
    const spk_profile_resources *b = &from->worst;
    if (to->count == 0) {
        *a = *b;
    } else if (from->count > 0) {
        a->registers = most(a->registers, b->registers);
        a->static_shared_bytes = most(a->static_shared_bytes, b->static_shared_bytes);
        a->dynamic_shared_bytes = most(a->dynamic_shared_bytes, b->dynamic_shared_bytes);
        a->occupancy = -most(-a->occupancy, -b->occupancy);
    }
    to->count += from->count;
    to->untimed += from->untimed;
    to->seconds += from->seconds;
}

/* The thread's lock is held. */
static void charge(spki_node *node, const spki_launches *launches)
{
    for (; node && node->parent; node = node->parent)
        spki_add_launches(&node->tally.launches, launches);
}

static void enqueue(pending *p)
{
    p->next = NULL;
    spki_lock(SPKI_LOCK_LAUNCHES);
    *end_of_queue = p;
    end_of_queue = &p->next;
    queued++;
    spki_unlock(SPKI_LOCK_LAUNCHES);
}

static pending *dequeue(void)
{
    spki_lock(SPKI_LOCK_LAUNCHES);
    pending *p = first;
    if (p) {
        first = p->next;
        end_of_queue = first ? end_of_queue : &first;
        queued--;
    }
    spki_unlock(SPKI_LOCK_LAUNCHES);
    return p;
}

static void settle(const pending *p, double seconds)
{
    if (!p->node)
        return;
    (void)pthread_mutex_lock(&p->thread->lock);
    if (p->resets == p->thread->resets)
        charge(p->node, &(spki_launches){.untimed = isnan(seconds) != 0, .seconds = seconds});
    (void)pthread_mutex_unlock(&p->thread->lock);
}

static bool has_settled(const pending *p, bool wait)
{
    double seconds = NAN;
    if (!p->timer(p->data, wait, &seconds) && !wait)
        return false;
    settle(p, seconds);
    return true;
}

static void collect(int64_t count, bool wait, const char *region)
{
    for (pending *p; count > 0 && (p = dequeue()); count--) {
        if ((!region || spki_is_within(p->node, region)) && has_settled(p, wait))
            free(p);
        else
            enqueue(p);
    }
}

void spki_await_launches(const char *region)
{
    (void)pthread_mutex_lock(&collecting);
    spki_lock(SPKI_LOCK_LAUNCHES);
    const int64_t count = queued;
    spki_unlock(SPKI_LOCK_LAUNCHES);
    collect(count, true, region);
    (void)pthread_mutex_unlock(&collecting);
}

void spk_profile_wait(void)
{
    spki_await_launches(NULL);
}

void spki_abandon_launches(void)
{
    (void)pthread_mutex_init(&collecting, NULL);
    for (pending *p; (p = dequeue()); free(p))
        settle(p, NAN);
}

/* Profiles are written after the device's runtime has shut down. This handler is registered after
 * the runtime's own, since a launch has been made, and so it runs first. */
static void wait_at_exit(void)
{
    (void)atexit(spk_profile_wait);
}

static void defer(const pending *launch)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, wait_at_exit);
    if (pthread_mutex_trylock(&collecting) == 0) {
        collect(2, false, NULL);
        (void)pthread_mutex_unlock(&collecting);
    }
    pending *p = spki_alloc(1, sizeof *p);
    if (p) {
        *p = *launch;
        enqueue(p);
    } else {
        (void)has_settled(launch, true);
    }
}

void spk_profile_launch(spk_profile_timer timer, void *data, const spk_profile_resources *resources)
{
    static const spk_profile_resources unknown = {NAN, NAN, NAN, NAN};
    pending launch = {.timer = timer, .data = data, .thread = spki_this_thread(false)};
    if (launch.thread) {
        (void)pthread_mutex_lock(&launch.thread->lock);
        launch.node = launch.thread->current;
        launch.resets = launch.thread->resets;
        charge(launch.node, &(spki_launches){.count = 1,
                                             .untimed = !timer,
                                             .worst = resources ? *resources : unknown});
        (void)pthread_mutex_unlock(&launch.thread->lock);
    }
    if (timer)
        defer(&launch);
}
