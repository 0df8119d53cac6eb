/* Floating pieces that cross from one rank to another.
 *
 * A piece is named by the global number of its first row. Neighbours pass on the least name they
 * have heard until none changes, which takes a round for each border on the way through the piece.
 * CG's own exchanges must cross the same borders. */
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/iccg/null_space.h"

/* Less than any name, and so it spreads as they do. */
enum { GROUNDED = -1 };

typedef struct {
    const spki_partition *p;
    const int32_t *root;
    double *name;  /* of each root's piece; a double, as the ranks fold them */
    double *heard; /* for each shared row and ghost */
    bool *crosses; /* for each root */
} naming;

static bool is_own(const spki_partition *p, int32_t i)
{
    return i >= p->own.begin && i < p->own.end;
}

/* Returns whether any name changed, on any rank. */
static bool pass_names(const naming *job)
{
    const spki_partition *p = job->p;
    const spki_neighbor *last = p->neighbor + p->neighbors;
    for (const spki_neighbor *n = p->neighbor; n < last; n++)
        for (int64_t s = n->shared.begin; s < n->shared.end; s++)
            job->heard[p->shared[s]] = job->name[job->root[p->shared[s]]];
    spki_update_ghosts(p, job->heard, sizeof *job->heard);
    bool changed = false;
    for (const spki_neighbor *n = p->neighbor; n < last; n++)
        for (int64_t i = n->ghosts.begin; i < n->ghosts.end; i++) {
            double *name = &job->name[job->root[i]];
            changed |= job->heard[i] < *name;
            *name = fmin(*name, job->heard[i]);
        }
    return spki_fold_one(p->ranks, SPKI_MOST, changed) != 0;
}

/* A ghost that only zeros tie to this rank is none of its concern, and is grounded here. */
static void name_pieces(const naming *job, bool *grounded)
{
    const spki_partition *p = job->p;
    for (int32_t i = 0; i < p->rows; i++) {
        job->name[i] = grounded[i] ? GROUNDED : (double)spki_global_row(p, i);
        job->crosses[i] = false;
        if (job->root[i] != i && !(is_own(p, i) && is_own(p, job->root[i])))
            job->crosses[job->root[i]] = true;
    }
    while (pass_names(job))
        continue;
    for (int32_t i = 0; i < p->rows; i++) {
        grounded[i] = job->name[i] == GROUNDED || !(is_own(p, i) || job->crosses[i]);
        job->crosses[i] &= !grounded[i];
    }
}

static bool starts_crossing_piece(const naming *job, int64_t i)
{
    return job->crosses[i] && job->name[i] == (double)spki_global_row(job->p, i);
}

static int compare_names(const void *left, const void *right)
{
    const double l = *(const double *)left, r = *(const double *)right;
    return (l > r) - (l < r);
}

/* Each rank enters the pieces that start on it in one list, which is therefore sorted. */
static spk_status number_pieces(const naming *job, int32_t *number, int32_t *count)
{
    const spki_partition *p = job->p;
    int64_t mine = 0, next;
    for (int64_t i = p->own.begin; i < p->own.end; i++)
        mine += starts_crossing_piece(job, i);
    const int64_t total = (int64_t)spki_fold_one(p->ranks, SPKI_SUM, (double)mine);
    spk_status status = spki_sum_before(p->ranks, mine, &next);
    if (status == SPK_OK && total > INT32_MAX - p->rows)
        status = SPKI_FAIL(SPK_INVALID_ARGUMENT,
                           "%g floating pieces cross between ranks, which is too many; keep each "
                           "piece's rows together",
                           (double)total);
    double *list = status == SPK_OK ? spki_alloc_zeroed(total, sizeof *list) : NULL;
    status = spki_agree(p->ranks, status == SPK_OK && !list ? SPK_OUT_OF_MEMORY : status);
    if (status == SPK_OK) {
        for (int64_t i = p->own.begin; i < p->own.end; i++)
            if (starts_crossing_piece(job, i))
                list[next++] = job->name[i];
        spki_fold(p->ranks, SPKI_SUM, list, total);
        for (int32_t i = 0; i < p->rows; i++) {
            const double *place = job->crosses[i] ? bsearch(&job->name[i], list, (size_t)total,
                                                            sizeof *list, compare_names)
                                                  : NULL;
            number[i] = place ? (int32_t)(place - list) : -1;
        }
        *count = (int32_t)total;
    }
    free(list);
    return status;
}

spk_status spki_find_crossing_pieces(spki_null_space *space, const int32_t *root, bool *grounded,
                                     int32_t *number)
{
    const spki_partition *p = space->partition;
    const int64_t n = p->rows;
    double *room = spki_alloc(2 * n, sizeof *room);
    bool *crosses = spki_alloc(n, sizeof *crosses);
    spk_status status = spki_agree(p->ranks, room && crosses ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK) {
        const naming job = {p, root, room, room + n, crosses};
        name_pieces(&job, grounded);
        status = number_pieces(&job, number, &space->crossing);
    }
    free(room);
    free(crosses);
    return status;
}
