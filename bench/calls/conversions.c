/* From a caller's arrays to a matrix, and back. A constructor's time includes the destructor's. */
#include "bench/calls/calls.h"
#include "bench/common/ours.h"
#include "bench/driver/problems.h"
#include "lib/core/random.h"

enum { WIDTH = 7, PRIME = 1000003 };

static const spki_system *const s = &bench_system;

/* The form in hand, as triplets and as rows. */
static int count, *row, *col, *ptr;
static int64_t *wide_ptr, *wide_col;
static double *val;

static void begin_form(int edge)
{
    bench_set_up_system(edge);
    const int64_t room = 9 * ((int64_t)s->n + 1) + 2 * (int64_t)bench_entries();
    row = bench_alloc(room, sizeof *row);
    col = bench_alloc(room, sizeof *col);
    val = bench_alloc(room, sizeof *val);
    ptr = bench_alloc(s->n + 1, sizeof *ptr);
    wide_ptr = bench_alloc(s->n + 1, sizeof *wide_ptr);
}

static void put(int i, int j, double value)
{
    row[count] = i;
    col[count] = j;
    val[count++] = value;
}

static void list_entries(int edge, void (*list)(int i, int j, double value))
{
    begin_form(edge);
    for (int i = 0; i < s->n; i++) {
        for (int k = s->row_ptr[i]; k < s->row_ptr[i + 1]; k++)
            list(i, s->col[k], s->val[k]);
        wide_ptr[i + 1] = ptr[i + 1] = count;
    }
}

static void put_lower(int i, int j, double value)
{
    if (j <= i)
        put(i, j, value);
}

static void put_face(int i, int j, double value)
{
    if (j > i)
        put(i, j, value);
}

/* As an assembly loop does: each face adds to two diagonal entries. */
static void put_element(int i, int j, double value)
{
    for (int k = 0; j > i && k < 4; k++)
        put(k < 2 ? i : j, k % 2 ? j : i, k % 3 ? value : -value);
}

static void in_order(int edge)
{
    list_entries(edge, put);
}

static void lower_triangle(int edge)
{
    list_entries(edge, put_lower);
}

static void faces(int edge)
{
    list_entries(edge, put_face);
}

static void elements(int edge)
{
    list_entries(edge, put_element);
}

/* Elasticity on bricks whose nodes are numbered in no order: 24 by 24 entries each. */
static void bricks(int edge)
{
    begin_form(edge);
    const int side = edge / 4 + 1, nodes = side * side * side;
    for (int first = 0; first < nodes; first++) {
        if (first % side == side - 1 || first / side % side == side - 1 ||
            first + side * side >= nodes)
            continue;
        int unknown[24];
        for (int k = 0; k < 24; k++) {
            const int corner = k / 3;
            const int64_t node = first + corner % 2 + side * (corner / 2 % 2 + side * (corner / 4));
            unknown[k] = 3 * (int)(node * PRIME % nodes) + k % 3;
        }
        for (int k = 0; k < 24 * 24; k++)
            put(unknown[k / 24], unknown[k % 24], 1);
    }
}

static void wide(int edge)
{
    in_order(edge);
    wide_col = bench_alloc(count, sizeof *wide_col);
    for (int k = 0; k < count; k++)
        wide_col[k] = col[k];
}

static void shuffled(int edge)
{
    in_order(edge);
    spki_random random = {1};
    for (int k = 0; k < count; k++) {
        const int other = spki_random_below(&random, k + 1);
        const int i = row[k], j = col[k];
        row[k] = row[other], col[k] = col[other];
        row[other] = i, col[other] = j;
    }
}

static void padded(int edge)
{
    begin_form(edge);
    for (int i = 0; i < s->n; i++)
        for (int k = s->row_ptr[i]; k < s->row_ptr[i] + WIDTH; k++)
            put(i, k < s->row_ptr[i + 1] ? s->col[k] : -1, 1);
}

static spk_status rebuilt(spk_status status)
{
    spk_matrix_destroy(bench_a);
    return status;
}

static spk_status from_crs(void)
{
    return rebuilt(spk_matrix_from_crs(s->n, s->n, ptr, col, val, &bench_a));
}

static spk_status from_crs64(void)
{
    return rebuilt(spk_matrix_from_crs64(s->n, s->n, wide_ptr, wide_col, val, 0, &bench_a));
}

static spk_status from_triangle(void)
{
    return rebuilt(spk_matrix_from_symmetric_crs(s->n, ptr, col, val, &bench_a));
}

static spk_status from_coo(void)
{
    return rebuilt(spk_matrix_from_coo(s->n, s->n, count, row, col, val, 0, &bench_a));
}

static spk_status from_ell(void)
{
    return rebuilt(spk_matrix_from_ell(s->n, s->n, WIDTH, col, val, 0, &bench_a));
}

static spk_status from_dlu(void)
{
    return rebuilt(
        spk_matrix_from_dlu(s->n, s->b, NULL, NULL, NULL, ptr, col, val, SPK_SYMMETRIC, &bench_a));
}

static spk_status from_faces(void)
{
    return rebuilt(spk_matrix_from_faces(s->n, count, row, col, s->b, NULL, val, 0, &bench_a));
}

/* A ninth of the rows, as blocks, have about as many entries as the other forms. */
static spk_status from_bcrs3(void)
{
    return rebuilt(spk_matrix_from_bcrs3(s->n / 9, s->n, ptr, col, val, 0, &bench_a));
}

static void built(int edge)
{
    in_order(edge);
    bench_require(spk_matrix_from_crs(s->n, s->n, ptr, col, val, &bench_a));
}

static void assembled(int edge)
{
    elements(edge);
    bench_require(spk_matrix_from_coo(s->n, s->n, count, row, col, val, 0, &bench_a));
}

static spk_status set_values(void)
{
    return spk_matrix_set_values(bench_a, val);
}

static spk_status get_crs(void)
{
    return spk_matrix_get_crs(bench_a, wide_ptr, col, val);
}

static size_t matrix_bytes(void)
{
    return 12 * (size_t)bench_entries() + 8 * (size_t)s->n;
}

static double clone_matrix(void)
{
    return bench_seconds_to_clone(matrix_bytes());
}

static double clone_triplets(void)
{
    return bench_seconds_to_clone(16 * (size_t)count);
}

static double copy_matrix(void)
{
    return bench_seconds_to_copy(matrix_bytes());
}

static double copy_values(void)
{
    return bench_seconds_to_copy((size_t)count * sizeof *val);
}

const bench_public_call bench_conversions[] = {
    {"from_crs", in_order, from_crs, "new copy", clone_matrix},
    {"from_crs64", wide, from_crs64, "new copy", clone_matrix},
    {"from_symmetric_crs", lower_triangle, from_triangle, "new copy", clone_matrix},
    {"from_coo", in_order, from_coo, "new copy", clone_matrix},
    {"from_coo-elements", elements, from_coo, "new copy", clone_triplets},
    {"from_coo-bricks", bricks, from_coo, "new copy", clone_triplets},
    {"from_coo-shuffled", shuffled, from_coo, "new copy", clone_matrix},
    {"from_ell", padded, from_ell, "new copy", clone_matrix},
    {"from_dlu", faces, from_dlu, "new copy", clone_matrix},
    {"from_faces", faces, from_faces, "new copy", clone_matrix},
    {"from_bcrs3", in_order, from_bcrs3, "new copy", clone_matrix},
    {"set_values", built, set_values, "memcpy", copy_values},
    {"set_values-elements", assembled, set_values, "memcpy", copy_values},
    {"get_crs", built, get_crs, "memcpy", copy_matrix},
    {0}};
