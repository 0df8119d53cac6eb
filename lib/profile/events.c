#include "lib/profile/events.h"

#include <stdatomic.h>
#include <string.h>

#include "lib/core/clock.h"
#include "lib/core/status.h"
#include "lib/core/team.h"
#include "lib/profile/locks.h"

_Static_assert(SPKI_MAX_COUNTERS == SPK_PROFILE_MAX_COUNTERS, "one set holds all the counters");

static spki_events chosen;
static atomic_uint edition, live;

static spk_status add_event(spki_events *events, const char *name, size_t length)
{
    if (length > SPK_PROFILE_MAX_NAME)
        return SPKI_FAIL(SPK_TOO_LARGE, "the counter \"%.40s...\" has a name of over %d bytes",
                         name, SPK_PROFILE_MAX_NAME);
    for (int i = 0; i < events->count; i++)
        if (strlen(events->name[i]) == length && memcmp(events->name[i], name, length) == 0)
            return SPK_OK;
    if (events->count == SPKI_MAX_COUNTERS)
        return SPKI_FAIL(SPK_TOO_LARGE, "a profile has at most %d counters; \"%.*s\" is one more",
                         SPKI_MAX_COUNTERS, (int)length, name);
    memcpy(events->name[events->count++], name, length);
    return SPK_OK;
}

spk_status spki_add_events(const char *list, bool afresh)
{
    static const char separators[] = ", \t\n";
    spk_status status = SPK_OK;
    spki_lock(SPKI_LOCK_EVENTS);
    spki_events events = afresh ? (spki_events){0} : chosen;
    while (list && status == SPK_OK && *(list += strspn(list, separators))) {
        const size_t length = strcspn(list, separators);
        status = add_event(&events, list, length);
        list += length;
    }
    if (status == SPK_OK && (afresh || events.count > chosen.count)) {
        if (events.count > 0)
            (void)spki_counters_initialise();
        chosen = events;
        edition++;
        if (afresh)
            live = 0;
    }
    spki_unlock(SPKI_LOCK_EVENTS);
    return status;
}

void spki_get_events(spki_events *events)
{
    spki_lock(SPKI_LOCK_EVENTS);
    *events = chosen;
    spki_unlock(SPKI_LOCK_EVENTS);
}

unsigned spki_live_events(void)
{
    return live;
}

void spki_start_meters(spki_thread *thread)
{
    const unsigned latest = edition;
    if (thread->counters_edition == latest) {
        spki_counters_restart(&thread->counters);
        return;
    }
    spki_events events;
    spki_get_events(&events);
    const char *names[SPKI_MAX_COUNTERS];
    for (int i = 0; i < SPKI_MAX_COUNTERS; i++)
        names[i] = events.name[i];
    spki_counters_close(&thread->counters);
    spki_counters_open(&thread->counters, names, events.count);
    thread->counters_edition = latest;
}

bool spki_meters_are_old(const spki_thread *thread)
{
    return thread->counters_edition != edition;
}

void spki_blank_counts(spki_reading *reading)
{
    for (int i = 0; i < SPKI_MAX_COUNTERS; i++)
        reading->counts[i] = SPKI_ABSENT;
}

void spki_read_meters(const spki_thread *thread, spki_reading *now)
{
    spki_blank_counts(now);
    if (thread->counters.running)
        spki_counters_sample(&thread->counters, now->counts);
    now->waited = spki_time_waited() + thread->idled;
    now->time = spki_nanoseconds();
}

void spki_charge(spki_tally *tally, const spki_reading *from, const spki_reading *to)
{
    const int64_t time = to->time - from->time, waited = to->waited - from->waited;
    tally->time += time;
    tally->waited += waited < time ? waited : time; /* a reset may have cut the time short */
    unsigned counted = 0, moved = 0;
    for (int i = 0; i < SPKI_MAX_COUNTERS; i++) {
        if (from->counts[i] == SPKI_ABSENT || to->counts[i] == SPKI_ABSENT)
            continue;
        tally->counts[i] += to->counts[i] - from->counts[i];
        counted |= 1U << i;
        moved |= to->counts[i] != 0 ? 1U << i : 0;
    }
    tally->counted |= counted;
    tally->missed |= ~counted;
    if (moved & ~atomic_load_explicit(&live, memory_order_relaxed))
        live |= moved;
}
