/* What one thread does in each of a wave's kernels. */
#ifndef SPKI_KERNELS_CUDA_WAVE_THREADS_H
#define SPKI_KERNELS_CUDA_WAVE_THREADS_H

#include "kernels/cuda/wave_cells.h"

/* ---- Half a step, in place: it reads the neighbours of no field that it writes ---- */

SPKI_THREAD void spki_march(const spki_device_grid *g, bool stresses, spki_column c, int64_t first,
                            int64_t end)
{
    spki_window w = {{{0}}};
    spki_open_window(g, !stresses, c, first, &w);
    for (int64_t k = first; k < end; k++) {
        spki_read_plane(g, !stresses, c, k + SPKI_RIM, &w);
        if (stresses) {
            const spki_level v = {g->fields + k * g->plane + c.at, g->row, g->array};
            spki_stress_cell cell;
            spki_read_cell(g, c, k, &cell);
            spki_update_stresses(g, c, k, &cell, v, &w, g->fields);
        } else {
            float v[SPKI_AXES];
            spki_new_velocities(g, c, k, &w, v);
            spki_store_velocities(g, c, k, v, g->fields);
        }
    }
}

/* A thread's place in a tile that has `rim` more columns on every side. */
typedef struct {
    spki_column column;
    int64_t first, end; /* planes */
    bool inside, owns;  /* its column is in the grid; and in the tile proper too */
} spki_post;

SPKI_THREAD spki_post spki_post_of(const spki_device_grid *g, const spki_wave_tiles *t,
                                   int64_t tile, int thread, int rim)
{
    const int width = t->size[SPKI_X] + 2 * rim, x = thread % width - rim, y = thread / width - rim;
    const int64_t strip = tile / t->count[SPKI_X], slab = strip / t->count[SPKI_Y];
    const int64_t i = (tile - strip * t->count[SPKI_X]) * t->size[SPKI_X] + x;
    const int64_t j = (strip - slab * t->count[SPKI_Y]) * t->size[SPKI_Y] + y;
    const int64_t first = slab * t->size[SPKI_Z], end = first + t->size[SPKI_Z];
    const bool spare = y >= t->size[SPKI_Y] + rim; /* it fills the last warp */
    const bool inside = !spare && i >= 0 && i < g->cells[SPKI_X] && j >= 0 && j < g->cells[SPKI_Y];
    const spki_post post = {
        spki_column_at(g, i, j), first, end < g->cells[SPKI_Z] ? end : g->cells[SPKI_Z], inside,
        inside && x >= 0 && x < t->size[SPKI_X] && y >= 0 && y < t->size[SPKI_Y]};
    return post;
}

SPKI_THREAD void spki_march_in_tile(const spki_device_grid *g, bool stresses,
                                    const spki_wave_tiles *t, int64_t tile, int thread)
{
    const spki_post p = spki_post_of(g, t, tile, thread, 0);
    if (p.owns)
        spki_march(g, stresses, p.column, p.first, p.end);
}

/* ---- A whole step in one pass ----
 *
 * A block computes the velocities of its tile and of the rim around it, so that it needs nothing
 * from other blocks, and the tile's stresses two planes behind them. For each k from first - 2 to
 * end + 1, its threads call spki_lead(), meet, and call spki_follow(). They take two boards in
 * turn, so one barrier is enough: nobody writes a board again until all have passed the next. */

typedef struct {
    float of[2][SPKI_AXES * SPKI_LARGEST_BLOCK];
} spki_boards;

typedef struct {
    spki_post post;
    spki_window tractions, velocities; /* the old around plane k; the new around k - 2 */
    spki_stress_cell cell;
} spki_marcher;

SPKI_THREAD spki_marcher spki_set_out(const spki_device_grid *g, const spki_wave_tiles *t,
                                      int64_t tile, int thread)
{
    spki_marcher s = {spki_post_of(g, t, tile, thread, SPKI_RIM), {{{0}}}, {{{0}}}, {{0}, {0}, 0}};
    if (s.post.inside)
        spki_open_window(g, true, s.post.column, s.post.first - SPKI_RIM, &s.tractions);
    return s;
}

SPKI_THREAD void spki_lead(const spki_device_grid *g, spki_marcher *s, int64_t k, int thread,
                           spki_boards *boards)
{
    const spki_post *p = &s->post;
    float v[SPKI_AXES] = {0};
    if (p->owns && k - SPKI_RIM >= p->first) /* early, so that all the loads travel together */
        spki_read_cell(g, p->column, k - SPKI_RIM, &s->cell);
    if (p->inside)
        spki_read_plane(g, true, p->column, k + SPKI_RIM, &s->tractions);
    if (p->inside && k >= 0 && k < g->cells[SPKI_Z])
        spki_new_velocities(g, p->column, k, &s->tractions, v);
    if (p->owns && k >= p->first && k < p->end)
        spki_store_velocities(g, p->column, k, v, g->next);
    spki_push(&s->velocities, v);
    SPKI_UNROLLED
    for (int axis = 0; axis < SPKI_AXES; axis++)
        boards->of[k & 1][axis * SPKI_LARGEST_BLOCK + thread] = s->velocities.of[axis][SPKI_RIM];
}

SPKI_THREAD void spki_follow(const spki_device_grid *g, const spki_wave_tiles *t, spki_marcher *s,
                             int64_t k, int thread, const spki_boards *boards)
{
    if (!s->post.owns || k - SPKI_RIM < s->post.first)
        return;
    const spki_level v = {&boards->of[k & 1][thread], t->size[SPKI_X] + 2 * SPKI_RIM,
                          SPKI_LARGEST_BLOCK};
    SPKI_UNROLLED
    for (int axis = 0; axis < SPKI_AXES; axis++) /* so the compiler drops their second reading */
        s->cell.stress[spki_traction(axis)] = s->tractions.of[axis][0];
    spki_update_stresses(g, s->post.column, k - SPKI_RIM, &s->cell, v, &s->velocities, g->next);
}

/* ---- A thread to a cell, or to a tap ---- */

/* The first tap on a value adds them all, in the CPU's order. */
SPKI_THREAD void spki_inject_tap(const spki_device_grid *g, const spki_wave_job *job, int64_t n)
{
    const int64_t at = job->taps[n].at;
    if (n > 0 && job->taps[n - 1].at == at)
        return;
    float sum = g->fields[at];
    for (; n < job->threads && job->taps[n].at == at; n++) {
        const double wavelet = job->wavelets[job->taps[n].owner];
        if (wavelet != 0)
            sum += (float)((double)job->taps[n].weight * wavelet);
    }
    g->fields[at] = sum;
    spki_watch(g, sum);
}

SPKI_THREAD void spki_do_wave_job(spki_wave_job_kind kind, const spki_device_grid *g,
                                  const spki_wave_job *job, int64_t n)
{
    const int64_t row = n / g->cells[SPKI_X], k = row / g->cells[SPKI_Y];
    const spki_column c = spki_column_at(g, n - row * g->cells[SPKI_X], row - k * g->cells[SPKI_Y]);
    switch (kind) {
    case SPKI_WAVE_VELOCITIES:
    case SPKI_WAVE_STRESSES:
        spki_march(g, kind == SPKI_WAVE_STRESSES, c, k, k + 1);
        break;
    case SPKI_WAVE_VET:
        spki_watch(g, job->packed[n]);
        break;
    case SPKI_WAVE_PUT:
        job->array[k * g->plane + c.at] = job->packed[n];
        break;
    case SPKI_WAVE_TAKE:
        job->packed[n] = job->array[k * g->plane + c.at];
        break;
    case SPKI_WAVE_INJECT:
        spki_inject_tap(g, job, n);
        break;
    case SPKI_WAVE_NOTE:
        job->packed[n] = g->fields[job->taps[n].at];
        break;
    }
}

#endif
