/* Finding the floating pieces of a matrix, by union and find. */
#include "lib/core/memory.h"
#include "lib/iccg/null_space.h"

/* Long stretches are cut, so that threads can share them. */
enum { LONGEST_STRETCH = 4096 };

typedef struct {
    const spki_null_space *space;
    const spki_crs *a;
    int32_t *parent; /* a forest in which each tree's root is its first row */
    bool *grounded;
    bool may_be_grounded;
} joining;

static bool is_grounded(const spki_null_space *space, const spki_crs *a, int32_t i)
{
    double sum = 0, magnitude = 0;
    for (int64_t e = a->ptr[i]; e < a->ptr[i + 1]; e++) {
        sum += a->val[e];
        magnitude += fabs(a->val[e]);
    }
    return space->constants_declared ? !spki_vanishes(sum, magnitude)
                                     : !spki_is_balanced(sum, magnitude, a->ptr[i + 1] - a->ptr[i]);
}

static int32_t root_of(int32_t *parent, int32_t i)
{
    while (parent[i] != i)
        i = parent[i] = parent[parent[i]];
    return i;
}

/* Joins row i to its earlier neighbours among `columns`, and returns its root. */
static int32_t join_row(const joining *job, int32_t i, spki_range columns)
{
    const spki_crs *a = job->a;
    int32_t root = root_of(job->parent, i);
    for (int64_t e = a->ptr[i]; a->col[e] < columns.end; e++) {
        if (a->col[e] < columns.begin || job->parent[a->col[e]] == root || a->val[e] == 0)
            continue;
        const int32_t other = root_of(job->parent, a->col[e]), first = other < root ? other : root;
        job->parent[other] = job->parent[root] = first;
        root = first;
    }
    return root;
}

static void join_within_part(void *context, int part)
{
    const joining *job = context;
    const spki_crs *a = job->a;
    const spki_range rows = spki_share_rows(a, part, job->space->parts), own = job->space->own;
    for (int32_t i = (int32_t)rows.begin; i < rows.end; i++) {
        job->grounded[i] = false;
        job->parent[i] = i;
        const int32_t root = join_row(job, i, (spki_range){rows.begin, i});
        if (job->may_be_grounded && !job->grounded[root] && i >= own.begin && i < own.end)
            job->grounded[root] = is_grounded(job->space, a, i);
    }
}

/* Leaves each row's root as its parent, and grounds the root of every grounded row. */
static void find_roots(joining *job)
{
    const spki_crs *a = job->a;
    spki_for_parts(job->space->parts, join_within_part, job);
    for (int part = 1; part < job->space->parts; part++) {
        const spki_range rows = spki_share_rows(a, part, job->space->parts);
        for (int32_t i = (int32_t)rows.begin; i < rows.end; i++)
            if (a->col[a->ptr[i]] < rows.begin)
                (void)join_row(job, i, (spki_range){0, rows.begin});
    }
    for (int32_t i = 0; i < a->rows; i++) {
        job->parent[i] = job->parent[job->parent[i]];
        if (job->grounded[i])
            job->grounded[job->parent[i]] = true;
    }
}

/* Turns each row's root into the number of its floating piece, or -1, and counts the pieces. */
static int32_t label_pieces(const joining *job, const int32_t *crossing_number)
{
    int32_t *label = job->parent, pieces = job->space->crossing;
    for (int32_t i = 0; i < job->a->rows; i++) {
        if (label[i] != i)
            label[i] = label[label[i]];
        else if (job->grounded[i])
            label[i] = -1;
        else
            label[i] = crossing_number && crossing_number[i] >= 0 ? crossing_number[i] : pieces++;
    }
    return pieces;
}

/* Returns the number of stretches, and lists them unless `stretch` is NULL. */
static int32_t list_stretches(spki_range rows, const int32_t *label, spki_stretch *stretch)
{
    int32_t count = 0;
    for (int32_t begin = (int32_t)rows.begin, end = begin; begin < rows.end; begin = end) {
        while (end < rows.end && end - begin < LONGEST_STRETCH && label[end] == label[begin])
            end++;
        if (label[begin] >= 0 && stretch)
            stretch[count] = (spki_stretch){.begin = begin, .end = end, .piece = label[begin]};
        count += label[begin] >= 0;
    }
    return count;
}

static spk_status describe_pieces(spki_null_space *space, int32_t pieces, const int32_t *label,
                                  const double *diagonal)
{
    const spki_ranks *ranks = spki_ranks_of(space->partition);
    space->piece_rows = spki_alloc_zeroed(pieces, 2 * sizeof(double));
    space->stretch = spki_alloc(list_stretches(space->own, label, NULL), sizeof *space->stretch);
    const spk_status status =
        spki_agree(ranks, space->piece_rows && space->stretch ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status != SPK_OK)
        return status;
    space->pieces = pieces;
    space->piece_mean = space->piece_rows + pieces;
    space->stretches = list_stretches(space->own, label, space->stretch);
    double most = 0;
    for (const spki_stretch *s = space->stretch; s < space->stretch + space->stretches; s++) {
        space->piece_rows[s->piece] += s->end - s->begin;
        for (int32_t i = s->begin; i < s->end; i++)
            most = fabs(diagonal[i]) > most ? fabs(diagonal[i]) : most;
    }
    spki_fold(ranks, SPKI_SUM, space->piece_rows, space->crossing);
    space->most_diagonal = spki_fold_one(ranks, SPKI_MOST, most);
    space->total_pieces =
        space->crossing + (int64_t)spki_fold_one(ranks, SPKI_SUM, pieces - space->crossing);
    return SPK_OK;
}

spk_status spki_find_floating_pieces(spki_null_space *space, const spki_crs *a,
                                     const spki_survey *survey)
{
    const int64_t labels = space->partition ? 2 : 1;
    int32_t *label = spki_alloc(a->rows, (size_t)labels * sizeof *label + sizeof(bool));
    spk_status status =
        spki_agree(spki_ranks_of(space->partition), label ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK) {
        joining job = {space, a, label, (bool *)(label + labels * a->rows),
                       survey->grounded_rows > 0};
        int32_t *crossing_number = space->partition ? label + a->rows : NULL;
        find_roots(&job);
        if (crossing_number)
            status = spki_find_crossing_pieces(space, label, job.grounded, crossing_number);
        if (status == SPK_OK)
            status = describe_pieces(space, label_pieces(&job, crossing_number), label,
                                     survey->diagonal);
    }
    free(label);
    return status;
}
