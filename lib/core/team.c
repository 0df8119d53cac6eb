/* One parallel region spans a whole task, and its threads wait by spinning briefly and then
 * yielding. OpenMP's own waits spin for milliseconds, which is ruinous when threads share a core.
 */
#include "lib/core/team.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "lib/core/clock.h"
#include "lib/core/fpmode.h"
#include "lib/core/machine.h"

enum { SPINS_BEFORE_YIELD = 256 };

typedef struct {
    alignas(64) atomic_uint arrived;
    alignas(64) atomic_uint round;
} barrier;

typedef struct spki_crew {
    barrier everyone;                                   /* opens and closes each order */
    barrier working;                                    /* among the threads that carry it out */
    void (*body)(void *context, const spki_team *team); /* the order; NULL dismisses the crew */
    void *context;
    int team_size, size;
    int on_offer; /* to the caller: inside the task's own region OpenMP would offer one thread */
} crew;

/* What the calling thread of a task knows. */
typedef struct {
    bool in_task;
    spki_fp_mode user_mode;
    crew *crew;
} leader;

static _Thread_local leader self;

static void (*_Atomic watching)(const spki_order *order);
static _Thread_local int64_t waited;

/* A forked child inherits OpenMP's record of the parent's threads, and would wait for them. */
static bool forked;

static void note_fork(void)
{
    forked = true;
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    (void)pthread_atfork(NULL, NULL, note_fork);
}

static void idle(unsigned spins)
{
    if (spins > SPINS_BEFORE_YIELD)
        (void)sched_yield();
#if defined(__x86_64__)
    _mm_pause();
#endif
}

static void meet(barrier *b, int size)
{
    const unsigned round = atomic_load_explicit(&b->round, memory_order_relaxed);
    if (atomic_fetch_add_explicit(&b->arrived, 1, memory_order_acq_rel) + 1 == (unsigned)size) {
        atomic_store_explicit(&b->arrived, 0, memory_order_relaxed);
        atomic_store_explicit(&b->round, round + 1, memory_order_release);
        return;
    }
    for (unsigned spins = 0; atomic_load_explicit(&b->round, memory_order_acquire) == round;)
        idle(++spins);
}

static int64_t begin_wait(void)
{
    return atomic_load_explicit(&watching, memory_order_relaxed) ? spki_nanoseconds() : 0;
}

static void end_wait(int64_t began)
{
    if (began)
        waited += spki_nanoseconds() - began;
}

void spki_await(const _Atomic int64_t *count, int64_t least)
{
    if (atomic_load_explicit(count, memory_order_acquire) >= least)
        return;
    const int64_t began = begin_wait();
    for (unsigned spins = 0; atomic_load_explicit(count, memory_order_acquire) < least;)
        idle(++spins);
    end_wait(began);
}

void spki_team_barrier(const spki_team *team)
{
    if (team->size == 1)
        return;
    const int64_t began = begin_wait();
    meet(&team->crew->working, team->size);
    end_wait(began);
}

static void work(void (*body)(void *, const spki_team *), void *context, spki_team team)
{
    const spki_fp_mode mode = spki_fp_get();
    spki_fp_set_default();
    body(context, &team);
    spki_fp_set(mode);
}

static void stand_by(crew *c, int rank, int size)
{
    for (meet(&c->everyone, size); c->body; meet(&c->everyone, size)) {
        if (rank < c->team_size)
            work(c->body, c->context, (spki_team){rank, c->team_size, c});
        meet(&c->everyone, size);
    }
}

static spk_status lead(crew *c, spk_status (*task)(void *), void *context)
{
    const leader outer = self;
    self = (leader){.in_task = true, .user_mode = spki_fp_get(), .crew = c};
    spki_fp_set_default();
    const spk_status status = task(context);
    spki_fp_set(self.user_mode);
    self = outer;
    return status;
}

/* More threads than processors could only take turns. */
static int useful_threads(int threads)
{
    if (threads <= 1 || forked)
        return 1;
    int processors = 0;
    const int places = omp_get_num_places();
    for (int place = 0; place < places && processors < threads; place++)
        processors += omp_get_place_num_procs(place);
    if (processors == 0)
        processors = omp_get_num_procs();
    return threads < processors ? threads : processors;
}

spk_status spki_with_team(int threads, spk_status (*task)(void *context), void *context)
{
    if (self.in_task)
        return task(context);
    threads = useful_threads(threads);
    if (threads == 1)
        return lead(NULL, task, context);

    /* The mode changes only inside the region: threads that OpenMP starts inherit this one's, and
     * go on to serve the user. */
    crew c = {.on_offer = spki_threads_on_offer(0)};
    spk_status status = SPK_OK;
#pragma omp parallel num_threads(threads) default(none) shared(c, status, task, context)
    {
        const int rank = omp_get_thread_num(), size = omp_get_num_threads();
        if (rank > 0) {
            stand_by(&c, rank, size);
        } else {
            c.size = size;
            status = lead(&c, task, context);
            c.body = NULL;
            meet(&c.everyone, size);
        }
    }
    return status;
}

static void give_order(const spki_order *o)
{
    crew *c = self.crew;
    if (!c || c->size == 1) {
        work(o->body, o->context, (spki_team){0, 1, NULL});
        return;
    }
    c->body = o->body;
    c->context = o->context;
    c->team_size = o->threads < c->size ? o->threads : c->size;
    meet(&c->everyone, c->size);
    work(o->body, o->context, (spki_team){0, c->team_size, c});
    meet(&c->everyone, c->size);
}

void spki_carry_out(const spki_order *order)
{
    if (self.in_task) {
        give_order(order);
        return;
    }
    const spki_order o = {useful_threads(order->threads), order->body, order->context};
    if (o.threads == 1) {
        work(o.body, o.context, (spki_team){0, 1, NULL});
        return;
    }
    /* A single order needs no crew standing by, only its barrier. */
    crew c = {0};
#pragma omp parallel num_threads(o.threads) default(none) shared(c) firstprivate(o)
    work(o.body, o.context, (spki_team){omp_get_thread_num(), omp_get_num_threads(), &c});
}

void spki_team_run(int threads, void (*body)(void *context, const spki_team *team), void *context)
{
    if (threads <= 1) {
        work(body, context, (spki_team){0, 1, NULL});
        return;
    }
    void (*watcher)(const spki_order *) = atomic_load_explicit(&watching, memory_order_relaxed);
    (watcher ? watcher : spki_carry_out)(&(spki_order){threads, body, context});
}

void spki_watch_teams(void (*watcher)(const spki_order *order))
{
    atomic_store(&watching, watcher);
}

int64_t spki_time_waited(void)
{
    return waited;
}

int spki_parallel_level(void)
{
    return omp_get_level() - (self.crew != NULL);
}

bool spki_is_worker(void)
{
    return omp_get_thread_num() > 0;
}

typedef struct {
    int parts;
    void (*body)(void *context, int part);
    void *context;
} part_loop;

static void walk_parts(void *context, const spki_team *team)
{
    const part_loop *loop = context;
    const spki_range mine = spki_share(loop->parts, team->rank, team->size);
    for (int part = (int)mine.begin; part < mine.end; part++)
        loop->body(loop->context, part);
}

void spki_for_parts(int parts, void (*body)(void *context, int part), void *context)
{
    spki_team_run(parts, walk_parts, &(part_loop){parts, body, context});
}

void spki_call_user(void (*callback)(void *context), void *context)
{
    if (!self.in_task) {
        callback(context);
        return;
    }
    const leader suspended = self;
    self = (leader){0};
    spki_fp_set(suspended.user_mode);
    callback(context);
    self = suspended;
    self.user_mode = spki_fp_get();
    spki_fp_set_default();
}

int spki_threads_on_offer(int requested)
{
    int threads = requested;
    if (requested <= 0 && self.crew) {
        threads = self.crew->on_offer;
    } else if (requested <= 0) {
        const bool nested = omp_get_active_level() >= omp_get_max_active_levels();
        threads = nested ? 1 : omp_get_max_threads();
    }
    return threads < SPKI_MAX_PARTS ? threads : SPKI_MAX_PARTS;
}

int spki_parts_for(int64_t work, int64_t grain, int requested_threads)
{
    if (work < 2 * grain)
        return 1;
    int parts = spki_threads_on_offer(requested_threads);
    if (parts > work / grain)
        parts = (int)(work / grain);
    /* Left to itself OpenMP counts hardware threads, which add no memory bandwidth. */
    if (parts > 2 && requested_threads <= 0 && !getenv("OMP_NUM_THREADS")) {
        const int cores = spki_get_topology()->cores;
        parts = parts < cores ? parts : cores;
    }
    return parts;
}
