#include <stdlib.h>
#include <string.h>

#include "tests/harness.h"
#include "tuner/log.h"
#include "tuner/report/report.h"

#define HEAD SPKI_LOG_HEADING "\nmachine cpu avx2 0 2 4 1 32768 1048576 33554432\n"
#define JOB(operation)                                                                    \
    "job " operation " grid 2 1000\ncontest 1000\ntry default level 0.004 0.004 0.004\n"  \
    "try spmv=sell faster 0.001 0.002 0.003\ntry spmv=ell declined\ntry spmv=crs wrong\n" \
    "best spmv=sell 2e7 4e7\ncounter CYCLES 5e6\ncounter MISSES absent\n"

static spk_status read_text(const char *text, size_t length, spki_log *log)
{
    FILE *file = fmemopen(memcpy(TEST_ARRAY(char, length + 1), text, length), length, "r");
    REQUIRE(file);
    const spk_status status = spki_read_log(file, "made.tunelog", log);
    (void)fclose(file);
    return status;
}

static void add_log(spki_findings *findings, const char *text)
{
    REQUIRE_OK(read_text(text, strlen(text), &findings->log));
}

/* Frees the findings. The page lasts until the test ends. */
static const char *page_of(spki_findings *findings)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    REQUIRE(out);
    CHECK_OK(spki_print_report(out, findings));
    REQUIRE(fclose(out) == 0);
    const char *page = memcpy(TEST_ARRAY(char, length + 1), text, length);
    free(text);
    spki_free_findings(findings);
    CHECK(!strstr(page, "nan") && !strstr(page, "inf") && !strstr(page, "<script"));
    return page;
}

TEST(report, shows_what_the_log_measured)
{
    spki_findings findings = {0};
    const spki_record record = {"cpu", "avx2", "spmv", "grid", 2, 1000, 500, 2000, 40, "spmv=sell"};
    REQUIRE_OK(spki_results_add(&findings.results, &record));
    add_log(&findings, HEAD "roofs 2 1e11 2e10 3e10\nnews of a later version\n" JOB("spmv"));
    const char *page = page_of(&findings);
    const char *const expected[] = {"<b>100 GFLOP/s",
                                    "<b>20.0 GB/s",
                                    "roof, double",
                                    "<b>2.50×",
                                    "10 GFLOP/s",
                                    "1 gave a wrong",
                                    "<td>declined",
                                    "<td>5M<td class=faint>absent",
                                    "faster<td>2 ms<td>100%<td>3<td>2.00×",
                                    NULL};
    for (const char *const *text = expected; *text; text++) {
        test_case("%s", *text);
        CHECK(strstr(page, *text) != NULL);
    }
}

TEST(report, names_stay_text)
{
    spki_findings findings = {0};
    add_log(&findings, SPKI_LOG_HEADING "\nmachine \"><u> <u>%s 0 1 1 1 1 1 1\nroofs 2 1 1 1\n" JOB(
                           "<u>") "counter <u> 1\njob a <u> 1 1\n");
    const char *page = page_of(&findings);
    CHECK(!strstr(page, "<u>") && strstr(page, "&#60;u&#62;%s"));
}

TEST(report, the_latest_finished_search_stands_for_its_problem)
{
    spki_findings findings = {0};
    add_log(&findings, SPKI_LOG_HEADING "\nmachine cpu avx2 9 1 1 1 1 1 1\njob spmv grid 2 1000\n"
                                        "best spmv=later 1 1\njob spmv grid 2 1000\n");
    add_log(&findings, HEAD JOB("spmv"));
    const char *page = page_of(&findings);
    CHECK(strstr(page, "spmv=later") && !strstr(page, "spmv=sell") && !strstr(page, "unfinished"));
}

TEST(report, each_machine_type_has_its_part_even_with_no_log)
{
    spki_findings findings = {0};
    const spki_record records[] = {{"b", "neon", "region", "mine", 1, INT64_MAX, 0, 0, 0, "x=1"},
                                   {"a", "avx2", "wave", "rows", 8, 5, 5, 5, 100, ""},
                                   {"b", "neon", "region", "mine", 1, 0, 0, 0, 50, "x=2"}};
    for (int i = 0; i < 3; i++)
        REQUIRE_OK(spki_results_add(&findings.results, &records[i]));
    const char *page = page_of(&findings);
    const char *a = strstr(page, "<h2 id=\"a/avx2\""), *b = strstr(page, "<h2 id=\"b/neon\"");
    REQUIRE(a && b && a < b);
    CHECK(strstr(b, "x=1") && strstr(b, "x=2") && !strstr(b, "rows"));
}

TEST(report, a_log_can_be_cut_anywhere)
{
    static const char text[] = HEAD "roofs 2 1e11 2e10 3e10\n" JOB("spmv");
    for (size_t length = 1; length < sizeof text; length++) {
        spki_findings findings = {0};
        test_case("%zu bytes", length);
        CHECK_OK(read_text(text, length, &findings.log));
        CHECK(findings.log.candidate_count < 2 || findings.log.candidates[1].rounds == 3);
        CHECK(strstr(page_of(&findings), "</html>") != NULL);
    }
}

TEST(report, damage_is_reported_by_line)
{
    const struct {
        const char *text, *place;
    } cases[] = {{"spkernels-log 2\n", "made.tunelog:1:"},
                 {SPKI_LOG_HEADING "\njob a b 1 1\n", ":2:"},
                 {HEAD "try default level 1\n", ":3:"},
                 {HEAD "roofs 2 nan 1 1\n", ":3:"},
                 {HEAD "job a b 1\n", ":3:"},
                 {HEAD "job a b 1 1\ncontest 1\ntry default quick 1\n", ":5:"},
                 {HEAD "job a b 1 1\ncontest 1\ntry default level 1 1 1 1 1 1 1 1\n", ":5:"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        spki_log log = {0};
        test_case("%s", cases[i].text);
        CHECK_STATUS(read_text(cases[i].text, strlen(cases[i].text), &log), SPK_BAD_FILE);
        CHECK_MESSAGE(cases[i].place);
        spki_free_log(&log);
    }
}
