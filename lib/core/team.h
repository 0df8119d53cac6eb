/* The library's only door to OpenMP.
 *
 * Work is divided into parts, not threads. Whatever team is granted walks all the parts, so results
 * depend on the number of parts alone. Every body runs in the default floating-point mode, with
 * traps off, and each thread's own mode is restored afterwards.
 */
#ifndef SPKI_CORE_TEAM_H
#define SPKI_CORE_TEAM_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "spkernels/status.h"

enum { SPKI_MAX_PARTS = 1024 };

typedef struct {
    int rank, size;
    struct spki_crew *crew;
} spki_team;

typedef struct {
    int64_t begin, end;
} spki_range;

/* Share `part` of [0, count) cut into `parts` nearly equal shares. */
static inline spki_range spki_share(int64_t count, int part, int parts)
{
    return (spki_range){count * part / parts, count * (part + 1) / parts};
}

/* The caller's request, or if that is zero what OpenMP would give a parallel region here. */
int spki_threads_on_offer(int requested);

/* How many parts to cut `work` into, so that each has at least `grain`. */
int spki_parts_for(int64_t work, int64_t grain, int requested_threads);

/* Runs `task` on the calling thread while up to `threads` - 1 others stand by for the calls below,
 * which then start in a fraction of the time that a parallel region takes. Within
 * another task, it keeps that one's threads. */
spk_status spki_with_team(int threads, spk_status (*task)(void *context), void *context);

/* Runs `body` on each of up to `threads` threads. */
void spki_team_run(int threads, void (*body)(void *context, const spki_team *team), void *context);

void spki_team_barrier(const spki_team *team);

/* Waits until another thread of the team has raised the count, with release order. */
void spki_await(const _Atomic int64_t *count, int64_t least);

/* Runs `body` once for each part, in parallel. A part meets the same thread on every call. */
void spki_for_parts(int parts, void (*body)(void *context, int part), void *context);

/* Runs the user's own code in the user's floating-point mode. It may call the library again. */
void spki_call_user(void (*callback)(void *context), void *context);

/* How many of the program's parallel regions enclose the caller, and whether it is a worker in the
 * innermost. */
int spki_parallel_level(void);
bool spki_is_worker(void);

/* An order for several threads. While a watcher is set, it is given each one to carry out. */
typedef struct {
    int threads;
    void (*body)(void *context, const spki_team *team);
    void *context;
} spki_order;

void spki_watch_teams(void (*watcher)(const spki_order *order));
void spki_carry_out(const spki_order *order);

/* Nanoseconds that this thread has spent in spki_team_barrier() and spki_await() while watched. */
int64_t spki_time_waited(void);

#endif
