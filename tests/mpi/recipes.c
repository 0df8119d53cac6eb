#include "tests/mpi/recipes.h"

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

block rows_of(const recipe *r, int first, int end)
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

block share_of(const recipe *r)
{
    return rows_of(r, first_row_of(r->n, r->cut, this_rank()),
                   first_row_of(r->n, r->cut, this_rank() + 1));
}

spk_status spread(const block *b, int flags, spk_matrix **out)
{
    return spk_mpi_matrix_from_crs(MPI_COMM_WORLD, b->rows, b->ptr, b->col, b->val, flags, out);
}

pair make_pair(const recipe *r)
{
    test_case("n %d, pattern %d, cut %d, jumbled %d, flags %d", r->n, r->pattern, r->cut,
              r->jumbled, r->flags);
    pair p = {.all = rows_of(r, 0, r->n), .mine = share_of(r)};
    REQUIRE_OK(
        spk_matrix_from_crs64(r->n, r->n, p.all.ptr, p.all.col, p.all.val, r->flags, &p.whole));
    REQUIRE_OK(spread(&p.mine, r->flags, &p.spread));
    return p;
}

void free_pair(const pair *p)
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

void triple_both(const pair *p)
{
    triple(&p->all, p->whole);
    triple(&p->mine, p->spread);
}

/* What must not be read is NaN. */
void compare_products(const pair *p, double alpha, double beta)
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

recipe nth_recipe(int k)
{
    return (recipe){.n = k % 5 == 4 ? 5 : 41,
                    .reach = 14,
                    .pattern = (pattern)(k % PATTERNS),
                    .cut = (cut)(k / PATTERNS % CUTS),
                    .jumbled = k % 7 >= 4,
                    .flags = (k % 11 < 5 ? SPK_ONE_BASED : 0) |
                             (k >= PATTERNS * CUTS ? SPK_SYMMETRIC : 0)};
}
