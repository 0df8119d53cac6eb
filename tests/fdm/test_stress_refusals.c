/* Each bad call is refused by name, and writes nothing. */
#include <limits.h>
#include <math.h>

#include "lib/core/memory.h"
#include "tests/fdm/pass_arrays.h"
#include "tests/harness.h"

static const spk_grid GRID = {{0, 0, 0}, {9, 4, 3}, {1, 1, 1}, {8, 3, 2}, .threads = 0};

#define REFUSED(call, words) (CHECK_STATUS(call, SPK_INVALID_ARGUMENT), CHECK_MESSAGE(words))

static void close_unchanged(pass_arrays *a)
{
    CHECK_AT_MOST(largest_difference(a), 0);
    pass_arrays_close(a);
}

TEST(stress_refusals, bad_grids)
{
    static const struct {
        spk_grid grid;
        const char *words;
    } cases[] = {
        {{.lower = {0, 1, 0}}, "along y, upper (0) is below lower (1)"},
        {{.upper = {9, 4, 3}, .first = {0, 0, 3}, .last = {0, 0, 1}}, "z, last (1) is below first"},
        {{.upper = {9, 4, 3}, .last = {10, 4, 3}}, "x, the range 0 to 10 leaves"},
        {{.upper = {9, 4, 3}, .first = {0, INT_MIN, 0}}, "y, the range -2147483648 to 0 leaves"},
        {{.upper = {9, 4, 3}, .row_stride = 9}, "row_stride is 9"},
        {{.upper = {9, 4, 3}, .plane_stride = -50}, "plane_stride is -50"},
        {{.threads = -1}, "threads"},
    };
    pass_arrays a;
    pass_arrays_open(&a, GRID, true);
    const spk_stress_arrays s = stress_arrays_of(&a);
    const spk_velocity_arrays v = velocity_arrays_of(&a);
    for (int n = 0; n < SPKI_COUNT(cases); n++) {
        REFUSED(spk_stress_update(&cases[n].grid, 1, &s, NULL, NULL), cases[n].words);
        REFUSED(spk_velocity_update(&cases[n].grid, 1, &v, NULL), cases[n].words);
    }
    const spk_grid vast = {.lower = {INT_MIN, INT_MIN, INT_MIN}, .upper = {INT_MAX, INT_MAX, 0}};
    CHECK_STATUS(spk_stress_update(&vast, 1, &s, NULL, NULL), SPK_TOO_LARGE);
    CHECK_STATUS(spk_stress_update(&(spk_grid){.row_stride = INT64_MAX}, 1, &s, NULL, NULL),
                 SPK_TOO_LARGE);
    a.grid.last[0] = a.grid.first[0] - 1;
    CHECK_OK(spk_stress_update(&a.grid, 1, &s, NULL, NULL));
    close_unchanged(&a);
}

TEST(stress_refusals, bad_arguments)
{
    pass_arrays a;
    pass_arrays_open(&a, GRID, true);
    spk_stress_arrays s = stress_arrays_of(&a);
    spk_velocity_arrays v = velocity_arrays_of(&a);
    REFUSED(spk_stress_update(NULL, 1, &s, NULL, NULL), "grid is NULL");
    REFUSED(spk_stress_update(&GRID, 1, NULL, NULL, NULL), "arrays is NULL");
    REFUSED(spk_velocity_update(&GRID, 1, NULL, NULL), "arrays is NULL");
    REFUSED(spk_stress_get_info(&GRID, NULL, NULL), "info is NULL");
    CHECK_STATUS(spk_stress_update(&GRID, NAN, &s, NULL, NULL), SPK_NOT_FINITE);
    REFUSED(spk_stress_update(&GRID, 1, &s, NULL, &(spk_stress_options){.form = 2}), "form is 2");
    REFUSED(spk_stress_update(&GRID, 1, &s, NULL, &(spk_stress_options){.variant = 10}),
            "variant is 10");
    REFUSED(spk_staggered_derivative(&GRID, 3, SPK_FORWARD, 1, v.vx, v.vy), "axis is 3");
    REFUSED(spk_staggered_derivative(&GRID, SPK_ALONG_X, 2, 1, v.vx, v.vy), "stagger is 2");
    REFUSED(spk_staggered_derivative(&GRID, SPK_ALONG_X, SPK_FORWARD, 0, v.vx, v.vy), "spacing");
    REFUSED(spk_sponge_apply(&GRID, NULL, v.vx), "damping is NULL");
    REFUSED(spk_sponge_apply(&GRID, &a.damping, NULL), "field is NULL");
    REFUSED(spk_sponge_profile(4, -1, v.vx), "width -1");
    REFUSED(spk_sponge_profile(4, 1, NULL), "profile is NULL");
    test_setenv("SPK_PIN", "stress=fastest");
    REFUSED(spk_stress_update(&GRID, 1, &s, NULL, NULL), "no stress \"fastest\"");
    s.dzvx = v.dxsxz = NULL;
    REFUSED(spk_stress_update(&GRID, 1, &s, NULL, NULL), "dzvx is NULL");
    REFUSED(spk_velocity_update(&GRID, 1, &v, NULL), "dxsxz is NULL");
    close_unchanged(&a);
}

TEST(stress_refusals, a_written_array_may_overlap_no_other)
{
    pass_arrays a;
    pass_arrays_open(&a, GRID, true);
    spk_stress_arrays s = stress_arrays_of(&a);
    REFUSED(spk_stress_update(&GRID, 1, &s, &(spk_damping){.gy = s.szz + 7}, NULL),
            "szz is written but overlaps gy");
    REFUSED(spk_sponge_apply(&GRID, &(spk_damping){.q = s.sxx}, s.sxx), "overlaps q");
    s.mu = s.syz + a.span - 1;
    REFUSED(spk_stress_update(&GRID, 1, &s, NULL, NULL), "syz is written but overlaps mu");
    s.sxy = s.syy;
    REFUSED(spk_stress_update(&GRID, 1, &s, NULL, NULL), "syy is written but overlaps sxy");
    close_unchanged(&a);
}

TEST(stress_refusals, interleaved_arrays_are_refused_only_if_they_share_an_element)
{
    enum { ROW = 7, PLANE = 45, SPAN = 2 * PLANE + 2 * ROW + 3 };
    const spk_grid grid = {.upper = {2, 2, 2}, .row_stride = ROW, .plane_stride = PLANE};
    float *x = TEST_ARRAY(float, 3 * SPAN) + SPAN;
    bool *used = TEST_ARRAY(bool, 3 * SPAN) + SPAN;
    int at[27];
    for (int n = 0; n < 27; n++) {
        at[n] = n % 3 + n / 3 % 3 * ROW + n / 9 * PLANE;
        used[at[n]] = true;
    }
    for (int gap = -SPAN; gap <= SPAN; gap++) {
        bool shared = false;
        for (int n = 0; n < 27; n++)
            shared |= used[at[n] + gap];
        test_case("%d apart", gap);
        CHECK(spk_staggered_derivative(&grid, SPK_ALONG_Y, SPK_FORWARD, 1, x, x + gap) ==
              (shared ? SPK_INVALID_ARGUMENT : SPK_OK));
    }
}
