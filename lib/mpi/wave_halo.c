/* A row of the kernels' layout holds all the components, so packing is a few long copies. */
#include "lib/mpi/wave_halo.h"

#include <string.h>

#include "kernels/least.h"
#include "lib/core/team.h"
#include "lib/profile/phase.h"

/* The layers next to a neighbour, either within the block or beyond it. */
static spki_box border(const spki_wave_spread *s, const spki_halo_array *a, const spki_neighbour *n,
                       bool beyond)
{
    spki_box box = spki_own_blocks(s->place.own, a->lanes);
    for (int axis = 0; axis < 3; axis++) {
        const int64_t unit = axis == 0 ? a->lanes : 1, depth = (a->depth + unit - 1) / unit;
        const int64_t begin = box.begin[axis], end = box.end[axis];
        const int64_t inside = least(depth, end - begin);
        if (n->way[axis] < 0) {
            box.begin[axis] = beyond ? begin - least(depth, begin) : begin;
            box.end[axis] = beyond ? begin : begin + inside;
        } else if (n->way[axis] > 0) {
            box.begin[axis] = beyond ? end : end - inside;
            box.end[axis] = beyond ? least(end + depth, (s->cells[axis] + unit - 1) / unit) : end;
        }
    }
    return box;
}

spki_box spki_halo_from(const spki_wave_spread *s, const spki_halo_array *a,
                        const spki_neighbour *n)
{
    return border(s, a, n, true);
}

static int64_t volume_of(const spki_box *b)
{
    return (b->end[0] - b->begin[0]) * (b->end[1] - b->begin[1]) * (b->end[2] - b->begin[2]);
}

int64_t spki_halo_room(const spki_wave_spread *s)
{
    const spki_halo_array widest = {.lanes = 16, .depth = spki_halo_cells(s->place.deepest_halo)};
    int64_t blocks[2] = {0};
    for (int beyond = 0; beyond < 2; beyond++)
        for (int i = 0; i < s->count; i++) {
            const spki_box box = border(s, &widest, &s->neighbours[i], beyond);
            blocks[beyond] += volume_of(&box);
        }
    return blocks[blocks[1] > blocks[0]] * widest.lanes * SPKI_WAVE_FIELDS;
}

spki_halo_array spki_halo_of_fields(const spki_medium *m, bool stresses, int64_t depth)
{
    const spki_strand row = spki_blocks_row(m, stresses, 0, 0);
    return (spki_halo_array){row.first,
                             row.lanes,
                             row.block,
                             row.block * m->grid.size[SPKI_X],
                             row.block * m->grid.plane,
                             depth};
}

/* Copies this part's share of the box's rows. */
static void copy_box(const spki_halo_array *a, const spki_box *box, float *packed, bool unpacks,
                     int part, int parts)
{
    const int64_t floats = (box->end[0] - box->begin[0]) * a->block;
    const int64_t ny = box->end[1] - box->begin[1], nz = box->end[2] - box->begin[2];
    const spki_range rows = spki_share(ny * nz, part, parts);
    float *corner =
        a->first + box->begin[0] * a->block + box->begin[1] * a->row + box->begin[2] * a->plane;
    for (int64_t row = rows.begin, run; row < rows.end; row += run) {
        run = floats == a->row ? least(ny - row % ny, rows.end - row) : 1;
        float *in_grid = corner + row % ny * a->row + row / ny * a->plane;
        float *in_message = packed + row * floats;
        memcpy(unpacks ? in_grid : in_message, unpacks ? in_message : in_grid,
               (size_t)(run * floats) * sizeof(float));
    }
}

typedef struct {
    const spki_halo_exchange *exchange;
    bool incoming;
    int parts;
    spki_box boxes[SPKI_MOST_NEIGHBOURS][2];
    spki_message messages[SPKI_MOST_NEIGHBOURS];
} mail;

/* Whole planes lie together in memory, with the rows of zeros between them, and need no copy. */
static bool goes_in_place(const spki_halo_exchange *e)
{
    const spki_place *p = &e->spread->place;
    return e->at_rest && p->largest[SPKI_X] == p->whole[SPKI_X] &&
           p->largest[SPKI_Y] == p->whole[SPKI_Y];
}

static spki_message planes_of(const spki_halo_exchange *e, const spki_neighbour *n, bool incoming)
{
    const spki_halo_array *a = e->arrays;
    const spki_box box = border(e->spread, a, n, incoming);
    const int64_t floats = (box.end[SPKI_Z] - box.begin[SPKI_Z]) * a->plane;
    return (spki_message){n->rank, a->first + box.begin[SPKI_Z] * a->plane,
                          floats * (int64_t)sizeof(float)};
}

static void address(const spki_halo_exchange *e, bool incoming, mail *m)
{
    enum { FLOATS_PER_PART = 8192 };
    const spki_wave_spread *s = e->spread;
    float *const buffer = incoming ? s->in : s->out;
    int64_t used = 0;
    for (int i = 0; i < s->count; i++) {
        int64_t floats = 0;
        for (int a = 0; a < e->count; a++) {
            m->boxes[i][a] = border(s, &e->arrays[a], &s->neighbours[i], incoming);
            floats += volume_of(&m->boxes[i][a]) * e->arrays[a].block;
        }
        m->messages[i] =
            (spki_message){s->neighbours[i].rank, buffer + used, floats * (int64_t)sizeof(float)};
        if (goes_in_place(e))
            m->messages[i] = planes_of(e, &s->neighbours[i], incoming);
        used += floats;
    }
    m->exchange = e;
    m->incoming = incoming;
    m->parts = (int)least(e->parts, 1 + used / FLOATS_PER_PART);
}

static void copy_part(void *context, int part)
{
    const mail *m = context;
    const spki_halo_exchange *e = m->exchange;
    for (int i = 0; i < e->spread->count; i++) {
        float *packed = m->messages[i].data;
        for (int a = 0; a < e->count; a++) {
            copy_box(&e->arrays[a], &m->boxes[i][a], packed, m->incoming, part, m->parts);
            packed += volume_of(&m->boxes[i][a]) * e->arrays[a].block;
        }
    }
}

static void copy_mail(mail *m)
{
    if (goes_in_place(m->exchange))
        return;
    SPKI_PHASE("halo packing");
    spki_for_parts(m->parts, copy_part, m);
}

void spki_start_halo(const spki_halo_exchange *e)
{
    const spki_ranks *ranks = e->spread->ranks;
    mail m;
    address(e, true, &m);
    ranks->ops->receive(ranks, m.messages, e->spread->count);
    address(e, false, &m);
    copy_mail(&m);
    ranks->ops->send(ranks, m.messages, e->spread->count);
}

/* A send may need this rank's attention to finish, so it is not left waiting through a copy. */
void spki_finish_halo(const spki_halo_exchange *e)
{
    const spki_ranks *ranks = e->spread->ranks;
    ranks->ops->await_receives(ranks);
    ranks->ops->await_sends(ranks);
    mail m;
    address(e, true, &m);
    copy_mail(&m);
}
