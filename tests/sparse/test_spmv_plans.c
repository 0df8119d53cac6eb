/* What the SpMV variants store, how they are chosen and shared out, and when they are packed. */
#include "lib/autotune/records.h"
#include "lib/sparse/spmv_plan.h"
#include "tests/sparse/matrices.h"

static spk_spmv_plan plan_of(const spki_system *s, const char *variant, int threads)
{
    spk_matrix *a = matrix_of(s);
    spk_spmv_plan plan;
    CHECK_OK(spk_matrix_set_threads(a, threads));
    CHECK_OK(spk_matrix_set_variant(a, variant));
    CHECK_OK(spk_spmv_prepare(a, &plan));
    const double *x = random_vector(s->n, 1), *exact = product(s, x);
    double *y = filled(s->n, NAN);
    test_case("%s on %d threads", plan.variant, threads);
    CHECK_OK(spk_spmv(a, 1, x, 0, y));
    CHECK_AT_MOST(error_in(s->n, y, exact), 1e-12);
    CHECK_OK(spk_spmv(a, 3, x, -1, y));
    CHECK_AT_MOST(error_in(s->n, y, times(s->n, exact, 2)), 1e-12);
    spk_matrix_destroy(a);
    return plan;
}

static double bytes_an_entry(const spki_system *s, const char *variant)
{
    return (double)plan_of(s, variant, 1).bytes / s->row_ptr[s->n];
}

/* Rows of uneven length, with columns anywhere. */
static spki_system scattered(int n)
{
    triplets t = {0};
    spki_random random = {1};
    for (int i = 0; i < n; i++)
        for (int k = spki_random_below(&random, 40); k >= 0; k--)
            add_entry(&t, i, spki_random_below(&random, n), 1 + k);
    return assembled(&t, n);
}

static spki_system scrambled(spki_system s)
{
    s.val = random_vector(s.row_ptr[s.n], 7);
    return s;
}

/* Elasticity, with its nodes numbered at random. */
static spki_system free_elements(int side)
{
    const spki_system s = generated(spki_make_elastic, side);
    const int *node = random_permutation(s.n / 3, 1);
    int *place = random_permutation(s.n, 1);
    for (int i = 0; i < s.n; i++)
        place[i] = 3 * node[i / 3] + i % 3;
    return renumbered(&s, place);
}

TEST(spmv_plans, each_saving_shows_in_the_bytes)
{
    const spki_system constant = held_grid(100), varying = floating_grid(100, 1);
    const spki_system shuffled = renumbered(&varying, random_permutation(varying.n, 1));
    CHECK_AT_MOST(bytes_an_entry(&constant, "repeats"), 1);
    CHECK_AT_MOST(bytes_an_entry(&varying, "symmetric"), 5.5);
    CHECK_AT_MOST(bytes_an_entry(&varying, "diagonals"), 8.5);
    CHECK_AT_MOST(bytes_an_entry(&shuffled, "sorted"), 11);
    CHECK_AT_MOST(bytes_an_entry(&shuffled, "nodes"), 8.2);
    const spki_system elements = free_elements(6), unsymmetric = scrambled(elements);
    CHECK_AT_MOST(bytes_an_entry(&elements, "nodes"), 4.7);
    CHECK_AT_MOST(bytes_an_entry(&unsymmetric, "nodes"), 8.6);
}

TEST(spmv_plans, values_are_shared_only_where_they_are_equal)
{
    spki_system nearly = generated(spki_make_poisson, 24);
    for (int e = 0; e < nearly.row_ptr[nearly.n]; e += 1009)
        nearly.val[e] *= 1 + 1e-6;
    const spki_system systems[] = {nearly, scrambled(nearly), generated(spki_make_elastic, 8),
                                   generated(spki_make_mesh, 20)};
    for (int level = 0; use_isa(level); level++)
        for (int k = 0; k < SPKI_COUNT(systems); k++)
            for (int threads = 1; threads <= 3; threads += 2) {
                (void)plan_of(&systems[k], "symmetric", threads);
                (void)plan_of(&systems[k], "repeats", threads);
                (void)plan_of(&systems[k], "nodes", threads);
            }
}

TEST(spmv_plans, columns_too_far_apart_for_16_bits_keep_their_indices)
{
    triplets t = {0};
    for (int i = 0; i < 64; i++) {
        add_entry(&t, 32 * i, 0, 1 + i);
        add_entry(&t, 32 * i, UINT16_MAX - 2 + i / 16, 2 + i);
    }
    const spki_system s = assembled(&t, 70000);
    (void)plan_of(&s, "sorted", 1);
}

TEST(spmv_plans, the_choice_follows_the_structure)
{
    const spki_system varying = floating_grid(100, 1);
    triplets blocks = {0};
    for (int i = 0; i < 2000; i++)
        for (int j = 0; j < 24; j++)
            add_entry(&blocks, i, (i / 8 * 37 + j * j) % 2000, 1 + j);
    const struct {
        spki_system system;
        const char *variant;
    } cases[] = {{held_grid(100), "repeats"},       {varying, "symmetric"},
                 {scrambled(varying), "diagonals"}, {assembled(&blocks, 2000), "panel"},
                 {free_elements(6), "nodes"},       {scattered(2000), "sorted"}};
    for (int level = 0; use_isa(level); level++)
        for (int k = 0; k < SPKI_COUNT(cases); k++)
            CHECK(strcmp(plan_of(&cases[k].system, NULL, 1).variant, cases[k].variant) == 0);
}

static int64_t largest_share(const spki_system *s, int parts)
{
    spk_matrix *a = matrix_of(s);
    CHECK_OK(spk_matrix_set_threads(a, parts));
    REQUIRE_OK(spk_spmv_prepare(a, NULL));
    const spki_spmv *plan = a->spmv.packed;
    REQUIRE(plan->chosen.parts == parts);
    int64_t largest = 0;
    for (const spki_spmv_share *p = plan->share; p < plan->share + parts; p++) {
        const int64_t work = p->tail.end - p->head.begin + p->rows.end - p->rows.begin;
        largest = work > largest ? work : largest;
    }
    spk_matrix_destroy(a);
    return largest;
}

TEST(spmv_plans, huge_rows_are_shared_among_all_threads)
{
    enum { N = 30000 };
    test_setenv("SPK_PIN", "threads=64");
    triplets t = {0};
    for (int j = 0; j < N; j++)
        for (int i = 5; i < 8; i++)
            add_entry(&t, i, j, 1.0 / (i + j));
    const spki_system systems[] = {arrow(N, 0), arrow(N, N / 2), arrow(N, N - 1), assembled(&t, N)};
    for (const spki_system *s = systems; s < systems + SPKI_COUNT(systems); s++) {
        CHECK_AT_MOST((double)largest_share(s, 64), 1.1 * (s->row_ptr[N] + N) / 64);
        for (int k = 0; spk_variant_name("spmv", k); k++)
            if (strcmp(spk_variant_name("spmv", k), "ell") != 0)
                (void)plan_of(s, spk_variant_name("spmv", k), k % 2 ? 7 : 64);
    }
}

/* Returns the allocations of a time step. */
static long step(spk_matrix *a, spki_system *s, int products)
{
    const double *x = random_vector(s->n, 1);
    double *y = filled(s->n, NAN);
    s->val = times(s->row_ptr[s->n], s->val, 1.25);
    test_fail_allocation(0);
    CHECK_OK(spk_matrix_set_values(a, s->val));
    CHECK(test_allocation_count() == 0);
    for (int k = 0; k < products; k++)
        CHECK_OK(spk_spmv(a, 1, x, 0, y));
    const long allocations = test_allocation_count();
    CHECK_AT_MOST(error_in(s->n, y, product(s, x)), 1e-13);
    return allocations;
}

TEST(spmv_plans, new_values_are_packed_only_when_that_pays)
{
    const spki_system grid = floating_grid(20, 1);
    spki_system s = renumbered(&grid, random_permutation(grid.n, 1));
    spk_matrix *a = matrix_of(&s);
    (void)step(a, &s, 3);
    (void)step(a, &s, 3);
    CHECK(step(a, &s, 3) == 0 && !a->spmv.packed);
    for (int k = 0; k < 4; k++)
        (void)step(a, &s, 30);
    CHECK(step(a, &s, 30) == 0 && a->spmv.packed);
    (void)step(a, &s, 1);
    (void)step(a, &s, 1);
    CHECK(!a->spmv.packed);
    (void)step(a, &s, 101);
    CHECK(a->spmv.packed != NULL);

    CHECK_OK(spk_matrix_set_variant(a, "sell"));
    (void)step(a, &s, 1);
    CHECK(step(a, &s, 1) == 0 && a->spmv.packed);
    spk_matrix_destroy(a);
}

TEST(spmv_plans, a_record_from_other_matrices_cannot_force_an_unsuitable_variant)
{
    const spki_system grid = floating_grid(100, 1);
    const spki_system shuffled = scattered(2000);
    spki_lookup_only(&(spki_record){.choices = "spmv=diagonals"});
    const spk_spmv_plan suited = plan_of(&grid, NULL, 1), unsuited = plan_of(&shuffled, NULL, 1);
    spki_lookup_only(NULL);
    CHECK(suited.tuned && strcmp(suited.variant, "diagonals") == 0);
    CHECK(!unsuited.tuned && strcmp(unsuited.variant, "sorted") == 0);
}
