#include "lib/fdm/walk.h"

#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>

#include "kernels/least.h"
#include "lib/core/fpmode.h"
#include "lib/core/team.h"

/* More threads than this could not be kept busy by one front. */
enum { MAX_FOLLOWERS = 256 };

static int64_t pieces(int64_t size, int64_t piece)
{
    return (size + piece - 1) / piece;
}

/* A band is a run of levels that every tile takes before any takes the next. */
typedef struct {
    int64_t bands, depth;
    int64_t count[3], width[3]; /* tiles along each axis; along the front, its moves */
} cut;

typedef struct {
    const spki_stencil *stencil;
    const spki_tiling *tiling;
    int64_t levels;
    int front, across; /* axes */
    cut cut;
    struct {
        alignas(64) _Atomic int64_t count;
    } * progress; /* of each thread, in moves of all tiles so far */
} walk;

static _Thread_local int walker;

int spki_walker(void)
{
    return walker;
}

/* A slab is cut across the longer of the two slow axes. */
static void walk_slab(void *context, const spki_team *team)
{
    const walk *w = context;
    const spki_stencil *s = w->stencil;
    const int64_t *tile = w->tiling->tile;
    const int axis = s->size[2] >= 4 * team->size || s->size[2] >= s->size[1] ? 2 : 1;
    const spki_range share = spki_share(s->size[axis], team->rank, team->size);
    spki_box slab = {.end = {s->size[0], s->size[1], s->size[2]}};
    slab.begin[axis] = share.begin;
    slab.end[axis] = share.end;
    spki_fp_flush_subnormals();
    walker = team->rank;
    for (int64_t level = 0; level < w->levels; level++) {
        for (int64_t i = 0; share.begin < share.end && i < slab.end[0]; i += tile[0])
            for (int64_t j = slab.begin[1]; j < slab.end[1]; j += tile[1]) {
                const spki_box box = {{i, j, slab.begin[2]},
                                      {least(i + tile[0], slab.end[0]),
                                       least(j + tile[1], slab.end[1]), slab.end[2]}};
                s->update(s->context, level, &box);
            }
        spki_team_barrier(team);
    }
}

void spki_walk_slabs(const spki_stencil *s, const spki_tiling *t, int64_t levels)
{
    spki_team_run(t->threads, walk_slab, &(walk){.stencil = s, .tiling = t, .levels = levels});
}

int spki_front_axis(const int64_t size[3])
{
    return size[1] > 4 * size[2] && size[2] < 64 ? 1 : 2;
}

int64_t spki_band_depth(const spki_tiling *t, int64_t levels)
{
    const int64_t depth = pieces(levels, pieces(levels, t->levels));
    return depth % 2 && depth < least(t->levels, levels) ? depth + 1 : depth;
}

/* Whether a chain of this many tiles would leave threads idle for much of the walk. */
static bool is_uneven(int64_t links, int threads)
{
    return links < 4 * threads && links % threads != 0;
}

/* Each level lies `reach` behind the one before. The tiles are widened to one size that covers the
 * grid at every level, except that a single tile needs no skew. An uneven chain gets more tiles or,
 * if the grid is too thin for that, more bands. */
static cut cut_for(const walk *w, int threads)
{
    const spki_stencil *s = w->stencil;
    const int64_t *tile = w->tiling->tile;
    cut c = {.depth = spki_band_depth(w->tiling, w->levels)};
    c.bands = pieces(w->levels, c.depth);
    for (int axis = 0; axis < 3; axis++) {
        const int64_t lean = (c.depth - 1) * s->reach[axis], extent = s->size[axis] + lean;
        const int64_t wanted = axis == 0 ? tile[0] : axis == w->front ? tile[2] : tile[1];
        int64_t count = axis != w->front && wanted >= s->size[axis] ? 1 : pieces(extent, wanted);
        while (axis == w->across && is_uneven(c.bands * c.count[0] * count, threads) &&
               (count + 1) * (lean + 2) <= s->size[axis])
            count++;
        c.count[axis] = count;
        c.width[axis] = axis == w->front ? wanted : pieces(extent, count);
    }
    const int64_t tiles = c.count[0] * c.count[w->across];
    for (; tiles < threads && is_uneven(c.bands * tiles, threads) && c.bands < w->levels; c.bands++)
        c.depth = pieces(w->levels, c.bands + 1);
    return c;
}

static void move_front(const walk *w, int64_t band, const int64_t place[3])
{
    const spki_stencil *s = w->stencil;
    const int64_t first = band * w->cut.depth, *width = w->cut.width;
    for (int64_t level = 0; level < least(w->cut.depth, w->levels - first); level++) {
        spki_box box;
        bool empty = false;
        for (int axis = 0; axis < 3; axis++) {
            const int64_t begin = place[axis] * width[axis] - level * s->reach[axis];
            box.begin[axis] = begin > 0 ? begin : 0;
            box.end[axis] = least(begin + width[axis], s->size[axis]);
            empty |= box.begin[axis] >= box.end[axis];
        }
        if (!empty)
            s->update(s->context, first + level, &box);
    }
}

/* Tiles form one chain through all the bands. A tile's move waits for the same move of the tile
 * before; the first of a band waits until the last band's deepest level has passed. */
static void walk_tiles(void *context, const spki_team *team)
{
    const walk *w = context;
    const cut *c = &w->cut;
    const int64_t tiles = c->count[0] * c->count[w->across], moves = c->count[w->front];
    const int64_t lag = pieces(c->depth * w->stencil->reach[w->front], c->width[w->front]);
    const _Atomic int64_t *leader = &w->progress[(team->rank + team->size - 1) % team->size].count;
    spki_fp_flush_subnormals();
    walker = team->rank;
    for (int64_t link = team->rank; link < c->bands * tiles; link += team->size) {
        const int64_t tile = link % tiles;
        int64_t place[3] = {tile / c->count[w->across]};
        place[w->across] = tile % c->count[w->across];
        for (int64_t move = 0; move < moves; move++) {
            spki_await(leader, (link - 1) * moves + least(move + 1 + (tile ? 0 : lag), moves));
            place[w->front] = move;
            move_front(w, link / tiles, place);
            atomic_store_explicit(&w->progress[team->rank].count, link * moves + move + 1,
                                  memory_order_release);
        }
    }
}

void spki_walk_skewed(const spki_stencil *s, const spki_tiling *t, int64_t levels)
{
    if (levels == 0)
        return;
    const int front = spki_front_axis(s->size), threads = (int)least(t->threads, MAX_FOLLOWERS);
    walk w = {s, t, levels, front, .across = 3 - front};
    w.cut = cut_for(&w, threads);
    if (w.cut.depth == 1) {
        spki_walk_slabs(s, t, levels);
        return;
    }
    __typeof__(*w.progress) progress[MAX_FOLLOWERS];
    for (int rank = 0; rank < threads; rank++)
        atomic_init(&progress[rank].count, 0);
    w.progress = progress;
    spki_team_run(threads, walk_tiles, &w);
}
