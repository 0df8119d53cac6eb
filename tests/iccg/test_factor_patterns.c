/* IC(k) and block DIC against dense elimination, and the fill that a schedule allows. */
#include "lib/iccg/solver.h"
#include "tests/iccg/solving.h"

static double *dense_of(const spki_system *s)
{
    double *a = filled(s->n * s->n, 0);
    for (int i = 0; i < s->n; i++)
        for (int e = s->row_ptr[i]; e < s->row_ptr[i + 1]; e++)
            a[i * s->n + s->col[e]] = s->val[e];
    return a;
}

/* Of every entry of the complete factor; n where it has none. */
static int *dense_levels(const spki_system *s)
{
    const int n = s->n;
    int *level = plus(n * n, TEST_ARRAY(int, n *n), n);
    for (int i = 0; i < n; i++)
        for (int e = s->row_ptr[i]; e < s->row_ptr[i + 1]; e++)
            level[i * n + s->col[e]] = 0;
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++)
            for (int j = k + 1; j < n; j++)
                if (level[i * n + k] + level[k * n + j] + 1 < level[i * n + j])
                    level[i * n + j] = level[i * n + k] + level[k * n + j] + 1;
    return level;
}

static double *dense_ick(const spki_system *s, int most)
{
    const int n = s->n, *level = dense_levels(s);
    double *f = dense_of(s);
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++)
            for (int j = k + 1; j < n; j++)
                if (level[i * n + j] <= most)
                    f[i * n + j] -= f[i * n + k] * f[k * n + j] / f[k * n + k];
    return f;
}

TEST(ick, matches_dense_elimination)
{
    static const int levels[] = {0, 1, 2, 3, INT32_MAX};
    spki_random random = {1};
    for (int trial = 0; trial < 40; trial++) {
        const int level = levels[trial % SPKI_COUNT(levels)];
        test_case("trial %d, level %d", trial, level);
        spki_system s = trial < SPKI_COUNT(levels)
                            ? held_grid(8)
                            : random_graph(1 + spki_random_below(&random, 80), &random);
        s.val = times(s.row_ptr[s.n], s.val, trial % 3 == 2 ? -1 : 1);
        const iccg_options options = {
            .ordering = ICCG_ORDER_NATURAL, .factor = ICCG_FACTOR_ICK, .fill_level = level};
        CHECK_AT_MOST(error_in(s.n, preconditioned_by(&s, options),
                               dense_solve(s.n, dense_ick(&s, level ? level : 1), s.b)),
                      1e-12);
    }
}

TEST(ick, declines_fill_that_explodes)
{
    enum { N = 20000 };
    const spki_system first = arrow(N, 0), last = arrow(N, N - 1);
    const iccg_options options = {.ordering = ICCG_ORDER_NATURAL, .factor = ICCG_FACTOR_ICK};
    CHECK_STATUS(solved(&first, options, NULL).status, SPK_UNSUPPORTED);
    CHECK_MESSAGE("fill_level");
    CHECK_OK(solved(&last, options, NULL).status);
}

static void check_ranges_stay_apart(iccg_options options)
{
    const spki_system s = generated(spki_make_hex27, 16);
    for (int k = 0; spk_variant_name("ordering", k); k++) {
        test_case("%s", spk_variant_name("ordering", k));
        options.ordering = (iccg_ordering)(k + 1);
        iccg_solver *solver = solver_for(&s, options);
        const spki_schedule *order = &solver->schedule;
        const spki_crs *f = solver->factor.entries;
        int *range = TEST_ARRAY(int, s.n), joins = 0;
        for (int r = 0; r < spki_range_count(order); r++)
            for (int rank = order->bound[r]; rank < order->bound[r + 1]; rank++)
                range[order->order[rank]] = r;
        for (int i = 0; i < s.n; i++)
            for (int64_t e = f->ptr[i]; e < f->ptr[i + 1]; e++)
                joins += range[i] != range[f->col[e]] &&
                         range[i] / order->parts == range[f->col[e]] / order->parts;
        CHECK(order->parts == 5 && joins == 0);
        (void)check_run(solver, &s);
        iccg_destroy(solver);
    }
}

TEST(ick, fill_never_joins_the_ranges_of_a_stage)
{
    check_ranges_stay_apart((iccg_options){.factor = ICCG_FACTOR_ICK, .threads = 5});
}

TEST(ict, fill_never_joins_the_ranges_of_a_stage)
{
    check_ranges_stay_apart(
        (iccg_options){.factor = ICCG_FACTOR_ICT, .drop_tolerance = 0.02, .threads = 5});
}

/* Only updates that involve a single block twice are made. */
static double *dense_bdic(const spki_system *s, const int *block)
{
    const int n = s->n;
    double *f = dense_of(s);
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++)
            for (int j = k + 1; j < n; j++)
                if (block[i] == block[j] || block[k] == block[i] || block[k] == block[j])
                    f[i * n + j] -= f[i * n + k] * f[k * n + j] / f[k * n + k];
    return f;
}

/* Rows from `loose` on come in threes. */
static void check_bdic(const spki_system *s, int loose, iccg_ordering ordering)
{
    const iccg_options options = {.ordering = ordering, .factor = ICCG_FACTOR_BDIC};
    iccg_solver *solver = solver_for(s, options);
    const int32_t *order = solver->schedule.order;
    int *block = TEST_ARRAY(int, s->n);
    for (int k = 1; k < s->n; k++)
        block[k] = block[k - 1] + (order[k] < loose || order[k - 1] < loose ||
                                   (order[k] - loose) / 3 != (order[k - 1] - loose) / 3);
    const spki_system moved = renumbered(s, solver->schedule.rank);
    const double *z = dense_solve(s->n, dense_bdic(&moved, block), moved.b);
    double *expected = filled(s->n, 0);
    for (int k = 0; k < s->n; k++)
        expected[order[k]] = z[k];
    iccg_destroy(solver);
    CHECK_AT_MOST(error_in(s->n, preconditioned_by(s, options), expected), 1e-12);
}

TEST(bdic, matches_dense_elimination_however_blocks_are_split)
{
    const spki_system grid = held_grid(4);
    spki_system body = generated(spki_make_elastic, 3);
    for (int i = 0; i < body.n; i++) /* so that no pivot needs a shift */
        *entry_at(&body, i, i) *= 2;
    for (int k = 0; spk_variant_name("ordering", k); k++) {
        test_case("%s", spk_variant_name("ordering", k));
        body.val = times(body.row_ptr[body.n], body.val, -1);
        const spki_system s = side_by_side(&grid, &body);
        check_bdic(&s, grid.n, (iccg_ordering)(k + 1));
    }
}

TEST(bdic, solves_in_parts_and_declines_a_matrix_without_blocks)
{
    const spki_system body = generated(spki_make_elastic, 8), grid = held_grid(9);
    const iccg_options options = {.factor = ICCG_FACTOR_BDIC, .threads = 3};
    const solution got = solved(&body, options, NULL);
    CHECK_OK(got.status);
    CHECK(got.result.factor == ICCG_FACTOR_BDIC && got.result.threads == 3);
    CHECK_STATUS(solved(&grid, options, NULL).status, SPK_UNSUPPORTED);
    CHECK_MESSAGE("3x3 blocks");
}

TEST(ic0, a_triangle_is_found_wherever_it_lies)
{
    enum { N = 90 };
    spki_random random = {2};
    for (int trial = 0; trial < 200; trial++) {
        test_case("trial %d", trial);
        triplets t = {0};
        for (int i = 0; i < N; i++) /* bipartite, with two hubs */
            for (int j = i + 1; j < N; j += 2)
                if (i == 2 || i == 7 || j == 7 || spki_random_below(&random, 20) == 0)
                    add_edge(&t, i, j, 1);
        const int i = spki_random_below(&random, N), j = spki_random_below(&random, N);
        add_edge(&t, i, j, 1);
        const spki_system s = assembled(&t, N);
        const double *a = dense_of(&s);
        bool expected = false;
        for (int k = 0; k < N; k++)
            expected |= i != j && k != i && k != j && a[i * N + k] != 0 && a[j * N + k] != 0;
        const spki_crs graph = graph_of(&s);
        CHECK(spki_has_triangle(&graph, 1 + trial % 3) == expected);
    }
}
