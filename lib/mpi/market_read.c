/* Reading a matrix, or vectors, into blocks of rows. */
#include "spkernels/mpi.h"

#include "lib/core/memory.h"
#include "lib/mpi/market.h"
#include "lib/mpi/ranks.h"
#include "lib/profile/phase.h"

static spk_status name_file(const spki_ranks *ranks, spk_status status, const char *path)
{
    if (status == SPK_OK)
        return status;
    return spki_agree_as_one(
        ranks, ranks->rank == 0 ? spki_name_file(status, path, "standard input") : status);
}

static spk_status check_both_triangles(const spki_ranks *ranks, const spki_market_part *part,
                                       bool *complete)
{
    spki_triplets copy = {.count = part->entries.count};
    spki_block block = {0};
    spki_mirrors mirrors;
    const bool skew = part->header.symmetry == SPKI_SKEW_SYMMETRIC;
    spk_status status = spki_agree(ranks, spki_triplets_reserve(&copy, copy.count, true));
    if (status == SPK_OK) {
        spki_triplets_place(&copy, 0, &part->entries);
        status = spki_block_build(ranks, part->header.rows, &copy, &block);
    }
    if (status == SPK_OK)
        status = spki_block_compare_mirrors(ranks, &block, skew, &mirrors);
    spki_triplets_free(&copy);
    spki_block_free(&block);
    return status == SPK_OK ? spki_judge_both_triangles(mirrors, complete) : status;
}

/* Gives some of the entries that the file means, each with its row and column. */
static spk_status read_entries(const spki_ranks *ranks, const char *path, bool dense,
                               spki_market_part *part)
{
    const spki_market_header *header = &part->header;
    spki_triplets *entries = &part->entries;
    spk_status status = spki_read_part(ranks, path, dense, part);
    if (status == SPK_OK && header->indices == 0)
        status = spki_agree(ranks, spki_triplets_locate(entries, header, part->before, dense));
    bool complete = header->symmetry == SPKI_GENERAL;
    if (status == SPK_OK && !complete && entries->has_lower && entries->has_upper)
        status = check_both_triangles(ranks, part, &complete);
    if (status == SPK_OK && !complete)
        status = spki_agree(ranks, spki_triplets_add_mirrors(entries, header));
    return status;
}

spk_status spki_block_read(const spki_ranks *ranks, const char *path, spki_block *block)
{
    SPKI_PHASE("spk_read");
    *block = (spki_block){0};
    spki_market_part part;
    spk_status status = read_entries(ranks, path, false, &part);
    if (status == SPK_OK)
        status = spki_check_square(part.header.rows, part.header.cols);
    if (status == SPK_OK)
        status = spki_block_build(ranks, part.header.rows, &part.entries, block);
    spki_triplets_free(&part.entries);
    return name_file(ranks, status, path);
}

spk_status spk_mpi_matrix_read(MPI_Comm comm, const char *path, int *rows, spk_matrix **out)
{
    if (rows)
        *rows = 0;
    if (out)
        *out = NULL;
    spki_ranks *ranks;
    spk_status status = spki_ranks_create(comm, &ranks);
    if (status != SPK_OK)
        return status;
    if (!path || !rows || !out)
        status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "spk_mpi_matrix_read: path, rows or out is NULL");
    spki_block block = {0};
    status = spki_agree(ranks, status);
    if (status == SPK_OK)
        status = spki_block_read(ranks, path, &block);
    if (status == SPK_OK)
        status = spki_block_to_matrix(ranks, &block, out);
    if (status == SPK_OK)
        *rows = block.a.rows;
    spki_block_free(&block);
    ranks->ops->destroy(ranks);
    return status;
}

static spk_status fill_array(const spki_market_part *part, int64_t rows, int cols, double **values)
{
    const spki_triplets *e = &part->entries;
    const bool once_each = part->header.indices == 0 && part->header.symmetry == SPKI_GENERAL;
    *values = spki_alloc_zeroed(rows * cols, sizeof **values);
    if (!*values)
        return SPK_OUT_OF_MEMORY;
    for (int64_t k = 0; k < e->count; k++) {
        double *value = *values + (e->row[k] - 1) + (e->col[k] - 1) * rows;
        *value = once_each ? e->val[k] : *value + e->val[k]; /* a sum would lose a zero's sign */
    }
    return SPK_OK;
}

static spk_status read_array(const spki_ranks *ranks, const char *path, int rows, int *cols,
                             double **values)
{
    SPKI_PHASE("spk_read");
    spki_market_part part;
    spki_triplets *e = &part.entries;
    int64_t *starts = NULL;
    spk_status status = read_entries(ranks, path, true, &part);
    if (status == SPK_OK)
        status = spki_list_starts(ranks, rows, &starts);
    if (status == SPK_OK)
        status = spki_count_vectors(part.header.rows, part.header.cols, starts[ranks->size], cols);
    if (status == SPK_OK && *cols != part.header.cols) { /* saved as a row */
        int *ones = e->row;
        e->row = e->col;
        e->col = ones;
    }
    if (status == SPK_OK)
        status = spki_route_entries(ranks, starts, e);
    if (status == SPK_OK)
        status = spki_agree(ranks, fill_array(&part, rows, *cols, values));
    if (status != SPK_OK) {
        free(*values);
        *values = NULL;
        *cols = 0;
    }
    spki_triplets_free(e);
    free(starts);
    return name_file(ranks, status, path);
}

spk_status spk_mpi_array_read(MPI_Comm comm, const char *path, int rows, int *cols, double **values)
{
    if (cols)
        *cols = 0;
    if (values)
        *values = NULL;
    spki_ranks *ranks;
    spk_status status = spki_ranks_create(comm, &ranks);
    if (status != SPK_OK)
        return status;
    if (!path || !cols || !values)
        status =
            SPKI_FAIL(SPK_INVALID_ARGUMENT, "spk_mpi_array_read: path, cols or values is NULL");
    else if (rows < 0)
        status = SPKI_FAIL(SPK_INVALID_ARGUMENT, "spk_mpi_array_read: rows is %d", rows);
    status = spki_agree(ranks, status);
    if (status == SPK_OK)
        status = read_array(ranks, path, rows, cols, values);
    ranks->ops->destroy(ranks);
    return status;
}
