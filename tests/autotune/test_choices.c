#include <stdio.h>

#include "lib/autotune/choices.h"
#include "lib/core/memory.h"
#include "tests/harness.h"

TEST(choices, malformed_lists_are_refused)
{
    static const char *const lists[] = {
        "a",     "a=",    "=b",      "a=b,,c=d",   "a=b c=d",
        "a=b=c", "a=\"b", "a=b,a=c", "a=\xc3\xa9", "a=01234567890123456789012345678901"};
    for (int i = 0; i < SPKI_COUNT(lists); i++)
        CHECK_STATUS(spki_check_choices(lists[i]), SPK_INVALID_ARGUMENT);
    CHECK_OK(spki_check_choices(""));
    CHECK_OK(spki_check_choices("a=sell-runs,ab=0123456789012345678901234567890"));
}

TEST(choices, are_set_replaced_and_dropped)
{
    char list[SPKI_CHOICES_ROOM] = "ab=1", value[SPKI_NAME_ROOM];
    CU_ASSERT_FALSE(spki_find_choice(list, "a", value));
    CHECK_OK(spki_set_choice(list, "a", "2"));
    CHECK_OK(spki_set_choice(list, "ab", "3"));
    CU_ASSERT_STRING_EQUAL(list, "a=2,ab=3");
    REQUIRE(spki_find_choice(list, "ab", value));
    CU_ASSERT_STRING_EQUAL(value, "3");
    CHECK_OK(spki_set_choice(list, "a", NULL));
    CU_ASSERT_STRING_EQUAL(list, "ab=3");
}

TEST(choices, a_full_list_stays_whole)
{
    char list[SPKI_CHOICES_ROOM] = "", name[SPKI_NAME_ROOM];
    for (int i = 0; i < 9; i++) {
        (void)snprintf(name, sizeof name, "%029d", i);
        CHECK_STATUS(spki_set_choice(list, name, "1"), i < 8 ? SPK_OK : SPK_INVALID_ARGUMENT);
    }
    CU_ASSERT_EQUAL(strlen(list), 255);
}
