#include <locale.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/sparse/matrix.h"
#include "tests/harness.h"
#include "tests/io/files.h"

/* Both readers must find `expected`, which is stored by columns. */
static void check_file(const char *text, int rows, int cols, const double *expected)
{
    int got_rows;
    int got_cols;
    double *values;
    REQUIRE_OK(spk_array_read(save_text(text), &got_rows, &got_cols, &values));
    REQUIRE(got_rows == rows && got_cols == cols);
    CU_ASSERT(same_bits(values, expected, (size_t)rows * (size_t)cols));

    spk_matrix *a;
    REQUIRE_OK(spk_matrix_read(save_text(text), &a));
    for (int j = 0; j < cols; j++) {
        double unit[3] = {0};
        double column[3];
        unit[j] = 1;
        CHECK_OK(spk_spmv(a, 1, unit, 0, column));
        for (int i = 0; i < rows; i++)
            CU_ASSERT_EQUAL(column[i], expected[i + j * rows]);
    }
    spk_matrix_destroy(a);
    spk_array_free(values);
}

static void check_refused(const char *path, spk_status status, const char *words)
{
    spk_matrix *a;
    CHECK_STATUS(spk_matrix_read(path, &a), status);
    CU_ASSERT(error_says(words) && error_says(path));
    CU_ASSERT_PTR_NULL(a);

    int rows = -1;
    int cols = -1;
    double *values;
    CHECK_STATUS(spk_array_read(path, &rows, &cols, &values), status);
    CU_ASSERT(error_says(words));
    CU_ASSERT(rows == 0 && cols == 0 && !values);
}

TEST(read, files_as_people_save_them_give_one_matrix)
{
    static const char *const texts[] = {
        GENERAL "2 2 4\n1 1 4\n2 1 -1.5\n1 2 -1.5\n2 2 3\n",
        GENERAL "2 2 5\n2 2 1\n1 1 4\n2 1 -1.5\n1 2 -1.5\n2 2 2",
        SYMMETRIC "2 2 3\n1 1 4\n2 1 -1.5\n2 2 3\n",
        SYMMETRIC "2 2 3\n1 1 4\n1 2 -1.5\n2 2 3\n",
        SYMMETRIC "2 2 4\n1 1 4\n1 2 -1.5\n2 1 -1.5\n2 2 3\n",
        SYMMETRIC "2 2 3\n1 1 0.4D+01\n2 1 -1.500000000000000000000\n2 2 +3.\n",
        SYMMETRIC "2.0 2 3e0\n1.0e+00 +1 4\n0000000000000000000002 1 -1.5\n2 2 3\n",
        "\xef\xbb\xbf" BANNER
        "coordinate real symmetric\r\n%\r\n2 2 3\r\n1 1 4\r\n2 1 -1.5\r\n2 2 3\r\n",
        BANNER "coordinate double hermitian\r2 2 3\r1 1 4\r2 1 -1.5\r2 2 3\r",
        "\n %matrixmarket\tMATRIX  Coordinate REAL Symmetric \n\n % a\n 2\t2 3 % b\n\n"
        "\t1\t1\t4\t\n% c\n  2  1  -1.5% d\n2 2 3\n\n  ",
        ARRAY "2 2\n4\n-1.5\n-1.5\n3\n",
        BANNER "array real symmetric\n2 2\n4\n-1.5\n3\n"};
    for (int i = 0; i < SPKI_COUNT(texts); i++)
        check_file(texts[i], 2, 2, (const double[]){4, -1.5, -1.5, 3});
}

TEST(read, each_kind_of_file_has_its_meaning)
{
    const double skew[] = {0, 1, 2, -1, 0, 3, -2, -3, 0};
    check_file(BANNER "array integer skew-symmetric\n3 3\n1\n2\n3\n", 3, 3, skew);
    check_file(BANNER "coordinate real skew-symmetric\n3 3 3\n2 1 1\n1 3 -2\n3 2 3\n", 3, 3, skew);
    check_file(SYMMETRIC "3 3 2\n2 1 5\n1 3 7\n", 3, 3,
               (const double[]){0, 5, 7, 5, 0, 0, 7, 0, 0});
    check_file(BANNER "coordinate pattern general\n2 3 2\n1 3\n2 1\n", 2, 3,
               (const double[]){0, 1, 0, 0, 1, 0});
    check_file(ARRAY "3 2\n1\n0\n3\n4\n5\n6\n", 3, 2, (const double[]){1, 0, 3, 4, 5, 6});
    check_file("%%MatrixMarket vector array real general\n3\n0\n1\n2\n", 3, 1, skew);
    check_file("%%MatrixMarket vector coordinate real general\n3 3\n3 1\n2 1\n3 1\n", 3, 1, skew);
    check_file(GENERAL "0 0 0\n", 0, 0, skew);
    check_file(ARRAY "3 0\n", 3, 0, skew);
}

TEST(read, a_decimal_comma_in_the_locale_changes_nothing)
{
    /* The first value is a tie, which is left to libc. Without this locale, "C" stays in force. */
    (void)setlocale(LC_ALL, "de_DE.UTF-8");
    check_file(ARRAY "2 1\n4503599627370497.5\n0.25\n", 2, 1, (const double[]){0x1p52 + 2, 0.25});
    CHECK_OK(spk_array_write(scratch_path("out"), 1, 1, &(double){0.25}));
    (void)setlocale(LC_ALL, "C");
    CU_ASSERT(file_holds(scratch_path("out"), ARRAY "1 1\n0.25\n"));
}

TEST(read, malformed_files_are_refused_with_their_line)
{
    static const char *const cases[][2] = {
        {"", "line 1: the file is empty"},
        {"1 1 1\n", "line 1: not a Matrix Market file: it starts with \"1\""},
        {BANNER "sparse real general\n", "line 1: the banner's format is \"sparse\""},
        {BANNER "array real\n1 1\n1\n", "line 1: the banner's symmetry"},
        {BANNER "array pattern general\n1 1\n", "line 1: a pattern must"},
        {"%%MatrixMarket vector array real symmetric\n", "line 1: a vector's symmetry"},
        {GENERAL "% only this\n", "ends before its size line"},
        {GENERAL "2 2\n", "line 2: the size line is too short"},
        {ARRAY "2 2 4\n", "line 2: the size line is too long"},
        {GENERAL "\n2 -2 1\n", "line 3: \"-2\" is not a size"},
        {SYMMETRIC "2 3 0\n", "line 2: a 2 x 3 matrix cannot be symmetric"},
        {GENERAL "2 2 2\n1 1 1\n", "line 3: the file ends after 1 of the 2 entries"},
        {GENERAL "2 2 1\n1 1 1\n\n2 2 1\n", "line 5: more entries than the 1 promised on line 2"},
        {GENERAL "2 2 1\n3 1 1\n", "line 3: row index \"3\" is not in the range 1 to 2"},
        {GENERAL "2 2 1\n1 0 1\n", "line 3: column index \"0\" is not in the range 1 to 2; Matrix"},
        {GENERAL "2 2 1\n18446744073709551617 1 1\n", "line 3: row index"},
        {GENERAL "2 2 1\n1 1.5 1\n", "line 3: column index \"1.5\""},
        {GENERAL "2 2 2\r\n1 1 1\r\n2 2\r\n1\r\n", "line 4: the value is missing"},
        {GENERAL "2 2 1\n1 1 1,5\n", "write decimals with a point"},
        {GENERAL "2 2 1\n1 1 1e999\n", "line 3: \"1e999\" is not a number"},
        {GENERAL "2 2 1\n1 1 \x1b[m\n", "line 3: \"\\x1b[m\" is not a number"},
        {GENERAL "2 2 1\n1\xc2\xa0 1 1\n", "line 3: row index \"1<no-break space>\""},
        {GENERAL "2 2 1\n1 1 1 7\n", "line 3: unexpected \"7\""},
        {SYMMETRIC "2 2 2\n1 2 1\n2 1 2\n", "entries (1, 2) and (2, 1) are both given"},
        {SYMMETRIC "3 3 3\n1 2 1\n2 1 1\n3 1 1\n", "but (3, 1) in only one"},
        {BANNER "coordinate real skew-symmetric\n2 2 2\n1 2 1\n2 1 1\n", "contradict"}};
    for (int i = 0; i < SPKI_COUNT(cases); i++)
        check_refused(save_text(cases[i][0]), SPK_BAD_FILE, cases[i][1]);
}

TEST(read, other_formats_are_refused_by_name)
{
    static const char *const cases[][2] = {
        {BANNER "coordinate complex general\n1 1 0\n", "line 1: the values are complex"},
        {"Title\n 4 1 1 2\nRSA     3 3 5 0\n", "Harwell-Boeing"},
        {"\xff\xfe%", "UTF-16"},
        {"PK\3\4", "zip"},
        {"BZh9", "bzip2"}};
    for (int i = 0; i < SPKI_COUNT(cases); i++)
        check_refused(save_text(cases[i][0]), SPK_UNSUPPORTED, cases[i][1]);
    const char tar[512] = {'a', [257] = 'u', 's', 't', 'a', 'r'};
    check_refused(save_bytes("a.tar", tar, sizeof tar), SPK_UNSUPPORTED, "tar archive");
    check_refused(scratch_path("absent"), SPK_IO_ERROR, "cannot open");
    check_refused(scratch_path("."), SPK_IO_ERROR, "cannot read");
}

TEST(read, a_size_line_is_not_believed)
{
    /* The first would take 144 GB. */
    check_refused(save_text(GENERAL "9 9 9000000000\n1 1 1\n"), SPK_BAD_FILE, "ends after 1 of");
    check_refused(save_text(ARRAY "90000 90000\n1\n"), SPK_BAD_FILE, "ends after 1 of");
    check_refused(save_text(GENERAL "9 9 1e30\n"), SPK_TOO_LARGE, "line 2: the limit on entries");
    check_refused(save_text(GENERAL "3000000000 9 0\n"), SPK_TOO_LARGE,
                  "line 2: the limit on rows");
    check_refused(save_text(GENERAL "900000000 9 1\n1 1 1\n"), SPK_TOO_LARGE, "too large for 1");
    check_refused(save_text(ARRAY "0 900000000\n"), SPK_TOO_LARGE, "too large for 0");
}

/* An array of the numbers from 0, several windows long, with line `flawed` + 3 spoilt. */
static const char *save_long_file(int count, int promised, int flawed)
{
    static const char *const endings[] = {"\n", "\r\n", "\r", " % note\r\n"};
    const char *path = scratch_path("long.mtx");
    FILE *file = fopen(path, "wb");
    REQUIRE(file);
    (void)fprintf(file, "%s%d 1\n", ARRAY, promised);
    for (int i = 0; i < count; i++)
        (void)fprintf(file, "%d%s%s", i, i >= flawed ? "x" : "", endings[i % 7 % 4]);
    REQUIRE(fclose(file) == 0);
    return path;
}

TEST(read, long_files_read_alike_on_any_number_of_threads)
{
    enum { COUNT = 200000 };
    const int usual = omp_get_max_threads();
    for (int threads = 1; threads <= 3; threads++) {
        omp_set_num_threads(threads);
        int rows;
        int cols;
        double *values;
        REQUIRE_OK(spk_array_read(save_long_file(COUNT, COUNT, COUNT), &rows, &cols, &values));
        int wrong = 0;
        for (int i = 0; i < COUNT; i++)
            wrong += values[i] != i;
        CU_ASSERT(rows == COUNT && wrong == 0);
        spk_array_free(values);
        check_refused(save_long_file(COUNT, COUNT, 90000), SPK_BAD_FILE, "line 90003: \"90000x\"");
        check_refused(save_long_file(COUNT, 150000, 150001), SPK_BAD_FILE, "line 150003: more");
    }
    omp_set_num_threads(usual);
}

/* Lists `a`, or one triangle of it, by rows, by columns or backwards. */
static const char *save_in_order(const spki_crs *a, int order, bool triangle)
{
    const char *path = scratch_path("ordered.mtx");
    FILE *file = fopen(path, "wb");
    REQUIRE(file);
    int64_t count = 0;
    (void)fprintf(file, "%s%*s\n", triangle ? SYMMETRIC : GENERAL, 40, "");
    for (int step = 0; step < a->rows; step++) {
        const int i = order == 2 ? a->rows - 1 - step : step;
        for (int64_t k = a->ptr[i]; k < a->ptr[i + 1] && (!triangle || a->col[k] <= i); k++) {
            const int ends[] = {i + 1, a->col[k] + 1};
            (void)fprintf(file, "%d %d %.17g\n", ends[order == 1], ends[order != 1], a->val[k]);
            count++;
        }
    }
    REQUIRE(fseek(file, (long)strlen(triangle ? SYMMETRIC : GENERAL), SEEK_SET) == 0);
    (void)fprintf(file, "%d %d %lld", a->rows, a->cols, (long long)count);
    REQUIRE(fclose(file) == 0);
    return path;
}

TEST(read, the_order_of_entries_makes_no_difference)
{
    spk_matrix *a = random_matrix(15000, SPK_SYMMETRIC);
    for (int order = 0; order < 3; order++) {
        check_reads_back(save_in_order(&a->crs, order, false), a);
        check_reads_back(save_in_order(&a->crs, order, true), a);
    }
    spk_matrix_destroy(a);
}

TEST(read, new_values_go_in_the_order_of_the_rows)
{
    spk_matrix *a;
    double y[2];
    REQUIRE_OK(spk_matrix_read(save_text(SYMMETRIC "2 2 2\n2 1 1\n1 1 1\n"), &a));
    CHECK_OK(spk_matrix_set_values(a, (const double[]){1, 2, 3}));
    CHECK_OK(spk_spmv(a, 1, (const double[]){1, 10}, 0, y));
    CU_ASSERT(y[0] == 21 && y[1] == 3);
    spk_matrix_destroy(a);
}

TEST(read, an_endless_line_is_refused)
{
    check_refused("/dev/zero", SPK_BAD_FILE, "line 1: the line runs on");
}

TEST(read, null_arguments_are_refused)
{
    spk_matrix *a;
    int size;
    double *values;
    CHECK_STATUS(spk_matrix_read(NULL, &a), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_matrix_read("a", NULL), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_array_read(NULL, &size, &size, &values), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_array_read("a", &size, NULL, &values), SPK_INVALID_ARGUMENT);
}

static spk_status read_both_ways(const char *path)
{
    spk_matrix *a;
    int size;
    double *values = NULL;
    spk_status status = spk_matrix_read(path, &a);
    if (status == SPK_OK)
        status = spk_array_read(path, &size, &size, &values);
    spk_matrix_destroy(a);
    spk_array_free(values);
    return status;
}

TEST(read, each_allocation_may_fail)
{
    static const char *const texts[] = {SYMMETRIC "3 3 2\n2 1 5\n1 3 7\n",
                                        BANNER "array real skew-symmetric\n2 2\n1\n"};
    for (int i = 0; i < SPKI_COUNT(texts); i++) {
        const char *path = save_text(texts[i]);
        test_fail_allocation(0);
        REQUIRE_OK(read_both_ways(path));
        for (long nth = test_allocation_count(); nth > 0; nth--) {
            test_fail_allocation(nth);
            CHECK_STATUS(read_both_ways(path), SPK_OUT_OF_MEMORY);
        }
    }
}
