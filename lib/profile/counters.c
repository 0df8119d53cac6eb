#include "lib/profile/counters.h"

#ifdef SPKI_HAVE_PAPI

#include <papi.h>
#include <pthread.h>

#include "lib/profile/locks.h"

static unsigned long thread_id(void)
{
    return (unsigned long)pthread_self();
}

/* PAPI keeps the first thread_id function that it is given, so a program's own stays in force. */
bool spki_counters_initialise(void)
{
    spki_lock(SPKI_LOCK_PAPI);
    const bool ready =
        (PAPI_is_initialized() || PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT) &&
        PAPI_thread_init(thread_id) == PAPI_OK;
    spki_unlock(SPKI_LOCK_PAPI);
    return ready;
}

static void add_events(spki_counters *c, const char *const names[])
{
    c->set = PAPI_NULL;
    c->has_set = PAPI_create_eventset(&c->set) == PAPI_OK;
    for (int i = 0, added = 0; i < c->count && c->has_set; i++)
        if (PAPI_add_named_event(c->set, names[i]) == PAPI_OK)
            c->slot[i] = added++;
}

/* The program may have shut PAPI down, which frees every set. */
static bool is_usable(const spki_counters *c)
{
    return c->has_set && PAPI_is_initialized();
}

static bool read_set(const spki_counters *c, long long values[])
{
    return c->running && is_usable(c) && PAPI_read(c->set, values) == PAPI_OK;
}

void spki_counters_restart(spki_counters *c)
{
    spki_counters_pause(c);
    c->running = is_usable(c) && PAPI_num_events(c->set) > 0 && PAPI_start(c->set) == PAPI_OK;
}

void spki_counters_pause(spki_counters *c)
{
    long long values[SPKI_MAX_COUNTERS];
    if (c->running && is_usable(c))
        (void)PAPI_stop(c->set, values);
    c->running = false;
}

void spki_counters_close(spki_counters *c)
{
    spki_counters_pause(c);
    if (is_usable(c)) {
        (void)PAPI_cleanup_eventset(c->set);
        (void)PAPI_destroy_eventset(&c->set);
    }
    *c = (spki_counters){0};
}

void spki_counters_forget_thread(void)
{
    if (PAPI_is_initialized())
        (void)PAPI_unregister_thread();
}

const char *spki_counters_obstacle(void)
{
    const PAPI_component_info_t *cpu = PAPI_is_initialized() ? PAPI_get_component_info(0) : NULL;
    if (cpu && cpu->disabled)
        return cpu->disabled_reason;
    return "PAPI does not know the event, cannot count it here, or was in use by the program";
}

#else

bool spki_counters_initialise(void)
{
    return false;
}

static void add_events(spki_counters *c, const char *const names[])
{
    (void)c, (void)names;
}

static bool read_set(const spki_counters *c, const long long values[])
{
    (void)values;
    return c->running;
}

void spki_counters_restart(spki_counters *c)
{
    (void)c;
}

void spki_counters_pause(spki_counters *c)
{
    (void)c;
}

void spki_counters_close(spki_counters *c)
{
    *c = (spki_counters){0};
}

void spki_counters_forget_thread(void)
{
}

const char *spki_counters_obstacle(void)
{
    return "this build has no PAPI";
}

#endif

void spki_counters_open(spki_counters *c, const char *const names[], int count)
{
    *c = (spki_counters){.count = count < SPKI_MAX_COUNTERS ? count : SPKI_MAX_COUNTERS};
    for (int i = 0; i < c->count; i++)
        c->slot[i] = SPKI_ABSENT;
    if (count > 0 && spki_counters_initialise())
        add_events(c, names);
    spki_counters_restart(c);
}

void spki_counters_sample(const spki_counters *c, int64_t counts[])
{
    long long values[SPKI_MAX_COUNTERS] = {0};
    const bool read = read_set(c, values);
    for (int i = 0; i < c->count; i++)
        counts[i] = read && c->slot[i] != SPKI_ABSENT ? values[c->slot[i]] : SPKI_ABSENT;
}

void spki_counters_read(const spki_counters *c, int64_t counts[])
{
    spki_counters_sample(c, counts);
    for (int i = 0; i < c->count; i++)
        counts[i] = counts[i] > 0 ? counts[i] : SPKI_ABSENT;
}
