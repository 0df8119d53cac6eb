/* Ranks read and write what one process does, and find the same faults in the same words. */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/core/memory.h"
#include "lib/mpi/market.h"
#include "lib/mpi/ranks.h"
#include "lib/sparse/matrix.h"
#include "tests/io/files.h"
#include "tests/mpi/iccg_blocks.h"
#include "tuner/random.h"

#define SKEW BANNER "coordinate real skew-symmetric\n"

static const char *const samples[] = {
    GENERAL "3 3 5\n3 1 2\n1 1 0.1\n1 1 0.2\n2 3 -0\n1 1 0.3",
    "\xef\xbb\xbf" SYMMETRIC "% a\r\n\r\n3 3 3\r\n1 1 4\r\n% b\r\n\r\n 3 1 1 % c\r\n3 3 5\r\n\r\n",
    SYMMETRIC "3 3 3\r1 1 4\r1 3 1\r2 2 5\r",
    SYMMETRIC "3 3 4\n1 3 1\n2 2 5\n3 1 1\n1 2 0\n",
    SYMMETRIC "3 3 2\n1 3 1\n2 1 7\n",
    SYMMETRIC "3 3 3\n1 3 1\n2 2 5\n3 1 2\n",
    SYMMETRIC "3 3 3\n1 3 1\n3 2 5\n3 1 1\n",
    SKEW "3 3 2\n1 3 1\n3 1 -1\n",
    SKEW "3 3 2\n2 1 1\n3 1 -1\n",
    BANNER "coordinate pattern symmetric\n3 3 2\n1 1\n3 2\n",
    BANNER "array real symmetric\n3 3\n1\n0\n3\n4\n5\n6\n",
    BANNER "array real skew-symmetric\n3 3\n1\n2\n3\n",
    ARRAY "3 3\n1\n-0\n3\n4\n0\n6\n7\n8\n9\n",
    GENERAL "3 3 0",
    GENERAL "3 3 3\n1 1 1\n\n2 2 2\n% the end\n",
    GENERAL "3 3 2\n1 1 1\n2 2 2\n%\n3 3 3\n3 3 x\n",
    GENERAL "3 3 4\n1 1 1\n2 2 2\n3 4 3\n3 3 x\n",
    GENERAL "3 3 16000000000\n1 1 1\n",
    GENERAL "3 3\n",
    "",
};

/* Every rank writes the same bytes in a folder of its own, and is handed the first's. */
static const char *first_ranks(const char *mine)
{
    static char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s", mine);
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, MPI_COMM_WORLD);
    return path;
}

typedef struct {
    spk_status status;
    char words[SPKI_MESSAGE_ROOM]; /* after the file's name */
} outcome;

static outcome outcome_of(spk_status status)
{
    outcome o = {status, ""};
    if (status != SPK_OK)
        (void)snprintf(o.words, sizeof o.words, "%s", strstr(spk_last_error(), ": "));
    return o;
}

static bool both_succeed(outcome whole, spk_status status)
{
    CHECK_STATUS(agreed(status), whole.status);
    CU_ASSERT_STRING_EQUAL(outcome_of(status).words, whole.words);
    return status == SPK_OK && whole.status == SPK_OK;
}

/* Returns this rank's rows plus entries. */
static int64_t compare_matrices(const char *own_copy, const char *path)
{
    spk_matrix *whole;
    spki_ranks *ranks;
    spki_block block;
    int64_t work = 0;
    const outcome expected = outcome_of(spk_matrix_read(own_copy, &whole));
    REQUIRE_OK(spki_ranks_create(MPI_COMM_WORLD, &ranks));
    if (both_succeed(expected, spki_block_read(ranks, path, &block))) {
        const spki_crs *a = &block.a, *all = &whole->crs;
        const int64_t *ptr = all->ptr + block.first;
        const size_t count = (size_t)a->ptr[a->rows];
        bool same = block.starts[ranks->size] == all->rows;
        for (int i = 0; i <= a->rows; i++)
            same &= a->ptr[i] == ptr[i] - ptr[0];
        CHECK(same && memcmp(a->col, all->col + ptr[0], count * sizeof *a->col) == 0 &&
              same_bits(a->val, all->val + ptr[0], count));
        work = a->rows + a->ptr[a->rows];
    }
    spki_block_free(&block);
    ranks->ops->destroy(ranks);
    spk_matrix_destroy(whole);
    return work;
}

static void compare_arrays(const char *own_copy, const char *path)
{
    int n, cols, got;
    double *whole, *values;
    const outcome expected = outcome_of(spk_array_read(own_copy, &n, &cols, &whole));
    const spki_range mine = spki_share(n, this_rank(), rank_count());
    const int64_t rows = mine.end - mine.begin;
    if (both_succeed(expected,
                     spk_mpi_array_read(MPI_COMM_WORLD, path, (int)rows, &got, &values))) {
        REQUIRE(got == cols);
        for (int64_t j = 0; j < cols; j++)
            CHECK(same_bits(values + j * rows, whole + j * n + mine.begin, (size_t)rows));
    }
    spk_array_free(whole);
    spk_array_free(values);
}

/* A path that leads each rank to its own copy, so that the first must read for all. */
static const char *private_path(const char *own_copy, FILE **file)
{
    static char path[64];
    *file = fopen(own_copy, "r");
    REQUIRE(*file);
    (void)snprintf(path, sizeof path, "/dev/fd/%d", fileno(*file));
    return path;
}

static void compare_both_ways(const char *own_copy, bool as_array)
{
    FILE *file;
    const char *const paths[] = {first_ranks(own_copy), private_path(own_copy, &file)};
    for (int i = 0; i < SPKI_COUNT(paths); i++) {
        compare_matrices(own_copy, paths[i]);
        if (as_array)
            compare_arrays(own_copy, paths[i]);
    }
    (void)fclose(file);
}

TEST(files, every_kind_reads_as_on_one_process)
{
    for (int i = 0; i < SPKI_COUNT(samples); i++) {
        test_case("sample %d", i);
        compare_both_ways(save_text(samples[i]), true);
    }
}

TEST(files, damage_is_found_as_on_one_process)
{
    static const char noise[] = "\r\n%x 1";
    for (uint64_t trial = 0; trial < 40; trial++) {
        test_case("trial %d", (int)trial);
        char text[256];
        const int length = snprintf(text, sizeof text, "%s", samples[trial % 2]);
        const int place = length - 1 - (int)(30 * spki_random_at(1, trial));
        text[place] = noise[(int)((sizeof noise - 1) * spki_random_at(2, trial))];
        compare_both_ways(save_text(text), false);
    }
}

/* Its first rows are much the longest. */
TEST(files, a_large_matrix_is_divided_by_work)
{
    enum { N = 20000, ENTRIES = 150000 };
    const char *path = scratch_path("large.mtx");
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    (void)fprintf(file, "%s%d %d %d\n", GENERAL, N, N, ENTRIES);
    for (int k = 0; k < ENTRIES; k++)
        (void)fprintf(file, "%d %d %d\n", 1 + k % (k % 2 ? N : N / 10), 1 + k / 10, k);
    REQUIRE(fclose(file) == 0);
    const double share = (double)(N + ENTRIES) / rank_count();
    CHECK_AT_MOST((double)compare_matrices(path, first_ranks(path)), 1.1 * share);
    CHECK_AT_MOST((double)compare_matrices(path, private_path(path, &file)), 1.1 * share);
    (void)fclose(file);
}

TEST(files, a_line_without_end_is_refused)
{
    const char *path = save_text(GENERAL "3 3 2\n1 1 1\n");
    REQUIRE(truncate(path, 20 << 20) == 0);
    compare_matrices(path, first_ranks(path));
    CHECK_MESSAGE("line 4: the line runs on");
}

static spk_status write_share(const char *path, int n, const double *column, int cols)
{
    const spki_range mine = spki_share(n, this_rank(), rank_count());
    const int64_t rows = mine.end - mine.begin;
    double *values = TEST_ARRAY(double, rows *cols + 1);
    for (int64_t j = 0; j < cols; j++)
        memcpy(values + j * rows, column + j * n + mine.begin, (size_t)rows * sizeof *values);
    return agreed(spk_mpi_array_write(MPI_COMM_WORLD, path, (int)rows, cols, values));
}

TEST(files, vectors_are_written_as_by_one_process)
{
    enum { N = 60000 };
    double *values = TEST_ARRAY(double, 2 * N);
    for (int i = 0; i < 2 * N; i++)
        values[i] = spki_random_at(3, (uint64_t)i) - 0.5;
    for (int n = 3; n <= N; n *= N / 3) {
        const char *whole = scratch_path("whole.mtx"), *path = scratch_path("spread.mtx");
        CHECK_OK(write_share(path, n, values, 2));
        if (this_rank() > 0)
            continue;
        CHECK_OK(spk_array_write(whole, n, 2, values));
        FILE *files[] = {fopen(whole, "r"), fopen(path, "r")};
        REQUIRE(files[0] && files[1]);
        int c, d;
        while ((c = getc(files[0])) == (d = getc(files[1])) && c != EOF)
            continue;
        CHECK(c == d);
        (void)fclose(files[0]);
        (void)fclose(files[1]);
    }
    CHECK_STATUS(write_share(scratch_path("no/folder"), 3, values, 1), SPK_IO_ERROR);
}

TEST(files, a_bad_argument_on_one_rank_fails_all)
{
    const bool last = this_rank() == rank_count() - 1;
    const char *path = first_ranks(save_text(ARRAY "1 2\n5\n6\n"));
    int count;
    double *values, one = 1;
    spk_matrix *a;
    MPI_Comm all = MPI_COMM_WORLD;
    CHECK_STATUS(agreed(spk_mpi_matrix_read(all, path, last ? NULL : &count, &a)),
                 SPK_INVALID_ARGUMENT);
    CHECK_STATUS(agreed(spk_mpi_matrix_read(all, path, &count, &a)), SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("1 x 2, and must be square");
    CHECK_STATUS(agreed(spk_mpi_array_read(all, path, -last, &count, &values)),
                 SPK_INVALID_ARGUMENT);
    CHECK_STATUS(agreed(spk_mpi_array_read(all, path, 3 * last, &count, &values)),
                 SPK_INVALID_ARGUMENT);
    CHECK_MESSAGE("needs columns of 3 rows");
    CHECK_STATUS(agreed(spk_mpi_array_write(all, path, 1, 1, last ? NULL : &one)),
                 SPK_INVALID_ARGUMENT);

    REQUIRE_OK(spk_mpi_array_read(all, path, 2 * last, &count, &values));
    CHECK(count == 1 && (!last || (values[0] == 5 && values[1] == 6)));
    spk_array_free(values);
}

static spk_status read_and_write(const char *path, const char *output)
{
    int rows, cols;
    spk_matrix *a;
    double *values = NULL;
    spk_status status = spk_mpi_matrix_read(MPI_COMM_WORLD, path, &rows, &a);
    if (status == SPK_OK)
        status = spk_mpi_array_read(MPI_COMM_WORLD, path, rows, &cols, &values);
    if (status == SPK_OK)
        status = spk_mpi_array_write(MPI_COMM_WORLD, output, rows, cols, values);
    spk_matrix_destroy(a);
    spk_array_free(values);
    return agreed(status);
}

TEST(files, any_allocation_may_fail_on_one_rank)
{
    const int victim = rank_count() / 2;
    const char *path = first_ranks(save_text(SYMMETRIC "3 3 2\n1 3 1\n2 1 7\n"));
    for (long nth = 1, made = 1; made >= nth - 1; nth++) {
        test_case("allocation %ld", nth);
        test_fail_allocation(this_rank() == victim ? nth : 0);
        const spk_status status = read_and_write(path, scratch_path("out.mtx"));
        made = test_allocation_count();
        test_fail_allocation(0);
        MPI_Bcast(&made, 1, MPI_LONG, victim, MPI_COMM_WORLD);
        CHECK_STATUS(status, made < nth ? SPK_OK : SPK_OUT_OF_MEMORY);
    }
}
