#include "spkernels/io.h"

#include <stdio.h>
#include <string.h>

#include "kernels/least.h"
#include "lib/core/device.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/io/decimal.h"
#include "lib/io/market.h"
#include "lib/io/output.h"
#include "lib/io/parts.h"
#include "lib/io/symmetry.h"
#include "lib/profile/phase.h"
#include "lib/sparse/matrix.h"

enum { LINE_BYTES = 64, PART_ENTRIES = SPKI_IO_PART_BYTES / LINE_BYTES };

typedef struct {
    spki_output output;
    int threads;
    char header[128];
    const spki_crs *a; /* NULL for an array */
    bool lower_only;
    const double *val; /* of an array */
    int64_t count;

    /* The current round. */
    int64_t first;
    char *text;
    spki_parcel parcels[SPKI_IO_MAX_PARTS];
} writer;

static char *end_field(char *text, char separator)
{
    *text = separator;
    return text + 1;
}

static int row_of_entry(const spki_crs *a, int64_t k)
{
    int low = 0;
    for (int high = a->rows; high - low > 1;) {
        const int middle = low + (high - low) / 2;
        *(a->ptr[middle] <= k ? &low : &high) = middle;
    }
    return low;
}

/* A row's number is spelt once. */
static char *format_entries(const writer *w, int64_t k, int64_t end, char *text)
{
    const spki_crs a = *w->a;
    for (int row = row_of_entry(&a, k); k < end; row++) {
        char number[SPKI_INTEGER_WIDTH + 1] = "";
        const ptrdiff_t length =
            end_field(spki_format_integer(number, (uint64_t)row + 1), ' ') - number;
        for (const int64_t stop = least(a.ptr[row + 1], end); k < stop; k++) {
            if (w->lower_only && a.col[k] > row)
                continue;
            memcpy(text, number, sizeof number);
            text = end_field(spki_format_integer(text + length, (uint64_t)a.col[k] + 1), ' ');
            text = end_field(spki_format_real(text, a.val[k]), '\n');
        }
    }
    return text;
}

static char *format_values(const writer *w, int64_t k, int64_t end, char *text)
{
    for (; k < end; k++)
        text = end_field(spki_format_real(text, w->val[k]), '\n');
    return text;
}

static void format_part(void *data, int part)
{
    writer *w = data;
    char *const start = w->text + (size_t)part * SPKI_IO_PART_BYTES;
    const int64_t begin = w->first + (int64_t)part * PART_ENTRIES;
    const int64_t end = least(begin + PART_ENTRIES, w->count);
    const char *text = (w->a ? format_entries : format_values)(w, begin, end, start);
    w->parcels[part] = spki_channel_wrap(&w->output.channel, start, (size_t)(text - start));
}

static spk_status write_text(void *context)
{
    writer *w = context;
    const int threads = w->threads;
    w->text = spki_alloc(least(w->count, (int64_t)threads * PART_ENTRIES), LINE_BYTES);
    if (!w->text)
        return SPK_OUT_OF_MEMORY;
    spk_status status = spki_channel_write(&w->output.channel, w->header, strlen(w->header));
    for (; status == SPK_OK && w->first < w->count; w->first += (int64_t)threads * PART_ENTRIES) {
        const int parts = (int)least(threads, (w->count - w->first - 1) / PART_ENTRIES + 1);
        spki_for_parts(parts, format_part, w);
        for (int i = 0; i < parts; i++)
            status = spki_channel_send(&w->output.channel, w->parcels[i], status);
        spki_output_start_saving(&w->output);
    }
    free(w->text);
    return status;
}

static spk_status write_file(const char *path, writer *w)
{
    SPKI_PHASE("spk_write");
    spk_status status = spki_output_open(&w->output, path);
    w->threads = spki_parts_for(w->count, PART_ENTRIES, spki_io_parts());
    if (status == SPK_OK)
        status = spki_with_team(w->output.draft[0] ? w->threads : 1, write_text, w);
    return spki_name_file(spki_output_close(&w->output, status), path, "standard output");
}

static spk_status count_lower_triangle(const spk_matrix *matrix, int64_t *count)
{
    const spki_crs *a = &matrix->crs;
    if (a->rows != a->cols)
        return SPKI_FAIL(SPK_NOT_SYMMETRIC, "a %d x %d matrix cannot be written as symmetric",
                         a->rows, a->cols);
    const spki_mirrors mirrors = spki_compare_mirrors(matrix, false);
    const spki_position odd = mirrors.unequal.row ? mirrors.unequal : mirrors.alone;
    if (odd.row)
        return SPKI_FAIL(SPK_NOT_SYMMETRIC,
                         "entries (%d, %d) and (%d, %d), counted from 1, differ; write the matrix "
                         "without SPK_SYMMETRIC",
                         odd.row, odd.col, odd.col, odd.row);
    *count = 0;
    for (int row = 0; row < a->rows; row++)
        for (int64_t k = a->ptr[row]; k < a->ptr[row + 1]; k++)
            *count += a->col[k] <= row;
    return SPK_OK;
}

spk_status spk_matrix_write(const char *path, const spk_matrix *a, int flags)
{
    if (!path || !a)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "spk_matrix_write: %s is NULL", path ? "a" : "path");
    if (flags != 0 && flags != SPK_SYMMETRIC)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "spk_matrix_write: flags must be 0 or SPK_SYMMETRIC");
    spk_status status = spki_require_whole(a, "spk_matrix_write()");
    if (status != SPK_OK)
        return status;
    const spki_crs *crs = &a->crs;
    writer w = {.a = crs, .lower_only = flags != 0, .count = crs->ptr[crs->rows]};
    int64_t lines = w.count;
    status = w.lower_only ? count_lower_triangle(a, &lines) : SPK_OK;
    if (status != SPK_OK)
        return status;
    (void)snprintf(w.header, sizeof w.header,
                   "%%%%MatrixMarket matrix coordinate real %s\n%d %d %lld\n",
                   w.lower_only ? "symmetric" : "general", crs->rows, crs->cols, (long long)lines);
    return write_file(path, &w);
}

spk_status spk_array_write(const char *path, int rows, int cols, const double *values)
{
    if (rows < 0 || cols < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "spk_array_write: the size is %d x %d", rows, cols);
    writer w = {.val = values, .count = (int64_t)rows * cols};
    if (!path || (!values && w.count > 0))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "spk_array_write: %s is NULL",
                         path ? "values" : "path");
    (void)snprintf(w.header, sizeof w.header, SPKI_ARRAY_HEADER, (long long)rows, cols);
    const spk_status status = spki_require_host(values, "spk_array_write: values");
    return status == SPK_OK ? write_file(path, &w) : status;
}
