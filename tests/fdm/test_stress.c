/* The pieces of a time step on the caller's arrays, against plain loops in double. */
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "lib/core/memory.h"
#include "spkernels/variants.h"
#include "tests/fdm/pass_arrays.h"
#include "tests/harness.h"
#include "tests/sparse/matrices.h"

static const float DT = 0.125F;
static const double ROUNDING = 1e-5;

/* lower, upper, first, last, and the strides. */
static const spk_grid GRIDS[] = {
    {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {0, 0, 0}, .row_stride = 0},
    {{0, 0, 0}, {0, 6, 2}, {0, 0, 0}, {0, 6, 2}, .row_stride = 0},
    {{1, 1, 1}, {32, 3, 1}, {1, 1, 1}, {32, 3, 1}, .row_stride = 0},
    {{1, 1, 1}, {17, 1, 5}, {1, 1, 1}, {17, 1, 5}, .row_stride = 0},
    {{-1, -1, -1}, {39, 5, 4}, {1, 1, 1}, {37, 3, 2}, .row_stride = 0},
    {{5, -9, 100},
     {38, -5, 103},
     {6, -8, 100},
     {37, -5, 102},
     .row_stride = 37,
     .plane_stride = 222},
    {{0, 0, 0}, {22, 2, 2}, {20, 0, 1}, {22, 1, 2}, .row_stride = 50},
    {{0, 0, 0}, {65, 4, 4}, {0, 0, 0}, {65, 4, 4}, .row_stride = 0},
    {{0, 0, 0}, {64, 1, 1}, {0, 0, 0}, {64, 1, 1}, .row_stride = 0},
};

static void check_stress(pass_arrays *a, spk_shear_form form, int variant)
{
    const spk_stress_arrays arrays = stress_arrays_of(a);
    const spk_stress_options options = {.form = form, .variant = (spk_stress_variant)variant};
    test_case("%s, %d long, form %d, variant %d", getenv("SPK_ISA"), (int)a->span, form, variant);
    CHECK_OK(spk_stress_update(&a->grid, DT, &arrays, &a->damping, &options));
    plain_stress(a, DT, form);
    CHECK_AT_MOST(largest_difference(a), ROUNDING);
}

static void check_velocity(pass_arrays *a)
{
    const spk_velocity_arrays arrays = velocity_arrays_of(a);
    CHECK_OK(spk_velocity_update(&a->grid, DT, &arrays, &a->damping));
    plain_velocity(a, DT);
    CHECK_AT_MOST(largest_difference(a), ROUNDING);
}

static void check_variants(pass_arrays *a)
{
    for (int variant = SPK_STRESS_AUTO; variant <= SPK_STRESS_BLOCKED; variant++) {
        check_stress(a, SPK_SHEAR_HARMONIC, variant);
        check_stress(a, SPK_SHEAR_LOCAL, variant);
    }
}

static void check_other_pieces(pass_arrays *a)
{
    test_case("%s, %d long", getenv("SPK_ISA"), (int)a->span);
    for (int n = 0; n < 6; n++) {
        const spk_stagger stagger = n < 3 ? SPK_FORWARD : SPK_BACKWARD;
        CHECK_OK(spk_staggered_derivative(&a->grid, (spk_axis)(n % 3), stagger, 1.5F, a->array[n],
                                          a->array[TERMS + n]));
        plain_derivative(a, n % 3, stagger, 1.5, n, TERMS + n);
    }
    CHECK_OK(spk_sponge_apply(&a->grid, &a->damping, a->array[SPK_SYZ]));
    plain_sponge(a, SPK_SYZ);
    check_velocity(a);
}

TEST(stress, every_variant_and_piece_is_right_and_stays_within_its_arrays)
{
    test_setenv("SPK_PIN", "stress_rows=2,stress_ahead=48");
    for (int level = 0; use_isa(level); level++)
        for (int n = 0; n < 2 * SPKI_COUNT(GRIDS); n++) {
            pass_arrays a;
            pass_arrays_open(&a, GRIDS[n / 2], n % 2);
            check_variants(&a);
            check_other_pieces(&a);
            pass_arrays_close(&a);
        }
}

TEST(stress, threads_share_a_grid_whether_it_is_deep_or_flat)
{
    for (int flat = 0; flat < 2; flat++) {
        const int ny = flat ? 251 : 19, nz = flat ? 1 : 13;
        pass_arrays a;
        pass_arrays_open(
            &a, (spk_grid){{0, 0, 1}, {66, ny, nz}, {1, 1, 1}, {66, ny, nz}, .threads = 3}, true);
        spk_stress_info info;
        CHECK_OK(spk_stress_get_info(&a.grid, NULL, &info));
        CHECK(info.threads > 1 && info.threads <= 3);
        for (int variant = SPK_STRESS_AUTO; variant <= SPK_STRESS_BLOCKED; variant++)
            check_stress(&a, SPK_SHEAR_HARMONIC, variant);
        check_other_pieces(&a);
        pass_arrays_close(&a);
    }
}

TEST(stress, any_of_the_damping_arrays_may_be_absent)
{
    pass_arrays a;
    pass_arrays_open(&a, GRIDS[4], true);
    for (unsigned bits = 0; bits < 16; bits++) {
        omit_damping(&a, bits);
        check_stress(&a, SPK_SHEAR_HARMONIC, SPK_STRESS_AUTO);
        check_velocity(&a);
    }
    const spk_stress_arrays arrays = stress_arrays_of(&a);
    CHECK_OK(spk_stress_update(&a.grid, DT, &arrays, NULL, NULL));
    plain_stress(&a, DT, SPK_SHEAR_HARMONIC);
    CHECK_AT_MOST(largest_difference(&a), ROUNDING);
    pass_arrays_close(&a);
}

TEST(stress, the_sponge_is_cerjans)
{
    float g[9];
    REQUIRE_OK(spk_sponge_profile(9, 3, g));
    const double wanted[] = {exp(-0.04), exp(-0.01), 1, 1, 1};
    for (int i = 0; i < 5; i++)
        CHECK_AT_MOST(fabs(g[i] - wanted[i]) + fabs(g[8 - i] - wanted[i]), 2e-7);
    REQUIRE_OK(spk_sponge_profile(9, 0, g));
    CHECK(g[0] == 1 && g[8] == 1);
}

/* The derivatives that each update takes, in the order of its members: three along x, y and z, and
 * six staggered the other way. */
static const int TERMS_OF[2][9][2] = {{{SPK_SXX, 0},
                                       {SPK_SYY, 1},
                                       {SPK_SZZ, 2},
                                       {SPK_SXY, 1},
                                       {SPK_SXZ, 2},
                                       {SPK_SXY, 0},
                                       {SPK_SYZ, 2},
                                       {SPK_SXZ, 0},
                                       {SPK_SYZ, 1}},
                                      {{SPK_VX, 0},
                                       {SPK_VY, 1},
                                       {SPK_VZ, 2},
                                       {SPK_VY, 0},
                                       {SPK_VX, 1},
                                       {SPK_VZ, 0},
                                       {SPK_VX, 2},
                                       {SPK_VZ, 1},
                                       {SPK_VY, 2}}};

static void take_step(pass_arrays *a, const float spacing[3])
{
    for (int half = 0; half < 2; half++) {
        for (int n = 0; n < 9; n++) {
            const int field = TERMS_OF[half][n][0], axis = TERMS_OF[half][n][1];
            const spk_stagger stagger = (n < 3) == (half == 0) ? SPK_FORWARD : SPK_BACKWARD;
            CHECK_OK(spk_staggered_derivative(&a->grid, (spk_axis)axis, stagger, spacing[axis],
                                              a->array[field], a->array[TERMS + n]));
            plain_derivative(a, axis, stagger, spacing[axis], field, TERMS + n);
        }
        if (half == 0)
            check_velocity(a);
        else
            check_stress(a, SPK_SHEAR_HARMONIC, SPK_STRESS_AUTO);
    }
}

TEST(stress, the_pieces_make_the_propagators_time_step)
{
    enum { NX = 21, NY = 10, NZ = 9, WIDTH = 4, STEPS = 5 };
    const float h[] = {1, 1.25F, 1.5F};
    pass_arrays a;
    pass_arrays_open(&a, (spk_grid){{1, 1, 1}, {NX, NY, NZ}, {1, 1, 1}, {NX, NY, NZ}, .threads = 0},
                     true);
    omit_damping(&a, 1);
    for (int axis = 0; axis < 3; axis++) {
        CHECK_OK(spk_sponge_profile(a.grid.upper[axis], WIDTH, a.array[GX + axis]));
        for (int i = 0; i < a.grid.upper[axis]; i++)
            a.twin[GX + axis][i] = a.array[GX + axis][i];
    }
    const spk_wave_model model = {NX,
                                  NY,
                                  NZ,
                                  WIDTH,
                                  h[0],
                                  h[1],
                                  h[2],
                                  DT,
                                  a.array[DENSITY],
                                  a.array[LAMBDA],
                                  .mu = a.array[MU]};
    spk_wave *w;
    REQUIRE_OK(spk_wave_create(&model, &w));
    for (int f = 0; f < FIELDS; f++)
        CHECK_OK(spk_wave_set(w, (spk_wave_field)f, a.array[f]));
    CHECK_OK(spk_wave_step(w, STEPS));
    for (int step = 0; step < STEPS; step++)
        take_step(&a, h);
    for (int f = 0; f < FIELDS; f++)
        CHECK_OK(spk_wave_get(w, (spk_wave_field)f, a.array[f]));
    test_case("the propagator");
    CHECK_AT_MOST(largest_difference(&a), ROUNDING);
    spk_wave_destroy(w);
    pass_arrays_close(&a);
}

TEST(stress, fluids_and_masked_lanes_trap_nothing_and_the_callers_mode_is_kept)
{
    enum { TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW };
    pass_arrays a;
    pass_arrays_open(&a, GRIDS[3], true);
    (void)feclearexcept(FE_ALL_EXCEPT);
    (void)feenableexcept(TRAPS);
    const int traps = fegetexcept();
    check_variants(&a);
    check_other_pieces(&a);
    CHECK(fegetexcept() == traps);
    (void)fedisableexcept(TRAPS);
    pass_arrays_close(&a);
}

TEST(stress, subnormals_are_flushed_inside_a_call_alone)
{
    float field = 1e-40F;
    CHECK_OK(spk_sponge_apply(&GRIDS[0], &(spk_damping){0}, &field));
#ifdef __x86_64__
    CHECK(field == 0);
#endif
    volatile float least = FLT_MIN;
    CHECK(least / 2 > 0);
}

TEST(stress, a_named_variant_comes_before_a_pin_and_a_pin_before_the_default)
{
    spk_stress_info info;
    REQUIRE_OK(spk_stress_get_info(&GRIDS[4], NULL, &info));
    CHECK(info.threads == 1);
    test_setenv("SPK_PIN", "stress=split-k");
    REQUIRE_OK(spk_stress_get_info(&GRIDS[4], NULL, &info));
    CHECK(info.variant == SPK_STRESS_SPLIT_K);
    REQUIRE_OK(spk_stress_get_info(&GRIDS[4],
                                   &(spk_stress_options){.variant = SPK_STRESS_REORDERED}, &info));
    CHECK(strcmp(spk_variant_name("stress", (int)info.variant - 1), "reordered") == 0);
    CHECK(!spk_variant_name("stress", SPK_STRESS_BLOCKED));
}
