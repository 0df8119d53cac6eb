#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "lib/capture/replay.h"
#include "tests/harness.h"
#include "tests/io/files.h"

#define SCALAR(type, x, access)                                                         \
    {                                                                                   \
#x, #type, spk_element_of(type), sizeof(type), SPK_ACCESS_##access, 0, 1, &(x), \
        {                                                                               \
            0                                                                           \
        }                                                                               \
    }
#define VECTOR(type, count, x, access)                                                   \
    {                                                                                    \
#x, #type, spk_element_of(type), sizeof(type), SPK_ACCESS_##access, 1, count, x, \
        {                                                                                \
            0                                                                            \
        }                                                                                \
    }

typedef struct {
    unsigned char bytes[512];
    size_t length, section;
} image;

static void add(image *file, const void *bytes, size_t count)
{
    memcpy(file->bytes + file->length, bytes, count);
    file->length += count;
}

static void add_u32(image *file, uint32_t value)
{
    add(file, &value, 4);
}

static void add_u64(image *file, uint64_t value)
{
    add(file, &value, 8);
}

/* The checksum as docs/replay.md gives it. The image is zero past its length. */
static void end_section(image *file)
{
    uint64_t sum = 0;
    for (size_t at = file->section; at < file->length; at += 8) {
        uint64_t word;
        memcpy(&word, file->bytes + at, 8);
        sum = (sum ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        sum = (sum << 32 | sum >> 32) + 1;
    }
    add_u64(file, sum);
    file->section = file->length;
}

static void add_section(image *file, const void *bytes, size_t count)
{
    add(file, bytes, count);
    end_section(file);
}

/* Call 7 of twice(n, x), with n = 2 and x = {1.5, -2}, in format 1. */
static image stored_capture(uint32_t order_mark, uint32_t version, uint32_t owner_of_x)
{
    static const char texts[] = "demo\0twice(n, x)\0n\0int\0x\0double";
    image file = {.length = 0};
    add(&file, "SPKCAPT\n", 8);
    add_u32(&file, order_mark), add_u32(&file, version), add_u64(&file, 7);
    add(&file, (uint16_t[]){2, 0}, 4), add_u32(&file, sizeof texts);
    end_section(&file);
    add_u64(&file, 1), add_u64(&file, 0), add_u32(&file, 4), add_u32(&file, 0);
    add(&file, (unsigned char[8]){1, 1, 0, 0}, 8);
    add_u64(&file, 2), add_u64(&file, 0), add_u32(&file, 8), add_u32(&file, owner_of_x);
    add_section(&file, (unsigned char[8]){3, 3, 1, 8}, 8);
    add_section(&file, texts, sizeof texts);
    add_section(&file, &(int32_t){2}, 4);
    add_section(&file, (double[]){1.5, -2}, 16);
    add_section(&file, (double[]){3, -4}, 16);
    return file;
}

static spk_status read_image(image file)
{
    spki_captured *c;
    const spk_status status =
        spki_read_capture(save_bytes("image", file.bytes, file.length), true, &c);
    spki_free_captured(c);
    return status;
}

static void twice(const spk_argument a[])
{
    for (int i = 0; i < *(int *)a[0].data; i++)
        ((double *)a[1].data)[i] *= 2;
}

static spk_status capture(int count, const spk_argument a[], spk_replay_kernel kernel)
{
    spk_capture_site site = {0};
    while (!spk_capture_is_due(&site, "demo", 7))
        ;
    spk_capture *c;
    const spk_status status =
        spk_capture_begin(&site, "demo", scratch_path("demo"), "twice(n, x)", count, a, &c);
    kernel(a);
    return status == SPK_OK ? spk_capture_end(c) : status;
}

static const spki_replay *replay(spk_replay_kernel kernel, double tolerance, const char *setting)
{
    spki_replay *r = TEST_ARRAY(spki_replay, 1);
    *r = (spki_replay){.repeat = 3, .tolerance = tolerance};
    spki_captured *c;
    REQUIRE_OK(spki_read_capture(scratch_path("demo"), true, &c));
    if (setting)
        CHECK_OK(spki_override(c, setting));
    CHECK_OK(spki_run_replay(c, kernel, r));
    spki_free_captured(c);
    return r;
}

TEST(capture, format_1_is_read_and_written_byte_for_byte)
{
    const image stored = stored_capture(0x01020304, 1, 1);
    (void)save_bytes("demo", stored.bytes, stored.length);
    CHECK(replay(twice, 0, NULL)->matches);

    _Alignas(64) int n = 2;
    _Alignas(64) double line[] = {0, 1.5, -2};
    double *x = line + 1;
    REQUIRE_OK(capture(2, (spk_argument[]){SCALAR(int, n, R), VECTOR(double, 2, x, RW)}, twice));
    image written = {.length = 0};
    FILE *in = fopen(scratch_path("demo"), "rb");
    REQUIRE(in != NULL);
    CHECK(fread(written.bytes, 1, sizeof written.bytes, in) == stored.length);
    (void)fclose(in);
    CHECK(memcmp(written.bytes, stored.bytes, stored.length) == 0);
}

TEST(capture, any_truncation_or_flipped_bit_is_refused)
{
    const image whole = stored_capture(0x01020304, 1, 1);
    for (size_t at = 0; at < whole.length; at++) {
        test_case("byte %zu", at);
        image file = whole;
        file.length = at;
        CHECK_STATUS(read_image(file), SPK_BAD_FILE);
        CHECK_MESSAGE("truncated");
        file = whole;
        file.bytes[at] ^= 1U << at % 8;
        CHECK(read_image(file) != SPK_OK);
        if (at >= 16)
            CHECK_MESSAGE("corrupt");
    }
    image longer = whole;
    longer.length++;
    CHECK_STATUS(read_image(longer), SPK_BAD_FILE);
}

TEST(capture, other_formats_are_refused_by_name)
{
    CHECK_STATUS(read_image(stored_capture(0x01020304, 2, 1)), SPK_UNSUPPORTED);
    CHECK_MESSAGE("version 2");
    CHECK_STATUS(read_image(stored_capture(0x04030201, 1, 1)), SPK_UNSUPPORTED);
    CHECK_MESSAGE("byte order");
    CHECK_STATUS(read_image(stored_capture(0x01020304, 1, 9)), SPK_BAD_FILE);
    CHECK_MESSAGE("table cannot be right");
}

TEST(capture, one_call_is_due_however_many_threads_make_them)
{
    static const struct {
        const char *setting;
        int due;
    } cases[] = {{"", 3}, {"5", 5}, {"0", 0}, {"a=9,2", 9}, {"ab=9", 3}, {"b=1,4", 4}, {"a=0", 0}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_case("%s", cases[i].setting);
        test_setenv("SPK_CAPTURE_CALL", cases[i].setting);
        spk_capture_site site = {0};
        for (int call = 1; call < 20; call++)
            CHECK(spk_capture_is_due(&site, "a", 3) == (call == cases[i].due));
    }
    spk_capture_site site = {0};
    int due = 0;
#pragma omp parallel for num_threads(4) reduction(+ : due)
    for (int call = 0; call < 20000; call++)
        due += spk_capture_is_due(&site, "c", 15000);
    CHECK(due == 1);
}

static void running_sum(const spk_argument a[])
{
    for (int i = 0; i < 3; i++)
        ((double *)a[0].data)[i] += ((const double *)a[1].data)[i];
}

TEST(capture, arrays_that_overlap_replay_as_they_ran)
{
    double x[] = {1, 2, 3, 4}, *y = x + 1;
    REQUIRE_OK(capture(2, (spk_argument[]){VECTOR(double, 3, y, RW), VECTOR(double, 3, x, R)},
                       running_sum));
    CHECK(x[3] == 10 && replay(running_sum, 0, NULL)->matches);
}

TEST(capture, a_failure_leaves_the_old_file_and_errno)
{
    int n = 1, *m = &n;
    double x[] = {1}, *none = NULL;
    REQUIRE_OK(capture(2, (spk_argument[]){SCALAR(int, n, R), VECTOR(double, 1, x, RW)}, twice));
    const int files = scratch_count();
    n = 0;
    errno = EDOM;
    CHECK_STATUS(capture(2, (spk_argument[]){SCALAR(int, n, R), VECTOR(int, 1, m, W)}, twice),
                 SPK_UNSUPPORTED);
    CHECK_STATUS(capture(2, (spk_argument[]){SCALAR(int, n, R), VECTOR(double, 1, none, W)}, twice),
                 SPK_INVALID_ARGUMENT);
    test_fail_allocation(2);
    CHECK_STATUS(capture(1, (spk_argument[2]){SCALAR(int, n, R)}, twice), SPK_OUT_OF_MEMORY);
    CHECK(errno == EDOM && scratch_count() == files);
    CHECK(replay(twice, 0, NULL)->of[1].changed == 1);
}

static void nearly_twice(const spk_argument a[])
{
    twice(a);
    ((double *)a[1].data)[2] += 1e-9;
}

static void twice_with_a_nan(const spk_argument a[])
{
    twice(a);
    ((double *)a[1].data)[0] = NAN;
}

static void twice_and_forget_n(const spk_argument a[])
{
    twice(a);
    *(int *)a[0].data = 0;
}

TEST(capture, differences_are_placed_and_measured)
{
    int n = 3;
    double x[] = {5, NAN, 1, 1e300}; /* the last is never written, and must not set the scale */
    REQUIRE_OK(capture(2, (spk_argument[]){SCALAR(int, n, R), VECTOR(double, 4, x, RW)}, twice));
    CHECK(replay(twice, 0, NULL)->matches);
    const spki_replay *r = replay(nearly_twice, 1e-11, NULL);
    CHECK(!r->matches && r->of[1].wrong == 1 && r->of[1].first == 2 && r->least <= r->median);
    CHECK_AT_MOST(fabs(r->of[1].relative - 1e-10), 1e-15);
    CHECK(replay(nearly_twice, 1e-9, NULL)->matches);
    CHECK(!replay(twice_with_a_nan, 1e300, NULL)->matches);
    CHECK(replay(twice_and_forget_n, 0, NULL)->of[0].overwritten);
    r = replay(twice, 0, "n=4");
    CHECK(!r->of[0].overwritten && r->of[1].wrong == 1 && r->of[1].first == 3);
}

TEST(capture, a_setting_must_be_a_value_of_its_type)
{
    unsigned char small = 0;
    int64_t large = 0;
    const spk_argument a[] = {SCALAR(unsigned char, small, R), SCALAR(int64_t, large, R)};
    CHECK(spki_set_scalar(&a[0], "255") == SPK_OK && small == 255);
    CHECK(spki_set_scalar(&a[1], "-9007199254740993") == SPK_OK && large == -9007199254740993);
    static const char *const bad[] = {"256", "-1", "1.5", "", "7x", "nan"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        CHECK_STATUS(spki_set_scalar(&a[0], bad[i]), SPK_INVALID_ARGUMENT);
}
