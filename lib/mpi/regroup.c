/* A copy of a spread matrix with its rows regrouped among the ranks, for the solver.
 *
 * Where the caller's numbering is scattered, nearly every row is in a separator and the ranks take
 * turns. Numbered by the levels of a search, they hold slabs instead. */
#include <math.h>

#include "lib/core/memory.h"
#include "lib/mpi/levels.h"
#include "lib/mpi/spread.h"
#include "lib/profile/phase.h"

static spki_crs own_rows_of(const spk_matrix *a)
{
    const spki_range own = a->partition->own;
    spki_crs rows = a->crs;
    rows.rows = (int32_t)(own.end - own.begin);
    rows.ptr += own.begin;
    return rows;
}

/* A compact block of s^3 rows has at most about 2 / s of its entries in other ranks' columns. A
 * lone triangle would not stay one. */
static bool is_scattered(const spki_partition *p, double crossings)
{
    const double side = cbrt((double)spki_mean_share(p, p->total_rows));
    const double share = crossings / fmax(1, (double)p->total_entries);
    return p->has_both_triangles && share > 0.1 && share * side > 4;
}

/* The entries of all ranks that would be in another's columns under a new numbering. */
static double count_crossings(const spk_matrix *a, const int64_t *number)
{
    const spki_partition *p = a->partition;
    const int64_t *first = spki_spread_of(a)->halo.first_row;
    int64_t crossings = 0;
    for (int64_t i = p->own.begin; i < p->own.end; i++) {
        const int owner = spki_owner_of(first, p->ranks->size, number[i]);
        const int64_t low = first[owner], high = first[owner + 1];
        for (int64_t e = a->crs.ptr[i]; e < a->crs.ptr[i + 1]; e++)
            crossings += (number[a->crs.col[e]] < low) + (number[a->crs.col[e]] >= high);
    }
    return spki_fold_one(p->ranks, SPKI_SUM, (double)crossings);
}

static void carry_vector(const spki_partition *p, bool back, double *own)
{
    const spki_move *m = &((const spki_regrouping *)p->origin)->move;
    spki_move_rows(m, p->ranks, back, own);
    for (int32_t i = 0; p->ranks->fault && i < m->rows; i++)
        own[i] = NAN;
}

static spk_status copy_rows(const spk_matrix *a, const int64_t *number, const spki_move *m,
                            spk_matrix **out)
{
    const spki_ranks *ranks = a->partition->ranks;
    int64_t *col = spki_alloc(m->ptr[m->rows], sizeof *col);
    spk_status status = spki_agree(ranks, col ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK) {
        const spki_crs old = own_rows_of(a);
        spki_move_columns(m, ranks, &old, number, col);
        status = spki_spread_create_like(a, m->ptr, col, spki_move_values(m, ranks, &old), out);
    }
    free(col);
    return status;
}

static spk_status name_rows(const spki_partition *p, spki_regrouping *r)
{
    int64_t *row = r->origin.row = spki_alloc(p->rows, sizeof *row);
    const spk_status status = spki_agree(p->ranks, row ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status != SPK_OK)
        return status;
    for (int32_t i = 0; i < p->rows; i++)
        row[i] = spki_global_row(p, i);
    spki_move_rows(&r->move, p->ranks, false, row + p->own.begin);
    spki_update_ghosts(p, row, sizeof *row);
    return SPK_OK;
}

/* On success the copy owns what `r` holds. */
static spk_status make_copy(const spk_matrix *a, const int64_t *number, spki_regrouping *r)
{
    spki_spread *s = spki_spread_of(a);
    spk_matrix *copy = NULL;
    spk_status status =
        spki_move_plan(&r->move, &s->halo, own_rows_of(a).ptr, number + a->partition->own.begin);
    if (status == SPK_OK)
        status = copy_rows(a, number, &r->move, &copy);
    if (status == SPK_OK)
        status = name_rows(copy->partition, r);
    if (status != SPK_OK) {
        spk_matrix_destroy(copy);
        return status;
    }
    spki_spread *moved = spki_spread_of(copy);
    moved->regrouping = *r;
    moved->is_weighed = true;
    moved->halo.partition.origin = &moved->regrouping.origin;
    s->regrouped = copy;
    return SPK_OK;
}

/* Slabs that are thin, or a graph with no small cuts, would not repay the move. */
static spk_status regroup(const spk_matrix *a, double crossings)
{
    SPKI_PHASE("iccg_regroup");
    const spki_partition *p = a->partition;
    spki_regrouping r = {.origin.carry = carry_vector,
                         .move.rows = (int32_t)(p->own.end - p->own.begin)};
    int64_t *number = spki_alloc(p->rows, sizeof *number);
    r.move.departure = spki_alloc(r.move.rows, sizeof *r.move.departure);
    spk_status status =
        spki_agree(p->ranks, number && r.move.departure ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK)
        status = spki_number_by_levels(&a->crs, p, number, r.move.departure);
    if (status == SPK_OK && count_crossings(a, number) <= crossings / 2) {
        for (int32_t k = 0; k < r.move.rows; k++)
            r.move.departure[k] -= (int32_t)p->own.begin;
        status = make_copy(a, number, &r);
    }
    if (!spki_spread_of(a)->regrouped)
        spki_regrouping_free(&r);
    free(number);
    return status;
}

spk_status spki_spread_for_solver(spk_matrix *a, spk_matrix **out)
{
    spki_spread *s = spki_spread_of(a);
    spk_status status = SPK_OK;
    if (!s->is_weighed) {
        const double crossings =
            spki_fold_one(a->partition->ranks, SPKI_SUM, (double)s->halo.sends);
        if (is_scattered(a->partition, crossings))
            status = regroup(a, crossings);
        s->is_weighed = status == SPK_OK;
    }
    *out = s->regrouped ? s->regrouped : a;
    return status;
}

spk_status spki_spread_refill_regrouped(const spk_matrix *a)
{
    spk_matrix *copy = spki_spread_of(a)->regrouped;
    copy->threads = a->threads;
    const spki_crs old = own_rows_of(a);
    const double *val =
        spki_move_values(&spki_spread_of(copy)->regrouping.move, a->partition->ranks, &old);
    const spk_status status = spki_agree(a->partition->ranks, SPK_OK); /* that they have come */
    return status == SPK_OK ? spk_matrix_set_values(copy, val) : status;
}

void spki_regrouping_free(spki_regrouping *r)
{
    free(r->origin.row);
    spki_move_free(&r->move);
}
