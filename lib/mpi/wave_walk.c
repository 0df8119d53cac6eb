/* A band is the levels between two exchanges. While the messages travel, the interior goes through
 * all of them: a trapezoid, which withdraws from each cut face by the stencil's reach at each
 * level. Then the faces follow, one by one. Each reaches as far into the halo as later levels will
 * need, and so repeats a little of the neighbour's work. */
#include "lib/mpi/wave_walk.h"

#include "kernels/least.h"
#include "lib/core/memory.h"
#include "lib/core/team.h"
#include "lib/mpi/wave_halo.h"

/* Faces are numbered 2 axis, for the lower, and 2 axis + 1. */
enum { INTERIOR = -2, FACES = 6 };

typedef struct {
    const spk_wave *w;
    const spki_stencil *stencil;
    int64_t first, levels;
} band;

typedef struct {
    const band *band;
    bool polls;
    spki_box bounds, at[SPKI_DEEPEST_HALO];
} piece;

static int64_t most(int64_t x, int64_t y)
{
    return x > y ? x : y;
}

static bool is_empty(const spki_box *b)
{
    return b->begin[0] >= b->end[0] || b->begin[1] >= b->end[1] || b->begin[2] >= b->end[2];
}

/* A face takes in those of earlier axes, which are done, and keeps clear of those of later ones. In
 * a thin block the interior vanishes, and the two faces then meet at the upper one's slope. */
static spki_box box_of(const band *b, int face, int64_t level)
{
    const int64_t lanes = b->w->medium.kernels->lanes;
    spki_box box = spki_own_blocks(b->w->medium.own, lanes);
    for (int axis = 0; axis < 3; axis++) {
        const int64_t begin = box.begin[axis], end = box.end[axis], size = b->stencil->size[axis];
        const int64_t unit = axis == 0 ? lanes : 1, in = (level + 1) * b->stencil->reach[axis];
        const int64_t out = (spki_halo_cells(b->levels - 1 - level) + unit - 1) / unit;
        const spki_range inner = {begin > 0 ? begin + in : 0, end < size ? end - in : size};
        spki_range r = {most(0, begin - out), least(size, end + out)};
        if (axis > face / 2)
            r = inner;
        else if (face == 2 * axis)
            r.end = least(inner.begin, inner.end);
        else if (face == 2 * axis + 1)
            r.begin = most(r.begin, inner.end);
        box.begin[axis] = r.begin;
        box.end[axis] = r.end;
    }
    return box;
}

static void update(void *context, int64_t level, const spki_box *tile)
{
    const piece *p = context;
    const band *b = p->band;
    spki_box box;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t corner = p->bounds.begin[axis];
        box.begin[axis] = most(corner + tile->begin[axis], p->at[level].begin[axis]);
        box.end[axis] = least(corner + tile->end[axis], p->at[level].end[axis]);
    }
    if (!is_empty(&box))
        b->stencil->update(b->stencil->context, b->first + level, &box);
    const spki_ranks *ranks = b->w->medium.place.ranks;
    if (p->polls && !spki_is_worker())
        ranks->ops->poll(ranks);
}

/* The plan's tiles are for the block. Its rows stay whole if they were, and a piece is cut into
 * enough tiles for the threads, but not into two where one is barely too small. */
static spki_tiling tiling_for(const spk_wave *w, const int64_t size[3])
{
    spki_tiling t = w->plan.tiling;
    if (t.tile[SPKI_X] * w->medium.kernels->lanes >= w->medium.place.largest[SPKI_X])
        t.tile[SPKI_X] = size[SPKI_X];
    const int64_t across = size[3 - spki_front_axis(size)];
    if (w->plan.variant->skewed && t.threads > 1)
        t.tile[SPKI_Y] = least(t.tile[SPKI_Y], most(4, across / t.threads));
    else if (w->plan.variant->skewed && across <= 2 * t.tile[SPKI_Y])
        t.tile[SPKI_Y] = across;
    return t;
}

static void walk_piece(const band *b, int face)
{
    piece p = {b, face == INTERIOR, .bounds.begin = {INT64_MAX, INT64_MAX, INT64_MAX}};
    for (int64_t level = 0; level < b->levels; level++) {
        const spki_box *box = &p.at[level];
        p.at[level] = box_of(b, face, level);
        for (int axis = 0; !is_empty(box) && axis < 3; axis++) {
            p.bounds.begin[axis] = least(p.bounds.begin[axis], box->begin[axis]);
            p.bounds.end[axis] = most(p.bounds.end[axis], box->end[axis]);
        }
    }
    if (is_empty(&p.bounds))
        return;
    spki_stencil s = *b->stencil;
    s.update = update;
    s.context = &p;
    for (int axis = 0; axis < 3; axis++)
        s.size[axis] = p.bounds.end[axis] - p.bounds.begin[axis];
    const spki_tiling tiling = tiling_for(b->w, s.size);
    b->w->plan.variant->walk(&s, &tiling, b->levels);
}

/* The fields that the first level writes are needed for one level less than those it reads. */
static void walk_band(const band *b)
{
    const spki_medium *m = &b->w->medium;
    const spki_wave_spread *s = m->place.spread;
    const bool stresses[] = {b->first % 2 == 0, b->first % 2 != 0};
    spki_halo_exchange e = {s, .count = (int)least(2, b->levels),
                            .parts = b->w->plan.tiling.threads, .at_rest = b->levels == 1};
    for (int a = 0; a < SPKI_COUNT(stresses); a++)
        e.arrays[a] = spki_halo_of_fields(m, stresses[a], spki_halo_cells(b->levels - a));
    spki_start_halo(&e);
    walk_piece(b, INTERIOR);
    spki_finish_halo(&e);
    for (int i = 0; m->free_surface && i < s->count; i++)
        for (int a = 0; a < SPKI_COUNT(stresses); a++) {
            const spki_box box = spki_halo_from(s, &e.arrays[a], &s->neighbours[i]);
            spki_mirror_surface(m, stresses[a], &box);
        }
    for (int face = 0; face < FACES; face++)
        walk_piece(b, face);
}

void spki_walk_block(const spk_wave *w, const spki_stencil *stencil, int64_t levels)
{
    const int64_t bands = (levels + w->plan.halo - 1) / w->plan.halo;
    for (int64_t i = 0; i < bands; i++) {
        const int64_t first = levels * i / bands;
        walk_band(&(band){w, stencil, first, levels * (i + 1) / bands - first});
    }
}
