/* Every rank makes the same small matrix, and compares its share with the whole. The values are
 * small integers, so sums are exact in any order. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/iccg/problem.h"
#include "lib/mpi/ranks.h"
#include "lib/mpi/spread.h"
#include "spkernels/io.h"
#include "spkernels/mpi.h"
#include "tests/harness.h"

typedef enum { FULL, LOWER, UPPER, LOPSIDED, TRIANGLE_EACH, GENERAL, PATTERNS } pattern;
typedef enum { EVEN, UNEVEN, ODD_RANKS_EMPTY, ALL_ON_LAST, DIVISIONS } division;

typedef struct {
    int n, reach;
    pattern pattern;
    division division;
    bool jumbled; /* descending, and with each entry in two parts */
    int flags;
} recipe;

typedef struct {
    int first, rows;
    int64_t *ptr, *col;
    double *val;
} block;

static int my_rank(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

static int last_rank(void)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size - 1;
}

static int first_row_of(const recipe *r, int rank)
{
    const int size = last_rank() + 1;
    const int firsts[DIVISIONS] = {r->n * rank / size, r->n * rank * rank / (size * size),
                                   r->n * ((rank + 1) / 2) / ((size + 1) / 2),
                                   rank == size ? r->n : 0};
    return firsts[r->division];
}

/* NaN where there is no entry. All but GENERAL stand for a positive definite matrix. */
static double entry_of(const recipe *r, int i, int j)
{
    const int low = i < j ? i : j, high = i + j - low, hash = (low * 7 + high * 13 + low / 3) % 11;
    if (i == j)
        return 6 * r->reach + i % 3;
    const double none = NAN, coupling = hash < 3 ? -1 - hash : none;
    const bool first_half = i < r->n / 2;
    const double entries[PATTERNS] = {
        [FULL] = coupling,
        [LOWER] = j < i ? coupling : none,
        [UPPER] = j > i ? coupling : none,
        [LOPSIDED] = hash == 3 + (j > i) ? 0 : coupling,
        [TRIANGLE_EACH] = hash < 3 && first_half == (j > i) ? 0 : none,
        [GENERAL] = (i * 5 + j * 3) % 7 == 0 ? 1 + (i + 2 * j) % 5 : none};
    return entries[r->pattern];
}

static block rows_of(const recipe *r, int first, int end)
{
    const int base = (r->flags & SPK_ONE_BASED) != 0, origin = r->jumbled;
    const int room = (end - first) * (4 * r->reach + 2);
    block b = {first, end - first, TEST_ARRAY(int64_t, end - first + 1), TEST_ARRAY(int64_t, room),
               TEST_ARRAY(double, room)};
    int64_t e = 0;
    b.ptr[0] = origin;
    for (int i = first; i < end; i++) {
        for (int k = -r->reach; k <= r->reach; k++) {
            const int j = r->jumbled ? i - k : i + k;
            const double value = j >= 0 && j < r->n ? entry_of(r, i, j) : (double)NAN;
            for (int piece = 0; piece <= r->jumbled && !isnan(value); piece++) {
                b.col[e] = j + base;
                b.val[e++] = piece ? 2 : value - 2 * r->jumbled;
            }
        }
        b.ptr[i - first + 1] = e + origin;
    }
    return b;
}

static block share_of(const recipe *r)
{
    return rows_of(r, first_row_of(r, my_rank()), first_row_of(r, my_rank() + 1));
}

static spk_status spread(const block *b, int flags, spk_matrix **out)
{
    return spk_mpi_matrix_from_crs(MPI_COMM_WORLD, b->rows, b->ptr, b->col, b->val, flags, out);
}

typedef struct {
    block all, mine;
    spk_matrix *whole, *spread;
} pair;

static pair make_pair(const recipe *r)
{
    test_case("n %d, pattern %d, division %d, jumbled %d, flags %d", r->n, r->pattern, r->division,
              r->jumbled, r->flags);
    pair p = {.all = rows_of(r, 0, r->n), .mine = share_of(r)};
    REQUIRE_OK(
        spk_matrix_from_crs64(r->n, r->n, p.all.ptr, p.all.col, p.all.val, r->flags, &p.whole));
    REQUIRE_OK(spread(&p.mine, r->flags, &p.spread));
    return p;
}

static void free_pair(const pair *p)
{
    spk_matrix_destroy(p->whole);
    spk_matrix_destroy(p->spread);
}

static void triple(const block *b, spk_matrix *a)
{
    for (int64_t e = 0; e < b->ptr[b->rows] - b->ptr[0]; e++)
        b->val[e] *= 3;
    CHECK_OK(spk_matrix_set_values(a, b->val));
}

static void triple_both(const pair *p)
{
    triple(&p->all, p->whole);
    triple(&p->mine, p->spread);
}

/* What must not be read is NaN. */
static void compare_products(const pair *p, double alpha, double beta)
{
    const int n = p->all.rows, first = p->mine.first;
    double *x = TEST_ARRAY(double, n), *y = TEST_ARRAY(double, n), *mine = TEST_ARRAY(double, n);
    for (int i = 0; i < n; i++) {
        x[i] = alpha == 0 ? (double)NAN : i % 17 - 8;
        y[i] = mine[i] = beta == 0 ? (double)NAN : i % 5;
    }
    CHECK_OK(spk_spmv(p->whole, alpha, x, beta, y));
    const bool empty = p->mine.rows == 0;
    CHECK_OK(
        spk_spmv(p->spread, alpha, empty ? NULL : x + first, beta, empty ? NULL : mine + first));
    int wrong = 0;
    for (int i = first; i < first + p->mine.rows; i++)
        wrong += mine[i] != y[i];
    CHECK(wrong == 0);
}

static void compare_info(const pair *p)
{
    spk_matrix_info whole, part;
    REQUIRE_OK(spk_matrix_get_info(p->whole, &whole));
    REQUIRE_OK(spk_matrix_get_info(p->spread, &part));
    const int64_t *ptr = p->whole->crs.ptr + p->mine.first;
    CHECK(part.rows == p->mine.rows && part.cols == part.rows && part.first_row == p->mine.first);
    CHECK(part.entries == ptr[part.rows] - ptr[0]);
    CHECK(part.total_rows == whole.total_rows && part.total_entries == whole.total_entries);
    CHECK(whole.total_rows == whole.rows && whole.total_entries == whole.entries);
}

/* Each pattern with each division, and the other choices in turn. */
static recipe nth_recipe(int k)
{
    return (recipe){.n = k % 5 == 4 ? 5 : 41,
                    .reach = 14,
                    .pattern = (pattern)(k % PATTERNS),
                    .division = (division)(k / PATTERNS % DIVISIONS),
                    .jumbled = k % 7 >= 4,
                    .flags = (k % 11 < 5 ? SPK_ONE_BASED : 0) |
                             (k >= PATTERNS * DIVISIONS ? SPK_SYMMETRIC : 0)};
}

enum { RECIPES = 2 * PATTERNS * DIVISIONS };

TEST(matrix, products_equal_the_whole_ones)
{
    for (int k = 0; k < RECIPES; k++) {
        const recipe r = nth_recipe(k);
        const pair p = make_pair(&r);
        compare_info(&p);
        compare_products(&p, 1, 0);
        compare_products(&p, 0, 2);
        triple_both(&p);
        compare_products(&p, -2, 3);
        free_pair(&p);
    }
}

TEST(matrix, may_have_no_rows_at_all)
{
    spk_matrix *a;
    REQUIRE_OK(spk_mpi_matrix_from_crs(MPI_COMM_WORLD, 0, NULL, NULL, NULL, 0, &a));
    CHECK_OK(spk_matrix_set_values(a, NULL));
    CHECK_OK(spk_spmv(a, 1, NULL, 0, NULL));
    spk_matrix_destroy(a);
}

/* The local matrix is the whole one, less what lies between two ghosts. */
static void compare_problems(const spki_problem *whole, const spki_problem *part)
{
    const spki_partition *p = part->partition;
    const spki_crs *a = part->a;
    CHECK(spki_total_entries(part) == spki_total_entries(whole));
    if (p->own.begin == p->own.end) {
        CHECK(a->rows == 1 && spki_entries(a) == 1 && a->val[0] == 1);
        return;
    }
    int wrong = 0;
    for (int32_t i = 0; i < a->rows; i++)
        for (int32_t j = 0; j < a->rows; j++) {
            const bool held = i == j || (i >= p->own.begin && i < p->own.end) ||
                              (j >= p->own.begin && j < p->own.end);
            const int64_t here = spki_find_entry(a, i, j);
            const int64_t there = spki_find_entry(whole->a, (int32_t)spki_global_row(p, i),
                                                  (int32_t)spki_global_row(p, j));
            wrong +=
                held && there >= 0 ? here < 0 || a->val[here] != whole->a->val[there] : here >= 0;
        }
    CHECK(wrong == 0);
    const int64_t *ptr = whole->a->ptr + p->first_row;
    CHECK(a->ptr[p->own.end] - a->ptr[p->own.begin] == ptr[p->own.end - p->own.begin] - ptr[0]);
}

TEST(matrix, the_solver_sees_its_part_of_the_completed_matrix)
{
    for (int k = 0; k < RECIPES; k++) {
        const recipe r = nth_recipe(k);
        const pair p = make_pair(&r);
        spki_problem whole, part;
        const spk_status status = spki_problem_open(&whole, p.whole, 1, false, &(iccg_options){0});
        CHECK(status == SPK_OK || r.pattern == GENERAL);
        CHECK_STATUS(spki_problem_open(&part, p.spread, 1, false, &(iccg_options){0}), status);
        if (status == SPK_OK) {
            compare_problems(&whole, &part);
            triple_both(&p);
            CHECK_OK(spki_problem_refresh(&whole));
            CHECK_OK(spki_problem_refresh(&part));
            compare_problems(&whole, &part);
        }
        free_pair(&p);
        spki_problem_free(&whole);
        spki_problem_free(&part);
    }
}

TEST(matrix, a_solve_finds_the_base_and_the_triangle)
{
    for (int k = 0; k < RECIPES / 2; k++) {
        const recipe r = nth_recipe(k);
        if (r.pattern == GENERAL)
            continue;
        test_case("recipe %d", k);
        const block all = rows_of(&r, 0, r.n), b = share_of(&r);
        spk_matrix *whole;
        REQUIRE_OK(spk_matrix_from_crs64(r.n, r.n, all.ptr, all.col, all.val,
                                         r.flags | SPK_SYMMETRIC, &whole));
        double *expected = TEST_ARRAY(double, r.n), *rhs = TEST_ARRAY(double, r.n);
        double *x = TEST_ARRAY(double, b.rows);
        for (int i = 0; i < r.n; i++)
            expected[i] = 1 + i % 4;
        CHECK_OK(spk_spmv(whole, 1, expected, 0, rhs));
        spk_matrix_destroy(whole);
        CHECK_OK(iccg_mpi_solve(MPI_COMM_WORLD, b.rows, b.ptr, b.col, b.val, rhs + b.first, x,
                                &(iccg_options){.threads = 1}, NULL));
        for (int i = 0; i < b.rows; i++)
            CHECK_AT_MOST(fabs(x[i] - expected[b.first + i]), 1e-6);
    }
}

static const recipe plain = {.n = 60, .reach = 9};

TEST(matrix, each_variant_multiplies_the_own_block)
{
    const pair p = make_pair(&(recipe){.n = 200, .reach = 9, .division = ODD_RANKS_EMPTY});
    for (int k = 0; spki_spmv_variant_name(k); k++) {
        const char *name = spki_spmv_variant_name(k);
        test_case("%s", name);
        spk_spmv_plan plan;
        CHECK_OK(spk_matrix_set_variant(p.spread, name));
        REQUIRE_OK(spk_spmv_prepare(p.spread, &plan));
        CHECK(strcmp(plan.variant, name) == 0);
        compare_products(&p, 2, 1);
        triple_both(&p);
        compare_products(&p, 1, 0);
    }
    CHECK_STATUS(spk_matrix_set_variant(p.spread, my_rank() == 0 ? "none" : "crs"),
                 SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("no spmv variant");
    CHECK_OK(spk_matrix_set_variant(p.spread, NULL));
    compare_products(&p, 1, 0);
    free_pair(&p);
}

/* Row i has entries at i and half the matrix away, so nearly every row is shared. */
TEST(matrix, threads_share_a_large_halo)
{
    enum { ROWS = 70000 };
    const int64_t first = (int64_t)ROWS * my_rank(), n = (int64_t)ROWS * (last_rank() + 1);
    const block b = {0, ROWS, TEST_ARRAY(int64_t, ROWS + 1), TEST_ARRAY(int64_t, ROWS),
                     TEST_ARRAY(double, ROWS)};
    double *x = TEST_ARRAY(double, ROWS), *y = TEST_ARRAY(double, ROWS);
    for (int i = 0; i < ROWS; i++) {
        b.ptr[i + 1] = i + 1;
        b.col[i] = (first + i + n / 2) % n;
        b.val[i] = 2;
        x[i] = (double)(first + i);
    }
    spk_matrix *a;
    REQUIRE_OK(spread(&b, 0, &a));
    CHECK_OK(spk_matrix_set_threads(a, 2));
    CHECK_OK(spk_spmv(a, 1, x, 0, y));
    int wrong = 0;
    for (int i = 0; i < ROWS; i++)
        wrong += y[i] != 2 * (double)b.col[i];
    CHECK(wrong == 0);
    spk_matrix_destroy(a);
}

/* The plan holds nothing for each row, so it can be tried on rows that would not fit in memory. */
TEST(matrix, the_halo_plan_counts_past_32_bits)
{
    enum { ROWS = 900000000 };
    spki_halo halo = {0};
    const spki_partition *p = &halo.partition;
    REQUIRE_OK(spki_ranks_create(MPI_COMM_WORLD, &halo.partition.ranks));
    REQUIRE_OK(spki_halo_count_rows(&halo, ROWS));
    CHECK(p->total_rows == (int64_t)ROWS * (last_rank() + 1));
    const bool is_last = my_rank() == last_rank();
    const spki_crossing to_the_end = {.row = p->first_row + 5, .col = p->total_rows - 1};
    REQUIRE_OK(spki_halo_plan(&halo, &to_the_end, !is_last));
    REQUIRE(p->neighbors == (is_last ? last_rank() : 1) && p->rows == ROWS + p->neighbors);
    for (int k = 0; k < p->neighbors; k++) {
        const int64_t ghost = is_last ? (int64_t)ROWS * k + 5 : to_the_end.col;
        CHECK(spki_global_row(p, p->neighbor[k].ghosts.begin) == ghost);
        CHECK(spki_local_row(p, ghost) == p->neighbor[k].ghosts.begin);
        CHECK(spki_global_row(p, p->shared[k]) == (is_last ? to_the_end.col : to_the_end.row));
    }
    spki_halo_free(&halo);
    p->ranks->ops->destroy(p->ranks);
}

/* Only the last rank gives the bad block. */
static void check_refusal(const block *bad, int flags, spk_status status, const char *words)
{
    const block good = share_of(&plain);
    const bool is_last = my_rank() == last_rank();
    spk_matrix *a;
    test_case("%s", words);
    CHECK_STATUS(spread(is_last ? bad : &good, is_last ? flags : 0, &a), status);
    CHECK_MESSAGE(words);
    CHECK(!a);
}

TEST(matrix, one_ranks_bad_input_is_refused_on_all)
{
    block b = rows_of(&plain, first_row_of(&plain, last_rank()), plain.n);
    check_refusal(&(block){0, -1, b.ptr, b.col, b.val}, 0, SPK_INVALID_ARGUMENT, "negative");
    check_refusal(&(block){0, SPK_MAX_ROWS + 1, b.ptr, b.col, b.val}, 0, SPK_TOO_LARGE, "limit");
    check_refusal(&(block){0, b.rows, NULL, b.col, b.val}, 0, SPK_INVALID_ARGUMENT, "row_ptr is");
    check_refusal(&(block){0, b.rows, b.ptr, NULL, b.val}, 0, SPK_INVALID_ARGUMENT, "col is NULL");
    check_refusal(&(block){0, b.rows, b.ptr, b.col, NULL}, 0, SPK_INVALID_ARGUMENT, "val is NULL");
    check_refusal(&b, 64, SPK_INVALID_ARGUMENT, "unknown bits");
    if (last_rank() > 0)
        check_refusal(&b, SPK_SYMMETRIC, SPK_INVALID_ARGUMENT, "only some of the ranks");
    const int64_t strays[] = {60, -1, (INT64_C(1) << 32) + 59, INT64_MIN, INT64_MAX};
    for (int k = 0; k < SPKI_COUNT(strays); k++) {
        char words[80];
        b.col[b.ptr[b.rows] - 1] = strays[k];
        (void)snprintf(words, sizeof words, "row 59 has an entry in column %lld,",
                       (long long)strays[k]);
        check_refusal(&b, 0, SPK_INVALID_ARGUMENT, words);
    }
    b.ptr[b.rows] = 0;
    check_refusal(&b, 0, SPK_INVALID_ARGUMENT, "row_ptr decreases: row 59 ");
    b = share_of(&plain);
    spk_matrix *a;
    CHECK_STATUS(spread(&b, 0, my_rank() == 0 ? NULL : &a), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_mpi_matrix_from_crs(MPI_COMM_NULL, 0, NULL, NULL, NULL, 0, &a),
                 SPK_INVALID_ARGUMENT);
}

TEST(matrix, a_solve_reports_one_ranks_bad_arguments)
{
    const block b = share_of(&plain);
    const bool bad = my_rank() == last_rank();
    double rhs[60] = {1}, x[60];
    iccg_result result;
    CHECK_STATUS(iccg_mpi_solve(MPI_COMM_WORLD, b.rows, b.ptr, b.col, b.val, rhs, x,
                                &(iccg_options){.threads = bad ? -1 : 1}, &result),
                 SPK_INVALID_ARGUMENT);
    CHECK(result.status == SPK_INVALID_ARGUMENT);
    CHECK_STATUS(iccg_mpi_solve(MPI_COMM_WORLD, b.rows, b.ptr, b.col, b.val, bad ? NULL : rhs, x,
                                NULL, NULL),
                 SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("b is NULL");
    CHECK_STATUS(iccg_mpi_solve(MPI_COMM_WORLD, b.rows, b.ptr, bad ? NULL : b.col, b.val, rhs, x,
                                NULL, NULL),
                 SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("col is NULL");
}

TEST(matrix, a_refused_call_changes_nothing)
{
    const pair p = make_pair(&plain);
    const bool bad = my_rank() == last_rank();
    double x[60] = {1}, y[60] = {7};
    CHECK_STATUS(spk_spmv(p.spread, 1, bad ? NULL : x, 0, y), SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("x is NULL");
    CHECK_STATUS(spk_spmv(p.spread, 1, bad ? y : x, 0, y), SPK_INVALID_ARGUMENT);
    if (last_rank() > 0) {
        CHECK_STATUS(spk_spmv(p.spread, bad ? 0 : 1, x, 0, y), SPK_INVALID_ARGUMENT);
        CHECK_MESSAGE("alpha is 0 on only some");
    }
    CHECK(y[0] == 7);
    CHECK_STATUS(spk_matrix_set_values(p.spread, bad ? NULL : p.all.val), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_matrix_set_threads(p.spread, bad ? -1 : 1), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_matrix_set_device(p.spread, bad ? SPK_DEVICE_GPU : SPK_DEVICE_CPU),
                 SPK_UNSUPPORTED);
    CHECK_MESSAGE("the GPU does not take a matrix that is spread over ranks");
    CHECK_STATUS(spk_matrix_get_crs(p.spread, NULL, NULL, NULL), SPK_UNSUPPORTED);
    CHECK_STATUS(spk_matrix_set_dlu_values(p.spread, x, x, x), SPK_UNSUPPORTED);
    CHECK_STATUS(spk_matrix_write("/dev/null", p.spread, 0), SPK_UNSUPPORTED);
    CHECK_MESSAGE("spk_matrix_write()");
    compare_products(&p, 1, 1);
    free_pair(&p);
}

static spk_status create_and_use(const block *b, int flags)
{
    spk_matrix *a;
    spki_problem problem = {0};
    double x[60] = {0}, y[60];
    spk_status status = spread(b, flags, &a);
    if (status == SPK_OK)
        status = spk_spmv(a, 1, x, 0, y);
    if (status == SPK_OK)
        status = spki_problem_open(&problem, a, 1, false, &(iccg_options){0});
    spki_problem_free(&problem);
    spk_matrix_destroy(a);
    return status;
}

TEST(matrix, each_allocation_may_fail_on_one_rank)
{
    const int victim = last_rank() / 2;
    for (int k = 0; k < 2; k++) {
        const block b =
            share_of(&(recipe){.n = 60, .reach = 9, .pattern = k ? LOWER : FULL, .jumbled = k});
        for (int nth = 1, reached = 1; reached; nth++) {
            test_case("case %d, allocation %d", k, nth);
            test_fail_allocation(my_rank() == victim ? nth : 0);
            const spk_status status = create_and_use(&b, 0);
            reached = test_allocation_count() >= nth;
            MPI_Bcast(&reached, 1, MPI_INT, victim, MPI_COMM_WORLD);
            CHECK_STATUS(status, reached ? SPK_OUT_OF_MEMORY : SPK_OK);
        }
    }
}
