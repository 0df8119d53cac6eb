/* Products among their caller's threads and floating-point traps, and short of memory. */
#include <fenv.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>

#include "lib/autotune/choices.h"
#include "spkernels/variants.h"
#include "tests/gemm/products.h"

enum { CALLERS = 3, TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW };

static const dense_product SMALL = {.m = 13, .n = 9, .k = 7, .alpha = 2, .beta = 1},
                           LARGE = {.m = 170, .n = 150, .k = 130, .alpha = 2, .beta = 1};

typedef struct {
    dense_product p;
    const spk_gemm *plan;
    int wrong;
} caller;

static void *call_repeatedly(void *data)
{
    caller *c = data;
    for (int i = 0; i < 6; i++) {
        reset_c(&c->p);
        const spk_status status = i % 2 ? run_plan(&c->p, c->plan) : multiply(&c->p);
        c->wrong += status != SPK_OK || !c_is_right(&c->p);
    }
    return NULL;
}

/* The callers share A, B and a plan. */
static void check_callers(dense_product p, const char *choices, void start(caller[CALLERS]))
{
    pose(&p);
    spk_gemm *plan = plan_with(&p, choices);
    caller callers[CALLERS];
    for (int i = 0; i < CALLERS; i++) {
        callers[i] = (caller){.p = p, .plan = plan};
        callers[i].p.c.at = TEST_ARRAY(double, p.m *p.n);
    }
    start(callers);
    for (int i = 0; i < CALLERS; i++)
        CHECK(callers[i].wrong == 0);
    spk_gemm_destroy(plan);
}

static void check_each_plan(void start(caller[CALLERS]))
{
    check_callers(SMALL, "", start);
    check_callers(LARGE, "threads=4,gemm_driver=pack-both", start);
    check_callers(transposed(LARGE, 1), "threads=3,gemm_split=k", start);
}

static void in_a_parallel_region(caller callers[CALLERS])
{
    const int levels = omp_get_max_active_levels();
    for (int nested = 1; nested <= 2; nested++) {
        omp_set_max_active_levels(nested);
#pragma omp parallel for num_threads(CALLERS)
        for (int i = 0; i < CALLERS; i++)
            call_repeatedly(&callers[i]);
    }
    omp_set_max_active_levels(levels);
}

static void on_threads_of_their_own(caller callers[CALLERS])
{
    pthread_t threads[CALLERS];
    for (int i = 0; i < CALLERS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, call_repeatedly, &callers[i]) == 0);
    for (int i = 0; i < CALLERS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

TEST(gemm_callers, calls_inside_a_parallel_region_are_right)
{
    check_each_plan(in_a_parallel_region);
}

TEST(gemm_callers, several_threads_may_call_at_once)
{
    check_each_plan(on_threads_of_their_own);
}

TEST(gemm_callers, no_valid_input_sets_off_a_trap)
{
    for (int level = 0; use_isa(level); level++) {
        for (int i = 0; i < 24; i++) {
            dense_product p = transposed(i / 8 == 2 ? LARGE : SMALL, i);
            p.single = i / 4 % 2;
            p.k = SMALL.k;
            p.beta = i / 8 % 2;
            p.padding = 3;
            pose(&p);
            spk_gemm *plan = plan_with(&p, "");
            const char *driver;
            for (int d = 0; (driver = spk_variant_name("gemm_driver", d)); d++) {
                CHECK_OK(spk_gemm_choose(plan, "gemm_driver", driver));
                (void)feclearexcept(FE_ALL_EXCEPT);
                (void)feenableexcept(TRAPS);
                const int traps = fegetexcept();
                CHECK_OK(run_plan(&p, plan));
                CHECK_OK(multiply(&p));
                CHECK(fegetexcept() == traps);
                (void)fedisableexcept(TRAPS);
            }
            spk_gemm_destroy(plan);
        }
    }
}

/* Zeros in a vector's idle lanes would, when they met an infinity. */
TEST(gemm_callers, an_infinite_operand_raises_no_exception)
{
    enum { M = 13, N = 9, K = 35 };
    double *a = filled(M * K, INFINITY), *b = filled(K * N, INFINITY), *c = filled(M * N, 0);
    for (int level = 0; use_isa(level); level++) {
        for (int i = 0; i < 4 * M; i++) {
            const int m = 1 + i / 4;
            dense_product p = transposed((dense_product){.m = m, .n = N, .k = K, .alpha = 2}, i);
            pose(&p);
            spk_gemm *plan = plan_with(&p, "");
            const char *variant = NULL;
            for (int v = 0; v == 0 || variant; variant = spk_variant_name("gemm", v++)) {
                test_case("%s %c%c %s", getenv("SPK_ISA"), p.transa, p.transb,
                          variant ? variant : "auto");
                CHECK_OK(spk_gemm_choose(plan, "gemm", variant));
                (void)feclearexcept(FE_ALL_EXCEPT);
                CHECK_OK(spk_dgemm_run(plan, a, b, c));
                CHECK(!fetestexcept(TRAPS));
                CHECK(c[m * N - 1] == INFINITY);
            }
            spk_gemm_destroy(plan);
        }
    }
}

TEST(gemm_callers, small_calls_allocate_nothing)
{
    EACH_PRECISION (single) {
        for (int i = 0; i < 4 * 48; i++) {
            const int size = 1 + i / 4;
            dense_product p =
                transposed((dense_product){single, .m = size, .n = size, .k = size, .alpha = 1}, i);
            pose(&p);
            spk_gemm *plan = plan_with(&p, "");
            test_fail_allocation(0);
            check_product(&p, plan);
            check_product(&p, NULL);
            p.count = 1;
            check_product(&p, NULL);
            test_case("%c%c, size %d", p.transa, p.transb, size);
            CHECK(test_allocation_count() == 0);
            spk_gemm_destroy(plan);
        }
    }
}

TEST(gemm_callers, scaling_c_reads_no_records)
{
    dense_product p = {.m = 5, .n = 29, .k = 3, .alpha = 0, .beta = 2};
    pose(&p);
    test_setenv("SPK_TUNE_PATH", "no-such-folder");
    test_fail_allocation(0);
    check_product(&p, NULL);
    CHECK(test_allocation_count() == 0);
}

typedef struct {
    const dense_product *p;
    const spk_gemm *plan;
    spk_status status;
} attempt;

static void *run_attempt(void *data)
{
    attempt *a = data;
    a->status = run_plan(a->p, a->plan);
    return NULL;
}

/* Each attempt has a new thread, which has kept no workspace from an earlier call. */
static long fail_each_allocation(const dense_product *p, const char *choices)
{
    spk_gemm *plan = plan_with(p, choices);
    long nth = 0;
    do {
        attempt a = {.p = p, .plan = plan};
        pthread_t thread;
        reset_c(p);
        test_fail_allocation(++nth);
        test_case("%c%c, %s, allocation %ld", p->transa, p->transb, choices, nth);
        REQUIRE(pthread_create(&thread, NULL, run_attempt, &a) == 0);
        CHECK(pthread_join(thread, NULL) == 0 && a.status == SPK_OK && c_is_right(p));
    } while (test_allocation_count() >= nth);
    test_fail_allocation(0);
    spk_gemm_destroy(plan);
    return nth - 1;
}

TEST(gemm_callers, the_answer_is_right_without_workspace)
{
    for (int i = 0; i < 4; i++) {
        dense_product p = transposed(LARGE, i);
        p.single = i == 1 || i == 2;
        pose(&p);
        long failures = fail_each_allocation(&p, "threads=1,gemm_driver=pack-both");
        const char *split;
        for (int s = 0; (split = spk_variant_name("gemm_split", s)); s++) {
            char choices[SPKI_CHOICES_ROOM];
            (void)snprintf(choices, sizeof choices, "threads=2,gemm_split=%s,gemm_driver=%s", split,
                           spk_variant_name("gemm_driver", (s + i) % 3));
            failures += fail_each_allocation(&p, choices);
        }
        CHECK(failures > 0);
    }
}

TEST(gemm_callers, a_plan_that_cannot_be_allocated_is_null)
{
    dense_product p = SMALL;
    pose(&p);
    spk_gemm *plan = (spk_gemm *)&p;
    test_fail_allocation(1);
    CHECK_STATUS(make_plan(&p, &plan), SPK_OUT_OF_MEMORY);
    CHECK(plan == NULL);
}

TEST(gemm_callers, every_thread_rounds_as_the_caller_does)
{
    enum { SIDE = 300 };
    double *x = filled(SIDE, 1 + 0x1p-52), *c = filled(2 * SIDE * SIDE, 0);
    CHECK(fesetround(FE_UPWARD) == 0);
    CHECK_OK(spk_dgemm('N', 'T', SIDE, SIDE, 1, 1, x, SIDE, x, SIDE, 0, c, SIDE));
    CHECK_OK(spk_dgemm_batch('N', 'N', 1, 1, 1, 1, x, 1, 0, x, 1, 0, 0, c + SIDE * SIDE, 1, 1,
                             SIDE * SIDE));
    CHECK(fesetround(FE_TONEAREST) == 0);
    int rounded_up = 0;
    for (int i = 0; i < 2 * SIDE * SIDE; i++)
        rounded_up += c[i] == 1 + 0x3p-52;
    CHECK(rounded_up == 2 * SIDE * SIDE);
}
