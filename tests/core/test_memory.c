#include <string.h>

#include "lib/core/memory.h"
#include "tests/harness.h"

TEST(memory, blocks_are_aligned_and_zeroed)
{
    const int counts[] = {0, 1, 1000, 1 << 20};
    for (int k = 0; k < SPKI_COUNT(counts); k++) {
        int *block = spki_alloc_zeroed(counts[k], sizeof *block);
        REQUIRE(block);
        CU_ASSERT_EQUAL((uintptr_t)block % 64, 0);
        int bits = 0;
        for (int i = 0; i < counts[k]; i++)
            bits |= block[i];
        CU_ASSERT_EQUAL(bits, 0);
        free(block);
    }
}

TEST(memory, impossible_sizes_never_reach_the_system)
{
    CU_ASSERT_PTR_NULL(spki_alloc(-1, 8));
    CU_ASSERT_PTR_NULL(spki_alloc(INT64_MAX / 4, 8));
    CU_ASSERT_EQUAL(test_allocation_count(), 0);
}

TEST(memory, failure_names_the_size)
{
    test_fail_allocation(1);
    CU_ASSERT_PTR_NULL(spki_alloc_zeroed(100, 8));
    CU_ASSERT_PTR_NOT_NULL(strstr(spk_last_error(), "800 bytes"));
    CU_ASSERT_EQUAL(test_allocation_count(), 1);
}
