#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/memory.h"
#include "tests/cuda/support.h"
#include "tuner/random.h"

static bool is_on_gpu(const char *variant)
{
    return strncmp(variant, "gpu-", 4) == 0;
}

/* The last element of x is a NaN, which must reach the rows that use it and no others. */
static void check_product(const spki_system *s, int cols, const spk_matrix *a, double alpha,
                          double beta, int resident)
{
    double *x = filled(cols, NAN), *y = filled(s->n, beta == 0 ? (double)NAN : 3);
    for (int j = 0; j < cols - 1 && alpha != 0; j++)
        x[j] = sin(j + 1.0);
    double *x_used = resident & 1 ? to_device(x, cols) : x;
    double *y_used = resident & 2 ? to_device(y, s->n) : y;
    CHECK_OK(spk_spmv(a, alpha, x_used, beta, y_used));
    if (resident & 1)
        from_device(x, x_used, cols);
    if (resident & 2)
        from_device(y, y_used, s->n);
    int wrong = 0;
    for (int i = 0; i < s->n; i++) {
        double sum = 3 * beta, size = fabs(sum);
        for (int e = s->row_ptr[i]; e < s->row_ptr[i + 1] && alpha != 0; e++) {
            sum += alpha * s->val[e] * x[s->col[e]];
            size += fabs(alpha * s->val[e] * x[s->col[e]]);
        }
        const double slack = (s->row_ptr[i + 1] - s->row_ptr[i] + 4) * DBL_EPSILON * size;
        wrong += isnan(sum) ? !isnan(y[i]) : !(fabs(y[i] - sum) <= slack);
    }
    CU_ASSERT_EQUAL(wrong, 0);
    free(x);
    free(y);
}

/* Returns how many variants took the matrix. */
static int check_variants(const spki_system *s, int cols)
{
    spk_matrix *a;
    REQUIRE_OK(spk_matrix_from_crs(s->n, cols, s->row_ptr, s->col, s->val, &a));
    int taken = 0;
    const char *name;
    for (int v = 0; (name = spk_variant_name("spmv", v)); v++) {
        if (!is_on_gpu(name) || spk_matrix_set_variant(a, name) == SPK_UNSUPPORTED)
            continue;
        spk_spmv_plan plan;
        CHECK_OK(spk_spmv_prepare(a, &plan));
        CU_ASSERT_STRING_EQUAL(plan.variant, name);
        check_product(s, cols, a, 1, 0, 3);
        check_product(s, cols, a, -2, 0.5, 0);
        check_product(s, cols, a, 0, 2, 1);
        check_product(s, cols, a, 0.25, -1, 2);
        taken++;
    }
    spk_matrix_destroy(a);
    return taken;
}

TEST(gpu_spmv, every_variant_multiplies_grids_and_meshes)
{
    system_maker *const makers[] = {spki_make_poisson, spki_make_jump, spki_make_hex27,
                                    spki_make_elastic, spki_make_mesh};
    for (int k = 0; k < SPKI_COUNT(makers); k++) {
        spki_system s = make_system(makers[k], 37, 6, 5);
        CU_ASSERT_EQUAL(check_variants(&s, s.n), 5);
        s.val[s.row_ptr[s.n / 2]] *= 1 + DBL_EPSILON; /* neither symmetric nor repeated now */
        CU_ASSERT_EQUAL(check_variants(&s, s.n), 5);
        CHECK_OK(spki_system_shuffle(&s, 1));
        CU_ASSERT_EQUAL(check_variants(&s, s.n), 4);
        spki_system_free(&s);
    }
}

/* Rows of 0 to `longest` entries. Half of the slices keep to the first 1000 columns. */
static int check_random_matrix(int rows, int cols, int longest)
{
    const size_t room = (size_t)rows * (size_t)longest + 1;
    spki_system s = {rows, calloc((size_t)rows + 1, sizeof(int)), calloc(room, sizeof(int)),
                     calloc(room, sizeof(double)), NULL};
    REQUIRE(s.row_ptr && s.col && s.val);
    spki_random random = {(uint64_t)rows};
    for (int i = 0, e = 0; i < rows; s.row_ptr[++i] = e) {
        const int length = i == 0 ? longest : spki_random_below(&random, longest + 1);
        const int span = i / 32 % 2 && cols > 1000 ? 1000 : cols;
        for (int k = 0; k < length; k++, e++) {
            s.col[e] = k * (span / length) + spki_random_below(&random, span / length);
            s.val[e] = spki_random_between(&random, -1, 1);
        }
    }
    const int taken = check_variants(&s, cols);
    spki_system_free(&s);
    return taken;
}

TEST(gpu_spmv, odd_shapes_and_far_columns)
{
    CU_ASSERT(check_random_matrix(0, 0, 0) >= 4);
    CU_ASSERT(check_random_matrix(5, 0, 0) >= 4);
    CU_ASSERT(check_random_matrix(1, 1, 1) >= 4);
    CU_ASSERT(check_random_matrix(33, 7, 7) >= 4);
    CU_ASSERT(check_random_matrix(200, 65537, 20) >= 4);
    CU_ASSERT(check_random_matrix(130, 200000, 300) >= 4);
    CU_ASSERT(check_random_matrix(2, 70000, 70000) >= 4);
}

static spk_spmv_plan plan_for(system_maker *make)
{
    spki_system s = make_system(make, 64, 8, 8);
    spk_matrix *a = matrix_of(&s);
    spk_spmv_plan plan = {0};
    CHECK_OK(spk_matrix_set_device(a, SPK_DEVICE_GPU));
    CHECK_OK(spk_spmv_prepare(a, &plan));
    plan.bytes /= s.row_ptr[s.n];
    spk_matrix_destroy(a);
    spki_system_free(&s);
    return plan;
}

TEST(gpu_spmv, defaults_read_few_bytes_for_each_entry)
{
    CU_ASSERT(plan_for(spki_make_poisson).bytes < 2);
    CU_ASSERT(plan_for(spki_make_hex27).bytes < 5);
}

TEST(gpu_spmv, new_values_reach_the_device)
{
    spki_system s = make_system(spki_make_poisson, 9, 8, 7);
    spk_matrix *a = matrix_of(&s);
    CHECK_OK(spk_matrix_set_device(a, SPK_DEVICE_GPU));
    check_product(&s, s.n, a, 1, 0, 3);
    for (int e = 0; e < s.row_ptr[s.n]; e++)
        s.val[e] += e;
    CHECK_OK(spk_matrix_set_values(a, s.val));
    check_product(&s, s.n, a, 1, 0, 3);
    spk_matrix_destroy(a);
    spki_system_free(&s);
}

TEST(gpu_spmv, the_cpu_takes_vectors_from_the_device)
{
    spki_system s = make_system(spki_make_jump, 9, 8, 7);
    spk_matrix *a = matrix_of(&s);
    CHECK_OK(spk_matrix_set_device(a, SPK_DEVICE_CPU));
    for (int resident = 0; resident < 4; resident++)
        check_product(&s, s.n, a, 2, 1, resident);
    spk_matrix_destroy(a);
    spki_system_free(&s);
}

TEST(gpu_spmv, threads_share_a_matrix)
{
    enum { THREADS = 4 };
    spki_system s = make_system(spki_make_mesh, 12, 12, 12);
    spk_matrix *a = matrix_of(&s);
    double *y = filled((THREADS + 1) * s.n, NAN);
    CHECK_OK(spk_spmv(a, 1, s.b, 0, y + THREADS * s.n));
    CHECK_OK(spk_matrix_set_device(a, SPK_DEVICE_GPU));
    int failures = 0;
#pragma omp parallel for num_threads(THREADS) reduction(+ : failures)
    for (int t = 0; t < THREADS; t++)
        failures += spk_spmv(a, 1, s.b, 0, y + t * s.n) != SPK_OK ||
                    !(distance(y + t * s.n, y + THREADS * s.n, s.n) < 1e-14);
    CU_ASSERT_EQUAL(failures, 0);
    free(y);
    spk_matrix_destroy(a);
    spki_system_free(&s);
}
