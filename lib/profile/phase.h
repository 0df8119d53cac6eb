/* The library's own regions in the profile. */
#ifndef SPKI_PROFILE_PHASE_H
#define SPKI_PROFILE_PHASE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

extern atomic_bool spki_profiling;

static inline bool spki_is_profiling(void)
{
    return __builtin_expect(atomic_load_explicit(&spki_profiling, memory_order_relaxed), 0);
}

/* A region that cannot be recorded gives NULL. */
struct spki_node *spki_begin_phase(const char *name);
void spki_end_phase(struct spki_node *phase);

static inline void spki_leave_phase(struct spki_node *const *phase)
{
    if (__builtin_expect(*phase != NULL, 0))
        spki_end_phase(*phase);
}

/* Makes the rest of the block a region, however the block is left. While the profiler is off it
 * costs a load and two branches. Not for use in a team's body. */
#define SPKI_PHASE(name)                                                                    \
    struct spki_node *const this_phase __attribute__((cleanup(spki_leave_phase), unused)) = \
        spki_is_profiling() ? spki_begin_phase(name) : NULL

typedef struct {
    int64_t messages, bytes, reductions;
} spki_sent;

/* Adds what was sent to the calling thread's open regions. The time of communication is that of the
 * phases whose names start with "mpi ". */
void spki_count_traffic(spki_sent sent);

#endif
