#include "spkernels/io.h"

#include "lib/core/memory.h"
#include "lib/io/market.h"
#include "lib/io/parts.h"
#include "lib/profile/phase.h"
#include "lib/sparse/matrix.h"

static spk_status read_file(const char *path, bool dense, spki_market_header *header,
                            spki_triplets *entries)
{
    const int threads = spki_io_parts();
    spki_input input;
    spk_status status = spki_input_open(&input, path, (size_t)threads * SPKI_IO_PART_BYTES);
    if (status == SPK_OK)
        status = spki_read_header(&input, dense, header);
    if (status == SPK_OK)
        status = spki_read_entries(&input, header, threads, 0, INT64_MAX, entries);
    if (status == SPK_OK)
        status = spki_check_complete(header, entries->count, input.line - 1);
    spki_input_close(&input);
    return status;
}

static spk_status build_matrix(const spki_market_header *header, spki_triplets *entries,
                               spk_matrix **out)
{
    /* One triangle is mirrored on its way into compressed rows, without a copy. */
    const bool triangle =
        header->symmetry == SPKI_SYMMETRIC && !(entries->has_lower && entries->has_upper);
    spki_crs a = {.rows = header->rows, .cols = header->cols};
    spk_status status =
        header->indices > 0 ? SPK_OK : spki_triplets_locate(entries, header, 0, false);
    if (status == SPK_OK && !triangle)
        status = spki_triplets_mirror(entries, header);
    if (status == SPK_OK)
        status = spki_triplets_compress(entries, triangle, &a);
    if (status == SPK_OK)
        status = spki_matrix_adopt(&a, 1, out);
    if (status != SPK_OK)
        spki_crs_free(&a);
    return status;
}

static spk_status build_array(const spki_market_header *header, spki_triplets *entries,
                              double **values)
{
    if (header->indices == 0 && header->symmetry == SPKI_GENERAL) {
        *values = entries->val;
        entries->val = NULL;
        return SPK_OK;
    }
    spk_status status =
        header->indices > 0 ? SPK_OK : spki_triplets_locate(entries, header, 0, false);
    if (status == SPK_OK)
        status = spki_triplets_mirror(entries, header);
    if (status != SPK_OK)
        return status;
    const int64_t rows = header->rows;
    *values = spki_alloc_zeroed(rows * header->cols, sizeof **values);
    if (!*values)
        return SPK_OUT_OF_MEMORY;
    for (int64_t k = 0; k < entries->count; k++)
        (*values)[entries->row[k] - 1 + (entries->col[k] - 1) * rows] += entries->val[k];
    return SPK_OK;
}

spk_status spki_check_square(int rows, int cols)
{
    if (rows == cols)
        return SPK_OK;
    return SPKI_FAIL(SPK_INVALID_ARGUMENT, "the matrix is %d x %d, and must be square", rows, cols);
}

spk_status spki_count_vectors(int rows, int cols, int64_t length, int *count)
{
    if (rows == 1 && cols == length)
        *count = 1;
    else if (rows == length && cols > 0)
        *count = cols;
    else
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "this is %d x %d, but the matrix needs columns of %lld rows", rows, cols,
                         (long long)length);
    return SPK_OK;
}

spk_status spk_matrix_read(const char *path, spk_matrix **out)
{
    SPKI_PHASE("spk_read");
    if (out)
        *out = NULL;
    if (!path || !out)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "spk_matrix_read: %s is NULL",
                         path ? "out" : "path");
    spki_market_header header;
    spki_triplets entries = {0};
    spk_status status = read_file(path, false, &header, &entries);
    if (status == SPK_OK)
        status = build_matrix(&header, &entries, out);
    spki_triplets_free(&entries);
    return spki_name_file(status, path, "standard input");
}

spk_status spk_array_read(const char *path, int *rows, int *cols, double **values)
{
    SPKI_PHASE("spk_read");
    if (!rows || !cols || !values)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "spk_array_read: rows, cols or values is NULL");
    *rows = *cols = 0;
    *values = NULL;
    if (!path)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "spk_array_read: path is NULL");
    spki_market_header header;
    spki_triplets entries = {0};
    spk_status status = read_file(path, true, &header, &entries);
    if (status == SPK_OK)
        status = build_array(&header, &entries, values);
    if (status == SPK_OK) {
        *rows = header.rows;
        *cols = header.cols;
    }
    spki_triplets_free(&entries);
    return spki_name_file(status, path, "standard input");
}

void spk_array_free(double *values)
{
    free(values);
}
