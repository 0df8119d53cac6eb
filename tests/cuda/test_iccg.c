/* The GPU must do as the CPU does on the same plan, so most tests run both. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/memory.h"
#include "tests/cuda/support.h"

static const iccg_options ON_GPU = {.device = SPK_DEVICE_GPU};

static spk_status solve(const spki_system *s, double *x, const iccg_options *o, iccg_result *result)
{
    return iccg_solve(s->n, s->row_ptr, s->col, s->val, s->b, x, o, result);
}

/* Solves on the GPU from `start`, and with the plan that it chose on the CPU. */
static iccg_result solve_on_both(const spki_system *s, iccg_options o, double start,
                                 spk_status expected)
{
    double *x = filled(s->n, start), *cpu_x = filled(s->n, start);
    iccg_result gpu, cpu;
    o.colors = o.colors ? o.colors : 4;
    o.device = SPK_DEVICE_GPU;
    CHECK_STATUS(solve(s, x, &o, &gpu), expected);
    o.device = SPK_DEVICE_CPU;
    o.ordering = gpu.ordering;
    o.factor = gpu.factor;
    o.precision = gpu.precision;
    o.relaxation = gpu.relaxation;
    CHECK_STATUS(solve(s, cpu_x, &o, &cpu), expected);
    CU_ASSERT_EQUAL(gpu.stop, cpu.stop);
    CU_ASSERT_EQUAL(gpu.null_dimension, cpu.null_dimension);
    CU_ASSERT(fabs(gpu.removed - cpu.removed) < 1e-12);
    CU_ASSERT(gpu.stop == ICCG_STOP_ERROR ? x[0] == start : distance(x, cpu_x, s->n) < 1e-4);
    if (expected == SPK_OK) {
        CU_ASSERT_EQUAL(gpu.device, SPK_DEVICE_GPU);
        CU_ASSERT(gpu.iterations <= 1.25 * cpu.iterations + 3);
        CU_ASSERT(gpu.removed > 1e-9 || gpu.iterations == 0 ||
                  spki_system_residual(s, x) < 1.01e-8);
    }
    free(x);
    free(cpu_x);
    return gpu;
}

static void check_preconditioner(const spki_system *s, iccg_options o)
{
    spk_matrix *a = matrix_of(s);
    double *z[] = {filled(s->n, NAN), filled(s->n, NAN)};
    for (int k = 0; k < 2; k++) {
        iccg_solver *solver;
        o.device = k ? SPK_DEVICE_GPU : SPK_DEVICE_CPU;
        REQUIRE_OK(iccg_create(a, &o, &solver));
        double *vector = to_device(s->b, s->n);
        CHECK_OK(iccg_precondition(solver, vector, vector));
        from_device(z[k], vector, s->n);
        iccg_destroy(solver);
    }
    CU_ASSERT(distance(z[1], z[0], s->n) < 1e-12);
    free(z[0]);
    free(z[1]);
    spk_matrix_destroy(a);
}

TEST(gpu_iccg, every_ordering_and_factor_matches_the_cpu)
{
    spki_system systems[] = {make_system(spki_make_jump, 9, 8, 7),
                             make_system(spki_make_hex27, 7, 6, 5)};
    spki_system blocks = make_system(spki_make_elastic, 5, 4, 3);
    for (int ordering = 1; spk_variant_name("ordering", ordering - 1); ordering++) {
        for (int factor = 1; spk_variant_name("factor", factor - 1); factor++) {
            for (int k = 0; k < SPKI_COUNT(systems) && factor != ICCG_FACTOR_DEFLATED; k++) {
                const iccg_options o = {.ordering = (iccg_ordering)ordering,
                                        .factor = (iccg_factor)factor,
                                        .form = (ordering + k) % 2 ? ICCG_FORM_PLAIN : 0,
                                        .precision = 1 + (ordering / 2 + factor) % 2,
                                        .relaxation = 0.5,
                                        .colors = 4};
                spki_system *s = o.factor == ICCG_FACTOR_BDIC ? &blocks : &systems[k];
                (void)solve_on_both(s, o, NAN, SPK_OK);
                check_preconditioner(s, o);
            }
        }
    }
    spki_system_free(&blocks);
    spki_system_free(&systems[0]);
    spki_system_free(&systems[1]);
}

TEST(gpu_iccg, levels_wider_than_a_block)
{
    spki_system systems[] = {
        make_system(spki_make_poisson, 23, 22, 21), make_system(spki_make_mesh, 19, 18, 17),
        make_system(spki_make_elastic, 9, 8, 8), make_system(spki_make_jump, 90, 1, 60)};
    for (int k = 0; k < SPKI_COUNT(systems); k++) {
        for (int precision = ICCG_PRECISION_DOUBLE; precision <= ICCG_PRECISION_MIXED; precision++)
            CU_ASSERT_EQUAL(solve_on_both(&systems[k],
                                          (iccg_options){.precision = precision, .colors = 3}, NAN,
                                          SPK_OK)
                                .replans,
                            0);
        spki_system_free(&systems[k]);
    }
}

TEST(gpu_iccg, statuses_match_the_cpu)
{
    spki_system s = make_system(spki_make_jump, 8, 7, 6);
    const iccg_options plain = {0}, guessing = {.use_initial_guess = 1};
    (void)solve_on_both(&s, guessing, 5, SPK_OK);
    CU_ASSERT_EQUAL(
        solve_on_both(&s, (iccg_options){.max_iterations = 7}, 1, SPK_NOT_CONVERGED).iterations, 7);
    (void)solve_on_both(&s, (iccg_options){.rtol = 1e-30}, 1, SPK_STAGNATED);
    (void)solve_on_both(&s, guessing, INFINITY, SPK_NOT_FINITE);
    for (int i = 0; i < s.n; i++)
        s.b[i] *= 1e200;
    (void)solve_on_both(&s, (iccg_options){.precision = ICCG_PRECISION_MIXED}, 1, SPK_OK);
    for (int e = 0; e < s.row_ptr[s.n]; e++)
        s.val[e] = -s.val[e];
    (void)solve_on_both(&s, plain, 1, SPK_OK);
    for (int e = 0; e < s.row_ptr[s.n]; e++)
        s.val[e] *= s.val[e] > 0 ? 1.5 : 1;
    (void)solve_on_both(&s, plain, 1, SPK_NOT_POSITIVE_DEFINITE);

    double *x = filled(s.n, 1);
    s.b[41] = s.b[300] = NAN;
    CHECK_STATUS(solve(&s, x, &ON_GPU, NULL), SPK_NOT_FINITE);
    CU_ASSERT_PTR_NOT_NULL(strstr(spk_last_error(), "b is not finite: row 41 "));
    memset(s.b, 0, (size_t)s.n * sizeof *s.b);
    CHECK_OK(solve(&s, x, &ON_GPU, NULL));
    CU_ASSERT(x[0] == 0 && x[s.n - 1] == 0);
    CHECK_STATUS(
        solve(&s, x, &(iccg_options){.device = SPK_DEVICE_GPU, .format = ICCG_FORMAT_ELL}, NULL),
        SPK_UNSUPPORTED);
    free(x);
    spki_system_free(&s);
}

/* Cuts the system into two pieces, each with rows that sum to zero. */
static void set_afloat(spki_system *s, int cut)
{
    for (int i = 0; i < s->n; i++) {
        double sum = 0, *diagonal = NULL;
        for (int e = s->row_ptr[i]; e < s->row_ptr[i + 1]; e++) {
            diagonal = s->col[e] == i ? &s->val[e] : diagonal;
            s->val[e] = s->col[e] == i || (s->col[e] < cut) != (i < cut) ? 0 : s->val[e];
            sum += s->val[e];
        }
        REQUIRE(diagonal);
        *diagonal = -sum;
    }
}

TEST(gpu_iccg, singular_systems_match_the_cpu)
{
    spki_system s = make_system(spki_make_poisson, 10, 9, 8);
    const int cut = 270;
    set_afloat(&s, cut);
    double *vectors = filled(2 * s.n, 1);
    memset(vectors, 0, cut * sizeof *vectors);
    CU_ASSERT_EQUAL(solve_on_both(&s, (iccg_options){0}, 1, SPK_INCONSISTENT).null_dimension, 2);
    (void)solve_on_both(&s, (iccg_options){.null_constants = 1, .use_initial_guess = 1}, 1, SPK_OK);
    (void)solve_on_both(&s, (iccg_options){.null_space = vectors, .null_vectors = 2}, 1, SPK_OK);

    /* Flipping the sign of every other unknown leaves null vectors that are not constants. */
    for (int i = 0; i < s.n; i++) {
        for (int e = s.row_ptr[i]; e < s.row_ptr[i + 1]; e++)
            s.val[e] *= (i + s.col[e]) % 2 ? -1 : 1;
        vectors[i] *= i % 2 ? -1 : 1;
        vectors[s.n + i] *= i % 2 ? -1 : 1;
    }
    (void)solve_on_both(&s, (iccg_options){.null_space = vectors, .null_vectors = 2}, 1, SPK_OK);
    free(vectors);
    spki_system_free(&s);
}

static int stop_at_five(void *data, int rhs, int iteration, double residual)
{
    (void)data, (void)rhs, (void)residual;
    return iteration == 5;
}

TEST(gpu_iccg, history_and_monitor_see_every_iteration)
{
    enum { LENGTH = 20 };
    spki_system s = make_system(spki_make_jump, 9, 9, 9);
    double *x = filled(s.n, 0), history[2][LENGTH];
    for (int k = 0; k < 2; k++) {
        const iccg_options o = {.device = k ? SPK_DEVICE_GPU : SPK_DEVICE_CPU,
                                .ordering = ICCG_ORDER_RCM,
                                .factor = ICCG_FACTOR_SSOR,
                                .precision = ICCG_PRECISION_DOUBLE,
                                .history = history[k],
                                .history_length = LENGTH};
        CHECK_OK(solve(&s, x, &o, NULL));
    }
    CU_ASSERT(distance(history[1], history[0], LENGTH) < 1e-6);
    CU_ASSERT_EQUAL(
        solve_on_both(&s, (iccg_options){.monitor = stop_at_five}, 0, SPK_STOPPED).iterations, 5);
    free(x);
    spki_system_free(&s);
}

/* The columns end at different times, one is zero, and there are more than share a pass. */
static void check_many(spki_system s, iccg_solver *solver)
{
    enum { COUNT = 10 };
    const int ld = s.n + 3;
    double *b = filled(COUNT * ld, 0), *x = filled(COUNT * ld, -1);
    for (int k = ld; k < COUNT * ld; k++)
        b[k] = k / ld % 2 ? sin((double)k * k) : floor((double)k / ld);
    double *b_there = to_device(b, COUNT * ld), *x_there = to_device(x, COUNT * ld);
    CHECK_OK(iccg_run_many(solver, COUNT, b_there, ld, x_there, ld, NULL, NULL));
    from_device(b, b_there, COUNT * ld);
    from_device(x, x_there, COUNT * ld);
    for (int c = 0; c < COUNT; c++) {
        s.b = b + c * ld;
        CU_ASSERT(spki_system_residual(&s, x + c * ld) < 1.01e-8);
        CU_ASSERT(x[c * ld + s.n] == -1);
    }
    free(b);
    free(x);
}

TEST(gpu_iccg, a_handle_takes_many_columns_and_new_values)
{
    spki_system s = make_system(spki_make_jump, 14, 13, 12);
    spk_matrix *a = matrix_of(&s);
    for (int device = SPK_DEVICE_CPU; device <= SPK_DEVICE_GPU; device++) {
        const iccg_options o = {.device = (spk_device)device, .precision = ICCG_PRECISION_MIXED};
        iccg_solver *solver;
        REQUIRE_OK(iccg_create(a, &o, &solver));
        check_many(s, solver);
        for (int round = 0; round < 2; round++) {
            for (int e = 0; e < s.row_ptr[s.n]; e++)
                s.val[e] *= s.val[e] > 0 ? 1.01 : 1;
            CHECK_OK(spk_matrix_set_values(a, s.val));
            CHECK_OK(round == 0 ? iccg_keep_factor(solver) : iccg_refactor(solver));
            check_many(s, solver);
        }
        iccg_destroy(solver);
    }
    spk_matrix_destroy(a);
    spki_system_free(&s);
}

/* A race between overlapped launches would show here too. */
TEST(gpu_iccg, gives_the_same_bits_on_any_number_of_threads)
{
    spki_system s = make_system(spki_make_hex27, 24, 22, 20);
    double *x = filled(s.n, 0), *first = filled(s.n, 0);
    for (int threads = 1; threads <= 3; threads++) {
        const iccg_options o = {.device = SPK_DEVICE_GPU, .reproducible = 1, .threads = threads};
        CHECK_OK(solve(&s, threads == 1 ? first : x, &o, NULL));
        CU_ASSERT(threads == 1 || distance(x, first, s.n) == 0);
    }
    free(x);
    free(first);
    spki_system_free(&s);
}

TEST(gpu_iccg, a_single_unknown_and_b_as_x)
{
    double x = 6;
    CHECK_OK(iccg_solve(1, (int[]){0, 1}, (int[]){0}, (double[]){4}, &x, &x, &ON_GPU, NULL));
    CU_ASSERT_DOUBLE_EQUAL(x, 1.5, 1e-15);
}
