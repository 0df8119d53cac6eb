/* Matrices so scattered that the solver moves their rows. The caller must never notice. */
#include <limits.h>
#include <stdio.h>

#include "lib/iccg/solver.h"
#include "lib/mpi/levels.h"
#include "tests/mpi/iccg_blocks.h"

enum { SIDE = 60, ROWS = SIDE * SIDE };

static const iccg_options defaults = {0};

static spki_system scattered(spki_system s)
{
    return renumbered(&s, random_permutation(s.n, 1));
}

static bool is_regrouped(const spki_system *s)
{
    const row_block block = row_block_of(s, EVEN);
    iccg_solver *solver = solver_taking(matrix_of_block(&block), defaults);
    const bool regrouped = solver->problem.partition->origin != NULL;
    iccg_destroy(solver);
    return regrouped;
}

/* Row i touches the rows that are `steps` ahead of it, modulo n. */
static spki_system circulant(int n, int count, const int steps[])
{
    triplets t = {0};
    for (int i = 0; i < n; i++) {
        add_entry(&t, i, i, 1);
        for (int k = 0; k < count; k++)
            add_edge(&t, i, (i + steps[k]) % n, 1);
    }
    return assembled(&t, n);
}

TEST(regroup, happens_only_where_it_pays)
{
    const spki_system grid = held_grid(SIDE), s = scattered(grid), lower = triangle_of(&s, -1);
    const spki_system ring = scattered(circulant(4 * ROWS, 1, (int[]){1}));
    const spki_system knot = circulant(ROWS, 7, (int[]){1, 7, 59, 331, 797, 1201, 1699});
    CHECK(is_regrouped(&s) == (rank_count() > 1));
    CHECK(!is_regrouped(&grid));
    CHECK(!is_regrouped(&lower));
    CHECK(!is_regrouped(&ring));
    CHECK(!is_regrouped(&knot));
}

static void check_levels(const spki_system *s, cut how)
{
    const row_block block = row_block_of(s, how);
    spk_matrix *a = matrix_of_block(&block);
    const spki_partition *p = a->partition;
    int64_t *number = TEST_ARRAY(int64_t, p->rows);
    int32_t *queue = TEST_ARRAY(int32_t, block.rows);
    REQUIRE_OK(spki_number_by_levels(&a->crs, p, number, queue));
    double *all = filled(s->n, -1), *uses = filled(s->n, 0);
    int wrong = 0;
    for (int k = 0; k < block.rows; k++) {
        all[block.first + k] = (double)number[p->own.begin + k];
        wrong += k > 0 && number[queue[k]] <= number[queue[k - 1]];
    }
    completed(&block, all);
    for (int i = 0; i < s->n; i++)
        wrong += all[i] < 0 || all[i] >= s->n || uses[(int)all[i]]++ > 0;
    for (int32_t i = 0; i < p->rows && block.rows > 0; i++)
        wrong += (double)number[i] != all[spki_global_row(p, i)];
    CHECK(wrong == 0);
    spk_matrix_destroy(a);
}

TEST(regroup, levels_number_any_pattern_once)
{
    spki_random random = {1};
    EACH_CUT (how) {
        test_case("cut %d", how);
        const spki_system s = random_graph(150, &random), upper = triangle_of(&s, 1);
        check_levels(&s, how);
        check_levels(&upper, how);
    }
    const spki_system long_ring = circulant(600, 1, (int[]){1}), alone = circulant(9, 0, NULL);
    check_levels(&long_ring, EVEN);
    check_levels(&alone, EVEN);
}

TEST(regroup, any_cut_converges_about_as_the_grid_does)
{
    const spki_system grid = held_grid(SIDE), s = scattered(grid);
    const iccg_options dic = {.factor = ICCG_FACTOR_DIC};
    EACH_CUT (how) {
        test_case("cut %d", how);
        CHECK_OK(solved_across(&s, how, defaults, random_vector(ROWS, 2)).status);
    }
    if (rank_count() > 1)
        CHECK_AT_MOST(solved_across(&s, EVEN, dic, NULL).result.iterations,
                      1.3 * solved_across(&grid, EVEN, dic, NULL).result.iterations);
}

TEST(regroup, a_handle_takes_new_values_and_outlives_the_matrix)
{
    spki_system s = scattered(held_grid(SIDE));
    const row_block block = row_block_of(&s, EVEN);
    spk_matrix *a = matrix_of_block(&block);
    iccg_solver *solver;
    REQUIRE_OK(iccg_create(a, &(iccg_options){.precision = ICCG_PRECISION_MIXED}, &solver));
    for (int i = 0; i < ROWS; i++)
        *entry_at(&s, i, i) += 1e6 * (1 + i % 5);
    s.b = random_vector(ROWS, 3);
    test_fail_allocation(0);
    CHECK_OK(spk_matrix_set_values(a, block.val));
    CHECK(test_allocation_count() == 0);
    spk_matrix_destroy(a);
    const double *x = check_run_across(solver, &s, &block);
    double *z = copy_of(ROWS, s.b);
    CHECK_OK(iccg_precondition(solver, z + block.first, z + block.first));
    CHECK_AT_MOST(error_in(ROWS, completed(&block, z), x), 1e-4);
    iccg_destroy(solver);
}

TEST(regroup, tuning_confirms_its_answers)
{
    spki_system s = scattered(held_grid(SIDE));
    s.b = random_vector(ROWS, 3);
    const row_block block = row_block_of(&s, EVEN);
    const iccg_options named = {.ordering = ICCG_ORDER_NATURAL,
                                .layout = ICCG_LAYOUT_COALESCED,
                                .factor = ICCG_FACTOR_RMIC,
                                .format = ICCG_FORMAT_CRS,
                                .precision = ICCG_PRECISION_DOUBLE,
                                .rtol = 1e-2};
    iccg_solver *solver = solver_taking(matrix_of_block(&block), named);
    CHECK_OK(iccg_tune(solver, this_rank() == 0 ? NULL : s.b + block.first, INT_MAX));
    iccg_destroy(solver);
}

static void check_named(const spki_system *s, iccg_options options, spk_status expected,
                        const char *words, int row)
{
    char message[80];
    (void)snprintf(message, sizeof message, "%s %d", words, row);
    CHECK_STATUS(solved_across(s, EVEN, options, NULL).status, expected);
    CHECK_MESSAGE(message);
}

TEST(regroup, messages_give_the_callers_rows)
{
    const spki_system s = scattered(floating_grid(SIDE, 0));
    double *null = filled(ROWS, 1);
    const iccg_options declared = {.null_space = null, .null_vectors = 1};
    s.b[2345] = NAN;
    check_named(&s, defaults, SPK_NOT_FINITE, "b is not finite: row", 2345);
    *entry_at(&s, 777, 777) += 1;
    check_named(&s, declared, SPK_INVALID_ARGUMENT, "in row", 777);
    null[3000] = NAN;
    check_named(&s, declared, SPK_NOT_FINITE, "element", 3000);
    *entry_at(&s, 1234, 1234) = NAN;
    check_named(&s, defaults, SPK_NOT_FINITE, "row 1234, column", 1234);
}

TEST(regroup, null_spaces_are_found_and_declared)
{
    const spki_system piece = dipole(SIDE, 1, 0), small = dipole(9, 2, 0);
    const spki_system pieces = scattered(side_by_side(&piece, &small));
    const solution found = solved_across(&pieces, EVEN, defaults, NULL);
    CHECK(found.status == SPK_OK && found.result.null_dimension == 2);

    /* D A D has the null vector 1 / D. */
    spki_system s = scattered(piece);
    double *null = filled(ROWS, 0);
    for (int i = 0; i < ROWS; i++) {
        null[i] = 1.0 / (1 + i % 3);
        for (int e = s.row_ptr[i]; e < s.row_ptr[i + 1]; e++)
            s.val[e] *= (1 + i % 3) * (1 + s.col[e] % 3);
    }
    s.b = product(&s, random_vector(ROWS, 4));
    const solution got =
        solved_across(&s, EVEN, (iccg_options){.null_space = null, .null_vectors = 1}, NULL);
    CHECK(got.status == SPK_OK && got.result.null_dimension == 1);
}
