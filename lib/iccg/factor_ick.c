/* The pattern of IC(k) (Watts). The matrix's entries have level 0, and eliminating row m makes fill
 * of level(m, i) + level(m, j) + 1 at (i, j). Fill above level k is left out, as is any that would
 * join two ranges of a stage.
 *
 * The pattern grows in 1 by 1 tiles, whose value is their headroom: k + 1 less their level.
 */
#include "lib/core/status.h"
#include "lib/iccg/factor_tiles.h"

/* Enough for a factor with 16 times the matrix's entries. */
enum { BYTES_AN_ENTRY = 8 * (sizeof(spki_tile) + sizeof(double)) };

typedef struct {
    spki_tiles u;
    double most_headroom;
} search;

static void add_fill(const search *job, const spki_shelf *shelf, int32_t row, spki_range barred,
                     spki_draft *draft)
{
    for (int32_t t = shelf->lowest[row]; t != SPKI_NO_TILE; t = shelf->tile[t].above) {
        if (shelf->value[t] <= 1)
            continue;
        const double cost = job->most_headroom - shelf->value[t] + 1;
        for (int32_t g = t + 1, end = shelf->end[shelf->tile[t].row]; g < end; g++) {
            const int32_t column = shelf->tile[g].column;
            const double offered = shelf->value[g] - cost;
            if (offered > 0 && (column < barred.begin || column >= barred.end)) {
                double *headroom = spki_draft_tile(1, draft, column);
                *headroom = offered > *headroom ? offered : *headroom;
            }
        }
    }
}

static void shelve(const spki_draft *draft, int32_t row, spki_shelf *shelf)
{
    for (int32_t s = 0; s < draft->count; s++) {
        const int32_t column = spki_key_column(draft->key[s]), t = shelf->count++;
        shelf->tile[t] = (spki_tile){row, column, shelf->lowest[column], t};
        shelf->value[t] = draft->sum[draft->slot[column]];
        draft->slot[column] = SPKI_NO_TILE;
        if (column != row)
            shelf->lowest[column] = t;
    }
    shelf->end[row] = shelf->count;
}

static bool make_row(const void *context, int worker, int32_t row, spki_range barred)
{
    const search *job = context;
    const spki_tiles *u = &job->u;
    const spki_crs *a = u->problem->a;
    const int32_t i = *spki_tiles_members(u, row);
    spki_tile_worker *w = &u->worker[worker];
    spki_draft draft = w->draft;
    draft.count = 0;
    (void)spki_draft_tile(1, &draft, row);
    for (int64_t e = a->ptr[i]; e < a->ptr[i + 1]; e++)
        if (u->schedule->rank[a->col[e]] > row)
            *spki_draft_tile(1, &draft, u->schedule->rank[a->col[e]]) = job->most_headroom;
    for (int other = 0; other < u->workers; other++)
        add_fill(job, &u->shelf[other], row, barred, &draft);
    w->spent += draft.count - 1;
    if (w->spent > w->room)
        return false;
    spki_sort_keys(draft.key + 1, draft.count - 1);
    shelve(&draft, row, &u->shelf[worker]);
    return true;
}

/* The export takes the values for those of a factor, and must not overflow or divide by zero. */
static void forget_levels(void *context, int worker)
{
    const spki_shelf *shelf = &((const spki_tiles *)context)->shelf[worker];
    for (int32_t t = 0; t < shelf->count; t++)
        shelf->value[t] = 1;
}

static spk_status find_pattern(search *job, spki_factor *factor)
{
    if (!spki_tiles_eliminate(&job->u, make_row, job))
        return SPKI_FAIL(SPK_UNSUPPORTED,
                         "the factor \"ick\" declines this matrix: fill of level %d would take "
                         "many times its size; use a lower fill_level, \"ic0\", or \"ict\", which "
                         "limits its own fill",
                         factor->fill_level);
    spki_for_parts(job->u.workers, forget_levels, &job->u);
    return spki_tiles_export(&job->u, factor);
}

static spk_status analyse(spki_attempt *attempt)
{
    search job = {.most_headroom = attempt->factor->fill_level + 1.0};
    spk_status status = spki_tiles_create(&job.u, attempt, 1, BYTES_AN_ENTRY);
    if (status == SPK_OK)
        status = find_pattern(&job, attempt->factor);
    spki_tiles_free(&job.u);
    return status == SPK_OK ? spki_ic_analyse(attempt) : status;
}

const spki_factor_method spki_factor_ick = {
    .name = "ick", .analyse = analyse, .eliminate = spki_ic_eliminate};
