/* Each level takes a round, in which neighbours tell each other of the ghosts that they have newly
 * reached. So a rank reads each of its rows once, and names each of its ghosts at most once. */
#include "lib/mpi/levels.h"

#include <math.h>

#include "lib/core/memory.h"
#include "lib/mpi/halo.h"

enum { END = -1 }; /* of a message, whose length its receiver cannot know */

typedef struct {
    const spki_crs *a;
    const spki_partition *p;
    int64_t *number;
    int32_t *queue;
    int64_t numbered, queued; /* own rows */
    int64_t total;            /* numbered on all ranks */
    int32_t next_seed;
    bool *seen;
    int32_t *reached; /* rows first seen in this round, own or ghost */
    int32_t *outbox, *inbox;
    int64_t *first_ghost; /* of each neighbour */
    int64_t *level_rows;  /* of each rank */
} search;

static int64_t length_of(const search *job, int64_t row)
{
    return job->a->ptr[row + 1] - job->a->ptr[row];
}

/* Adds to the `count` rows reached, and returns how many there are then. */
static inline int64_t reach(const search *job, int32_t row, int64_t count)
{
    job->reached[count] = row;
    count += !job->seen[row];
    job->seen[row] = true;
    return count;
}

static int64_t reach_from(const search *given, const int32_t rows[], int64_t begin, int64_t end)
{
    const search job = *given;
    const spki_crs a = *job.a;
    int64_t count = 0;
    for (int64_t k = begin; k < end; k++) {
        spki_prefetch_rows(&a, rows, k, end, false, NULL);
        for (int64_t e = a.ptr[rows[k]], stop = a.ptr[rows[k] + 1]; e < stop; e++)
            count = reach(&job, a.col[e], count);
    }
    return count;
}

static void append(spki_message *message, int64_t item)
{
    ((int32_t *)message->data)[message->bytes / (int64_t)sizeof(int32_t)] = (int32_t)item;
    message->bytes += sizeof(int32_t);
}

/* Queues each of the rows reached with its owner. */
static void enqueue(search *job, int64_t count)
{
    const spki_partition *p = job->p;
    spki_message *out = p->messages, *in = out + p->neighbors;
    for (int k = 0; k < p->neighbors; k++) {
        const spki_neighbor n = p->neighbor[k];
        out[k] = (spki_message){n.rank, job->outbox + spki_ghost_index(p, n.ghosts.begin) + k, 0};
        in[k] = (spki_message){n.rank, job->inbox + n.shared.begin + k,
                               (n.shared.end - n.shared.begin + 1) * (int64_t)sizeof(int32_t)};
        *(int32_t *)in[k].data = END;
    }
    for (const int32_t *i = job->reached; i < job->reached + count; i++) {
        if (*i >= p->own.begin && *i < p->own.end) {
            job->queue[job->queued++] = *i;
        } else {
            const int k = spki_owner_of(job->first_ghost, p->neighbors, *i);
            append(&out[k], *i - job->first_ghost[k]);
        }
    }
    for (int k = 0; k < p->neighbors; k++)
        append(&out[k], END);
    spki_exchange(p->ranks, out, p->neighbors, in, p->neighbors);
    for (int k = 0; k < p->neighbors && !p->ranks->fault; k++)
        for (const int32_t *item = in[k].data; *item != END; item++) {
            const int32_t i = p->shared[p->neighbor[k].shared.begin + *item];
            if (!job->seen[i])
                job->queue[job->queued++] = i;
            job->seen[i] = true;
        }
}

/* Makes a level of the rows that are queued, and returns whether any rank has one. */
static bool number_level(search *job)
{
    const spki_ranks *ranks = job->p->ranks;
    const int64_t mine = job->queued - job->numbered, before = job->total;
    ranks->ops->gather(ranks, &mine, sizeof mine, job->level_rows);
    for (int rank = 0; rank < ranks->size; rank++) {
        for (int64_t k = 0; rank == ranks->rank && k < mine; k++)
            job->number[job->queue[job->numbered++]] = job->total + k;
        job->total += job->level_rows[rank];
    }
    return job->total > before;
}

/* The first seed is a row of few neighbours, likely at a corner. Later pieces start anywhere. */
static int32_t propose_seed(search *job)
{
    const spki_range own = job->p->own;
    while (job->next_seed < own.end &&
           (job->seen[job->next_seed] || length_of(job, job->next_seed) <= 1))
        job->next_seed++;
    int32_t seed = job->next_seed;
    for (int32_t i = seed; job->total == 0 && i < own.end; i++)
        if (length_of(job, i) > 1 && length_of(job, i) < length_of(job, seed))
            seed = i;
    return seed;
}

/* Queues a seed together with its neighbours, so that the unknowns of one node stay adjacent.
 * Returns whether there was one. */
static bool sow(search *job)
{
    const spki_ranks *ranks = job->p->ranks;
    const int32_t seed = propose_seed(job);
    const double bid = seed < job->p->own.end
                           ? (double)(length_of(job, seed) * ranks->size + ranks->rank)
                           : HUGE_VAL;
    const double best = spki_fold_one(ranks, SPKI_LEAST, bid);
    if (best == HUGE_VAL)
        return false;
    enqueue(job, bid == best ? reach(job, seed, reach_from(job, &seed, 0, 1)) : 0);
    return true;
}

/* A square has 2 sqrt(n) levels and a cube far fewer. A chain is not worth its rounds. */
static void run(search *job)
{
    const spki_partition *p = job->p;
    for (int k = 0; k < p->neighbors; k++)
        job->first_ghost[k] = p->neighbor[k].ghosts.begin;
    for (int64_t rounds = 64 + 4 * (int64_t)sqrt((double)p->total_rows); rounds > 0; rounds--) {
        const int64_t begin = job->numbered;
        if (number_level(job))
            enqueue(job, reach_from(job, job->queue, begin, job->numbered));
        else if (!sow(job))
            break;
    }
    for (int32_t i = (int32_t)p->own.begin; i < p->own.end; i++)
        if (!job->seen[i])
            job->queue[job->queued++] = i;
    (void)number_level(job);
    spki_update_ghosts(p, job->number, sizeof *job->number);
}

spk_status spki_number_by_levels(const spki_crs *a, const spki_partition *p, int64_t *number,
                                 int32_t *queue)
{
    search job = {.a = a,
                  .p = p,
                  .next_seed = (int32_t)p->own.begin,
                  .seen = spki_alloc_zeroed(p->rows, sizeof(bool)),
                  .reached = spki_alloc(p->rows + 1, sizeof(int32_t)),
                  .outbox = spki_alloc(spki_ghosts(p) + p->neighbors, sizeof(int32_t)),
                  .inbox = spki_alloc(spki_shared_count(p) + p->neighbors, sizeof(int32_t)),
                  .first_ghost = spki_alloc(p->neighbors, sizeof(int64_t)),
                  .level_rows = spki_alloc(p->ranks->size, sizeof(int64_t))};
    job.number = number;
    job.queue = queue;
    const bool ready =
        job.seen && job.reached && job.outbox && job.inbox && job.first_ghost && job.level_rows;
    const spk_status status = spki_agree(p->ranks, ready ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK)
        run(&job);
    free(job.seen);
    free(job.reached);
    free(job.outbox);
    free(job.inbox);
    free(job.first_ghost);
    free(job.level_rows);
    return spki_agree(p->ranks, status);
}
