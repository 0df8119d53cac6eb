/* Merges the threads' trees into one, path by path. */
#include "lib/profile/snapshot.h"

#include <math.h>
#include <search.h>
#include <string.h>

#include "lib/core/clock.h"
#include "lib/core/memory.h"

typedef struct branch {
    const char *name;
    struct branch *parent, *first_child, *last_child, *sibling;
    bool is_wanted;
    spki_sum sum;
    const spki_profile_row *source; /* in place of the sum, when snapshots are joined */
} branch;

typedef struct {
    const char *const *regions;
    int region_count;
    branch root;
    void *index; /* a tsearch() tree, which owns the branches */
    int64_t count;
    bool failed;
} merger;

static int compare_branches(const void *left, const void *right)
{
    const branch *a = left, *b = right;
    if (a->parent != b->parent)
        return (uintptr_t)a->parent < (uintptr_t)b->parent ? -1 : 1;
    return strcmp(a->name, b->name);
}

static branch *child_of(merger *m, branch *parent, const char *name)
{
    const branch wanted = {.name = name, .parent = parent};
    branch *const *known = tfind(&wanted, &m->index, compare_branches);
    if (known)
        return *known;
    branch *child = spki_alloc(1, sizeof *child);
    if (child)
        *child = wanted;
    if (!child || !tsearch(child, &m->index, compare_branches)) {
        free(child);
        return NULL;
    }
    *(parent->last_child ? &parent->last_child->sibling : &parent->first_child) = child;
    m->count++;
    return parent->last_child = child;
}

static branch *branch_of(merger *m, const spki_node *node)
{
    const char *names[SPKI_MAX_PATH_DEPTH];
    int count = 0;
    for (; node; node = spki_enclosing(node))
        names[count++] = node->name;
    branch *b = &m->root;
    while (b && count > 0)
        b = child_of(m, b, names[--count]);
    return b;
}

static void merge_thread(void *context, spki_thread *thread)
{
    merger *m = context;
    const int64_t now = spki_nanoseconds();
    for (const spki_node *node = thread->root.next; node && !m->failed; node = node->next) {
        if (!spki_was_entered(node))
            continue;
        branch *b = branch_of(m, node);
        m->failed = !b;
        if (b)
            spki_add_node(&b->sum, thread, node, false, now);
        bool wanted = m->region_count == 0;
        for (int i = 0; i < m->region_count && !wanted; i++)
            wanted = spki_is_within(node, m->regions[i]);
        for (; b && wanted && !b->is_wanted; b = b->parent)
            b->is_wanted = true;
    }
}

static void list_rows(const merger *m, void (*fill)(branch *, double figures[SPKI_FIGURES]),
                      spki_snapshot *snapshot)
{
    int depth = 0;
    for (branch *b = m->root.first_child; b;) {
        if (b->is_wanted) {
            spki_profile_row *row = &snapshot->rows[snapshot->count++];
            *row = (spki_profile_row){.name = b->name, .depth = depth};
            fill(b, row->figures);
            snapshot->has_launches |= b->sum.all.launches.count > 0;
        }
        if (b->first_child) {
            b = b->first_child;
            depth++;
            continue;
        }
        for (; b->parent && !b->sibling; depth--)
            b = b->parent;
        b = b->sibling;
    }
}

/* Releases the merger. */
static spk_status finish(merger *m, void (*fill)(branch *, double figures[SPKI_FIGURES]),
                         spki_snapshot *snapshot)
{
    snapshot->rows = m->failed ? NULL : spki_alloc(m->count, sizeof *snapshot->rows);
    if (snapshot->rows)
        list_rows(m, fill, snapshot);
    tdestroy(m->index, free);
    return snapshot->rows ? SPK_OK : SPK_OUT_OF_MEMORY;
}

static void fill_from_sum(branch *b, double figures[SPKI_FIGURES])
{
    spki_finish_sum(&b->sum, figures);
}

spk_status spki_take_snapshot(const char *const regions[], int count, spki_snapshot *snapshot)
{
    merger m = {.regions = regions, .region_count = count};
    *snapshot = (spki_snapshot){0};
    spki_get_events(&snapshot->events);
    spki_await_launches(NULL);
    spki_each_thread(merge_thread, &m);
    return finish(&m, fill_from_sum, snapshot);
}

static void merge_rows(merger *m, const spki_snapshot *snapshot, bool with_figures)
{
    branch *path[SPKI_MAX_PATH_DEPTH + 1] = {&m->root};
    for (int64_t r = 0; r < snapshot->count && !m->failed; r++) {
        const spki_profile_row *row = &snapshot->rows[r];
        branch *b = path[row->depth + 1] = child_of(m, path[row->depth], row->name);
        m->failed = !b;
        if (b) {
            b->is_wanted = true;
            b->source = with_figures ? row : NULL;
        }
    }
}

static void fill_from_source(branch *b, double figures[SPKI_FIGURES])
{
    for (int metric = 0; metric < SPKI_FIGURES; metric++)
        figures[metric] = b->source ? b->source->figures[metric] : NAN;
}

spk_status spki_join_snapshots(const spki_snapshot *outline, const spki_snapshot *own,
                               spki_snapshot *joined)
{
    merger m = {0};
    *joined = (spki_snapshot){.events = own->events, .has_launches = own->has_launches};
    merge_rows(&m, outline, false);
    merge_rows(&m, own, true);
    return finish(&m, fill_from_source, joined);
}
