#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/core/memory.h"
#include "tests/harness.h"
#include "tests/io/files.h"

#define ONE_VALUE ARRAY "1 1\n7\n"

static spk_status write_one_value(const char *path)
{
    return spk_array_write(path, 1, 1, &(double){7});
}

static mode_t mode_of(const char *path)
{
    struct stat file;
    return lstat(path, &file) == 0 ? file.st_mode : 0;
}

TEST(write, files_have_the_standard_form)
{
    const char *path = scratch_path("out");
    spk_matrix *a;
    REQUIRE_OK(spk_matrix_from_coo(3, 3, 2, (const int[]){2, 2}, (const int[]){0, 2},
                                   (const double[]){-0.5, 4}, SPK_SYMMETRIC, &a));
    CHECK_OK(spk_matrix_write(path, a, 0));
    CU_ASSERT(file_holds(path, GENERAL "3 3 3\n1 3 -0.5\n3 1 -0.5\n3 3 4\n"));
    CHECK_OK(spk_matrix_write(path, a, SPK_SYMMETRIC));
    CU_ASSERT(file_holds(path, SYMMETRIC "3 3 2\n3 1 -0.5\n3 3 4\n"));
    CHECK_OK(spk_array_write(path, 0, 2, NULL));
    CU_ASSERT(file_holds(path, ARRAY "0 2\n"));
    spk_matrix_destroy(a);
}

TEST(write, matrices_read_back_bit_for_bit)
{
    for (int flags = 0; flags <= SPK_SYMMETRIC; flags += SPK_SYMMETRIC)
        for (int n = 2; n <= 20000; n *= 100) {
            spk_matrix *a = random_matrix(n, flags);
            CHECK_OK(spk_matrix_write(scratch_path("out"), a, flags));
            check_reads_back(scratch_path("out"), a);
            spk_matrix_destroy(a);
        }
}

TEST(write, arrays_read_back_bit_for_bit)
{
    const double values[] = {-0.0, 1.0 / 3, 0x1p-1074, -HUGE_VAL, (double)NAN, 1e23};
    int rows;
    int cols;
    double *read;
    CHECK_OK(spk_array_write(scratch_path("out"), 3, 2, values));
    REQUIRE_OK(spk_array_read(scratch_path("out"), &rows, &cols, &read));
    CU_ASSERT(rows == 3 && cols == 2 && same_bits(read, values, SPKI_COUNT(values)));
    spk_array_free(read);
}

TEST(write, gzip_goes_by_the_name_and_is_checked_on_reading)
{
    const char *path = scratch_path("out.mtx.gz");
    spk_matrix *a = random_matrix(10000, 0);
#ifdef SPKI_HAVE_ZLIB
    CHECK_OK(spk_matrix_write(path, a, 0));
    check_reads_back(path, a);
    for (int nth = 2; nth <= 3; nth++) { /* the header's parcel, and one of the first round */
        test_fail_allocation(nth);
        CHECK_STATUS(spk_matrix_write(path, a, 0), SPK_OUT_OF_MEMORY);
    }
    spk_matrix *b;
    struct stat file;
    REQUIRE(stat(path, &file) == 0 && truncate(path, file.st_size - 4) == 0);
    CHECK_STATUS(spk_matrix_read(path, &b), SPK_BAD_FILE);
    CU_ASSERT(error_says("cut short"));
    REQUIRE(truncate(path, file.st_size) == 0); /* the length at its end is now 0 */
    CHECK_STATUS(spk_matrix_read(path, &b), SPK_BAD_FILE);
    CU_ASSERT(error_says("damaged"));
#else
    CHECK_STATUS(spk_matrix_write(path, a, 0), SPK_UNSUPPORTED);
    CU_ASSERT(error_says("zlib") && mode_of(path) == 0);
#endif
    spk_matrix_destroy(a);
}

TEST(write, half_a_matrix_is_not_thrown_away)
{
    spk_matrix *a = random_matrix(10, 0);
    CHECK_STATUS(spk_matrix_write(scratch_path("half"), a, SPK_SYMMETRIC), SPK_NOT_SYMMETRIC);
    CU_ASSERT_EQUAL(mode_of(scratch_path("half")), 0);
    spk_matrix_destroy(a);
}

TEST(write, a_failed_write_keeps_the_old_file_and_leaves_no_other)
{
    const char *path = save_text("old");
    const int files = scratch_count();
    spk_matrix *a = random_matrix(100, 0);

    struct rlimit usual;
    REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    void (*const handler)(int) = signal(SIGXFSZ, SIG_IGN);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max}) == 0);
    const spk_status replacing = spk_matrix_write(path, a, 0);
    const spk_status compressing = spk_matrix_write(scratch_path("new.gz"), a, 0);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    (void)signal(SIGXFSZ, handler);
    CU_ASSERT(replacing == SPK_IO_ERROR && compressing != SPK_OK);

    test_fail_allocation(1);
    CHECK_STATUS(spk_matrix_write(path, a, 0), SPK_OUT_OF_MEMORY);
    CHECK_STATUS(write_one_value(scratch_path("absent/out")), SPK_IO_ERROR);
    CHECK_STATUS(write_one_value(scratch_path(".")), SPK_IO_ERROR);
    CHECK_STATUS(write_one_value(""), SPK_IO_ERROR);
    CU_ASSERT(file_holds(path, "old"));
    CU_ASSERT_EQUAL(scratch_count(), files);
    spk_matrix_destroy(a);
}

TEST(write, permissions_are_the_old_files_or_the_umasks)
{
    const char *path = scratch_path("private");
    const mode_t usual = umask(027);
    CHECK_OK(write_one_value(path));
    CU_ASSERT_EQUAL(mode_of(path), S_IFREG | 0640);
    CU_ASSERT_EQUAL(chmod(path, 0604), 0);
    CHECK_OK(write_one_value(path));
    CU_ASSERT_EQUAL(mode_of(path), S_IFREG | 0604);
    (void)umask(usual);
}

TEST(write, a_symbolic_link_is_followed_and_kept)
{
    REQUIRE(symlink("target", scratch_path("link")) == 0);
    for (int target_exists = 0; target_exists < 2; target_exists++) {
        CHECK_OK(write_one_value(scratch_path("link")));
        CU_ASSERT(S_ISLNK(mode_of(scratch_path("link"))));
        CU_ASSERT(file_holds(scratch_path("target"), ONE_VALUE));
        (void)save_bytes("target", "old", 3);
    }
    REQUIRE(symlink("loop", scratch_path("loop")) == 0);
    CHECK_STATUS(write_one_value(scratch_path("loop")), SPK_IO_ERROR);
}

TEST(write, a_pipe_is_written_through)
{
    const char *path = scratch_path("pipe");
    REQUIRE(mkfifo(path, 0600) == 0);
    const int reader = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    REQUIRE(reader >= 0);
    CHECK_OK(write_one_value(path));
    char text[128] = {0};
    CU_ASSERT(read(reader, text, sizeof text - 1) > 0 && strcmp(text, ONE_VALUE) == 0);
    CU_ASSERT(S_ISFIFO(mode_of(path)));
    (void)close(reader);
}

TEST(write, an_open_descriptor_is_appended_to)
{
    const char *log = save_text("log\n");
    const int descriptor = open(log, O_WRONLY | O_APPEND | O_CLOEXEC);
    REQUIRE(descriptor >= 0);
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    CHECK_OK(write_one_value(path));
    CU_ASSERT(file_holds(log, "log\n" ONE_VALUE));
    (void)close(descriptor);
}

TEST(write, bad_arguments_are_refused)
{
    const char *path = scratch_path("out");
    spk_matrix *a = random_matrix(2, 0);
    CHECK_STATUS(spk_matrix_write(path, NULL, 0), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_matrix_write(path, a, SPK_ONE_BASED), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(write_one_value(NULL), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_array_write(path, 1, 1, NULL), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_array_write(path, -1, 0, NULL), SPK_INVALID_ARGUMENT);
    spk_matrix_destroy(a);
}
