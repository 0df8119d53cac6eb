#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/profile/writers.h"
#include "tests/harness.h"
#include "tests/profile/profiles.h"

static void check_text(spk_profile_format format, const char *expected)
{
    spki_profile_row rows[] = {
        {"=a\"b",
         0,
         {2, 1, 1.5, 0.25, 1.5, 0, 1, 0.5, 0.75, 1, 0.5, [SPKI_FIRST_COUNTER] = 1234567890123},
         0},
        {"\xc3\xa9,\n\xff",
         1,
         {1, 2, 1.25, 1.25, 2, 0.5, 1.5, NAN, NAN, NAN, NAN, [SPKI_FIRST_COUNTER] = NAN},
         0}};
    const spki_snapshot snapshot = {{1, {"E"}}, 2, rows, 0, false};
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    REQUIRE(out != NULL);
    /* Without this locale, "C" stays in force. */
    (void)setlocale(LC_ALL, "de_DE.UTF-8");
    spki_print_profile(out, format, &snapshot);
    CHECK(uselocale((locale_t)0) == LC_GLOBAL_LOCALE);
    (void)setlocale(LC_ALL, "C");
    fclose(out);
    test_case("%s", text);
    CHECK(strcmp(text, expected) == 0);
    free(text);
}

TEST(profile_text, names_stay_text_and_numbers_keep_their_point)
{
    check_text(
        SPK_PROFILE_TABLE,
        "region        calls  threads   seconds  own_seconds  imbalance              E\n"
        "=a\"b              2        1  1.500000     0.250000       1.00  1234567890123\n"
        "  \xc3\xa9,\\x0a\\xff      1        2  1.250000     1.250000       1.50         absent\n");
    check_text(SPK_PROFILE_CSV,
               "\"path\",\"name\",\"depth\",\"calls\",\"threads\",\"seconds\",\"own_seconds\","
               "\"total_seconds\",\"wait_seconds\",\"imbalance\",\"shortest_call\",\"mean_call\","
               "\"longest_call\",\"last_call\",\"E\"\n"
               "\"'=a\"\"b\",\"'=a\"\"b\",0,2,1,1.5,0.25,1.5,0,1,0.5,0.75,1,0.5,1234567890123\n"
               "\"'=a\"\"b/\xc3\xa9,\n\xff\",\"\xc3\xa9,\n\xff\",1,1,2,1.25,1.25,2,0.5,1.5,,,,,\n");
    check_text(SPK_PROFILE_JSON,
               "{\"version\": 1, \"regions\": [\n"
               "  {\"name\": \"=a\\\"b\", \"path\": [\"=a\\\"b\"], \"calls\": 2, \"threads\": 1, "
               "\"seconds\": 1.5, \"own_seconds\": 0.25, \"total_seconds\": 1.5, "
               "\"wait_seconds\": 0, \"imbalance\": 1, \"shortest_call\": 0.5, "
               "\"mean_call\": 0.75, \"longest_call\": 1, \"last_call\": 0.5, "
               "\"counters\": {\"E\": 1234567890123}},\n"
               "  {\"name\": \"\xc3\xa9,\\u000a\\ufffd\", "
               "\"path\": [\"=a\\\"b\", \"\xc3\xa9,\\u000a\\ufffd\"], \"calls\": 1, "
               "\"threads\": 2, \"seconds\": 1.25, \"own_seconds\": 1.25, \"total_seconds\": 2, "
               "\"wait_seconds\": 0.5, \"imbalance\": 1.5, \"shortest_call\": null, "
               "\"mean_call\": null, \"longest_call\": null, \"last_call\": null, "
               "\"counters\": {\"E\": null}}\n]}\n");
}

TEST(profile_text, one_region_comes_with_those_inside_and_around_it)
{
    REQUIRE_OK(spk_profile_start(NULL));
    CHECK_OK(spk_profile_begin("around"));
    CHECK_OK(spend("beside", 0));
    CHECK_OK(spk_profile_begin("chosen"));
    CHECK_OK(spend("inside", 0));
    spk_profile_stop();
    const char *table = written(SPK_PROFILE_AUTO, "chosen");
    CHECK(strstr(table, "\naround ") && strstr(table, "\n  chosen ") &&
          strstr(table, "\n    inside ") && !strstr(table, "beside"));
    CHECK(strstr(written(SPK_PROFILE_AUTO, NULL), "\n  beside ") != NULL);
}

TEST(profile_text, a_failed_write_names_the_file)
{
    CHECK_STATUS(spk_profile_write("/dev/null/100%%.csv", SPK_PROFILE_AUTO, NULL), SPK_IO_ERROR);
    CHECK_MESSAGE("/dev/null/100%.csv");
    CHECK_STATUS(spk_profile_write("/dev/full", SPK_PROFILE_AUTO, NULL), SPK_IO_ERROR);
    CHECK_STATUS(spk_profile_write("", SPK_PROFILE_AUTO, NULL), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spk_profile_write_at_exit(NULL, (spk_profile_format)9, NULL),
                 SPK_INVALID_ARGUMENT);
}
