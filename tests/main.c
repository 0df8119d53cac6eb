/* The test runner: test-runner [[-]SUITE | [-]SUITE/TEST]... */
#include <CUnit/Basic.h>
#include <stdio.h>

#include "tests/harness.h"

int main(int argc, char **argv)
{
    if (!test_select(argc, argv))
        return 2;
    CU_basic_set_mode(CU_BRM_VERBOSE);
    CU_basic_run_tests();
    const unsigned failed = CU_get_number_of_tests_failed();
    printf("%u passed, %u failed\n", CU_get_number_of_tests_run() - failed, failed);
    CU_cleanup_registry();
    return failed > 0;
}
