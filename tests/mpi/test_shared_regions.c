/* Users' regions across ranks, on reported costs and made-up clocks. Every body communicates, so
 * ranks that fell out of step would hang or see another's candidate. */
#include "lib/mpi/ranks.h"
#include "lib/region/handle.h"
#include "spkernels/mpi.h"
#include "tests/harness.h"
#include "tests/mpi/tuning.h"

enum { SIZE = 100, WINNER = 3, UNMET = 4, WRONG = 5 };

static double now;

static double fake_clock(void *unused)
{
    (void)unused;
    return now;
}

/* The last rank finds 2 slow, and rejects 4 and 5. The others like those best. */
static void body(spk_run *run, void *answer)
{
    static const double usual[] = {0, 8, 1, 3, 0.5, 0.5}, last[] = {0, 2, 9, 1, 0.5, 0.5};
    const bool is_last = my_place().is_last;
    const int value = run->value[0];
    int extremes[] = {value, -value};
    MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    CHECK(extremes[0] == -extremes[1]);
    run->cost = is_last ? last[value] : usual[value];
    now += run->cost;
    run->unmet = is_last && value == UNMET;
    if (answer)
        *(int *)answer += value == WRONG ? 2 : 1;
    else
        run->wrong = is_last && value == WRONG;
}

static spk_region *described(spk_moment moment, spk_cost cost, int last_value)
{
    spk_region *region;
    const spk_region_options options = {.cost = cost, .search = SPK_SEARCH_EXHAUSTIVE};
    REQUIRE_OK(spk_region_create("halo", moment, &options, &region));
    REQUIRE_OK(spk_region_add_range(region, "depth", 1, last_value, 1));
    region->clock = fake_clock;
    now = 1000.0 * my_place().rank;
    return region;
}

static spk_region *shared(spk_moment moment, spk_cost cost)
{
    spk_region *region = described(moment, cost, WRONG);
    REQUIRE_OK(spk_mpi_region_share(MPI_COMM_WORLD, region));
    return region;
}

static int call(spk_region *region, int *answer)
{
    spk_run run;
    do {
        CHECK_OK(spk_region_begin(region, SIZE, &run));
        body(&run, answer);
        CHECK_OK(spk_region_end(region, &run));
    } while (run.rehearsal);
    return run.value[0];
}

static void check_settled(spk_region *region, spk_source source)
{
    const spki_traffic before = spki_traffic_so_far();
    spk_region_info info;
    CHECK_OK(spk_region_get_info(region, SIZE, &info));
    CHECK(info.value[0] == WINNER && info.source == source);
    CHECK(info.rejections == (source == SPK_SOURCE_MEASURED ? 2 : 0));
    CHECK(call(region, NULL) == WINNER);
    const spki_traffic after = spki_traffic_so_far();
    CHECK(after.reductions <= before.reductions + 1 && after.collectives == before.collectives);
    spk_region_destroy(region);
}

TEST(shared_regions, the_slowest_rank_decides_at_every_moment_and_cost)
{
    for (spk_moment moment = 0; moment <= SPK_MOMENT_DYNAMIC; moment++)
        for (spk_cost cost = 0; cost <= SPK_COST_ESTIMATED; cost++) {
            test_case("moment %d, cost %d", (int)moment, (int)cost);
            spk_region *region = shared(moment, cost);
            if (moment == SPK_MOMENT_INSTALL)
                CHECK_OK(spk_region_tune(region, SIZE, SIZE, 1, body, NULL));
            if (moment == SPK_MOMENT_STATIC)
                CHECK_OK(spk_region_rehearse(region, SIZE, SIZE, 1));
            for (int i = 0; i < 40; i++)
                (void)call(region, NULL);
            check_settled(region, SPK_SOURCE_MEASURED);
        }
}

TEST(shared_regions, one_ranks_data_is_checked_and_rank_0_has_the_records)
{
    test_folder folder;
    open_common_folder(&folder);
    int answer = 0, *own = my_place().is_last ? &answer : NULL;
    spk_region *region = shared(SPK_MOMENT_STATIC, SPK_COST_TIME);
    CHECK_OK(spk_region_protect(region, own, own ? sizeof answer : 0, SPK_CHECK_BITS));
    CHECK_OK(spk_region_tune(region, SIZE, SIZE, 1, body, own));
    CHECK(answer == 0);
    check_settled(region, SPK_SOURCE_MEASURED);
    CU_ASSERT_STRING_EQUAL(only_record(&folder).choices, "depth=3");

    forget_records(&folder);
    if (my_place().rank > 0)
        test_setenv("SPK_TUNE_PATH", "");
    region = shared(SPK_MOMENT_STATIC, SPK_COST_TIME);
    CHECK_OK(spk_region_set_basic(region, "order", 4));
    CHECK(call(region, NULL) == 1);
    spk_region_destroy(region);
    check_settled(shared(SPK_MOMENT_STATIC, SPK_COST_TIME), SPK_SOURCE_RECORD);
    remove_common_folder(&folder);
}

static int not_two_on_the_last_rank(const int *value, int64_t size, void *data)
{
    (void)size, (void)data;
    return value[0] != 2 || !my_place().is_last;
}

TEST(shared_regions, ranks_that_differ_all_hear_of_it)
{
    const place me = my_place();
    const spk_status differs = me.size > 1 ? SPK_INVALID_ARGUMENT : SPK_OK;
    spk_region *region = described(SPK_MOMENT_STATIC, SPK_COST_REPORTED, 3 + me.is_last);
    CHECK_STATUS(spk_mpi_region_share(MPI_COMM_WORLD, me.is_last ? NULL : region),
                 SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("region is NULL");
    CHECK_STATUS(spk_mpi_region_share(MPI_COMM_WORLD, region), differs);
    spk_region_destroy(region);

    region = described(SPK_MOMENT_STATIC, SPK_COST_REPORTED, 3);
    CHECK_OK(spk_region_constrain(region, not_two_on_the_last_rank, NULL));
    CHECK_OK(spk_mpi_region_share(MPI_COMM_WORLD, region));
    CHECK_STATUS(spk_mpi_region_share(MPI_COMM_WORLD, region), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_region_tune(region, 1, 1 + me.rank, 1, body, NULL), differs);
    CHECK_STATUS(spk_region_tune(region, 1, 1, 1, body, NULL), differs);
    if (me.size > 1)
        CHECK_MESSAGE("the constraint differs");
    spk_region_destroy(region);

    spk_run run;
    region = shared(SPK_MOMENT_DYNAMIC, SPK_COST_TIME);
    CHECK_STATUS(spk_region_begin(region, SIZE + me.rank, &run), differs);
    run.measured = 0;
    run.wrong = 1;
    CHECK_STATUS(spk_region_end(region, &run), SPK_UNSUPPORTED);
    spk_region_destroy(region);
}

TEST(shared_regions, a_size_or_a_basic_that_moves_on_one_rank_is_refused_on_all)
{
    const place me = my_place();
    const spk_status differs = me.size > 1 ? SPK_INVALID_ARGUMENT : SPK_OK;
    for (spk_moment moment = SPK_MOMENT_STATIC; moment <= SPK_MOMENT_DYNAMIC; moment++) {
        spk_region *region = shared(moment, SPK_COST_REPORTED);
        CHECK_OK(spk_region_set_basic(region, "order", 2));
        for (int i = 0; i < 10; i++)
            (void)call(region, NULL);
        spk_run run;
        CHECK_STATUS(spk_region_begin(region, me.is_last ? 4 * SIZE : SIZE, &run), differs);
        if (me.size > 1)
            CHECK_MESSAGE("every rank must give the same size");
        CHECK(run.value[0] == 1);
        CHECK_STATUS(spk_region_begin(region, me.is_last ? -1 : SIZE, &run), SPK_INVALID_ARGUMENT);
        CHECK_STATUS(spk_region_set_basic(region, "order", 2 + me.is_last), differs);
        (void)call(region, NULL);
        spk_region_destroy(region);
    }
}

TEST(shared_regions, a_rank_without_memory_hangs_nobody)
{
    int failed = 1;
    for (long nth = 1; failed; nth++) {
        spk_region *region = described(SPK_MOMENT_STATIC, SPK_COST_REPORTED, WRONG);
        test_fail_allocation(my_place().is_last ? nth : 0);
        spk_status status = spk_mpi_region_share(MPI_COMM_WORLD, region);
        if (status == SPK_OK)
            status = spk_region_tune(region, SIZE, SIZE, 1, body, NULL);
        failed = my_place().is_last && test_allocation_count() >= nth;
        test_fail_allocation(0);
        MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        test_case("allocation %ld", nth);
        CHECK_STATUS(status, failed ? SPK_OUT_OF_MEMORY : SPK_OK);
        spk_region_destroy(region);
    }
}
