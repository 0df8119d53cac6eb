/* Any array may turn out to be on the device. A call then works, or says that it cannot. */
#include <stdlib.h>

#include "lib/core/memory.h"
#include "lib/cuda/runtime.h"
#include "tests/cuda/support.h"

static void *sent[16];
static int sent_count;

static void *send_bytes(const void *host, size_t bytes)
{
    spk_status status = SPK_OK;
    REQUIRE(sent_count < SPKI_COUNT(sent));
    void *there = sent[sent_count++] = spki_cuda_alloc(&status, 1, bytes);
    spki_cuda_copy(&status, there, host, bytes);
    REQUIRE_OK(status);
    return there;
}

/* A copy on the device, until release(). */
#define THERE(type, ...) ((type *)send_bytes((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})))

static void release(void)
{
    while (sent_count > 0)
        spki_cuda_free(sent[--sent_count]);
}

static void check_there(const double *there, const double *expected, int count)
{
    double *got = TEST_ARRAY(double, count);
    spk_status status = SPK_OK;
    spki_cuda_copy(&status, got, there, (size_t)count * sizeof *got);
    CHECK_OK(status);
    CHECK_AT_MOST(distance(got, expected, count), 1e-7);
}

/* Uses up a matrix whose product with (1, 10) should be (first, 43). */
static void check_rows(spk_matrix *a, double first)
{
    double y[2];
    CHECK_OK(spk_spmv(a, 1, (double[]){1, 10}, 0, y));
    CHECK(y[0] == first && y[1] == 43);
    spk_matrix_destroy(a);
    release();
}

TEST(pointers, every_constructor_takes_arrays_on_the_device)
{
    spk_matrix *a;
    REQUIRE_OK(spk_matrix_from_crs(2, 2, THERE(int, 1, 3, 5), THERE(int, 1, 2, 1, 2),
                                   THERE(double, 1, 2, 3, 4), &a));
    check_rows(a, 21);
    REQUIRE_OK(spk_matrix_from_symmetric_crs(2, THERE(int, 0, 1, 3), (int[]){0, 0, 1},
                                             THERE(double, 1, 3, 4), &a));
    check_rows(a, 31);
    REQUIRE_OK(spk_matrix_from_crs64(2, 2, THERE(int64_t, 0, 1, 3), THERE(int64_t, 1, 1, 0),
                                     THERE(double, 2, 4, 3), 0, &a));
    check_rows(a, 20);
    REQUIRE_OK(spk_matrix_from_coo(2, 2, 3, THERE(int, 1, 0, 1), THERE(int, 1, 0, 0),
                                   THERE(double, 4, 1, 3), 0, &a));
    check_rows(a, 1);
    REQUIRE_OK(
        spk_matrix_from_ell(2, 2, 2, THERE(int, 1, -1, 0, 1), THERE(double, 2, 0, 3, 4), 0, &a));
    check_rows(a, 20);
    REQUIRE_OK(spk_matrix_from_dlu(2, THERE(double, 1, 4), THERE(int, 0, 0, 1), THERE(int, 0),
                                   THERE(double, 3), THERE(int, 0, 1, 1), THERE(int, 1),
                                   THERE(double, 2), 0, &a));
    check_rows(a, 21);
    REQUIRE_OK(spk_matrix_from_faces(2, 1, THERE(int, 0), THERE(int, 1), THERE(double, 1, 4), NULL,
                                     THERE(double, 3), 0, &a));
    check_rows(a, 31);
    REQUIRE_OK(spk_matrix_from_bcrs3(1, 1, THERE(int, 0, 1), THERE(int, 0),
                                     THERE(double, 1, 2, 3, 4, 5, 6, 7, 8, 9), 0, &a));
    double *val = THERE(double, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    CHECK_OK(spk_matrix_get_crs(a, THERE(int64_t, 0, 0, 0, 0), NULL, val));
    check_there(val, (double[]){1, 2, 3, 4, 5, 6, 7, 8, 9}, 9);
    spk_matrix_destroy(a);
    CHECK_STATUS(spk_matrix_from_crs(2, 2, THERE(int, 0, 2, 1), THERE(int, 0), val, &a),
                 SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("row_ptr decreases");
    release();
}

TEST(pointers, new_values_come_from_the_device)
{
    spk_matrix *a;
    const double old[] = {9, 9, 9, 9};
    REQUIRE_OK(spk_matrix_from_ell(2, 2, 2, (int[]){0, 1, 0, 1}, old, 0, &a));
    CHECK_OK(spk_matrix_set_values(a, THERE(double, 1, 2, 3, 4)));
    check_rows(a, 21);
    REQUIRE_OK(spk_matrix_from_faces(2, 1, (int[]){0}, (int[]){1}, old, old, old, 0, &a));
    CHECK_OK(spk_matrix_set_dlu_values(a, THERE(double, 1, 4), (double[]){3}, THERE(double, 2)));
    check_rows(a, 21);
}

/* Each allocation fails in turn, until none does. */
TEST(pointers, a_solve_takes_everything_from_the_device)
{
    const int *row_ptr = THERE(int, 0, 2, 5, 7), *col = THERE(int, 0, 1, 0, 1, 2, 1, 2);
    const double *val = THERE(double, 1, -1, -1, 2, -1, -1, 1), *b = THERE(double, 1, 0, -1);
    iccg_options o = {.null_vectors = 1, .null_space = THERE(double, 1, 1, 1), .threads = 1};
    for (o.device = SPK_DEVICE_CPU; o.device <= SPK_DEVICE_GPU; o.device++) {
        double *x = THERE(double, 7, 7, 7);
        spk_status status = SPK_OUT_OF_MEMORY;
        for (long nth = 1; status == SPK_OUT_OF_MEMORY; nth++) {
            test_fail_allocation(nth);
            status = iccg_solve(3, row_ptr, col, val, b, x, &o, NULL);
        }
        test_fail_allocation(0);
        CHECK_OK(status);
        check_there(x, (double[]){1, 0, -1}, 3);
    }
    release();
}

TEST(pointers, calls_that_run_only_on_the_cpu_refuse_them)
{
    double *there = THERE(double, 1, 1), here[2] = {1, 1};
    float *field = THERE(float, 1), cell = 1;
    CHECK_STATUS(spk_dgemm('N', 'N', 1, 1, 100000, 1, there, 1, there, 100000, 0, here, 1),
                 SPK_UNSUPPORTED);
    CHECK_MESSAGE("cuBLAS");
    CHECK_STATUS(spk_sponge_apply(&(spk_grid){0}, &(spk_damping){.gx = &cell}, field),
                 SPK_UNSUPPORTED);
    CHECK_MESSAGE("is in the GPU's memory");
    CHECK_STATUS(spk_sponge_apply(&(spk_grid){0}, &(spk_damping){.gx = field}, &cell),
                 SPK_UNSUPPORTED);
    CHECK_STATUS(spk_sponge_profile(1, 0, field), SPK_UNSUPPORTED);
    CHECK_STATUS(spk_array_write("/dev/null", 2, 1, there), SPK_UNSUPPORTED);
    const iccg_options o = {.history = there, .history_length = 2};
    CHECK_STATUS(iccg_solve(1, (int[]){0, 1}, (int[]){0}, here, here, here + 1, &o, NULL),
                 SPK_UNSUPPORTED);
    release();
}

/* CUDA refuses a launch of no blocks. */
TEST(pointers, empty_matrices_and_spare_colours_launch_nothing)
{
    spk_matrix *a;
    iccg_solver *solver;
    iccg_options o = {.device = SPK_DEVICE_GPU, .colors = 50};
    REQUIRE_OK(spk_matrix_from_crs(0, 0, NULL, NULL, NULL, &a));
    REQUIRE_OK(iccg_create(a, &o, &solver));
    CHECK_OK(iccg_run(solver, NULL, NULL, NULL, NULL));
    CHECK_OK(iccg_precondition(solver, NULL, NULL));
    iccg_destroy(solver);
    spk_matrix_destroy(a);

    enum { ROWS = 2048 };
    int *index = TEST_ARRAY(int, ROWS + 1);
    double *ones = filled(ROWS, 1), *x = TEST_ARRAY(double, ROWS);
    for (int i = 0; i <= ROWS; i++)
        index[i] = i;
    for (o.ordering = ICCG_ORDER_NATURAL; o.ordering <= ICCG_ORDER_BMC; o.ordering++) {
        test_case("ordering %d", o.ordering);
        CHECK_OK(iccg_solve(ROWS, index, index, ones, ones, x, &o, NULL));
    }
    free(ones);
}
