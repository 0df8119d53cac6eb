/* Both walks give each cell each level once, and never run ahead of what a level reads. */
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "lib/fdm/walk.h"
#include "tests/fdm/processors.h"
#include "tests/harness.h"
#include "tuner/random.h"

typedef void walker(const spki_stencil *s, const spki_tiling *t, int64_t levels);

typedef struct {
    spki_stencil stencil;
    atomic_int *done; /* levels that each cell has had */
    atomic_int bad_boxes, out_of_order, calls;
} ledger;

/* How many cells of the box, widened by `margin`, have had fewer levels than `least` or more than
 * `most`. Each then gains `gain`. */
static int strays(ledger *l, const spki_box *box, const int margin[3], int64_t least, int64_t most,
                  int gain)
{
    const int64_t *size = l->stencil.size;
    spki_box wide;
    for (int a = 0; a < 3; a++) {
        wide.begin[a] = box->begin[a] > margin[a] ? box->begin[a] - margin[a] : 0;
        wide.end[a] = box->end[a] + margin[a] < size[a] ? box->end[a] + margin[a] : size[a];
    }
    int count = 0;
    for (int64_t k = wide.begin[2]; k < wide.end[2]; k++)
        for (int64_t j = wide.begin[1]; j < wide.end[1]; j++)
            for (int64_t i = wide.begin[0]; i < wide.end[0]; i++) {
                atomic_int *cell = &l->done[(k * size[1] + j) * size[0] + i];
                const int done = gain ? atomic_fetch_add(cell, gain) : *cell;
                count += done < least || done > most;
            }
    return count;
}

static const int NO_MARGIN[3] = {0};

static void note_update(void *context, int64_t level, const spki_box *box)
{
    ledger *l = context;
    for (int a = 0; a < 3; a++)
        if (box->begin[a] < 0 || box->begin[a] >= box->end[a] || box->end[a] > l->stencil.size[a]) {
            l->bad_boxes++;
            return;
        }
    l->out_of_order += strays(l, box, l->stencil.reach, level, level + 1, 0);
    /* Now and then a thread stalls, and its followers get the chance to overtake it. */
    if (spki_random_at(1, (uint64_t)l->calls++) < 0.05)
        (void)sched_yield();
    l->out_of_order += strays(l, box, NO_MARGIN, level, level, 1);
}

static void check_walk(walker walk, spki_random *random, bool flat)
{
    ledger l = {.stencil = {.update = note_update, .context = &l}};
    spki_tiling t = {.levels = 1 + spki_random_below(random, 9),
                     .threads = 1 + spki_random_below(random, 7)};
    int64_t *size = l.stencil.size;
    int *reach = l.stencil.reach;
    for (int a = 0; a < 3; a++) {
        size[a] = 1 + spki_random_below(random, flat ? (a == 1 ? 40 : 4) : 13);
        reach[a] = spki_random_below(random, 3);
        t.tile[a] = spki_random_below(random, 8) ? 1 + spki_random_below(random, 9) : INT32_MAX;
    }
    const int levels = spki_random_below(random, 14);
    test_case("%dx%dx%d, reach %d %d %d, %d levels; tile %dx%dx%d of %d, %d threads", (int)size[0],
              (int)size[1], (int)size[2], reach[0], reach[1], reach[2], levels, (int)t.tile[0],
              (int)t.tile[1], (int)t.tile[2], t.levels, t.threads);
    l.done = TEST_ARRAY(atomic_int, size[0] * size[1] * size[2]);
    walk(&l.stencil, &t, levels);
    const spki_box grid = {.end = {size[0], size[1], size[2]}};
    CHECK(l.bad_boxes == 0);
    CHECK(l.out_of_order == 0);
    CHECK(strays(&l, &grid, NO_MARGIN, levels, levels, 0) == 0);
}

static void check_walks(walker walk, int count)
{
    spki_random random = {6};
    for (int i = 0; i < count; i++)
        check_walk(walk, &random, i % 3 == 0);
}

static void walk_slabs(void)
{
    check_walks(spki_walk_slabs, 150);
}

static void walk_skewed(void)
{
    check_walks(spki_walk_skewed, 600);
}

TEST(walk, slabs_keep_the_order_of_levels)
{
    with_processors(7, walk_slabs);
}

TEST(walk, skewed_tiles_keep_the_order_of_levels)
{
    with_processors(7, walk_skewed);
}

TEST(walk, skewed_tiles_make_do_with_the_threads_granted)
{
    with_processors(2, walk_skewed);
}
