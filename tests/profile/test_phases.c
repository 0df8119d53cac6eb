
#include "lib/core/clock.h"
#include "lib/core/team.h"
#include "spkernels.h"
#include "tests/harness.h"
#include "tests/profile/profiles.h"

static const int ROW_PTR[] = {0, 2, 5, 7}, COL[] = {0, 1, 0, 1, 2, 1, 2};
static const double VAL[] = {2, -1, -1, 2, -1, -1, 2}, B[] = {1, 0, 1};

/* Leaves its region open, which the end of the library's phase has to mend. */
static int careless_monitor(void *data, int rhs, int iteration, double residual)
{
    (void)data, (void)rhs, (void)iteration, (void)residual;
    return spk_profile_begin("monitor") != SPK_OK;
}

TEST(profile_phases, a_solve_shows_its_set_up_and_iterations)
{
    static const char *const paths[] = {"mine/spk_matrix_create",   "mine/iccg_setup/iccg_survey",
                                        "iccg_setup/iccg_ordering", "iccg_setup/iccg_factor",
                                        "iccg_setup/iccg_pack",     "mine/iccg_run",
                                        "iccg_iterations"};
    double x[3];
    const iccg_options options = {.monitor = careless_monitor};
    REQUIRE_OK(spk_profile_start(NULL));
    CHECK_OK(spk_profile_begin("mine"));
    CHECK_OK(iccg_solve(3, ROW_PTR, COL, VAL, B, x, &options, NULL));
    CHECK_OK(spk_profile_end("mine"));
    spk_profile_stop();
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        CHECK(figure(paths[i], "calls") >= 1);
}

TEST(profile_phases, products_appear_unless_they_are_small_and_dense)
{
    enum { N = 200 };
    double *a = TEST_ARRAY(double, N *N), *c = TEST_ARRAY(double, N *N), value;
    spk_matrix *sparse = NULL;
    REQUIRE_OK(spk_matrix_from_crs(3, 3, ROW_PTR, COL, VAL, &sparse));
    REQUIRE_OK(spk_profile_start(NULL));
    for (int call = 0; call < 2; call++) {
        CHECK_OK(spk_spmv(sparse, 1, B, 0, c));
        CHECK_OK(spk_dgemm('N', 'N', 4, 4, 4, 1, a, N, a, N, 0, c, N));
    }
    CHECK(figure("spk_spmv", "calls") == 2 && figure("spk_spmv/spk_spmv_pack", "calls") == 1);
    CHECK_STATUS(spk_profile_get("spk_gemm", "calls", &value), SPK_INVALID_ARGUMENT);
    CHECK_OK(spk_dgemm('N', 'N', N, N, N, 1, a, N, a, N, 0, c, N));
    CHECK(figure("spk_gemm", "calls") == 1);
    spk_profile_stop();
    spk_matrix_destroy(sparse);
}

typedef struct {
    _Atomic int64_t ready;
    int size;
} meeting;

/* The last thread works, from when the first is about to wait for it. */
static void keep_one_busy(void *context, const spki_team *team)
{
    meeting *m = context;
    if (team->rank == 0) {
        m->size = team->size;
        m->ready = 1;
    }
    if (team->rank == team->size - 1) {
        spki_await(&m->ready, 1);
        for (const double until = spki_seconds() + 2e-3; spki_seconds() < until;)
            ;
    }
    spki_team_barrier(team);
}

TEST(profile_phases, a_teams_shares_and_waits_go_to_the_open_regions)
{
    meeting m = {0};
    REQUIRE_OK(spk_profile_start(NULL));
    CHECK_OK(spk_profile_begin("outer"));
    CHECK_OK(spk_profile_begin("team"));
    spki_team_run(2, keep_one_busy, &m);
    spk_profile_stop();
    CHECK(figure("team", "calls") == 1);
    CHECK(figure("team", "threads") == m.size && figure("outer", "threads") == m.size);
    CHECK((figure("team", "wait_seconds") > 0) == (m.size > 1));
    CHECK(figure("team", "total_seconds") - figure("team", "wait_seconds") >= 1.9e-3);
    CHECK(figure("team", "imbalance") >= 1 && figure("team", "imbalance") <= m.size);
}
