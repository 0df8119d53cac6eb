/* Every input form gives the one matrix, and takes new values in its own layout. */
#include <limits.h>

#include "lib/sparse/source.h"
#include "tests/sparse/matrices.h"

/* A way to hand over the full symmetric matrix `full`. */
typedef struct {
    const spki_system *full;
    int base, side; /* side: the triangle given, or 0 for both */
    bool by_columns;
} handover;

static int flags_of(handover h)
{
    return (h.base ? SPK_ONE_BASED : 0) | (h.side ? SPK_SYMMETRIC : 0) |
           (h.by_columns ? SPK_COLUMN_MAJOR : 0);
}

/* Checks that `a` holds `factor` times the matrix, whatever zeros it stores. */
static void check_holds(const spk_matrix *a, const spki_system *s, double factor)
{
    spk_matrix_info info;
    REQUIRE_OK(spk_matrix_get_info(a, &info));
    REQUIRE(info.rows == s->n && info.cols == s->n);
    int64_t *ptr = TEST_ARRAY(int64_t, s->n + 1);
    int *col = TEST_ARRAY(int, info.entries), found = 0, wrong = 0;
    double *val = TEST_ARRAY(double, info.entries);
    CHECK_OK(spk_matrix_get_crs(a, ptr, col, val));
    for (int i = 0; i < s->n; i++) {
        for (int64_t e = ptr[i]; e < ptr[i + 1]; e++) {
            wrong += e > ptr[i] && col[e] <= col[e - 1];
            wrong += val[e] != 0 && val[e] != factor * *entry_at(s, i, col[e]);
            found += val[e] != 0;
        }
    }
    CHECK(wrong == 0 && found == s->row_ptr[s->n]);
}

static void check_and_refill(spk_matrix *a, handover h, int slots, const double *val)
{
    check_holds(a, h.full, 1);
    CHECK_OK(spk_matrix_set_values(a, times(slots, val, -2)));
    check_holds(a, h.full, -2);
    CHECK_STATUS(spk_matrix_set_dlu_values(a, val, val, val), SPK_INVALID_ARGUMENT);
    spk_matrix_destroy(a);
}

/* Each row backwards, with every entry in two halves, and a stored zero. */
static spki_system untidy(const spki_system *s, int side)
{
    const int room = 2 * s->row_ptr[s->n] + s->n;
    const spki_system u = {s->n, TEST_ARRAY(int, s->n + 1), TEST_ARRAY(int, room),
                           TEST_ARRAY(double, room), s->b};
    for (int i = 0, k = 0; i < s->n; u.row_ptr[++i] = k) {
        for (int half = 0; half < 2; half++) {
            for (int e = s->row_ptr[i + 1] - 1; e >= s->row_ptr[i]; e--) {
                u.col[k] = s->col[e];
                u.val[k++] = s->val[e] / 2;
            }
        }
        u.col[k++] = side > 0 ? s->n - 1 : 0;
    }
    return u;
}

static void check_compressed_rows(handover h)
{
    const spki_system tidy = triangle_of(h.full, h.side);
    const spki_system s = h.by_columns ? untidy(&tidy, h.side) : tidy;
    const int n = s.n, slots = s.row_ptr[n], *col = plus(slots, s.col, h.base);
    spk_matrix *a;
    for (int origin = 0; origin < 2; origin++) {
        const int *ptr = plus(n + 1, s.row_ptr, origin);
        REQUIRE_OK(spk_matrix_from_symmetric_crs(n, ptr, col, s.val, &a));
        check_and_refill(a, h, slots, s.val);
        REQUIRE_OK(spk_matrix_from_crs64(n, n, widened(n + 1, ptr), widened(slots, col), s.val,
                                         flags_of(h), &a));
        check_and_refill(a, h, slots, s.val);
    }
    REQUIRE_OK(spk_matrix_from_crs(n, n, plus(n + 1, s.row_ptr, h.base), col, s.val, &a));
    check_and_refill(a, (handover){.full = &tidy}, slots, s.val);
}

static void check_triplets(handover h)
{
    const spki_system tidy = triangle_of(h.full, h.side), s = untidy(&tidy, h.side);
    const int count = s.row_ptr[s.n], *place = random_permutation(count, 1);
    int *row = TEST_ARRAY(int, count), *col = TEST_ARRAY(int, count);
    double *val = TEST_ARRAY(double, count);
    for (int i = 0; i < s.n; i++) {
        for (int e = s.row_ptr[i]; e < s.row_ptr[i + 1]; e++) {
            row[place[e]] = i + h.base;
            col[place[e]] = s.col[e] + h.base;
            val[place[e]] = s.val[e];
        }
    }
    spk_matrix *a;
    REQUIRE_OK(spk_matrix_from_coo(s.n, s.n, count, row, col, val, flags_of(h), &a));
    check_and_refill(a, h, count, val);
}

static void check_ell(handover h)
{
    const spki_system s = triangle_of(h.full, h.side);
    int width = 0;
    for (int i = 0; i < s.n; i++)
        width = (int)fmax(width, s.row_ptr[i + 1] - s.row_ptr[i]);
    int *col = TEST_ARRAY(int, s.n *width);
    double *val = TEST_ARRAY(double, s.n *width);
    for (int i = 0; i < s.n; i++) {
        for (int j = 0, e = s.row_ptr[i]; j < width; j++, e++) {
            const int slot = h.by_columns ? j * s.n + i : i * width + j;
            const bool used = e < s.row_ptr[i + 1], padded_below = i % 2;
            col[slot] = h.base + (used ? s.col[e] : padded_below ? -1 : s.n);
            val[slot] = used ? s.val[e] : padded_below ? (double)NAN : 0;
        }
    }
    spk_matrix *a;
    REQUIRE_OK(spk_matrix_from_ell(s.n, s.n, width, col, val, flags_of(h), &a));
    check_and_refill(a, h, s.n * width, val);
}

static void check_blocks(handover h)
{
    const spki_system *s = h.full;
    triplets t = {0};
    for (int i = 0; i < s->n; i++)
        for (int e = s->row_ptr[i]; e < s->row_ptr[i + 1]; e++)
            add_entry(&t, i / 3, s->col[e] / 3, 0);
    const spki_system all = assembled(&t, s->n / 3), blocks = triangle_of(&all, h.side);
    const int count = blocks.row_ptr[blocks.n];
    double *val = TEST_ARRAY(double, 9 * count);
    for (int i = 0; i < s->n; i++) {
        for (int e = s->row_ptr[i]; e < s->row_ptr[i + 1]; e++) {
            const int j = s->col[e], within = h.by_columns ? j % 3 * 3 + i % 3 : i % 3 * 3 + j % 3;
            if ((j / 3 - i / 3) * h.side >= 0)
                val[9 * (entry_at(&blocks, i / 3, j / 3) - blocks.val) + within] = s->val[e];
        }
    }
    spk_matrix *a;
    REQUIRE_OK(spk_matrix_from_bcrs3(blocks.n, blocks.n, blocks.row_ptr,
                                     plus(count, blocks.col, h.base), val, flags_of(h), &a));
    check_and_refill(a, h, 9 * count, val);
}

/* The strict triangle on one side, with its columns from h.base; all NULL if it is not given. */
static spki_system strict_triangle(handover h, int side)
{
    if (h.side == -side)
        return (spki_system){0};
    triplets t = {0};
    for (int i = 0; i < h.full->n; i++)
        for (int e = h.full->row_ptr[i]; e < h.full->row_ptr[i + 1]; e++)
            if ((h.full->col[e] - i) * side > 0)
                add_entry(&t, i, h.full->col[e] + h.base, h.full->val[e]);
    return assembled(&t, h.full->n);
}

static double *diagonal_of(const spki_system *s)
{
    double *diagonal = filled(s->n, 0);
    for (int i = 0; i < s->n; i++)
        diagonal[i] = *entry_at(s, i, i);
    return diagonal;
}

static double *doubled(const spki_system *s)
{
    return s->val ? times(s->row_ptr[s->n], s->val, 2) : NULL;
}

static void check_diagonal_and_triangles(handover h)
{
    const spki_system l = strict_triangle(h, -1), u = strict_triangle(h, 1);
    const int n = h.full->n;
    const double *diagonal = diagonal_of(h.full);
    spk_matrix *a;
    REQUIRE_OK(spk_matrix_from_dlu(n, diagonal, l.row_ptr, l.col, l.val, u.row_ptr, u.col, u.val,
                                   flags_of(h), &a));
    check_holds(a, h.full, 1);
    CHECK_OK(spk_matrix_set_dlu_values(a, times(n, diagonal, 2), doubled(&l), doubled(&u)));
    check_holds(a, h.full, 2);
    CHECK_STATUS(spk_matrix_set_values(a, diagonal), SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("spk_matrix_set_dlu_values");
    spk_matrix_destroy(a);
}

static void check_faces(handover h)
{
    const spki_system u = strict_triangle((handover){.full = h.full, .base = h.base}, 1);
    const int n = u.n, faces = u.row_ptr[n];
    int *owner = TEST_ARRAY(int, faces);
    for (int i = 0; i < n; i++)
        for (int e = u.row_ptr[i]; e < u.row_ptr[i + 1]; e++)
            owner[e] = i + h.base;
    const double *diagonal = diagonal_of(h.full);
    spk_matrix *a;
    REQUIRE_OK(spk_matrix_from_faces(n, faces, owner, u.col, diagonal, h.side ? NULL : u.val, u.val,
                                     flags_of(h), &a));
    check_holds(a, h.full, 1);
    CHECK_OK(spk_matrix_set_dlu_values(a, times(n, diagonal, 2), NULL, doubled(&u)));
    check_holds(a, h.full, 2);
    spk_matrix_destroy(a);
}

static handover handover_numbered(const spki_system *s, int way)
{
    test_case("%d rows, way %d", s->n, way);
    return (handover){.full = s, .base = way % 2, .side = way % 3 - 1, .by_columns = way >= 6};
}

TEST(forms, all_give_the_same_matrix_and_take_new_values)
{
    spki_random random = {1};
    const spki_system systems[] = {random_graph(3, &random), random_graph(120, &random),
                                   held_grid(6), held_grid(120)};
    for (int k = 0; k < SPKI_COUNT(systems); k++) {
        for (int way = 0; way<12; way += systems[k].n> 1000 ? 7 : 1) {
            const handover h = handover_numbered(&systems[k], way);
            check_compressed_rows(h);
            check_triplets(h);
            check_ell(h);
            check_blocks(h);
            check_diagonal_and_triangles(h);
            check_faces(h);
        }
    }
}

TEST(forms, the_solver_gives_one_answer_and_leaves_the_arrays_alone)
{
    for (int m = 4; m <= 104; m += 100) {
        const spki_system full = held_grid(m);
        const double *exact = random_vector(full.n, 1), *b = product(&full, exact);
        for (int way = 0; way < 12; way++) {
            const handover h = handover_numbered(&full, way);
            const spki_system tidy = triangle_of(&full, h.side);
            const spki_system s = h.by_columns ? untidy(&tidy, h.side) : tidy;
            const int slots = s.row_ptr[s.n], *col = plus(slots, s.col, h.base);
            const double *val = copy_of(slots, s.val);
            double *x = filled(s.n, NAN);
            CHECK_OK(iccg_solve(s.n, plus(s.n + 1, s.row_ptr, way / 2 % 2), col, val, b, x,
                                &(iccg_options){.rtol = 1e-12}, NULL));
            CHECK_AT_MOST(error_in(s.n, x, exact), 1e-8);
            CHECK(identical(slots, val, s.val) && identical(s.n, b, product(&full, exact)));
            CHECK(memcmp(col, plus(slots, s.col, h.base), (size_t)slots * sizeof *col) == 0);
        }
    }
}

TEST(forms, faces_and_blocks_keep_their_orientation)
{
    double val[9];
    spk_matrix *a;
    REQUIRE_OK(spk_matrix_from_faces(2, 1, (int[]){1}, (int[]){0}, (double[]){1, 4}, (double[]){2},
                                     (double[]){3}, 0, &a));
    CHECK_OK(spk_matrix_get_crs(a, NULL, NULL, val));
    CHECK(identical(4, val, (double[]){1, 2, 3, 4}));
    spk_matrix_destroy(a);
    REQUIRE_OK(spk_matrix_from_bcrs3(1, 2, (int[]){0, 1}, (int[]){1},
                                     (double[]){1, 4, 7, 2, 5, 8, 3, 6, 9}, SPK_COLUMN_MAJOR, &a));
    CHECK_OK(spk_matrix_get_crs(a, NULL, NULL, val));
    CHECK(identical(9, val, (double[]){1, 2, 3, 4, 5, 6, 7, 8, 9}));
    spk_matrix_destroy(a);
}

#define CHECK_REFUSED(call, status, words) \
    do {                                   \
        CHECK_STATUS(call, status);        \
        CHECK_MESSAGE(words);              \
        CHECK(a == NULL);                  \
    } while (0)

/* The arrays are far shorter than the sizes claim, so reading them would be noticed. */
TEST(forms, sizes_past_the_limits_are_refused_before_anything_is_read_or_allocated)
{
    const int index[2] = {0};
    const int64_t ptr[] = {0, SPK_MAX_ENTRIES + 1};
    const double val[1] = {0};
    spk_matrix *a;
    CHECK_REFUSED(spk_matrix_from_crs(SPK_MAX_ROWS + 1, 1, index, index, val, &a), SPK_TOO_LARGE,
                  "limit");
    CHECK_REFUSED(spk_matrix_from_crs64(1, INT64_MAX, ptr, ptr, val, 0, &a), SPK_TOO_LARGE,
                  "limit");
    CHECK_REFUSED(spk_matrix_from_crs64(1, 1, ptr, ptr, val, 0, &a), SPK_TOO_LARGE, "limit");
    CHECK_REFUSED(spk_matrix_from_coo(1, 1, INT64_MAX, index, index, val, 0, &a), SPK_TOO_LARGE,
                  "limit");
    CHECK_REFUSED(spk_matrix_from_ell(SPK_MAX_ROWS, 1, INT_MAX, index, val, 0, &a), SPK_TOO_LARGE,
                  "limit");
    CHECK_REFUSED(spk_matrix_from_faces(1, SPK_MAX_ENTRIES / 2, index, index, val, val, val, 0, &a),
                  SPK_TOO_LARGE, "limit");
    CHECK_REFUSED(spk_matrix_from_bcrs3(INT_MAX, 1, index, index, val, 0, &a), SPK_TOO_LARGE,
                  "limit");
    CHECK(test_allocation_count() == 0);
}

TEST(forms, faults_are_named)
{
    const int good[] = {0, 1}, bad[] = {1, 2}, ptr[] = {0, 1, 2};
    const int64_t wide_ptr[] = {0, 1}, wraps_to_zero[] = {INT64_C(1) << 32};
    const double val[18] = {1, 1};
    const spk_status invalid = SPK_INVALID_ARGUMENT;
    spk_matrix *a;
    CHECK_REFUSED(spk_matrix_from_coo(2, 2, 2, bad, good, val, 0, &a), invalid, "row 2 ");
    CHECK_REFUSED(spk_matrix_from_coo(2, 2, 2, good, bad, val, SPK_ONE_BASED, &a), invalid,
                  "row 0 ");
    CHECK_REFUSED(spk_matrix_from_coo(2, 2, -1, good, good, val, 0, &a), invalid, "negative");
    CHECK_REFUSED(spk_matrix_from_coo(2, 2, 2, good, good, val, 64, &a), invalid, "flags");
    CHECK_REFUSED(spk_matrix_from_coo(2, 3, 2, good, good, val, SPK_SYMMETRIC, &a), invalid,
                  "square");
    CHECK_REFUSED(spk_matrix_from_crs(1, 2, (int[]){2, 3}, good, val, &a), invalid, "starts at 2");
    CHECK_REFUSED(spk_matrix_from_crs64(1, 1, wide_ptr, wraps_to_zero, val, 0, &a), invalid,
                  "4294967296");
    CHECK_REFUSED(spk_matrix_from_ell(2, 2, 1, bad, val, 0, &a), invalid, "row 1 ");
    CHECK_REFUSED(spk_matrix_from_faces(2, 2, good, bad, val, NULL, val, 0, &a), invalid,
                  "out of range");
    CHECK_REFUSED(spk_matrix_from_bcrs3(2, 2, ptr, bad, val, 0, &a), invalid, "out of range");
    CHECK_REFUSED(spk_matrix_from_dlu(2, val, ptr, NULL, val, NULL, NULL, NULL, 0, &a), invalid,
                  "lower_col is NULL");
    CHECK_STATUS(spk_matrix_from_coo(2, 2, 2, good, good, val, 0, NULL), invalid);
}

/* Ordered input takes short cuts, which one flaw must rule out wherever it is. */
TEST(forms, one_repeat_or_swap_among_ordered_entries_is_noticed)
{
    const spki_system s = held_grid(120);
    const int count = s.row_ptr[s.n];
    int *row = TEST_ARRAY(int, count);
    for (int i = 0; i < s.n; i++)
        for (int e = s.row_ptr[i]; e < s.row_ptr[i + 1]; e++)
            row[e] = i;
    const int batches = (count + SPKI_BATCH - 1) / SPKI_BATCH;
    const int places[] = {1, SPKI_BATCH, batches / 2 * SPKI_BATCH, s.row_ptr[s.n / 2] + 1,
                          count - 1};
    for (int k = 0; k < 2 * SPKI_COUNT(places); k++) {
        const int at = places[k / 2], repeats = k % 2;
        int *i = plus(count, row, 0), *j = plus(count, s.col, 0);
        test_case("%s at %d", repeats ? "a repeat" : "a swap", at);
        i[at] = row[at - 1], j[at] = s.col[at - 1];
        if (!repeats)
            i[at - 1] = row[at], j[at - 1] = s.col[at];
        for (int as_rows = 0; as_rows <= (row[at] == row[at - 1]); as_rows++) {
            spk_matrix *a;
            int *col = TEST_ARRAY(int, count);
            REQUIRE_OK(as_rows ? spk_matrix_from_crs(s.n, s.n, s.row_ptr, j, s.val, &a)
                               : spk_matrix_from_coo(s.n, s.n, count, i, j, s.val, 0, &a));
            CHECK_OK(spk_matrix_get_crs(a, NULL, col, NULL));
            CHECK(memcmp(col, s.col, (size_t)at * sizeof *col) == 0);
            CHECK(memcmp(col + at, s.col + at + repeats,
                         (size_t)(count - at - repeats) * sizeof *col) == 0);
            spk_matrix_destroy(a);
        }
    }
}
