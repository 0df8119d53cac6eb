/* Every SpMV variant against sums in long double. */
#include <float.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/sparse/matrices.h"

enum { MOST_NODES = 700 };

typedef struct {
    char *pages;
    size_t bytes;
    double *v;
} fenced;

/* A copy of v that touches a forbidden page, with its end or else with its start. */
static fenced fence(int n, const double *v, bool at_end)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), used = (size_t)n * sizeof *v;
    const size_t inner = (used / page + 1) * page;
    char *pages = mmap(NULL, inner + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(pages != MAP_FAILED && mprotect(pages + page, inner, PROT_READ | PROT_WRITE) == 0);
    return (fenced){pages, inner + 2 * page,
                    memcpy(pages + page + (at_end ? inner - used : 0), v, used)};
}

/* Rows of s->n by `cols`, which may be empty, banded, scattered or very long. */
static spki_system random_rows(int rows, int cols, spki_random *random)
{
    triplets t = {0};
    const int bands = spki_random_below(random, 4), scattered = spki_random_below(random, 5);
    const int holes = spki_random_below(random, 2),
              long_row = spki_random_below(random, 3 * rows + 1);
    for (int i = 0; i < rows && cols > 0; i++) {
        for (int k = -bands; k <= bands; k++) {
            const int j = i + k * abs(k) * abs(k);
            if (j >= 0 && j < cols && (!holes || spki_random_below(random, 9) > 0))
                add_entry(&t, i, j, spki_random_between(random, -1, 1));
        }
        for (int k = i == long_row ? cols : spki_random_below(random, scattered + 1); k > 0; k--)
            add_entry(&t, i, spki_random_below(random, cols), spki_random_between(random, -1, 1));
    }
    return assembled(&t, rows);
}

/* A block and its mirror image, but for a few entries that are missing or changed. */
static void join_nodes(triplets *t, const int *u, const int *v, spki_random *random)
{
    for (int i = u[0]; i < u[1]; i++)
        for (int j = i > v[0] ? i : v[0]; j < v[1]; j++) {
            const double value = spki_random_between(random, -1, 1);
            const int flaw = spki_random_below(random, 400);
            if (flaw != 0)
                add_entry(t, i, j, value);
            if (flaw != 1 && j != i)
                add_entry(t, j, i, flaw == 2 ? -value : value);
        }
}

/* Nodes have up to seven rows. */
static spki_system random_nodes(int nodes, spki_random *random)
{
    triplets t = {0};
    int first[1 + MOST_NODES] = {0};
    const int most = 1 + spki_random_below(random, 7);
    for (int u = 0; u < nodes; u++)
        first[u + 1] = first[u] + 1 + spki_random_below(random, most);
    for (int u = 0; u < nodes; u++)
        for (int v = u; v < nodes && v < u + 40; v += 1 + spki_random_below(random, 20))
            join_nodes(&t, first + u, first + v, random);
    return assembled(&t, first[nodes]);
}

static void check_product(const spk_matrix *a, const spki_system *s, int cols, double alpha,
                          double beta, bool at_end)
{
    const double *before = beta == 0 ? filled(s->n, NAN) : random_vector(s->n, 2);
    const fenced x = fence(cols, alpha == 0 ? filled(cols, NAN) : random_vector(cols, 1), at_end);
    const fenced y = fence(s->n, before, at_end);
    CHECK_OK(spk_spmv(a, alpha, x.v, beta, y.v));
    const double *exact = alpha == 0 ? filled(s->n, 0) : product(s, x.v);
    int wrong = 0;
    for (int i = 0; i < s->n; i++) {
        const double expected = alpha * exact[i] + (beta == 0 ? 0 : beta * before[i]);
        wrong += !(fabs(y.v[i] - expected) <=
                   32 * DBL_EPSILON * (1 + s->row_ptr[i + 1] - s->row_ptr[i]));
    }
    CHECK(wrong == 0);
    CHECK(munmap(x.pages, x.bytes) == 0 && munmap(y.pages, y.bytes) == 0);
}

static void check_every_variant(const spki_system *s, int cols, int threads)
{
    spk_matrix *a;
    REQUIRE_OK(spk_matrix_from_crs(s->n, cols, s->row_ptr, s->col, s->val, &a));
    CHECK_OK(spk_matrix_set_threads(a, threads));
    for (int level = 0; use_isa(level); level++) {
        for (int k = 0; spk_variant_name("spmv", k); k++) {
            const char *name = spk_variant_name("spmv", k);
            test_case("%s, %s, %d by %d", name, getenv("SPK_ISA"), s->n, cols);
            if (spk_matrix_set_variant(a, name) == SPK_UNSUPPORTED)
                continue;
            spk_spmv_plan plan;
            CHECK_OK(spk_spmv_prepare(a, &plan));
            CHECK(strcmp(plan.variant, name) == 0 && plan.threads <= threads);
            check_product(a, s, cols, 1, 0, true);
            check_product(a, s, cols, -1.5, 0.25, true);
            check_product(a, s, cols, 2, 1, false);
            check_product(a, s, cols, 0, k % 2, false);
        }
    }
    spk_matrix_destroy(a);
}

TEST(spmv, every_variant_is_right_and_stays_within_x_and_y)
{
    spki_random random = {1};
    for (int trial = 0; trial < 100; trial++) {
        const int rows = spki_random_below(&random, 1 + 3 * trial);
        const int cols = trial % 2 ? rows : spki_random_below(&random, 2 + 3 * trial);
        const spki_system s = random_rows(rows, cols, &random);
        check_every_variant(&s, cols, 1);
    }
}

TEST(spmv, every_variant_is_right_when_cut_into_parts)
{
    spki_random random = {2};
    for (int threads = 2; threads <= 5; threads++) {
        const int rows = 15000 + spki_random_below(&random, 100), cols = threads * 5000 + 1;
        const spki_system s = random_rows(rows, cols, &random);
        check_every_variant(&s, cols, threads);
    }
}

TEST(spmv, every_variant_is_right_on_nearly_symmetric_blocks)
{
    spki_random random = {4};
    test_setenv("SPK_PIN", "threads=5");
    for (int trial = 0; trial < 12; trial++) {
        const spki_system s = random_nodes(trial < 11 ? 1 + 7 * trial : MOST_NODES, &random);
        check_every_variant(&s, s.n, trial == 5 || trial == 11 ? 5 : 1);
    }
}

TEST(spmv, an_infinity_reaches_only_the_rows_that_use_it)
{
    spki_random random = {3};
    const spki_system systems[] = {held_grid(11), random_rows(121, 121, &random),
                                   random_nodes(25, &random)};
    for (int level = 0; use_isa(level); level++) {
        for (int k = 0; spk_variant_name("spmv", k / 3); k++) {
            const spki_system *s = &systems[k % 3];
            spk_matrix *a = matrix_of(s);
            CHECK(spk_matrix_set_variant(a, spk_variant_name("spmv", k / 3)) !=
                  SPK_INVALID_ARGUMENT);
            double *x = filled(s->n, 1), *y = filled(s->n, 0);
            int wrong = 0;
            for (int j = 0; j < s->n; j++) {
                x[j] = INFINITY;
                CHECK_OK(spk_spmv(a, 1, x, 0, y));
                const double *exact = product(s, x);
                x[j] = 1;
                for (int i = 0; i < s->n; i++)
                    wrong += y[i] != exact[i] && !(fabs(y[i] - exact[i]) < 1e-12);
            }
            CHECK(wrong == 0);
            spk_matrix_destroy(a);
        }
    }
}

TEST(spmv, new_values_reach_the_next_product)
{
    spki_system s = held_grid(15);
    spk_matrix *a = matrix_of(&s);
    check_product(a, &s, s.n, 1, 0, true);
    s.val = random_vector(s.row_ptr[s.n], 3);
    CHECK_OK(spk_matrix_set_values(a, s.val));
    check_product(a, &s, s.n, 1, 0, true);
    test_fail_allocation(0);
    check_product(a, &s, s.n, 1, 0, true);
    CHECK(test_allocation_count() == 0);
    spk_matrix_destroy(a);
}

/* What was shared between the triangles, or along a diagonal, must not stay shared. */
TEST(spmv, every_variant_follows_values_that_lose_and_regain_their_symmetry)
{
    spki_system s = generated(spki_make_elastic, 4);
    const int entries = s.row_ptr[s.n];
    double *const values[] = {s.val, random_vector(entries, 3), times(entries, s.val, 0.5)};
    test_setenv("SPK_PIN", "threads=2");
    spk_matrix *a = matrix_of(&s);
    CHECK_OK(spk_matrix_set_threads(a, 2));
    for (int k = 0; spk_variant_name("spmv", k); k++) {
        test_case("%s", spk_variant_name("spmv", k));
        CHECK_OK(spk_matrix_set_variant(a, spk_variant_name("spmv", k)));
        for (int turn = 0; turn < SPKI_COUNT(values); turn++) {
            CHECK_OK(spk_matrix_set_values(a, s.val = values[turn]));
            check_product(a, &s, s.n, 1, 0.5, true);
        }
    }
    spk_matrix_destroy(a);
}

/* The callers race to pack the matrix. Each walks the parts alone, and must get the bits that a
 * team does. */
TEST(spmv, callers_share_one_matrix_in_any_number_of_parts)
{
    enum { CALLERS = 3 };
    const spki_system s = generated(spki_make_elastic, 5);
    const double *x = random_vector(s.n, 1), *exact = product(&s, x);
    double *y = filled((CALLERS + 1) * s.n, NAN);
    spk_matrix *a = matrix_of(&s);
    test_setenv("SPK_PIN", "threads=1000");
    for (int k = 0; spk_variant_name("spmv", k); k++)
        for (int parts = 2; parts < 2 * s.n; parts *= 7) {
            test_case("%s in %d parts", spk_variant_name("spmv", k), parts);
            CHECK_OK(spk_matrix_set_variant(a, spk_variant_name("spmv", k)));
            CHECK_OK(spk_matrix_set_threads(a, parts));
            int wrong = 0;
#pragma omp parallel for num_threads(CALLERS) reduction(+ : wrong)
            for (int c = 1; c <= CALLERS; c++)
                wrong += spk_spmv(a, 1, x, 0, y + c * s.n) != SPK_OK;
            CHECK_OK(spk_spmv(a, 1, x, 0, y));
            CHECK_AT_MOST(error_in(s.n, y, exact), 1e-13);
            for (int c = 1; c <= CALLERS; c++)
                wrong += !identical(s.n, y, y + c * s.n);
            CHECK(wrong == 0);
        }
    spk_matrix_destroy(a);
}

TEST(spmv, ell_declines_an_arrow_and_the_matrix_stays_usable)
{
    const spki_system s = arrow(50000, 0);
    spk_matrix *a = matrix_of(&s);
    CHECK_STATUS(spk_matrix_set_variant(a, "ell"), SPK_UNSUPPORTED);
    CHECK_STATUS(spk_matrix_set_variant(a, "best"), SPK_INVALID_ARGUMENT);
    double *y = filled(s.n, 0);
    CHECK_OK(spk_spmv(a, 1, s.b, 0, y));
    CHECK(error_in(s.n, y, product(&s, s.b)) == 0);

    spk_spmv_plan plan;
    test_setenv("SPK_PIN", "spmv=ell");
    CHECK_OK(spk_matrix_set_variant(a, "auto"));
    CHECK_STATUS(spk_spmv_prepare(a, &plan), SPK_UNSUPPORTED);
    test_setenv("SPK_PIN", "spmv=sell");
    CHECK_OK(spk_spmv_prepare(a, &plan));
    CHECK(strcmp(plan.variant, "sell") == 0);
    CHECK_AT_MOST((double)plan.bytes, 100.0 * s.row_ptr[s.n]);
    spk_matrix_destroy(a);
}

TEST(spmv, missing_or_overlapping_vectors_are_refused_untouched)
{
    const spki_system s = held_grid(4);
    spk_matrix *a = matrix_of(&s);
    double *v = filled(2 * s.n, 3);
    for (int shift = 0; shift < s.n; shift += s.n - 1) {
        CHECK_STATUS(spk_spmv(a, 1, v, 0, v + shift), SPK_INVALID_ARGUMENT);
        CHECK_STATUS(spk_spmv(a, 1, v + shift, 0, v), SPK_INVALID_ARGUMENT);
        CHECK_MESSAGE("overlap");
    }
    CHECK_STATUS(spk_spmv(a, 1, NULL, 0, v), SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("x is NULL");
    CHECK_STATUS(spk_spmv(a, 1, v, 0, NULL), SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("y is NULL");
    CHECK_STATUS(spk_spmv(NULL, 1, v, 0, v + s.n), SPK_INVALID_ARGUMENT);
    CHECK(identical(2 * s.n, v, filled(2 * s.n, 3)));
    CHECK_OK(spk_spmv(a, 1, v, 0, v + s.n));
    spk_matrix_destroy(a);
}
