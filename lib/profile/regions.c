#include "lib/profile/regions.h"

#include <string.h>

#include "lib/core/clock.h"
#include "lib/core/status.h"
#include "lib/profile/alerts.h"
#include "lib/profile/events.h"
#include "lib/profile/phase.h"

spk_status spki_check_name(const char *name, const char *what)
{
    if (!name || !*name)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the %s's name is %s", what,
                         name ? "empty" : "NULL");
    return SPK_OK;
}

static void move_to(spki_thread *t, spki_node *node, int64_t now)
{
    if (t->current)
        t->current->tally.own += now - t->since;
    t->current = node;
    t->since = now;
}

/* A region that is refused is still counted, so that its end closes no other. */
static spki_node *open_region(spki_thread *t, const char *name, bool is_users)
{
    spki_node *parent = t->current;
    if (!parent)
        parent = spki_is_worker() ? &t->worker_root : &t->root;
    const bool fits = t->unrecorded == 0 && parent->depth < SPK_PROFILE_MAX_DEPTH;
    spki_node *node = fits ? spki_child(t, parent, name) : NULL;
    if (!node) {
        t->unrecorded += is_users;
        return NULL;
    }
    node->level = spki_parallel_level();
    if (node->level > parent->level)
        spki_note_fork(node);
    if (!t->current || spki_meters_are_old(t)) {
        spki_start_meters(t);
        for (spki_node *open = parent; open->parent; open = open->parent)
            spki_blank_counts(&open->began);
    }
    node->is_open = true;
    node->tally.calls++;
    spki_read_meters(t, &node->began);
    move_to(t, node, node->began.time);
    return node;
}

/* One that lies in another is already part of that one's time. */
static void charge_communication(const spki_node *node, int64_t time)
{
    for (spki_node *open = node->parent; open->parent && !open->is_communication;
         open = open->parent)
        open->tally.communicating += time;
}

static void close_current(spki_thread *t, const spki_reading *now)
{
    spki_node *node = t->current;
    spki_tally *tally = &node->tally;
    const int64_t time = now->time - node->began.time;
    spki_charge(tally, &node->began, now);
    tally->shortest = tally->ended == 0 || time < tally->shortest ? time : tally->shortest;
    tally->longest = time > tally->longest ? time : tally->longest;
    tally->ended++;
    tally->ended_time += time;
    tally->last = time;
    tally->last_at = now->time;
    if (node->is_communication)
        charge_communication(node, time);
    node->is_open = false;
    move_to(t, node->depth > 1 ? node->parent : NULL, now->time);
}

/* Ends a region of the calling thread, if a stop has not, with any that are still open inside it.
 */
static void close_region(spki_thread *t, const spki_node *node)
{
    spki_reading now;
    spki_read_meters(t, &now);
    while (t->current && node->is_open)
        close_current(t, &now);
    t->unrecorded = 0;
    if (!t->current)
        spki_counters_pause(&t->counters);
}

void spki_end_all(spki_thread *thread)
{
    spki_reading now = {.time = spki_nanoseconds()};
    spki_blank_counts(&now);
    while (thread->current) {
        now.waited = thread->current->began.waited;
        if (thread == spki_this_thread(false))
            spki_read_meters(thread, &now);
        close_current(thread, &now);
    }
    thread->unrecorded = 0;
}

void spki_retire(void *tree)
{
    spki_thread *thread = tree;
    (void)pthread_mutex_lock(&thread->lock);
    spki_end_all(thread);
    const bool used_papi = thread->counters.has_set;
    spki_counters_close(&thread->counters);
    if (used_papi)
        spki_counters_forget_thread();
    (void)pthread_mutex_unlock(&thread->lock);
}

static spk_status explain_refusal(const spki_thread *t, const char *name)
{
    if (t->current && t->current->depth == SPK_PROFILE_MAX_DEPTH)
        return SPKI_FAIL(SPK_TOO_LARGE,
                         "region \"%s\" is nested more than %d deep: is an end missing?", name,
                         SPK_PROFILE_MAX_DEPTH);
    return SPKI_FAIL(SPK_OUT_OF_MEMORY, "there is no memory to record region \"%s\"", name);
}

spk_status spk_profile_begin(const char *name)
{
    if (!spki_is_profiling())
        return SPK_OK;
    spk_status status = spki_check_name(name, "region");
    if (status != SPK_OK)
        return status;
    if (strnlen(name, SPK_PROFILE_MAX_NAME + 1) > SPK_PROFILE_MAX_NAME)
        return SPKI_FAIL(SPK_TOO_LARGE, "the region \"%.40s...\" has a name of over %d bytes", name,
                         SPK_PROFILE_MAX_NAME);
    spki_thread *t = spki_this_thread(true);
    if (!t)
        return SPK_OUT_OF_MEMORY;
    /* Asked again under the lock, so that no region opens after a stop has closed them all. */
    (void)pthread_mutex_lock(&t->lock);
    if (spki_is_profiling() && !open_region(t, name, true))
        status = explain_refusal(t, name);
    (void)pthread_mutex_unlock(&t->lock);
    return status;
}

static spk_status explain_mismatch(const spki_node *current, const char *name)
{
    if (!current)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "cannot end region \"%s\": this thread has no region open", name);
    return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                     "cannot end region \"%s\": this thread's innermost open region is \"%s\"",
                     name, current->name);
}

spk_status spk_profile_end(const char *name)
{
    if (!spki_is_profiling())
        return SPK_OK;
    spk_status status = spki_check_name(name, "region");
    spki_thread *t = spki_this_thread(false);
    if (status != SPK_OK || !t)
        return status != SPK_OK ? status : explain_mismatch(NULL, name);
    const spki_node *ended = NULL;
    (void)pthread_mutex_lock(&t->lock);
    if (t->unrecorded > 0) {
        t->unrecorded--;
    } else if (t->current && strcmp(t->current->name, name) == 0) {
        ended = t->current;
        close_region(t, ended);
    } else if (spki_is_profiling()) {
        status = explain_mismatch(t->current, name);
    }
    (void)pthread_mutex_unlock(&t->lock);
    if (ended)
        spki_test_alerts(ended);
    return status;
}

spki_node *spki_begin_phase(const char *name)
{
    spki_thread *t = spki_this_thread(true);
    if (!t)
        return NULL;
    (void)pthread_mutex_lock(&t->lock);
    spki_node *node = spki_is_profiling() ? open_region(t, name, false) : NULL;
    (void)pthread_mutex_unlock(&t->lock);
    return node;
}

void spki_end_phase(spki_node *phase)
{
    spki_thread *t = spki_this_thread(false);
    (void)pthread_mutex_lock(&t->lock);
    const bool was_open = phase->is_open;
    close_region(t, phase);
    (void)pthread_mutex_unlock(&t->lock);
    if (was_open)
        spki_test_alerts(phase);
}

void spki_count_traffic(spki_sent sent)
{
    spki_thread *t = spki_is_profiling() ? spki_this_thread(false) : NULL;
    if (!t)
        return;
    (void)pthread_mutex_lock(&t->lock);
    for (spki_node *open = t->current; open && open->parent; open = open->parent)
        spki_add_traffic(&open->tally.traffic, &sent);
    (void)pthread_mutex_unlock(&t->lock);
}
