/* Tuning across ranks: the engine on made-up costs, and then spread handles, whose checks hold
 * whichever candidate wins. */
#include <stdio.h>

#include "lib/autotune/budget.h"
#include "lib/mpi/ranks.h"
#include "spkernels/mpi.h"
#include "tests/mpi/tuning.h"
#include "tests/sparse/matrices.h"

static spk_status (*prepare_usually)(void *data, const char *choices);

/* The last rank alone finds three of the fastest candidates slow, wrong or impossible. */
static spk_status prepare_unevenly(void *data, const char *choices)
{
    static const char *const fates[][2] = {
        {"spmv=0.1", "spmv=2"}, {"spmv=0.2", "spmv=wrong"}, {"spmv=0.3", "spmv=declines"}};
    for (int i = 0; my_place().is_last && i < SPKI_COUNT(fates); i++)
        choices = strcmp(choices, fates[i][0]) == 0 ? fates[i][1] : choices;
    return prepare_usually(data, choices);
}

static bool is_same_everywhere(const spki_ranks *ranks, double value)
{
    return spki_fold_one(ranks, SPKI_LEAST, value) == spki_fold_one(ranks, SPKI_MOST, value);
}

TEST(tuning, ranks_keep_in_step_whatever_their_clocks_and_offers)
{
    static const char *const offers[] = {"0.6", "0.1", "0.2", "0.3"};
    spki_ranks *ranks;
    REQUIRE_OK(spki_ranks_create(MPI_COMM_WORLD, &ranks));
    for (int calls = 8; calls < 2000; calls *= 3) {
        /* Short runs are timed in batches, which each rank would size differently. */
        fake_work work = {.seconds = 1e-3 * (1 + ranks->rank) / ranks->size,
                          .now = 100.0 * ranks->rank};
        spki_region region = fake_region(&work);
        region.ranks = ranks;
        prepare_usually = region.prepare;
        region.prepare = prepare_unevenly;
        for (int i = 0; i < SPKI_COUNT(offers) && ranks->rank == 0; i++)
            CHECK_OK(spki_region_offer(&region, "spmv", offers[i]));
        spki_record record;
        test_case("%d calls", calls);
        const char *start = ranks->rank > 0 ? "spmv=4" : NULL;
        CHECK_OK(spki_tune_for_calls(&region, start, calls, &record));
        CHECK(is_same_everywhere(ranks, work.turns));
        CHECK(is_same_everywhere(ranks, (double)work.runs_this_turn));
        CHECK(calls > 24 || record.threads == 0);
        CHECK(calls < 1000 || strcmp(record.choices, "spmv=0.6") == 0);
    }
    ranks->ops->destroy(ranks);
}

typedef struct {
    spki_system whole;
    int first, rows;
} grid_share;

/* The shares are uneven, and on 7 ranks the first is empty. */
static grid_share share_of(spki_system whole)
{
    const place me = my_place();
    const int cube = me.size * me.size * me.size;
    const int first = whole.n * me.rank * me.rank * me.rank / cube;
    const int end = whole.n * (me.rank + 1) * (me.rank + 1) * (me.rank + 1) / cube;
    return (grid_share){whole, first, end - first};
}

static spk_matrix *spread(const grid_share *g)
{
    const int *ptr = g->whole.row_ptr + g->first;
    spk_matrix *a;
    REQUIRE_OK(spk_mpi_matrix_from_crs(
        MPI_COMM_WORLD, g->rows, widened(g->rows + 1, plus(g->rows + 1, ptr, -*ptr)),
        widened(ptr[g->rows] - *ptr, g->whole.col + *ptr), g->whole.val + *ptr, 0, &a));
    return a;
}

/* Puts a known winner in the record that a tune has left, for the next run to find. */
static void rewrite_record(test_folder *folder, const grid_share *g, const char *choices)
{
    spki_record record = only_record(folder);
    CHECK(record.size == g->whole.row_ptr[g->whole.n] / my_place().size);
    (void)snprintf(record.choices, sizeof record.choices, "%s", choices);
    MPI_Barrier(MPI_COMM_WORLD);
    if (my_place().rank == 0)
        CHECK_OK(save_record(folder->path, record));
    MPI_Barrier(MPI_COMM_WORLD);
    forget_records(folder);
}

TEST(tuning, a_spread_matrix_saves_one_record_that_every_rank_finds)
{
    const grid_share g = share_of(held_grid(12));
    test_folder folder;
    open_common_folder(&folder);
    spk_matrix *a = spread(&g);
    CHECK_STATUS(spk_matrix_tune(a, my_place().is_last ? -1 : 1), SPK_INVALID_ARGUMENT);
    CHECK_OK(spk_matrix_tune(a, my_place().is_last ? 0 : INT_MAX));
    CHECK_OK(spk_matrix_tune(a, INT_MAX));
    double *y = filled(g.rows, NAN);
    CHECK_OK(spk_spmv(a, 1, g.whole.b + g.first, 0, y));
    CHECK(identical(g.rows, y, product(&g.whole, g.whole.b) + g.first));
    spk_matrix_destroy(a);

    rewrite_record(&folder, &g, "spmv=ell");
    spk_spmv_plan plan;
    a = spread(&g);
    CHECK_OK(spk_spmv_prepare(a, &plan));
    CHECK(plan.tuned && strcmp(plan.variant, "ell") == 0);
    spk_matrix_destroy(a);
    remove_common_folder(&folder);
}

static iccg_result solve(iccg_solver *solver, const grid_share *g)
{
    iccg_result result;
    const double *exact = random_vector(g->whole.n, 1), *b = product(&g->whole, exact);
    double *x = filled(g->rows, NAN);
    CHECK_OK(iccg_run(solver, b + g->first, x, NULL, &result));
    for (int i = 0; i < g->rows; i++)
        CHECK_AT_MOST(fabs(x[i] - exact[g->first + i]), 1e-6);
    return result;
}

TEST(tuning, a_spread_solver_saves_one_record_that_every_rank_finds)
{
    const grid_share g = share_of(held_grid(6));
    test_folder folder;
    open_common_folder(&folder);
    spk_matrix *a = spread(&g);
    iccg_solver *solver;
    REQUIRE_OK(iccg_create(a, NULL, &solver));
    CHECK_STATUS(iccg_tune(solver, filled(g.rows, my_place().is_last ? NAN : 1), INT_MAX),
                 SPK_NOT_FINITE);
    CHECK_OK(iccg_tune(solver, NULL, INT_MAX));
    (void)solve(solver, &g);
    iccg_destroy(solver);

    rewrite_record(&folder, &g, "factor=ssor");
    REQUIRE_OK(iccg_create(a, NULL, &solver));
    const iccg_result result = solve(solver, &g);
    CHECK(result.tuned && result.factor == ICCG_FACTOR_SSOR);
    iccg_destroy(solver);
    spk_matrix_destroy(a);
    remove_common_folder(&folder);
}

TEST(tuning, what_only_one_rank_names_leaves_none_waiting)
{
    const place me = my_place();
    const grid_share g = share_of(held_grid(6));
    spk_matrix *a = spread(&g);
    CHECK_OK(spk_matrix_set_variant(a, me.is_last ? "ell" : NULL));
    CHECK_OK(spk_matrix_tune(a, INT_MAX));
    iccg_solver *solver;
    const spk_status status = iccg_create(a, &(iccg_options){.reproducible = me.is_last}, &solver);
    CHECK_STATUS(status, me.size > 1 ? SPK_INVALID_ARGUMENT : SPK_OK);
    if (status == SPK_OK)
        CHECK_OK(iccg_tune(solver, NULL, INT_MAX));
    else
        CHECK_MESSAGE("reproducible");
    iccg_destroy(solver);
    spk_matrix_destroy(a);
}
