/* When a solve asks for a stronger plan, on made-up histories of convergence. */
#include "lib/iccg/cg.h"
#include "tests/harness.h"

enum { PATIENCE = 960, FAST_START = 16, NEVER = 0 };

/* rho must fall by 16 decades. It falls by `early` of them at the start, and by the rest over
 * `later` iterations. Returns the iteration at which the solve asks. */
static int asks_at(double early, int later)
{
    const iccg_options options = {0};
    const spki_cg_rules rules = {.options = &options, .limit = 1000000, .patience = PATIENCE};
    spki_cg cg = {.target = 1e-8};
    static spki_lanczos_row rows[SPKI_SPECTRUM_STEPS];
    cg.spectrum.row = rows;
    spki_cg_resume(&rules, &cg, &(spki_residual){.norm = 1, .scaled = 1}, 1);
    for (int i = 1; i <= FAST_START + later; i++) {
        const double decades = i <= FAST_START ? early * i / FAST_START
                                               : early + (16 - early) * (i - FAST_START) / later;
        const spki_step step = {.alpha = 1, .rho = pow(10, -decades), .norm = -1};
        CHECK(spki_cg_take_step(&rules, &cg, &step));
        if (cg.alarm == SPKI_TOO_SLOW)
            return i;
    }
    return NEVER;
}

TEST(ladder, a_slow_solve_moves_after_a_third_of_its_patience)
{
    CHECK(asks_at(0, 3 * PATIENCE) == PATIENCE / 3);
}

TEST(ladder, a_fast_start_does_not_hide_a_slow_solve)
{
    CHECK(asks_at(10, 3 * PATIENCE) == PATIENCE);
}

TEST(ladder, a_solve_that_is_near_its_end_stays)
{
    CHECK(asks_at(0, PATIENCE) == NEVER);
    CHECK(asks_at(10, 3 * PATIENCE / 2) == NEVER);
}
