/* What every test file includes. A test registers itself:
 *
 *     TEST(memory, blocks_are_aligned)
 *     {
 *         CU_ASSERT(...);
 *     }
 *
 * `make check-unit TESTS="memory"` runs one suite, and TESTS="memory/blocks_are_aligned" one test.
 * TESTS="-memory" runs all the other suites.
 */
#ifndef SPKI_TESTS_HARNESS_H
#define SPKI_TESTS_HARNESS_H

#include <CUnit/CUnit.h>
#include <stdbool.h>

#include "spkernels/status.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TEST(suite, name)                                                    \
    static void test_##suite##_##name(void);                                 \
    __attribute__((constructor)) static void register_##suite##_##name(void) \
    {                                                                        \
        test_register(#suite, #name, test_##suite##_##name);                 \
    }                                                                        \
    static void test_##suite##_##name(void)

void test_register(const char *suite, const char *name, CU_TestFunc run);

/* For a runner: leaves on only the tests that its arguments name. False if one names none. */
bool test_select(int argc, char **argv);

/* A failure shows the status that came instead, and spk_last_error(). REQUIRE ends the test. */
#define CHECK_STATUS(call, expected) (void)test_status(call, expected, #call, __FILE__, __LINE__)
#define CHECK_OK(call) CHECK_STATUS(call, SPK_OK)
#define REQUIRE_OK(call) REQUIRE(test_status(call, SPK_OK, #call, __FILE__, __LINE__))

/* CU_ASSERT_FATAL, in a form that compilers and analysers know does not return. */
#define REQUIRE(condition) ((condition) ? test_pass() : test_abort(#condition, __FILE__, __LINE__))

/* These show the case that test_case() last named, and the numbers or the message. A NaN fails. */
#define CHECK(condition) test_check(condition, #condition, __FILE__, __LINE__)
#define CHECK_AT_MOST(value, most) test_at_most(value, most, #value, __FILE__, __LINE__)
#define CHECK_MESSAGE(words) test_message(words, __FILE__, __LINE__)

void test_case(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A zeroed array that lasts until the test ends. */
#define TEST_ARRAY(type, count) ((type *)test_scratch((size_t)(count) * sizeof(type)))

/* Sets an environment variable until the test ends. */
void test_setenv(const char *name, const char *value);

void test_check(int holds, const char *condition, const char *file, unsigned line);
void test_at_most(double value, double most, const char *what, const char *file, unsigned line);
void test_message(const char *words, const char *file, unsigned line);
void *test_scratch(size_t bytes) __attribute__((returns_nonnull));
int test_status(spk_status status, spk_status expected, const char *call, const char *file,
                unsigned line);
void test_pass(void);
void test_abort(const char *condition, const char *file, unsigned line) __attribute__((noreturn));

/* Restarts the count of the library's allocations, and makes the nth from now fail, counting from
 * 1. With 0, none fails; each test starts that way. */
void test_fail_allocation(long nth);

/* How many allocations were asked for since then, a failed one included. */
long test_allocation_count(void);

#ifdef __cplusplus
}
#endif

#endif
