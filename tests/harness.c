#include "tests/harness.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static atomic_long allocations, failing_allocation;

/* The linker's --wrap option sends the library's allocations here. */
int real_posix_memalign(void **block, size_t alignment,
                        size_t bytes) __asm__("__real_posix_memalign");
int counted_posix_memalign(void **block, size_t alignment,
                           size_t bytes) __asm__("__wrap_posix_memalign");

int counted_posix_memalign(void **block, size_t alignment, size_t bytes)
{
    if (++allocations == failing_allocation)
        return ENOMEM;
    return real_posix_memalign(block, alignment, bytes);
}

void test_fail_allocation(long nth)
{
    allocations = 0;
    failing_allocation = nth;
}

long test_allocation_count(void)
{
    return allocations;
}

static char current_case[256];

void test_case(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(current_case, sizeof current_case, format, arguments);
    va_end(arguments);
}

__attribute__((format(printf, 4, 5))) static int record(int holds, const char *file, unsigned line,
                                                        const char *format, ...)
{
    char message[2048] = "";
    va_list arguments;
    va_start(arguments, format);
    if (!holds) {
        const int used = *current_case ? sprintf(message, "[%s] ", current_case) : 0;
        (void)vsnprintf(message + used, sizeof message - (size_t)used, format, arguments);
    }
    va_end(arguments);
    return CU_assertImplementation(holds, line, message, file, "", CU_FALSE);
}

int test_status(spk_status status, spk_status expected, const char *call, const char *file,
                unsigned line)
{
    return record(status == expected, file, line, "%s gave \"%s\", not \"%s\". Last error: %s",
                  call, spk_status_name(status), spk_status_name(expected), spk_last_error());
}

void test_check(int holds, const char *condition, const char *file, unsigned line)
{
    record(holds, file, line, "%s", condition);
}

void test_at_most(double value, double most, const char *what, const char *file, unsigned line)
{
    record(value <= most, file, line, "%s is %.6g, above %.6g", what, value, most);
}

void test_message(const char *words, const char *file, unsigned line)
{
    record(strstr(spk_last_error(), words) != NULL, file, line, "no \"%s\" in: %s", words,
           spk_last_error());
}

/* What the end of a test undoes: a block to free, and perhaps a variable to set back to it. */
typedef struct loan {
    struct loan *earlier;
    void *block;
    const char *variable;
} loan;

static loan *loans;

static void lend(void *block, const char *variable)
{
    loan *latest = malloc(sizeof *latest);
    if (!latest)
        abort();
    *latest = (loan){loans, block, variable};
    loans = latest;
}

void *test_scratch(size_t bytes)
{
    void *block = calloc(bytes > 0 ? bytes : 1, 1);
    if (!block)
        abort();
    lend(block, NULL);
    return block;
}

void test_setenv(const char *name, const char *value)
{
    const char *outer = getenv(name);
    lend(outer ? strdup(outer) : NULL, name);
    REQUIRE(setenv(name, value, 1) == 0);
}

static void end_test(void)
{
    while (loans) {
        loan *latest = loans;
        if (latest->variable && latest->block)
            (void)setenv(latest->variable, latest->block, 1);
        else if (latest->variable)
            (void)unsetenv(latest->variable);
        loans = latest->earlier;
        free(latest->block);
        free(latest);
    }
}

void test_pass(void)
{
    CU_PASS("required");
}

void test_abort(const char *condition, const char *file, unsigned line)
{
    CU_assertImplementation(CU_FALSE, line, condition, file, "", CU_TRUE);
    abort(); /* CUnit has jumped out of the test */
}

static void start_test(void)
{
    test_fail_allocation(0);
    *current_case = '\0';
}

void test_register(const char *suite, const char *name, CU_TestFunc run)
{
    CU_set_error_action(CUEA_ABORT);
    if (!CU_registry_initialized())
        CU_initialize_registry();
    CU_pSuite group = CU_get_suite(suite);
    if (!group)
        group = CU_add_suite_with_setup_and_teardown(suite, NULL, NULL, start_test, end_test);
    CU_add_test(group, name, run);
}

/* Switches the tests of that name, or for NULL all, and returns how many there are. */
static int switch_tests(const char *name, bool on)
{
    int count = 0;
    for (CU_pSuite suite = CU_get_registry()->pSuite; suite; suite = suite->pNext) {
        for (CU_pTest test = suite->pTest; test; test = test->pNext) {
            char path[256];
            (void)snprintf(path, sizeof path, "%s/%s", suite->pName, test->pName);
            if (!name || strcmp(name, suite->pName) == 0 || strcmp(name, path) == 0) {
                test->fActive = on;
                suite->fActive = on || (name && suite->fActive);
                count++;
            }
        }
    }
    return count;
}

bool test_select(int argc, char **argv)
{
    CU_set_error_action(CUEA_IGNORE);
    CU_set_fail_on_inactive(CU_FALSE);
    if (argc > 1 && argv[1][0] != '-')
        switch_tests(NULL, false);
    for (int i = 1; i < argc; i++) {
        const bool left_out = argv[i][0] == '-';
        if (switch_tests(argv[i] + left_out, !left_out) == 0) {
            (void)fprintf(stderr, "%s: no suite or SUITE/TEST is named %s\n", argv[0], argv[i]);
            return false;
        }
    }
    return true;
}
