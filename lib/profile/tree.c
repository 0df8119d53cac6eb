#include "lib/profile/tree.h"

#include <search.h>
#include <stdatomic.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/profile/locks.h"
#include "lib/profile/regions.h"

typedef struct fork_point {
    const spki_node *node;
    struct fork_point *next;
} fork_point;

static pthread_mutex_t locks[SPKI_LOCKS] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                                            PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                                            PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                                            PTHREAD_MUTEX_INITIALIZER};
static spki_thread *threads, **end_of_list = &threads;
static fork_point *_Atomic forks;

static _Thread_local spki_thread *self;
static pthread_key_t ending;

static void create_key(void)
{
    (void)pthread_key_create(&ending, spki_retire);
}

/* A thread may end after the library has been unloaded. */
__attribute__((destructor)) static void delete_key(void)
{
    if (threads)
        (void)pthread_key_delete(ending);
}

spki_thread *spki_this_thread(bool create)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (self || !create)
        return self;
    self = spki_alloc_zeroed(1, sizeof *self);
    if (!self)
        return NULL;
    (void)pthread_mutex_init(&self->lock, NULL);
    self->worker_root.under_worker = true;
    self->newest = &self->root;
    (void)pthread_once(&once, create_key);
    (void)pthread_setspecific(ending, self);
    spki_lock(SPKI_LOCK_THREADS);
    *end_of_list = self;
    end_of_list = &self->next;
    spki_unlock(SPKI_LOCK_THREADS);
    return self;
}

void spki_each_thread(void (*visit)(void *context, spki_thread *thread), void *context)
{
    spki_lock(SPKI_LOCK_THREADS);
    for (spki_thread *thread = threads; thread; thread = thread->next) {
        (void)pthread_mutex_lock(&thread->lock);
        visit(context, thread);
        (void)pthread_mutex_unlock(&thread->lock);
    }
    spki_unlock(SPKI_LOCK_THREADS);
}

void spki_lock(spki_profile_lock lock)
{
    (void)pthread_mutex_lock(&locks[lock]);
}

void spki_unlock(spki_profile_lock lock)
{
    (void)pthread_mutex_unlock(&locks[lock]);
}

void spki_lock_all(void)
{
    for (spki_profile_lock lock = 0; lock < SPKI_LOCKS; lock++) {
        spki_lock(lock);
        for (spki_thread *t = lock == SPKI_LOCK_THREADS ? threads : NULL; t; t = t->next)
            (void)pthread_mutex_lock(&t->lock);
    }
}

void spki_unlock_all(void)
{
    for (spki_thread *t = threads; t; t = t->next)
        (void)pthread_mutex_unlock(&t->lock);
    for (spki_profile_lock lock = 0; lock < SPKI_LOCKS; lock++)
        spki_unlock(lock);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

spki_node *spki_child(spki_thread *thread, spki_node *parent, const char *name)
{
    if (parent->recent && strcmp(parent->recent->name, name) == 0)
        return parent->recent;
    spki_node *const *known = tfind(&name, &parent->children, compare_names);
    if (known)
        return parent->recent = *known;
    const size_t bytes = strlen(name) + 1;
    spki_node *node = spki_alloc(1, sizeof *node + bytes);
    if (!node)
        return NULL;
    *node = (spki_node){.name = memcpy(node + 1, name, bytes),
                        .parent = parent,
                        .depth = parent->depth + 1,
                        .under_worker = parent->under_worker,
                        .is_communication =
                            strncmp(name, "mpi ", 4) == 0 || strncmp(name, "MPI_", 4) == 0};
    if (!tsearch(node, &parent->children, compare_names)) {
        free(node);
        return NULL;
    }
    thread->newest = thread->newest->next = node;
    return parent->recent = node;
}

void spki_note_fork(spki_node *node)
{
    fork_point *point = node->is_fork || node->under_worker ? NULL : spki_alloc(1, sizeof *point);
    if (!point)
        return;
    node->is_fork = true;
    *point = (fork_point){node, atomic_load(&forks)};
    while (!atomic_compare_exchange_weak(&forks, &point->next, point))
        ;
}

static bool same_path(const spki_node *a, const spki_node *b)
{
    for (; a->parent && b->parent; a = a->parent, b = b->parent)
        if (strcmp(a->name, b->name) != 0)
            return false;
    return !a->parent && !b->parent;
}

const spki_node *spki_enclosing(const spki_node *node)
{
    if (node->depth > 1 || !node->under_worker)
        return node->depth > 1 ? node->parent : NULL;
    const spki_node *twin = NULL;
    for (const fork_point *point = atomic_load(&forks); point; point = point->next) {
        if (strcmp(point->node->name, node->name) != 0)
            continue;
        if (twin && !same_path(twin, point->node))
            return NULL;
        twin = point->node;
    }
    return twin && twin->depth > 1 ? twin->parent : NULL;
}

/* From the end backwards, since a name may itself hold a slash. */
bool spki_is_called(const spki_node *node, const char *region)
{
    for (size_t left = strlen(region); node; node = spki_enclosing(node)) {
        const size_t length = strlen(node->name);
        if (length > left || memcmp(region + left - length, node->name, length) != 0)
            return false;
        left -= length;
        if (left == 0)
            return true;
        if (region[--left] != '/')
            return false;
    }
    return false;
}

bool spki_is_within(const spki_node *node, const char *region)
{
    while (node && !spki_is_called(node, region))
        node = spki_enclosing(node);
    return node != NULL;
}
