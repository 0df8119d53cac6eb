#include "tests/cuda/support.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/cuda/runtime.h"
#include "spkernels/cuda.h"

/* The linker's --wrap option sends these three here. */
int harness_main(int argc, char **argv) __asm__("__real_main");
int main_with_gpu(int argc, char **argv) __asm__("__wrap_main");
void *real_alloc(spk_status *status, int64_t count, size_t size) __asm__("__real_spki_cuda_alloc");
void *counted_alloc(spk_status *status, int64_t count,
                    size_t size) __asm__("__wrap_spki_cuda_alloc");
void real_free(void *block) __asm__("__real_spki_cuda_free");
void counted_free(void *block) __asm__("__wrap_spki_cuda_free");

static atomic_long allocations, failing_allocation, live_blocks;

int main_with_gpu(int argc, char **argv)
{
    if (spk_cuda_enable() == SPK_OK)
        return harness_main(argc, argv);
    printf("SKIPPED, every test that needs a GPU: %s\n", spk_last_error());
    return 0;
}

/* The runtime itself refuses the allocation that is to fail, as no device has a petabyte. */
void *counted_alloc(spk_status *status, int64_t count, size_t size)
{
    void *block = ++allocations == failing_allocation ? real_alloc(status, INT64_C(1) << 50, 1)
                                                      : real_alloc(status, count, size);
    live_blocks += block != NULL;
    return block;
}

void counted_free(void *block)
{
    live_blocks -= block != NULL;
    real_free(block);
}

spki_system make_system(system_maker *make, int nx, int ny, int nz)
{
    spki_system s;
    REQUIRE_OK(make(&(spki_grid){.nx = nx, .ny = ny, .nz = nz, .seed = 7}, &s));
    return s;
}

spk_matrix *matrix_of(const spki_system *s)
{
    spk_matrix *a;
    REQUIRE_OK(spk_matrix_from_crs(s->n, s->n, s->row_ptr, s->col, s->val, &a));
    return a;
}

double *filled(int count, double value)
{
    double *v = calloc((size_t)count + 1, sizeof *v);
    REQUIRE(v);
    for (int i = 0; i < count; i++)
        v[i] = value;
    return v;
}

double *to_device(const double *host, int count)
{
    spk_status status = SPK_OK;
    double *device = spki_cuda_alloc(&status, count, sizeof *device);
    spki_cuda_copy(&status, device, host, (size_t)count * sizeof *device);
    REQUIRE_OK(status);
    return device;
}

void from_device(double *host, double *device, int count)
{
    spk_status status = SPK_OK;
    spki_cuda_copy(&status, host, device, (size_t)count * sizeof *device);
    spki_cuda_free(device);
    CHECK_OK(status);
}

double distance(const double *x, const double *y, int count)
{
    double gap = 0, size = 0;
    for (int i = 0; i < count; i++) {
        gap = hypot(gap, x[i] - y[i]);
        size = hypot(size, y[i]);
    }
    return gap / size;
}

static spk_status multiply_and_solve(const spki_system *s, spk_matrix *a, iccg_solver **solver,
                                     double *x)
{
    const iccg_options options = {
        .device = SPK_DEVICE_GPU, .factor = ICCG_FACTOR_IC0, .precision = ICCG_PRECISION_MIXED};
    spk_status status = spk_spmv(a, 1, s->b, 0, x);
    if (status == SPK_OK && !*solver)
        status = iccg_create(a, &options, solver);
    if (status == SPK_OK)
        status = iccg_keep_factor(*solver);
    if (status == SPK_OK)
        status = iccg_precondition(*solver, s->b, x);
    return status == SPK_OK ? iccg_run(*solver, s->b, x, NULL, NULL) : status;
}

void fail_each_in_turn(long (*arm)(long nth), spk_status expected)
{
    spki_system s = make_system(spki_make_hex27, 3, 3, 2);
    double *x = filled(s.n, 0);
    const long blocks_before = live_blocks;
    long nth = 1;
    for (bool failed = true; failed; nth++) {
        spk_matrix *a = matrix_of(&s);
        iccg_solver *solver = NULL;
        CHECK_OK(spk_matrix_set_device(a, SPK_DEVICE_GPU));
        (void)arm(nth);
        const spk_status status = multiply_and_solve(&s, a, &solver, x);
        failed = arm(0) >= nth;
        CHECK_STATUS(status, failed ? expected : SPK_OK);
        CHECK_OK(multiply_and_solve(&s, a, &solver, x));
        CU_ASSERT(spki_system_residual(&s, x) < 1.01e-8);
        iccg_destroy(solver);
        spk_matrix_destroy(a);
        CU_ASSERT_EQUAL(live_blocks, blocks_before);
    }
    CU_ASSERT(nth > 10);
    fail_each_in_jacobi(arm, expected);
    fail_each_in_a_wave(arm, expected);
    CU_ASSERT_EQUAL(live_blocks, blocks_before);
    free(x);
    spki_system_free(&s);
}

long fail_on_device(long nth)
{
    failing_allocation = nth;
    return atomic_exchange(&allocations, 0);
}

static long fail_on_host(long nth)
{
    const long made = test_allocation_count();
    test_fail_allocation(nth);
    return made;
}

TEST(memory, running_out_on_the_device_is_a_status)
{
    fail_each_in_turn(fail_on_device, SPK_OUT_OF_MEMORY);
}

TEST(memory, running_out_on_the_host_is_a_status)
{
    fail_each_in_turn(fail_on_host, SPK_OUT_OF_MEMORY);
}
