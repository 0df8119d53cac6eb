#include "tests/harness.h"
#include "tuner/workloads.h"

TEST(model, a_block_may_lie_past_row_two_to_the_31)
{
    enum { N = 1500, PARTS = 1000000 };
    const int64_t last = (int64_t)N * N * N - 1;
    spki_system_block s;
    REQUIRE_OK(spki_make_poisson_block(N, PARTS - 1, PARTS, &s));
    const int64_t k = s.row_ptr[s.rows - 1];
    CHECK(s.first_row + s.rows - 1 == last && s.row_ptr[s.rows] == k + 4);
    CHECK(s.col[k] == last - (int64_t)N * N && s.col[k + 3] == last);
    CHECK(s.val[k + 3] == 5 && s.b[s.rows - 1] == 3 * N);
    spki_system_block_free(&s);
    CHECK_STATUS(spki_make_poisson_block(N, 0, 2, &s), SPK_TOO_LARGE);
}
