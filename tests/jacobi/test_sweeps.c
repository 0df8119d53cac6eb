#include <fenv.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/core/machine.h"
#include "lib/core/memory.h"
#include "spkernels.h"
#include "tests/fdm/processors.h"
#include "tests/harness.h"
#include "tuner/himeno.h"
#include "tuner/random.h"

static float *copy_of_p(const spki_himeno *h)
{
    return memcpy(TEST_ARRAY(float, h->points), h->p, (size_t)h->points * sizeof(float));
}

static bool same_bits(const void *x, const void *y, int64_t floats)
{
    return memcmp(x, y, (size_t)floats * sizeof(float)) == 0;
}

static bool is_interior(const spk_jacobi_stencil *s, int n)
{
    const int k = n % s->nk, j = n / s->nk % s->nj, i = n / s->nk / s->nj;
    return i > 0 && j > 0 && k > 0 && i < s->ni - 1 && j < s->nj - 1 && k < s->nk - 1;
}

/* The plain reference, in double. */
static double sweep_plainly(const spk_jacobi_stencil *s, float *field)
{
    const int y = s->nk, x = s->nj * y, points = s->ni * x;
    double *old = TEST_ARRAY(double, points), gosa = 0;
    for (int n = 0; n < points; n++)
        old[n] = field[n];
    for (int n = 0; n < points; n++) {
        if (!is_interior(s, n))
            continue;
        const double *p = old + n;
        const double sum = s->a[0][n] * p[x] + s->a[1][n] * p[y] + s->a[2][n] * p[1] +
                           s->c[0][n] * p[-x] + s->c[1][n] * p[-y] + s->c[2][n] * p[-1] +
                           s->source[n] +
                           s->b[0][n] * (p[x + y] - p[x - y] - p[y - x] + p[-x - y]) +
                           s->b[1][n] * (p[y + 1] - p[1 - y] - p[y - 1] + p[-y - 1]) +
                           s->b[2][n] * (p[x + 1] - p[1 - x] - p[x - 1] + p[-x - 1]);
        const double ss = (sum * s->a[3][n] - *p) * s->bnd[n];
        gosa += ss * ss;
        field[n] = (float)(*p + s->omega * ss);
    }
    return gosa;
}

/* Pins a variant, and then `more`. False past the last. */
static bool pin(int variant, const char *more)
{
    const char *name = spk_variant_name("jacobi", variant);
    char text[128];
    (void)snprintf(text, sizeof text, "jacobi=%s,%s", name ? name : "", more);
    test_setenv("SPK_PIN", name ? text : "");
    return name != NULL;
}

static const char SMALL_TILES[] = "jacobi_rows=3,jacobi_levels=3,threads=2";

/* Moves the arrays up against guard pages, at their starts or their ends. Returns p. */
static float *guard(const spki_himeno *h, char *mapping, size_t slot, bool at_end,
                    spk_jacobi_stencil *s)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), bytes = (size_t)h->points * sizeof(float);
    float *arrays[SPKI_COEFFICIENTS + 1];
    for (int name = 0; name <= SPKI_COEFFICIENTS; name++) {
        char *room = mapping + (size_t)name * slot + page;
        REQUIRE(mprotect(room, slot - 2 * page, PROT_READ | PROT_WRITE) == 0);
        arrays[name] = memcpy(at_end ? room + slot - 2 * page - bytes : room,
                              name < SPKI_COEFFICIENTS ? h->coefficient[name] : h->p, bytes);
    }
    *s = spki_stencil_on((const int[]){h->stencil.ni, h->stencil.nj, h->stencil.nk}, arrays);
    for (int n = 0; n < h->points; n++)
        for (int name = 0; name < SPKI_COEFFICIENTS && !is_interior(s, n); name++)
            arrays[name][n] = NAN;
    return arrays[SPKI_COEFFICIENTS];
}

static void check_variants(const spki_himeno *h, int sweeps, bool at_end)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), bytes = (size_t)h->points * sizeof(float);
    const size_t slot = (bytes / page + 3) * page, size = (SPKI_COEFFICIENTS + 1) * slot;
    char *mapping = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(mapping != MAP_FAILED);
    spk_jacobi_stencil s;
    float *p = guard(h, mapping, slot, at_end, &s), *expected = copy_of_p(h);
    double expected_gosa = 0, gosa = -1;
    for (int sweep = 0; sweep < sweeps; sweep++)
        expected_gosa = sweep_plainly(&h->stencil, expected);
    for (spki_isa isa = spki_isa_baseline; isa < spki_isa_count; isa++) {
        test_setenv("SPK_ISA", spki_isa_name(isa));
        for (int v = 0; pin(v, at_end ? SMALL_TILES : "threads=2"); v++) {
            test_case("%d x %d x %d, %d sweeps, %s, %s", s.ni, s.nj, s.nk, sweeps,
                      spki_isa_name(isa), getenv("SPK_PIN"));
            memcpy(p, h->p, bytes);
            CHECK_OK(spk_jacobi_sweep(&s, p, sweeps, &gosa));
            int wrong = 0;
            for (int n = 0; n < h->points; n++)
                wrong += p[n] != expected[n] &&
                         !(fabsf(p[n] - expected[n]) < 2e-6F && is_interior(&s, n));
            CHECK_AT_MOST(wrong, 0);
            CHECK_AT_MOST(fabs(gosa - expected_gosa),
                          1e-5 * expected_gosa + 1e-7 * sqrt(expected_gosa));
        }
    }
    CHECK(munmap(mapping, size) == 0);
}

TEST(jacobi, every_variant_matches_the_reference_between_guard_pages)
{
    static const int shapes[][3] = {{1, 1, 1},   {2, 5, 7},   {5, 5, 2},  {3, 3, 3},
                                    {9, 11, 37}, {8, 14, 32}, {3, 41, 5}, {6, 50, 19},
                                    {30, 3, 17}, {4, 4, 4133}};
    static const int sweeps[] = {0, 1, 2, 7, 12};
    for (int i = 0; i < SPKI_COUNT(shapes); i++) {
        spki_himeno h;
        REQUIRE_OK(spki_make_himeno(shapes[i], 1 + (uint64_t)i, &h));
        for (int n = 0; n < SPKI_COUNT(sweeps); n++)
            check_variants(&h, sweeps[n], (i + n) % 3 != 0);
        spki_himeno_free(&h);
    }
}

TEST(jacobi, the_benchmark_gives_its_reference_values)
{
    static const char *const names[] = {"XS", "S", "M"};
    static const double values[] = {6.229796e-3, 3.296794e-3, 1.693459e-3};
    for (int i = 0; i < SPKI_COUNT(names); i++) {
        int sides[3];
        spki_himeno h;
        double gosa = 0;
        REQUIRE(spki_himeno_size(names[i], sides));
        REQUIRE_OK(spki_make_himeno(sides, 0, &h));
        CHECK_OK(spk_jacobi_sweep(&h.stencil, h.p, 3, &gosa));
        CHECK_AT_MOST(fabs(gosa / values[i] - 1), 0.005);
        spki_himeno_free(&h);
    }
}

TEST(jacobi, threads_tiles_and_alignment_change_no_bit)
{
    spki_himeno h;
    REQUIRE_OK(spki_make_himeno((const int[]){21, 23, 45}, 1, &h));
    float *alone = TEST_ARRAY(float, h.points), *shared = TEST_ARRAY(float, h.points + 1) + 1;
    for (int v = 0; pin(v, "threads=1"); v++) {
        double gosa[2] = {0, 1};
        CHECK_OK(spk_jacobi_sweep(&h.stencil, memcpy(alone, h.p, (size_t)h.points * sizeof(float)),
                                  9, &gosa[0]));
        (void)pin(v, SMALL_TILES);
        CHECK_OK(spk_jacobi_sweep(&h.stencil, memcpy(shared, h.p, (size_t)h.points * sizeof(float)),
                                  9, &gosa[1]));
        CHECK(gosa[0] == gosa[1] && same_bits(alone, shared, h.points));
    }
    spki_himeno_free(&h);
}

/* Narrow tiles let the second array's planes overlap. Odd depths must not. */
static void check_narrow_tiles(void)
{
    spki_random random = {3};
    for (int n = 0; n < 60; n++) {
        const int sides[] = {12 + spki_random_below(&random, 9), 9 + spki_random_below(&random, 34),
                             3 + spki_random_below(&random, 30)};
        const int sweeps = 1 + spki_random_below(&random, 14);
        spki_himeno h;
        REQUIRE_OK(spki_make_himeno(sides, 1, &h));
        float *plain = copy_of_p(&h), *tiled = copy_of_p(&h);
        test_setenv("SPK_PIN", "jacobi=vector");
        CHECK_OK(spk_jacobi_sweep(&h.stencil, plain, sweeps, NULL));
        char pins[99];
        (void)snprintf(pins, sizeof pins, "jacobi=%s,jacobi_rows=%d,jacobi_levels=%d,threads=%d",
                       n % 2 ? "skewed" : "windowed", 1 + n % 4, 2 + n % 7, 1 + n % 5);
        test_case("%d x %d x %d, %d sweeps, %s", sides[0], sides[1], sides[2], sweeps, pins);
        test_setenv("SPK_PIN", pins);
        h.stencil.threads = 5;
        CHECK_OK(spk_jacobi_sweep(&h.stencil, tiled, sweeps, NULL));
        CHECK(same_bits(plain, tiled, h.points));
        spki_himeno_free(&h);
    }
}

TEST(jacobi, narrow_tiles_on_several_threads_change_no_bit)
{
    with_processors(5, check_narrow_tiles);
}

/* With a3 = 0 and bnd = 1, ss is exactly -p. A sum in float would lose the small terms. */
TEST(jacobi, gosa_keeps_small_terms_beside_a_large_one)
{
    spki_himeno h;
    REQUIRE_OK(spki_make_himeno((const int[]){12, 12, 102}, 0, &h));
    for (int n = 0; n < h.points; n++) {
        h.coefficient[SPKI_A3][n] = 0;
        h.p[n] = n == 13 * 102 + 1 ? 0x1p20F : 1;
    }
    for (int v = 0; pin(v, SMALL_TILES); v++) {
        double gosa = 0;
        CHECK_OK(spk_jacobi_sweep(&h.stencil, copy_of_p(&h), 1, &gosa));
        CHECK(gosa == 0x1p40 + 9999);
    }
    spki_himeno_free(&h);
}

TEST(jacobi, a_result_that_is_not_finite_is_a_status_and_no_trap)
{
    spki_himeno h;
    REQUIRE_OK(spki_make_himeno((const int[]){6, 7, 40}, 0, &h));
    float *source = &h.coefficient[SPKI_SOURCE][(2 * 7 + 3) * 40 + 20];
    h.stencil.omega = 100; /* so that FLT_MAX overflows the new p, but not ss */
    const float poisons[] = {NAN, INFINITY, FLT_MAX};
    (void)feclearexcept(FE_ALL_EXCEPT);
    (void)feenableexcept(FE_INVALID | FE_OVERFLOW);
    for (int v = 0; pin(v, SMALL_TILES); v++)
        for (int i = 0; i < SPKI_COUNT(poisons); i++) {
            *source = poisons[i];
            CHECK_STATUS(spk_jacobi_sweep(&h.stencil, copy_of_p(&h), 1, NULL), SPK_NOT_FINITE);
            CHECK_MESSAGE("i = 2, j = 3");
            CHECK_STATUS(spk_jacobi_sweep(&h.stencil, copy_of_p(&h), 4, NULL), SPK_NOT_FINITE);
        }
    CHECK(!fetestexcept(FE_INVALID | FE_OVERFLOW));
    (void)fedisableexcept(FE_INVALID | FE_OVERFLOW);
    spki_himeno_free(&h);
}

static void check_refusal(const spk_jacobi_stencil *s, float *p, int sweeps, spk_status status,
                          const char *words)
{
    double gosa = -1;
    CHECK_STATUS(spk_jacobi_sweep(s, p, sweeps, &gosa), status);
    CHECK_MESSAGE(words);
    CHECK(gosa == -1);
}

TEST(jacobi, failures_name_their_cause_and_leave_p_alone)
{
    spki_himeno h;
    REQUIRE_OK(spki_make_himeno((const int[]){6, 7, 20}, 1, &h));
    float *p = copy_of_p(&h);
    spk_jacobi_stencil bad[] = {h.stencil, h.stencil, h.stencil, h.stencil, h.stencil, h.stencil};
    const char *const words[] = {"limits",   "positive", "b[1] is NULL",
                                 "overlaps", "omega",    "threads"};
    bad[0].ni = INT_MAX;
    bad[1].nj = 0;
    bad[2].b[1] = NULL;
    bad[3].source = p + h.points - 1;
    bad[4].omega = NAN;
    bad[5].threads = -1;
    for (int i = 0; i < SPKI_COUNT(bad); i++)
        check_refusal(&bad[i], p, 2, i ? SPK_INVALID_ARGUMENT : SPK_TOO_LARGE, words[i]);
    check_refusal(NULL, p, 2, SPK_INVALID_ARGUMENT, "stencil is NULL");
    check_refusal(&h.stencil, NULL, 2, SPK_INVALID_ARGUMENT, "p is NULL");
    check_refusal(&h.stencil, p, -1, SPK_INVALID_ARGUMENT, "sweeps");
    test_setenv("SPK_PIN", "jacobi=fastest");
    check_refusal(&h.stencil, p, 2, SPK_INVALID_ARGUMENT, "no jacobi");
    test_setenv("SPK_PIN", "jacobi_levels=0");
    check_refusal(&h.stencil, p, 2, SPK_INVALID_ARGUMENT, "from 1 to");
    for (int v = 0; pin(v, SMALL_TILES); v++) {
        test_fail_allocation(0);
        CHECK_OK(spk_jacobi_sweep(&h.stencil, copy_of_p(&h), 2, NULL));
        for (long nth = test_allocation_count(); nth > 0; nth--) {
            test_fail_allocation(nth);
            check_refusal(&h.stencil, p, 2, SPK_OUT_OF_MEMORY, "out of memory");
        }
    }
    CHECK(same_bits(p, h.p, h.points));
    spki_himeno_free(&h);
}
