/* A libFuzzer target for the Matrix Market reader; `make fuzz` runs it. Beyond not crashing, an
 * array that is read must survive being written and read again. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "spkernels/io.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(int condition)
{
    if (!condition)
        abort();
}

static void check_round_trip(const char *path, int rows, int cols, const double *values)
{
    int new_rows;
    int new_cols;
    double *again;
    require(truncate(path, 0) == 0 && spk_array_write(path, rows, cols, values) == SPK_OK);
    require(spk_array_read(path, &new_rows, &new_cols, &again) == SPK_OK);
    require(new_rows == rows && new_cols == cols);
    require(memcmp((const void *)values, (const void *)again,
                   (size_t)rows * (size_t)cols * sizeof *again) == 0);
    spk_array_free(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int file = memfd_create("input", MFD_CLOEXEC);
    require(file >= 0 && write(file, data, size) == (ssize_t)size);
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);

    spk_matrix *a;
    require((spk_matrix_read(path, &a) == SPK_OK) == (a != NULL));
    spk_matrix_destroy(a);

    int rows;
    int cols;
    double *values;
    if (spk_array_read(path, &rows, &cols, &values) == SPK_OK && (int64_t)rows * cols < 1000)
        check_round_trip(path, rows, cols, values);
    spk_array_free(values);
    (void)close(file);
    return 0;
}
