/* The solver across ranks, however the rows are divided and whatever the plan. */
#include <stdio.h>

#include "lib/iccg/tables.h"
#include "tests/mpi/iccg_blocks.h"

static const iccg_options defaults = {0};

TEST(iccg, any_cut_of_the_rows_is_solved)
{
    spki_random random = {1};
    const spki_system grid = held_grid(12);
    const spki_system systems[] = {grid, renumbered(&grid, random_permutation(grid.n, 1)),
                                   random_graph(150, &random)};
    for (int k = 0; k < SPKI_COUNT(systems); k++) {
        EACH_CUT (how) {
            test_case("system %d, cut %d", k, (int)how);
            CHECK_OK(solved_across(&systems[k], how, defaults, NULL).status);
        }
    }
}

TEST(iccg, there_may_be_fewer_rows_than_ranks_or_none)
{
    for (int n = 0; n <= 5; n++) {
        test_case("%d rows", n);
        const spki_system s = n > 0 ? arrow(n, n / 2) : assembled(&(triplets){0}, 0);
        CHECK_OK(solved_across(&s, EVEN, defaults, NULL).status);
    }
}

TEST(iccg, a_rank_may_have_neighbours_on_every_side)
{
    enum { SIDE = 18, TILE = 6, TILES = SIDE / TILE };
    const spki_system grid = held_grid(SIDE);
    int *place = TEST_ARRAY(int, grid.n);
    for (int i = 0; i < grid.n; i++) {
        const int x = i % SIDE, y = i / SIDE;
        place[i] = ((y / TILE * TILES + x / TILE) * TILE + y % TILE) * TILE + x % TILE;
    }
    const spki_system systems[] = {renumbered(&grid, place), arrow(200, 0), arrow(200, 100)};
    for (int k = 0; k < SPKI_COUNT(systems); k++) {
        test_case("system %d", k);
        CHECK_OK(solved_across(&systems[k], EVEN, defaults, NULL).status);
    }
}

TEST(iccg, either_triangle_and_either_base_give_one_answer)
{
    const spki_system s = generated(spki_make_hex27, 5);
    const double *expected = solved_across(&s, UNEVEN, defaults, NULL).x;
    for (int way = 0; way < 6; way++) {
        const int side = way % 3 - 1, row_base = way % 2, column_base = way / 3;
        test_case("triangle %d, bases %d and %d", side, row_base, column_base);
        const spki_system part = triangle_of(&s, side);
        const row_block block = row_block_of(&part, UNEVEN);
        for (int64_t e = 0; e < block.row_ptr[block.rows]; e++)
            block.col[e] += column_base;
        for (int i = 0; i <= block.rows; i++)
            block.row_ptr[i] += row_base;
        double *x = copy_of(s.n, s.b), *mine = x + block.first; /* one array for both */
        CHECK_OK(iccg_mpi_solve(MPI_COMM_WORLD, block.rows, block.row_ptr, block.col, block.val,
                                mine, mine, NULL, NULL));
        CHECK_AT_MOST(error_in(s.n, completed(&block, x), expected), 1e-12);
    }
}

/* Three unknowns a node, a whole number of nodes in each even block, and no failing pivot. */
static spki_system stiff_nodes(void)
{
    triplets t = {0};
    const int nodes = 42 * rank_count();
    for (int i = 0; i < 3 * nodes; i++) {
        add_entry(&t, i, i, 0.5);
        for (int j = 0; j < i; j++)
            if (i / 3 - j / 3 <= 1 || i / 3 - j / 3 == 7)
                add_edge(&t, i, j, 1 + (i + j) % 3);
    }
    spki_system s = assembled(&t, 3 * nodes);
    s.b = random_vector(s.n, 1);
    return s;
}

TEST(iccg, every_variant_solves)
{
    const spki_system s = stiff_nodes();
    for (int t = 0; t < SPKI_ICCG_TABLES; t++) {
        const char *table = spki_iccg_table_name(t);
        for (int k = 0; spk_variant_name(table, k); k++) {
            test_case("%s=%s", table, spk_variant_name(table, k));
            iccg_options options = {.colors = 4};
            CHECK_OK(iccg_options_choose(&options, table, spk_variant_name(table, k)));
            const solution got = solved_across(&s, EVEN, options, NULL);
            CHECK_OK(got.status);
            CHECK(!options.factor || got.result.factor == options.factor);
            CHECK(!options.format || got.result.format == options.format);
            CHECK(!options.form || got.result.form == options.form);
            CHECK(!options.precision || got.result.precision == options.precision);
        }
    }
}

static iccg_options random_plan(spki_random *random, char names[], size_t room)
{
    iccg_options options = {.colors = 5};
    for (int t = 0, used = 0; t < SPKI_ICCG_TABLES; t++) {
        const char *table = spki_iccg_table_name(t), *name = NULL;
        while (!name)
            name = spk_variant_name(table, spki_random_below(random, 16));
        CHECK_OK(iccg_options_choose(&options, table, name));
        used += snprintf(names + used, room - (size_t)used, " %.20s", name);
    }
    return options;
}

/* A wrong preconditioner would still converge, so the first iterates are compared too. */
static void check_like_the_plainest(const spki_system *s, cut how, iccg_options plan)
{
    plan.max_iterations = 2;
    iccg_options plainest = plan;
    plainest.format = ICCG_FORMAT_CRS;
    plainest.form = ICCG_FORM_PLAIN;
    plainest.precision = ICCG_PRECISION_DOUBLE;
    const double *x = solved_across(s, how, plan, NULL).x;
    CHECK_AT_MOST(error_in(s->n, x, solved_across(s, how, plainest, NULL).x),
                  plan.precision == ICCG_PRECISION_DOUBLE ? 1e-11 : 1e-3);
}

TEST(iccg, random_plans_solve_random_cuts)
{
    enum { TRIALS = 36 };
    spki_random random = {(uint64_t)rank_count()};
    int legal = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const spki_system s = trial % 5 == 0
                                  ? generated(spki_make_hex27, 5)
                                  : random_graph(1 + spki_random_below(&random, 200), &random);
        char names[200];
        const iccg_options plan = random_plan(&random, names, sizeof names);
        const cut how = (cut)spki_random_below(&random, CUTS);
        test_case("trial %d, cut %d:%s", trial, (int)how, names);
        const spk_status status = solved_across(&s, how, plan, NULL).status;
        if (status == SPK_UNSUPPORTED)
            continue;
        CHECK_OK(status);
        check_like_the_plainest(&s, how, plan);
        legal++;
    }
    CHECK(legal > TRIALS / 3);
}

TEST(iccg, two_threads_a_rank_repeat_their_bits)
{
    const spki_system s = generated(spki_make_hex27, 13 + 3 * rank_count() / 2);
    for (int k = 0; spk_variant_name("precision", k); k++) {
        const iccg_options options = {
            .threads = 2, .precision = (iccg_precision)(k + 1), .rtol = 1e-2};
        const solution got = solved_across(&s, EVEN, options, NULL);
        CHECK_OK(got.status);
        CHECK(got.result.threads == 2);
        CHECK(identical(s.n, solved_across(&s, EVEN, options, NULL).x, got.x));
    }
}

TEST(iccg, a_reproducible_solve_has_the_same_bits_on_any_threads)
{
    const spki_system s = held_grid(40);
    iccg_options options = {.reproducible = 2, .threads = 1, .rtol = 1e-2};
    const solution got = solved_across(&s, UNEVEN, options, NULL);
    CHECK_OK(got.status);
    options.threads = 1 + this_rank() % 2;
    CHECK(identical(s.n, solved_across(&s, UNEVEN, options, NULL).x, got.x));
}

/* On the first `ranks` ranks, while the others solve an empty system. */
static int iterations_on(const spki_system *s, int ranks)
{
    const int rank = this_rank() < ranks ? this_rank() : ranks;
    const int first = s->n * rank / ranks,
              rows = rank < ranks ? s->n * (rank + 1) / ranks - first : 0;
    const int *row_ptr = s->row_ptr + first;
    MPI_Comm few;
    MPI_Comm_split(MPI_COMM_WORLD, rank < ranks, 0, &few);
    iccg_result result;
    CHECK_OK(iccg_mpi_solve(few, rows, widened(rows + 1, plus(rows + 1, row_ptr, -row_ptr[0])),
                            widened(row_ptr[rows] - row_ptr[0], s->col + row_ptr[0]),
                            s->val + row_ptr[0], s->b + first, filled(rows, 0),
                            &(iccg_options){.threads = 1}, &result));
    MPI_Comm_free(&few);
    MPI_Bcast(&result.iterations, 1, MPI_INT, 0, MPI_COMM_WORLD);
    return result.iterations;
}

TEST(iccg, more_ranks_add_few_iterations_to_the_model_problem)
{
    const spki_system s = generated(spki_make_poisson, 28);
    const int fewer = rank_count() > 2 ? 2 : 1, before = iterations_on(&s, fewer);
    CHECK(before > 0);
    CHECK_AT_MOST(iterations_on(&s, rank_count()), 1.5 * before);
}
