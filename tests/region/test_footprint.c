#include "spkernels/footprint.h"
#include "tests/harness.h"

static double cell[1000];

static void add_range(spk_footprint *footprint, int array, int written, int first, int last)
{
    spk_footprint_add(footprint, array, written, &cell[last], sizeof(double));
    spk_footprint_add(footprint, array, written, &cell[first], sizeof(double));
}

static int verdict_on(int written, int first, int last)
{
    spk_footprint *footprint = spk_footprint_begin();
    add_range(footprint, 0, 0, 10, 19);
    add_range(footprint, 1, 0, 12, 13);
    add_range(footprint, 2, written, first, last);
    return spk_footprint_end(footprint);
}

TEST(footprint, only_a_written_span_must_be_alone)
{
    CHECK(spk_footprint_end(spk_footprint_begin()));
    CHECK(verdict_on(0, 10, 19));
    CHECK(verdict_on(1, 0, 9));
    CHECK(verdict_on(1, 20, 29));
    CHECK(!verdict_on(1, 0, 10));
    CHECK(!verdict_on(1, 19, 29));
    CHECK(!verdict_on(1, 15, 15));
    CHECK(!verdict_on(1, 0, 29));
}

/* Two arrays' rows alternate, and each row comes up twice, far apart. */
static int verdict_on_rows(int row_7_at)
{
    spk_footprint *footprint = spk_footprint_begin();
    for (int end = 0; end < 2; end++)
        for (int row = 0; row < 200; row++) {
            const int at = row == 7 ? row_7_at : 4 * row;
            spk_footprint_add_row(footprint, 0, row, 1, &cell[at + end], sizeof(double));
            spk_footprint_add_row(footprint, 1, row, 0, &cell[4 * row + 2 + end], sizeof(double));
        }
    return spk_footprint_end(footprint);
}

TEST(footprint, rows_are_judged_one_by_one)
{
    CHECK(verdict_on_rows(28));
    CHECK(verdict_on_rows(900));
    CHECK(!verdict_on_rows(400));
    CHECK(!verdict_on_rows(402));
}

static int verdict_on_axes(int64_t stride, int rows, int columns)
{
    spk_footprint *footprint = spk_footprint_begin();
    for (int end = 0; end < 2; end++) {
        spk_footprint_add_axis(footprint, 0, 0, stride, 5 + end * (rows - 1));
        spk_footprint_add_axis(footprint, 0, 1, 1, -2 + end * (columns - 1));
        spk_footprint_add_axis(footprint, 1, 0, 1, end * 1000);
    }
    return spk_footprint_end(footprint);
}

TEST(footprint, a_stride_must_clear_the_shorter_axes)
{
    CHECK(verdict_on_axes(8, 3, 8));
    CHECK(verdict_on_axes(-8, 3, 8));
    CHECK(verdict_on_axes(2, 1, 8));
    CHECK(!verdict_on_axes(7, 3, 8));
    CHECK(!verdict_on_axes(0, 3, 1));
}

TEST(footprint, a_want_of_memory_is_no_pass)
{
    for (int nth = 1; nth <= 2; nth++) {
        test_fail_allocation(nth);
        CHECK(!verdict_on(1, 20, 29));
    }
}
