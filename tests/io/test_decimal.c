#include "lib/io/decimal.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/memory.h"
#include "tests/harness.h"
#include "tests/io/files.h"
#include "tuner/random.h"

enum { TRIALS = 40000, ROOM = 1024 };

/* The length that the parser takes, or -1. */
static int parse(const char *text, double *value)
{
    char padded[ROOM + SPKI_TEXT_PADDING] = {0};
    memcpy(padded, text, strlen(text) + 1);
    const char *end = spki_parse_real(padded, value);
    return end ? (int)(end - padded) : -1;
}

static bool parses_as(const char *text, double expected)
{
    double value;
    const bool right = parse(text, &value) == (int)strlen(text) && same_bits(&value, &expected, 1);
    if (!right)
        printf("\n    %s gave %a, not %a\n", text, value, expected);
    return right;
}

static bool agrees_with_libc(const char *text)
{
    double value;
    const double expected = strtod(text, NULL);
    return isinf(expected) ? parse(text, &value) == -1 : parses_as(text, expected);
}

static bool reads_back(double value)
{
    char text[SPKI_REAL_WIDTH + 1];
    *spki_format_real(text, value) = '\0';
    return parses_as(text, value) && agrees_with_libc(text);
}

static double random_finite(spki_random *random)
{
    const uint64_t bits = spki_random_bits(random) % (UINT64_C(0x7ff) << 52);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

TEST(decimal, takes_the_forms_of_c_and_fortran)
{
    static const struct {
        const char *text;
        double value;
    } cases[] = {{"-0", -0.0},
                 {"+.5", 0.5},
                 {"12.", 12},
                 {"1.0D+00", 1},
                 {"-2.5d-1", -0.25},
                 {"0.25-100", 0.25e-100},
                 {"0e999999999999999999999", 0},
                 {"1e-999", 0},
                 {"-Infinity", -HUGE_VAL},
                 {"inf", HUGE_VAL},
                 {"NaN", (double)NAN},
                 {"0.0000000000000000000000000", 0},
                 {"000000000000000000000000012.5", 12.5},
                 {"9007199254740993", 0x1p53},
                 {"9007199254740995", 0x1p53 + 4},
                 {"9007199254740993.00000000000000000001", 0x1p53 + 2},
                 {"1.7976931348623158e308", DBL_MAX},
                 {"2.2250738585072014e-308", DBL_MIN},
                 {"2.4703282292062328e-324", 0x1p-1074},
                 {"2.4703282292062327e-324", 0}};
    for (int i = 0; i < SPKI_COUNT(cases); i++)
        CU_ASSERT(parses_as(cases[i].text, cases[i].value));
}

TEST(decimal, stops_where_the_number_does)
{
    static const struct {
        const char *text;
        int length;
    } cases[] = {{"", -1},      {"-", -1},    {".", -1},     {"e5", -1},  {"1.8e308", -1},
                 {"1e", 1},     {"1e+", 1},   {"1,5", 1},    {"0x10", 1}, {"1.5-2", 3},
                 {"15-200", 2}, {"1.2.3", 3}, {"1.5\xb9", 3}};
    for (int i = 0; i < SPKI_COUNT(cases); i++) {
        double value;
        CU_ASSERT_EQUAL(parse(cases[i].text, &value), cases[i].length);
    }
}

TEST(decimal, rounds_random_numerals_as_libc_does)
{
    spki_random random = {1};
    for (int trial = 0; trial < TRIALS; trial++) {
        char text[64];
        const int length = 2 + spki_random_below(&random, 30);
        for (int i = 0; i < length; i++)
            text[i] = (char)('0' + spki_random_below(&random, 10));
        text[spki_random_below(&random, length)] = '.';
        (void)snprintf(text + length, 16, "e%d", spki_random_below(&random, 700) - 360);
        REQUIRE(agrees_with_libc(text));
    }
}

TEST(decimal, rounds_numerals_near_a_midpoint_as_libc_does)
{
    spki_random random = {2};
    for (int trial = 0; trial < TRIALS; trial++) {
        char text[ROOM];
        const double below = random_finite(&random);
        const long double midpoint = ((long double)below + nextafter(below, DBL_MAX)) / 2;
        (void)snprintf(text, sizeof text, "%.*Le", trial % 100 ? 16 + trial % 8 : 900, midpoint);
        if (trial % 200 == 0) /* a last digit far beyond those that are kept */
            text[900] = '7';
        REQUIRE(agrees_with_libc(text));
    }
}

TEST(decimal, written_values_read_back_bit_for_bit)
{
    spki_random random = {3};
    for (int trial = 0; trial < TRIALS; trial++)
        REQUIRE(reads_back(random_finite(&random) * (trial % 2 ? 1 : -1)));
    for (int exponent = -1074; exponent < 1024; exponent++) {
        const double power = ldexp(1, exponent);
        REQUIRE(reads_back(power) && reads_back(nextafter(power, 0)));
    }
    for (int exponent = -323; exponent < 309; exponent++) {
        const double power = pow(10, exponent);
        REQUIRE(reads_back(power) && reads_back(nextafter(power, 0)));
    }
    CU_ASSERT(reads_back(DBL_MAX));
}

TEST(decimal, short_values_are_written_short)
{
    static const char *const texts[] = {"0",
                                        "-0",
                                        "1",
                                        "-256",
                                        "0.1",
                                        "0.00025",
                                        "2.5e-5",
                                        "1200000",
                                        "1e+15",
                                        "1.5e+300",
                                        "0.30000000000000004",
                                        "-inf",
                                        "nan"};
    for (int i = 0; i < SPKI_COUNT(texts); i++) {
        char text[SPKI_REAL_WIDTH + 1];
        *spki_format_real(text, strtod(texts[i], NULL)) = '\0';
        CU_ASSERT_STRING_EQUAL(text, texts[i]);
    }
}

TEST(decimal, integers_are_written_as_libc_does)
{
    spki_random random = {4};
    for (int trial = 0; trial < TRIALS; trial++) {
        const uint64_t value = spki_random_bits(&random) >> trial % 64;
        char text[SPKI_INTEGER_WIDTH + 1];
        char expected[SPKI_INTEGER_WIDTH + 1];
        *spki_format_integer(text, value) = '\0';
        (void)snprintf(expected, sizeof expected, "%llu", (unsigned long long)value);
        REQUIRE(strcmp(text, expected) == 0);
    }
}
