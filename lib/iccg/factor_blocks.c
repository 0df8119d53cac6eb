/* DIC on blocks: M = (P + L) P^-1 (P + L^T), with L the matrix's own blocks below the diagonal and
 *
 *     P_I = A_II - sum over earlier K of A_IK P_K^-1 A_KI
 *
 * A node is three consecutive rows with the same columns, or any other row alone. A block is as
 * much of a node as the ordering keeps together. Writing each P_I as T^-1 D T^-T, with T unit lower
 * triangular, turns M into a point factor: F = A T^T between blocks.
 */
#include <string.h>

#include "lib/core/memory.h"
#include "lib/iccg/factor.h"

enum { NODE = 3 };

typedef struct {
    double t[NODE];      /* this row of T, over the rows of its node */
    double inverse;      /* of its pivot */
    int32_t first, size; /* of its node */
} block_row;

static int node_size(const spki_crs *a, int32_t i)
{
    const int64_t *ptr = a->ptr + i;
    if (a->rows - i < NODE)
        return 1;
    const int64_t length = ptr[1] - ptr[0];
    if (ptr[2] - ptr[1] != length || ptr[3] - ptr[2] != length)
        return 1;
    return memcmp(a->col + ptr[0], a->col + ptr[1], 2 * (size_t)length * sizeof *a->col) ? 1 : NODE;
}

bool spki_has_blocks(const spki_crs *a)
{
    int64_t alone = 0;
    for (int32_t i = 0, size; i < a->rows; i += size) {
        size = node_size(a, i);
        alone += size == 1;
    }
    return 2 * alone <= a->rows;
}

static spk_status find_nodes(spki_attempt *attempt)
{
    const spki_crs *a = attempt->problem->a;
    block_row *row = spki_alloc(a->rows, sizeof *row);
    attempt->factor->work = (double *)row;
    if (!row)
        return SPK_OUT_OF_MEMORY;
    for (int32_t i = 0; i < a->rows;) {
        const block_row node = {.first = i, .size = node_size(a, i)};
        for (int c = 0; c < node.size; c++)
            row[i++] = node;
    }
    return spki_copy_pattern(attempt);
}

/* A row of T times its node's values, which lie `stride` apart. */
static inline double combine(const block_row *row, const double *value, int64_t stride)
{
    if (row->size == 1)
        return value[0];
    return row->t[0] * value[0] + row->t[1] * value[stride] + row->t[2] * value[2 * stride];
}

/* A row under elimination. It and the earlier rows of its block are ranks [begin, rank]. */
typedef struct {
    const spki_crs *a;
    double *f;
    block_row *row;
    const spki_schedule *schedule;
    int32_t i, begin, rank;
} pivoting;

/* Sets the row's entries in earlier blocks, and returns its row of P in `p`. */
static void reduce_row(const pivoting *job, double diagonal, double p[NODE])
{
    const spki_crs a = *job->a;
    const block_row *own = &job->row[job->i];
    const int64_t length = a.ptr[job->i + 1] - a.ptr[job->i];
    const int mates = job->rank - job->begin;
    int64_t offset[NODE] = {0}; /* from this row's entries to those of each mate */
    double lost[NODE] = {0};
    for (int m = 1; m <= mates; m++)
        offset[m] = (job->schedule->order[job->rank - m] - job->i) * length;
    for (int64_t e = a.ptr[job->i]; e < a.ptr[job->i + 1]; e++) {
        const int32_t k = a.col[e];
        if (job->schedule->rank[k] >= job->begin)
            continue;
        const block_row *earlier = &job->row[k];
        job->f[e] = combine(earlier, a.val + e - (k - earlier->first), 1);
        for (int m = 0; m < NODE; m++)
            lost[m] += job->f[e] * earlier->inverse * job->f[e + offset[m]];
    }
    p[job->i - own->first] = diagonal - lost[0];
    for (int m = 1; m <= mates; m++) {
        const int32_t j = job->schedule->order[job->rank - m];
        p[j - own->first] = a.val[spki_find_entry(&a, job->i, j)] - lost[m];
    }
}

/* Eliminates the earlier rows of the block from `p`, which gives T's row. Returns the pivot. */
static double eliminate_mates(const pivoting *job, const double p[NODE])
{
    block_row *own = &job->row[job->i];
    double pivot = p[job->i - own->first];
    for (int c = 0; c < NODE; c++)
        own->t[c] = c == job->i - own->first;
    for (int32_t k = job->begin; k < job->rank; k++) {
        const int32_t j = job->schedule->order[k];
        const block_row *mate = &job->row[j];
        const double entry = combine(mate, p, 1), multiplier = entry * mate->inverse;
        job->f[spki_find_entry(job->a, job->i, j)] = entry;
        job->f[spki_find_entry(job->a, j, job->i)] = entry;
        pivot -= multiplier * entry;
        for (int c = 0; c < NODE; c++)
            own->t[c] -= multiplier * mate->t[c];
    }
    return pivot;
}

/* Sets the row's entries from the diagonal on; later rows of its block will set theirs again.
 * Returns whether any follow the diagonal. */
static bool transform_row(const pivoting *job)
{
    const spki_crs a = *job->a;
    const block_row own = job->row[job->i];
    const int64_t length = a.ptr[job->i + 1] - a.ptr[job->i];
    int64_t count = 0;
    for (int64_t e = a.ptr[job->i]; e < a.ptr[job->i + 1]; e++) {
        if (job->schedule->rank[a.col[e]] >= job->rank) {
            job->f[e] = combine(&own, a.val + (e - (job->i - own.first) * length), length);
            count++;
        }
    }
    return count > 1;
}

static void eliminate(void *context, int part, spki_range ranks)
{
    (void)part;
    spki_attempt *attempt = context;
    const int32_t *order = attempt->schedule->order;
    pivoting job = {.a = attempt->problem->a,
                    .f = attempt->factor->own.val,
                    .row = (block_row *)attempt->factor->work,
                    .schedule = attempt->schedule};
    for (job.rank = (int32_t)ranks.begin; job.rank < ranks.end && !attempt->broke_down;
         job.rank++) {
        job.i = order[job.rank];
        block_row *own = &job.row[job.i];
        job.begin = job.rank;
        while (job.begin > 0 && job.row[order[job.begin - 1]].first == own->first)
            job.begin--;
        const double diagonal = attempt->problem->survey.diagonal[job.i];
        const double sign = copysign(1, diagonal);
        double p[NODE] = {0};
        reduce_row(&job, (1 + attempt->shift) * diagonal, p);
        const double reduced = eliminate_mates(&job, p);
        const bool has_later = transform_row(&job);
        const double pivot = spki_accept_pivot(attempt, sign * reduced, fabs(diagonal), has_later);
        own->inverse = sign / pivot;
        attempt->factor->scale[job.i] = sign / sqrt(pivot);
    }
}

const spki_factor_method spki_factor_bdic = {
    .name = "bdic", .analyse = find_nodes, .eliminate = eliminate};
