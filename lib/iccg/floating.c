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
} joining;

static int32_t root_of(int32_t *parent, int32_t i)
{
    while (parent[i] != i)
        i = parent[i] = parent[parent[i]];
    return i;
}

/* Joins row i to its earlier neighbours among `columns`. */
static void join_row(const joining *job, int32_t i, spki_range columns)
{
    const spki_crs *a = job->a;
    int32_t root = root_of(job->parent, i);
    for (int64_t e = a->ptr[i]; a->col[e] < columns.end; e++) {
        if (a->col[e] < columns.begin || a->val[e] == 0)
            continue;
        const int32_t other = root_of(job->parent, a->col[e]), first = other < root ? other : root;
        job->parent[other] = job->parent[root] = first;
        root = first;
    }
}

static void join_within_part(void *context, int part)
{
    const joining *job = context;
    const spki_crs *a = job->a;
    const spki_range rows = spki_share_rows(a, part, job->space->parts);
    for (int32_t i = (int32_t)rows.begin; i < rows.end; i++) {
        double sum = 0, magnitude = 0;
        for (int64_t e = a->ptr[i]; e < a->ptr[i + 1]; e++) {
            sum += a->val[e];
            magnitude += fabs(a->val[e]);
        }
        job->grounded[i] = job->space->constants_declared
                               ? !spki_vanishes(sum, magnitude)
                               : !spki_is_balanced(sum, magnitude, a->ptr[i + 1] - a->ptr[i]);
        job->parent[i] = i;
        join_row(job, i, (spki_range){rows.begin, i});
    }
}

/* Turns the forest into the number of each row's floating piece, or -1, and counts the pieces. */
static int32_t label_pieces(joining *job)
{
    const spki_crs *a = job->a;
    int32_t *label = job->parent, pieces = 0;
    spki_for_parts(job->space->parts, join_within_part, job);
    for (int part = 1; part < job->space->parts; part++) {
        const spki_range rows = spki_share_rows(a, part, job->space->parts);
        for (int32_t i = (int32_t)rows.begin; i < rows.end; i++)
            if (a->col[a->ptr[i]] < rows.begin)
                join_row(job, i, (spki_range){0, rows.begin});
    }
    for (int32_t i = a->rows - 1; i >= 0; i--)
        if (job->grounded[i])
            job->grounded[label[i]] = true;
    for (int32_t i = 0; i < a->rows; i++)
        label[i] = label[i] != i ? label[label[i]] : job->grounded[i] ? -1 : pieces++;
    return pieces;
}

/* Returns the number of stretches, and lists them unless `stretch` is NULL. */
static int32_t list_stretches(int32_t n, const int32_t *label, spki_stretch *stretch)
{
    int32_t count = 0;
    for (int32_t begin = 0, end = 0; begin < n; begin = end) {
        while (end < n && end - begin < LONGEST_STRETCH && label[end] == label[begin])
            end++;
        if (label[begin] >= 0 && stretch)
            stretch[count] = (spki_stretch){.begin = begin, .end = end, .piece = label[begin]};
        count += label[begin] >= 0;
    }
    return count;
}

spk_status spki_find_floating_pieces(spki_null_space *space, const spki_crs *a,
                                     const double *diagonal)
{
    int32_t *label = spki_alloc(a->rows, sizeof *label + sizeof(bool));
    if (!label)
        return SPK_OUT_OF_MEMORY;
    const int32_t pieces = label_pieces(&(joining){space, a, label, (bool *)(label + a->rows)});
    space->piece = spki_alloc_zeroed(pieces, sizeof *space->piece);
    space->stretch = spki_alloc(list_stretches(a->rows, label, NULL), sizeof *space->stretch);
    if (space->piece && space->stretch) {
        space->pieces = pieces;
        space->stretches = list_stretches(a->rows, label, space->stretch);
        for (const spki_stretch *s = space->stretch; s < space->stretch + space->stretches; s++)
            space->piece[s->piece].rows += s->end - s->begin;
    }
    space->most_diagonal = 0;
    for (int32_t i = 0; i < a->rows && pieces > 0; i++)
        if (label[i] >= 0 && fabs(diagonal[i]) > space->most_diagonal)
            space->most_diagonal = fabs(diagonal[i]);
    free(label);
    return space->piece && space->stretch ? SPK_OK : SPK_OUT_OF_MEMORY;
}
