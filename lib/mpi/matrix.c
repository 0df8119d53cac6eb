/* The life of a matrix that is spread over ranks. */
#include "lib/core/clock.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/iccg/solver.h"
#include "lib/mpi/ranks.h"
#include "lib/mpi/spread.h"
#include "lib/profile/phase.h"
#include "spkernels/mpi.h"

static spk_status set_values(spk_matrix *a, const double *val)
{
    spk_status status = SPK_OK;
    spki_host_copies copies = {0};
    val = spki_take_array(&status, &copies, val, "val", a->map.slots[SPKI_OWN_ROWS], sizeof *val);
    status = spki_agree(a->partition->ranks, status);
    if (status == SPK_OK)
        spki_spread_fill(spki_spread_of(a), val);
    if (status == SPK_OK && a->own_block)
        spki_spread_refill_own_block(a);
    if (status == SPK_OK && spki_spread_of(a)->regrouped)
        status = spki_spread_refill_regrouped(a);
    spki_free_copies(&copies);
    return status;
}

/* Frees what only new values need. */
static void drop_intake(spki_spread *s)
{
    spki_value_map_free(&s->matrix.map);
    spki_halo_drop_crossings(&s->halo);
    free(s->sent_values);
    free(s->received_values);
    free(s->ghost_entries);
    s->sent_values = s->received_values = s->ghost_entries = NULL;
}

static void release(spk_matrix *a)
{
    spki_spread *s = spki_spread_of(a);
    spk_matrix_destroy(a->own_block);
    spk_matrix_destroy(s->regrouped);
    spki_regrouping_free(&s->regrouping);
    drop_intake(s);
    free(s->ghost_values);
    spki_crs_free(&s->border);
    free(s->border_row);
    spki_halo_free(&s->halo);
    a->partition->ranks->ops->destroy(a->partition->ranks);
}

static const spki_spread_ops spread_ops = {.multiply = spki_spread_multiply,
                                           .set_values = set_values,
                                           .own_block = spki_spread_own_block,
                                           .for_solver = spki_spread_for_solver,
                                           .release = release};

/* Whether a triangle is alone, and whether it is mirrored, are facts of the whole matrix. */
static spk_status compare_shares(spki_partition *p, const spki_inspection *found,
                                 spki_source *given, bool *assembles)
{
    enum { UNSORTED, LOWER, UPPER, SYMMETRIC, GENERAL, FACTS };
    const bool symmetric = given->mirroring != SPKI_AS_GIVEN;
    double any[FACTS] = {found->is_unsorted, found->has_lower, found->has_upper, symmetric,
                         !symmetric};
    spki_fold(p->ranks, SPKI_MOST, any, FACTS);
    if (any[SYMMETRIC] == any[GENERAL])
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "only some of the ranks give SPK_SYMMETRIC");
    const bool mirrors = symmetric && any[LOWER] != any[UPPER];
    given->mirroring = mirrors ? SPKI_MIRROR_TRIANGLE : SPKI_AS_GIVEN;
    p->has_both_triangles = mirrors || any[LOWER] + any[UPPER] == 2;
    *assembles = mirrors || any[UNSORTED] > 0;
    return SPK_OK;
}

static spk_status build(spki_spread *s, spki_source *given)
{
    spk_matrix *a = &s->matrix;
    spki_partition *p = &s->halo.partition;
    const spki_segment *rows = given->segment;
    const int parts = spki_parts_for(rows->lines + rows->slots, SPKI_PASS_GRAIN, a->threads);
    spki_inspection found;
    bool assembles = false;
    spk_status status = spki_agree(p->ranks, spki_inspect_share(rows, p, parts, &found));
    if (status == SPK_OK)
        status = compare_shares(p, &found, given, &assembles);
    if (status == SPK_OK)
        status = spki_halo_plan(&s->halo, rows, &found);
    free(found.border);
    if (status == SPK_OK)
        status = spki_agree(p->ranks, spki_spread_lay_out(s, given, assembles, parts));
    if (status != SPK_OK)
        return status;
    a->base = given->base;
    spki_spread_fill(s, rows->val);
    p->total_entries = spki_count_entries(&a->crs, p);
    return SPK_OK;
}

typedef struct {
    int rows;
    const int64_t *row_ptr, *col;
    const double *val;
    int flags;
    bool finds_base;
    spki_matrix_use use;
} arguments;

/* `status` is this rank's so far. */
static spk_status create(MPI_Comm comm, spk_status status, const arguments *given, spk_matrix **out)
{
    SPKI_PHASE("spk_matrix_create");
    if (out)
        *out = NULL;
    spki_ranks *ranks;
    const spk_status joined = spki_ranks_create(comm, &ranks);
    if (joined != SPK_OK)
        return joined;
    spki_spread *s = status == SPK_OK ? spki_alloc(1, sizeof *s) : NULL;
    status = spki_agree(ranks, status == SPK_OK && !s ? SPK_OUT_OF_MEMORY : status);
    if (status != SPK_OK) {
        free(s);
        ranks->ops->destroy(ranks);
        return status;
    }
    *s = (spki_spread){.matrix = {.threads = spki_threads_for(ranks, given->use.threads),
                                  .references = 1,
                                  .partition = &s->halo.partition,
                                  .spread = &spread_ops},
                       .halo.partition.ranks = ranks,
                       .transient = given->use.transient};
    spki_source source = {0};
    status = spki_halo_count_rows(&s->halo, given->rows);
    if (status == SPK_OK)
        status = spki_describe_share(&s->halo.partition, given->rows, given->row_ptr, given->col,
                                     given->val, given->flags, given->finds_base, out, &source);
    if (status == SPK_OK)
        status = build(s, &source);
    spki_free_copies(&source.copies);
    if (given->use.transient)
        drop_intake(s);
    if (status == SPK_OK && out)
        *out = &s->matrix;
    else
        spk_matrix_destroy(&s->matrix);
    return status;
}

spk_status spki_spread_create_like(const spk_matrix *model, const int64_t *row_ptr,
                                   const int64_t *col, const double *val, spk_matrix **out)
{
    const spki_partition *p = model->partition;
    const arguments given = {(int)(p->own.end - p->own.begin), row_ptr, col, val,
                             .use = {model->threads, spki_spread_of(model)->transient}};
    const spk_status status =
        create(spki_comm_of(p->ranks), spki_agree(p->ranks, SPK_OK), &given, out);
    if (status != SPK_OK)
        return status;
    (*out)->base = model->base;
    spki_spread_of(*out)->halo.partition.has_both_triangles = p->has_both_triangles;
    return SPK_OK;
}

spk_status spk_mpi_matrix_from_crs(MPI_Comm comm, int rows, const int64_t *row_ptr,
                                   const int64_t *col, const double *val, int flags,
                                   spk_matrix **out)
{
    return create(comm, SPK_OK, &(arguments){rows, row_ptr, col, val, .flags = flags}, out);
}

spk_status iccg_mpi_solve(MPI_Comm comm, int rows, const int64_t *row_ptr, const int64_t *col,
                          const double *val, const double *b, double *x,
                          const iccg_options *options, iccg_result *result)
{
    const double began = spki_seconds();
    const arguments given = {rows,
                             row_ptr,
                             col,
                             val,
                             SPK_SYMMETRIC,
                             .finds_base = true,
                             .use = {.threads = options ? options->threads : 0, .transient = true}};
    spk_matrix *as_given, *a = NULL;
    spk_status status = create(comm, spki_check_options(options), &given, &as_given);
    if (status == SPK_OK)
        status = spki_spread_for_solver(as_given, &a);
    if (status == SPK_OK)
        spki_matrix_retain(a);
    spk_matrix_destroy(as_given); /* so that it is gone if the solver has a copy */
    return spki_solve_once(status, status == SPK_OK ? a : NULL, began, b, x, options, result);
}
