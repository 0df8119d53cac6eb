/* Profiles across ranks. Calls and traffic are exact; times are only compared with each other. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "lib/mpi/ranks.h"
#include "lib/profile/output.h"
#include "spkernels/mpi.h"
#include "tests/harness.h"
#include "tests/mpi/tuning.h"
#include "tests/profile/profiles.h"

/* Rank r makes r + 1 steps, and each rank has a region of its own. One step has an exchange round a
 * ring, a reduction, and a call of the user's. */
static void record_profile(void)
{
    spki_ranks *r;
    REQUIRE_OK(spki_ranks_create(MPI_COMM_WORLD, &r));
    REQUIRE_OK(spk_profile_start(NULL));
    char own[32];
    double out[3] = {0}, in[3];
    (void)snprintf(own, sizeof own, "own%d", r->rank);
    CHECK_OK(spk_profile_begin("step"));
    CHECK_OK(spend(own, 0));
    spki_exchange(r, &(spki_message){(r->rank + 1) % r->size, out, sizeof out}, 1,
                  &(spki_message){(r->rank + r->size - 1) % r->size, in, sizeof in}, 1);
    CHECK_OK(spk_profile_begin("MPI_mine"));
    (void)spki_fold_one(r, SPKI_SUM, 1);
    CHECK_OK(spk_profile_end("MPI_mine"));
    CHECK_OK(spk_profile_end("step"));
    for (int i = 0; i < r->rank; i++)
        CHECK_OK(spend("step", 0));
    spk_profile_stop();
    r->ops->destroy(r);
}

static spk_mpi_figure across(const char *region, const char *metric)
{
    spk_mpi_figure f;
    CHECK_OK(spk_mpi_profile_get(MPI_COMM_WORLD, region, metric, &f));
    return f;
}

TEST(profile, figures_span_the_ranks_that_have_them)
{
    const place me = my_place();
    record_profile();
    spk_mpi_figure f = across("step", "calls");
    CHECK(f.least == 1 && f.mean == (me.size + 1) / 2.0 && f.most == me.size && f.ranks == me.size);
    f = across("step/own0", "calls");
    CHECK(f.least == 1 && f.most == 1 && f.ranks == 1);
    CHECK(across("step", "messages").mean == 1 && across("step", "bytes").mean == 24);
    CHECK(across("step", "reductions").mean == 1 && across("MPI_mine", "messages").most == 0);

    const double waits = figure("MPI_mine", "seconds") + figure("mpi wait", "seconds");
    CHECK_AT_MOST(fabs(figure("step", "communication_seconds") - waits), 1e-12);
    CHECK_AT_MOST(fabs(figure("step", "computation_seconds") + waits - figure("step", "seconds")),
                  1e-12);
    CHECK(figure("MPI_mine", "computation_seconds") == 0);

    CHECK_STATUS(spk_mpi_profile_get(MPI_COMM_WORLD, "nowhere", "calls", &f), SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("no region \"nowhere\"");
    CHECK(isnan(f.mean) && f.ranks == 0);
    CHECK_STATUS(spk_mpi_profile_get(MPI_COMM_WORLD, "step", me.is_last ? "cals" : "calls", &f),
                 SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("\"cals\"");
}

static const char *combined(test_folder *folder, const char *name, const char *region)
{
    CHECK_OK(
        spk_mpi_profile_write(MPI_COMM_WORLD, folder_file(folder, name), SPK_PROFILE_AUTO, region));
    return folder_read(folder, name);
}

TEST(profile, every_format_has_every_ranks_regions)
{
    const int size = my_place().size;
    char expected[200];
    test_folder folder;
    open_common_folder(&folder);
    record_profile();

    const char *text = combined(&folder, "p.csv", NULL);
    test_case("%s", text);
    CHECK(strstr(text, "\"depth\",\"ranks\",\"statistic\",\"calls\"") != NULL);
    CHECK(strstr(text, "\"communication_seconds\",\"messages\",\"bytes\",\"reductions\"\n") !=
          NULL);
    (void)snprintf(expected, sizeof expected, ",1,24,1\n\"step\",\"step\",0,%d,\"most\",%d,", size,
                   size);
    CHECK(strstr(text, expected) != NULL);
    for (int rank = 0; rank < size; rank++) {
        (void)snprintf(expected, sizeof expected, "\"step/own%d\",\"own%d\",1,1,\"mean\",1,", rank,
                       rank);
        CHECK(strstr(text, expected) != NULL);
    }

    text = combined(&folder, "p.json", "own0");
    (void)snprintf(expected, sizeof expected,
                   "{\"version\": 1, \"ranks\": %d, \"regions\": [\n  {\"name\": \"step\", "
                   "\"path\": [\"step\"], \"ranks\": 1,\n   \"least\": {\"calls\": 1, ",
                   size);
    CHECK(strstr(text, expected) == text && !strstr(text, "own1"));
    CHECK(strstr(text, "\"reductions\": 1, \"counters\": {}},\n   \"most\": {") != NULL);

    text = combined(&folder, "p.txt", NULL);
    (void)snprintf(expected, sizeof expected, " %d  least  ", size);
    CHECK(strstr(text, "ranks  statistic  calls") && strstr(text, expected));
    CHECK(strstr(text, "computation_seconds  communication_seconds  messages  bytes  reductions") !=
          NULL);
    remove_common_folder(&folder);
}

TEST(profile, a_failure_on_one_rank_is_one_on_all)
{
    test_folder folder;
    open_common_folder(&folder);
    record_profile();
    CHECK_STATUS(spk_mpi_profile_write(MPI_COMM_WORLD, folder_file(&folder, "no/p"), 0, NULL),
                 SPK_IO_ERROR);
    spk_status status = SPK_OUT_OF_MEMORY;
    for (long nth = 1; status == SPK_OUT_OF_MEMORY; nth++) {
        test_fail_allocation(my_place().is_last ? nth : 0);
        status = spk_mpi_profile_write(MPI_COMM_WORLD, folder_file(&folder, "p"), 0, "own0");
    }
    test_fail_allocation(0);
    CHECK_OK(status);
    remove_common_folder(&folder);
}

TEST(profile, what_was_due_at_exit_is_written_once)
{
    const place me = my_place();
    test_folder folder;
    open_common_folder(&folder);
    record_profile();
    CHECK_OK(spk_profile_write_at_exit(folder_file(&folder, "all"), SPK_PROFILE_JSON, NULL));
    if (me.is_last)
        CHECK_OK(spk_profile_write_at_exit(folder_file(&folder, "last.csv"), 0, "MPI_mine"));
    CHECK_OK(spk_mpi_profile_finish(MPI_COMM_WORLD));
    CHECK(!spki_pending_destination(&(spki_destination){0}));
    CHECK(strstr(folder_read(&folder, "last.csv"), "\"MPI_mine\",1,1,\"most\"") != NULL);
    CHECK(strstr(folder_read(&folder, "all"), "\"most\": {") != NULL);
    remove_common_folder(&folder);
}
