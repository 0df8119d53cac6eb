#include "tests/sparse/matrices.h"

TEST(sort, keys_of_any_count_come_out_in_order_and_none_is_lost)
{
    spki_random random = {1};
    for (int count = 0; count < 5000; count += 1 + count / 8) {
        test_case("%d keys", count);
        uint64_t *keys = TEST_ARRAY(uint64_t, count + 1);
        int *tally = TEST_ARRAY(int, count + 1), wrong = 0;
        for (int k = 0; k < count; k++)
            tally[keys[k] = (uint64_t)spki_random_below(&random, count)]++;
        spki_sort_keys(keys, count);
        for (int k = 0; k < count; k++)
            wrong += tally[keys[k]]-- <= 0 || (k > 0 && keys[k] < keys[k - 1]);
        CHECK(wrong == 0);
    }
}
