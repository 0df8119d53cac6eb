/* What the profiler records: for each thread, a tree of the regions that it has been in.
 *
 * A thread changes its own tree, under its own lock, which readers take too. Trees outlive
 * their threads and are never freed, and a node's name and parent never change. Times are in
 * nanoseconds. */
#ifndef SPKI_PROFILE_TREE_H
#define SPKI_PROFILE_TREE_H

#include <pthread.h>

#include "lib/profile/counters.h"
#include "lib/profile/launches.h"
#include "lib/profile/phase.h"

typedef struct {
    int64_t calls, helped; /* begun by this thread; shares of a team's work for another's call */
    int64_t time, own, waited;
    int64_t communicating; /* in calls of regions of communication inside it that have ended */
    spki_sent traffic;
    spki_launches launches;
    int64_t ended, ended_time, shortest, longest, last, last_at;
    int64_t counts[SPKI_MAX_COUNTERS];
    unsigned counted, missed; /* a bit for each counter that some call had, or lacked */
} spki_tally;

static inline void spki_add_traffic(spki_sent *to, const spki_sent *from)
{
    to->messages += from->messages;
    to->bytes += from->bytes;
    to->reductions += from->reductions;
}

/* A thread's meters at one moment. */
typedef struct {
    int64_t time, waited, counts[SPKI_MAX_COUNTERS];
} spki_reading;

typedef struct spki_node {
    const char *name;
    struct spki_node *parent; /* NULL at a root, which has no name or figures */
    struct spki_node *next;   /* among all of the thread's nodes, oldest first */
    struct spki_node *recent; /* the child last looked up */
    void *children;           /* a tsearch() tree */
    int depth;
    int level; /* of OpenMP's nesting, when it was last begun */
    bool is_open, is_fork, under_worker;
    bool is_communication; /* its name starts with "mpi " or "MPI_" */
    spki_reading began;
    spki_tally tally;
} spki_node;

typedef struct spki_thread {
    pthread_mutex_t lock;
    struct spki_thread *next;
    spki_node root;
    spki_node worker_root; /* of regions that it begins as a worker in the program's OpenMP team */
    spki_node *newest;
    spki_node *current; /* the innermost open region, or NULL */
    int64_t since;      /* when that last changed */
    int unrecorded;     /* open regions inside it that were refused */
    unsigned resets;    /* of its figures; a launch from before the last one no longer counts */

    /* Touched by the thread alone. It still holds its lock to do more than read the counters, so
     * that no fork catches it inside one of PAPI's own. */
    int64_t idled; /* while its team gathered or finished */
    spki_counters counters;
    unsigned counters_edition;
} spki_thread;

/* The calling thread's tree, which `create` makes on first use. NULL if there is none. */
spki_thread *spki_this_thread(bool create);

/* Visits every thread's tree, oldest first, with its lock held. */
void spki_each_thread(void (*visit)(void *context, spki_thread *thread), void *context);

/* Finds or makes a child. NULL if memory runs out. */
spki_node *spki_child(spki_thread *thread, spki_node *parent, const char *name);

/* Records that the primary thread of one of the program's teams began this region first of all. */
void spki_note_fork(spki_node *node);

/* The region around this one, or NULL. An OpenMP worker knows nothing of the regions open around
 * its team, so its outermost region goes where the primary thread's of that name is, if that is one
 * place. */
const spki_node *spki_enclosing(const spki_node *node);

/* Whether the region's path ends in `region`. */
bool spki_is_called(const spki_node *node, const char *region);

/* Whether that holds for it or for a region around it. Accepts NULL. */
bool spki_is_within(const spki_node *node, const char *region);

#endif
