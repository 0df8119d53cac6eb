/* Launches, on a mock device. Its addresses are not readable on the host: they are those of a pool,
 * with a high bit set. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/capture/launch.h"
#include "lib/capture/replay.h"
#include "lib/core/memory.h"
#include "tests/harness.h"
#include "tests/io/files.h"

enum { N = 70000, POOL = 4 << 20, MOST_THREADS = 1024, SPOILING_BLOCK = 13 };
#define DEVICE_BIT ((uintptr_t)1 << 62)

static struct {
    char *pool;
    size_t used, largest_copy;
    int allocations, waits, copies_left;
    const char *trouble;
    void *stream;
} mock;

static void *flipped(const void *address)
{
    return (void *)((uintptr_t)address ^ DEVICE_BIT); /* NOLINT(performance-no-int-to-ptr) */
}

static const char *mock_wait(void *stream)
{
    mock.waits++;
    mock.stream = stream;
    return mock.trouble;
}

static const char *mock_copy(void *to, const void *from, size_t bytes, void *stream)
{
    if (--mock.copies_left == 0 || stream != mock.stream)
        return "invalid argument";
    mock.largest_copy = bytes > mock.largest_copy ? bytes : mock.largest_copy;
    memcpy((uintptr_t)to & DEVICE_BIT ? flipped(to) : to,
           (uintptr_t)from & DEVICE_BIT ? flipped(from) : from, bytes);
    return NULL;
}

static const char *mock_allocate(void **memory, size_t bytes)
{
    mock.used += -(uintptr_t)(mock.pool + mock.used) % 64;
    if (mock.used + bytes > POOL)
        return "out of memory";
    *memory = flipped(mock.pool + mock.used);
    mock.used += bytes;
    mock.allocations++;
    return NULL;
}

static void mock_release(void *memory)
{
    CHECK(((uintptr_t)memory & DEVICE_BIT) != 0);
    if (--mock.allocations == 0)
        mock.used = 0;
}

static const spk_capture_device device = {mock_wait, mock_copy, mock_allocate, mock_release, {0}};

/* y += x, a thread to an element. Blocks of 64 are the fastest. */
static const char *add(const spk_argument a[], const spk_launch *launch, double *seconds)
{
    if (launch->block[0] > MOST_THREADS)
        return "invalid configuration argument";
    double *x = flipped(a[1].data), *y = flipped(a[2].data);
    for (int i = 0; i < launch->grid[0] * launch->block[0] && i < *(int *)a[0].data; i++)
        y[i] += x[i];
    x[N - 1] += launch->block[0] == SPOILING_BLOCK;
    *seconds = launch->block[0] == 64 ? 0.25 : 0.5;
    return NULL;
}

static int n = N;
static spk_argument arguments[] = {
    {"n", "int", SPK_ELEMENT_SIGNED, sizeof(int), SPK_ACCESS_R, 0, 1, &n, {0}},
    {"x", "double", SPK_ELEMENT_REAL, sizeof(double), SPK_ACCESS_R, 1, N, NULL, {0}},
    {"y", "double", SPK_ELEMENT_REAL, sizeof(double), SPK_ACCESS_RW, 1, N, NULL, {0}}};
static const spk_launch shape = {{547, 1, 1}, {128, 1, 1}, 16, &n, {0}};

/* y starts that many elements after x. */
static void set_up(int distance)
{
    memset(&mock, 0, sizeof mock);
    mock.pool = TEST_ARRAY(char, POOL);
    double *x = TEST_ARRAY(double, 2 * N);
    for (int i = 0; i < 2 * N; i++)
        x[i] = 1 + i % 11;
    arguments[1].data = flipped(x);
    arguments[2].data = flipped(x + distance);
}

static spk_status capture(const spk_launch *launch)
{
    spk_capture *c;
    double seconds;
    const spk_status status =
        spk_capture_begin_launch(&(spk_capture_site){.wanted = 1}, "add", scratch_path("add"),
                                 "add<<<g, b>>>(n, x, y)", 3, arguments, launch, &device, &c);
    mock.trouble = add(arguments, launch, &seconds);
    return status == SPK_OK ? spk_capture_end(c) : status;
}

static char printed[4096];

/* Runs the driver, and leaves what it prints in `printed`. */
static int drive(const char *options)
{
    char line[256], *argv[16];
    int argc = 0;
    (void)snprintf(line, sizeof line, "driver --repeat 3 %s", options);
    for (char *rest = line; rest;)
        argv[argc++] = strsep(&rest, " ");
    FILE *file = tmpfile();
    REQUIRE(file != NULL);
    (void)fflush(NULL);
    const int out = dup(STDOUT_FILENO), err = dup(STDERR_FILENO);
    REQUIRE(out >= 0 && err >= 0);
    (void)dup2(fileno(file), STDOUT_FILENO);
    (void)dup2(fileno(file), STDERR_FILENO);
    const int code =
        spk_replay_launch_main(argc, argv, scratch_path("add"), 3, arguments, add, NULL, &device);
    (void)fflush(NULL);
    (void)dup2(out, STDOUT_FILENO);
    (void)dup2(err, STDERR_FILENO);
    (void)close(out);
    (void)close(err);
    memset(printed, 0, sizeof printed);
    CHECK(pread(fileno(file), printed, sizeof printed - 1, 0) > 0);
    (void)fclose(file);
    test_case("%s", printed);
    return code;
}

#define CHECK_PRINTED(text) CHECK(strstr(printed, text) != NULL)

TEST(launch_capture, arrays_leave_in_pieces_and_the_shape_is_kept)
{
    set_up(N);
    REQUIRE_OK(capture(&shape));
    CHECK(mock.waits == 2 && mock.stream == shape.stream);
    CHECK(mock.largest_copy == SPKI_CAPTURE_CHUNK);
    spki_captured *c;
    REQUIRE_OK(spki_read_capture(scratch_path("add"), true, &c));
    CHECK(c->head.is_launch && memcmp(&c->launch, &shape, SPKI_SHAPE_BYTES) == 0);
    CHECK(memcmp(c->after[2], flipped(arguments[2].data), (size_t)spki_row_bytes(&c->rows[2])) ==
          0);
    spki_free_captured(c);
    CHECK(drive("--tolerance 0") == 0);
    CHECK_PRINTED("grid 547, block 128, shared 16: time: least 0.5 s");
    CHECK_PRINTED("y: matches exactly");
    CHECK(mock.allocations == 0);
}

TEST(launch_capture, overlapping_arrays_overlap_on_the_device)
{
    set_up(3);
    REQUIRE_OK(capture(&shape));
    CHECK(drive("--block 100") == 0);
}

TEST(launch_capture, a_failure_leaves_no_file)
{
    set_up(N);
    (void)remove(scratch_path("add"));
    CHECK_STATUS(capture(&(spk_launch){.grid = {0, 1, 1}, .block = {1, 1, 1}}),
                 SPK_INVALID_ARGUMENT);
    CHECK_STATUS(capture(&(spk_launch){.grid = {1, 1, 1}, .block = {2048, 1, 1}}),
                 SPK_DEVICE_ERROR);
    CHECK_MESSAGE("the launch failed: invalid configuration argument");
    CHECK_STATUS(capture(&shape), SPK_DEVICE_ERROR);
    CHECK_MESSAGE("before the launch");
    mock.copies_left = 8;
    CHECK_STATUS(capture(&shape), SPK_DEVICE_ERROR);
    CHECK_MESSAGE("cannot copy y (invalid argument)");
    CHECK(access(scratch_path("add"), F_OK) != 0);
}

TEST(launch_capture, each_block_of_a_list_starts_afresh)
{
    set_up(N);
    REQUIRE_OK(capture(&shape));
    CHECK(drive("--block 13,64,1000 --shared 8/thread") == 1);
    CHECK_PRINTED("grid 5386, block 13, shared 104: least 0.5 s, median 0.5 s, MISMATCH in x\n");
    CHECK_PRINTED("grid 71, block 1000, shared 8000: least 0.5 s, median 0.5 s, matches\n");
    CHECK_PRINTED("the fastest that matches: grid 1094, block 64,");
    CHECK(drive("--block 64 --grid 1000") == 1);
    CHECK_PRINTED("MISMATCH in 6000 of 70000 elements, first at [64000]");
    CHECK(drive("--block 2048,32") == 5);
    CHECK_PRINTED("block 2048, shared 16: FAILED: the launch failed: invalid configuration");
    CHECK_PRINTED("the fastest that matches: grid 2188, block 32,");
    CHECK(drive("--json --block 2048,32") == 5);
    CHECK_PRINTED("\"launches\": [{\"grid\": [35, 1, 1], \"block\": [2048, 1, 1], \"shared\": 16, "
                  "\"matches\": false, \"status\"");
    CHECK_PRINTED("\"error\": null}], \"matches\": false, \"status\"");
}

TEST(launch_capture, a_driver_says_what_is_wrong_with_the_device)
{
    set_up(N);
    REQUIRE_OK(capture(&shape));
    mock.used = POOL - 8 * N - 256;
    CHECK(drive("--json") == 5 && mock.allocations == 0);
    CHECK_PRINTED("no room for y: out of memory");
    for (int copy = 1; copy <= 5; copy++) {
        mock.copies_left = copy;
        CHECK(drive("--grid 547") == 5);
        CHECK_PRINTED("cannot copy");
    }
    mock.trouble = "no CUDA-capable device is detected";
    CHECK(drive("--block 32") == 5);
    CHECK_PRINTED("there is no usable GPU: no CUDA-capable device");
}

TEST(launch_capture, shapes_are_rescaled_in_each_dimension_or_refused)
{
    static const char *const bad[] = {"",  "0",   "-1",      "8x", "8x0",       "8,",
                                      "x", "1.5", "1x2x3x4", " 8", "2147483648"};
    for (int i = 0; i < SPKI_COUNT(bad); i++) {
        CHECK_STATUS(spki_take_blocks(&(spki_shape_options){0}, bad[i]), SPK_INVALID_ARGUMENT);
        CHECK_STATUS(spki_take_grid(&(spki_shape_options){0}, bad[i]), SPK_INVALID_ARGUMENT);
    }
    spki_shape_options options = {0};
    spk_launch captured = {.grid = {10, 5, 3}, .block = {16, 16, 2}}, out;
    char text[SPKI_SHAPE_TEXT];
    REQUIRE_OK(spki_take_blocks(&options, "64x3,1"));
    REQUIRE_OK(spki_reshape(&captured, &options, 0, &out));
    CHECK(strcmp(spki_shape_text(&out, text), "grid 3x27x6, block 64x3, shared 0") == 0);
    captured.grid[0] = 1 << 30;
    CHECK_STATUS(spki_reshape(&captured, &options, 1, &out), SPK_INVALID_ARGUMENT);
    CHECK_STATUS(spki_take_shared(&options, "8k"), SPK_INVALID_ARGUMENT);
}
