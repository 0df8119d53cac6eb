/* The profiler's shared locks. A thread takes them in this order, and the threads' own locks come
 * just after SPKI_LOCK_THREADS. */
#ifndef SPKI_PROFILE_LOCKS_H
#define SPKI_PROFILE_LOCKS_H

typedef enum {
    SPKI_LOCK_SWITCH,
    SPKI_LOCK_ALERTS,
    SPKI_LOCK_REQUESTS,
    SPKI_LOCK_THREADS,
    SPKI_LOCK_EVENTS,
    SPKI_LOCK_PAPI,
    SPKI_LOCK_LAUNCHES,
    SPKI_LOCKS
} spki_profile_lock;

void spki_lock(spki_profile_lock lock);
void spki_unlock(spki_profile_lock lock);

/* Around a fork, so that the child inherits no lock that is held, and nothing half changed. */
void spki_lock_all(void);
void spki_unlock_all(void);

#endif
