/* Turning the profiler on and off, by a call or from the environment. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/clock.h"
#include "lib/core/memory.h"
#include "lib/profile/alerts.h"
#include "lib/profile/events.h"
#include "lib/profile/locks.h"
#include "lib/profile/phase.h"
#include "lib/profile/regions.h"

/* Every phase reads this, which brings the constructor below into a static link. */
atomic_bool spki_profiling;

static void turn(bool on)
{
    spki_profiling = on;
    spki_watch_teams(on ? spki_watch_order : NULL);
}

int spk_profile_is_on(void)
{
    return spki_is_profiling();
}

static void zero_thread(void *context, spki_thread *thread)
{
    (void)context;
    spki_reading now = {.time = spki_nanoseconds()};
    spki_blank_counts(&now);
    const bool is_mine = thread == spki_this_thread(false);
    if (is_mine)
        spki_read_meters(thread, &now);
    thread->since = now.time;
    thread->resets++;
    for (spki_node *node = thread->root.next; node; node = node->next) {
        node->tally = (spki_tally){.calls = node->is_open};
        now.waited = is_mine ? now.waited : node->began.waited;
        node->began = now;
    }
}

void spk_profile_reset(void)
{
    spki_each_thread(zero_thread, NULL);
    spki_rearm_alerts();
}

spk_status spk_profile_start(const char *counters)
{
    if (spki_profiling && !counters)
        return SPK_OK;
    spki_lock(SPKI_LOCK_SWITCH);
    const bool afresh = !spki_profiling;
    const spk_status status = spki_add_events(counters, afresh);
    if (status == SPK_OK && afresh) {
        spk_profile_reset();
        turn(true);
    }
    spki_unlock(SPKI_LOCK_SWITCH);
    return status;
}

static void stop_thread(void *context, spki_thread *thread)
{
    (void)context;
    spki_end_all(thread);
    if (thread == spki_this_thread(false)) {
        spki_counters_close(&thread->counters);
        thread->counters_edition = 0;
    }
}

void spk_profile_stop(void)
{
    spki_lock(SPKI_LOCK_SWITCH);
    turn(false);
    spki_cancel_alerts();
    spki_each_thread(stop_thread, NULL);
    spki_unlock(SPKI_LOCK_SWITCH);
}

/* The child's copies of the counters still count the parent's threads, so it leaves them alone. */
static void stop_in_child(void)
{
    turn(false);
    spki_unlock_all();
    spki_abandon_launches();
    spki_thread *self = spki_this_thread(false);
    if (self)
        self->counters = (spki_counters){0};
    spki_each_thread(stop_thread, NULL);
}

static spk_status write_as_asked(const char *setting)
{
    static const char *const words[] = {[SPK_PROFILE_AUTO] = "1",
                                        [SPK_PROFILE_TABLE] = "table",
                                        [SPK_PROFILE_CSV] = "csv",
                                        [SPK_PROFILE_JSON] = "json"};
    for (int format = 0; format < SPKI_COUNT(words); format++)
        if (strcmp(setting, words[format]) == 0)
            return spk_profile_write_at_exit(NULL, (spk_profile_format)format, NULL);
    return spk_profile_write_at_exit(setting, SPK_PROFILE_AUTO, NULL);
}

__attribute__((constructor)) static void start_from_environment(void)
{
    (void)pthread_atfork(spki_lock_all, spki_unlock_all, stop_in_child);
    const char *setting = secure_getenv("SPK_PROFILE");
    if (!setting || !*setting || strcmp(setting, "0") == 0)
        return;
    if (spk_profile_start(secure_getenv("SPK_PROFILE_COUNTERS")) != SPK_OK ||
        write_as_asked(setting) != SPK_OK)
        fprintf(stderr, "spkernels: SPK_PROFILE is ignored: %s\n", spk_last_error());
}
