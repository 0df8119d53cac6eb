/* From entries that lie anywhere to a block of compressed rows on each rank. */
#include "lib/mpi/market.h"

#include <math.h>

#include "kernels/least.h"
#include "lib/core/memory.h"
#include "lib/mpi/ranks.h"
#include "lib/sparse/crs.h"
#include "spkernels/mpi.h"

/* Work is counted in bands of 2^shift rows, so that no rank needs a number for every row. */
enum { BANDS_PER_RANK = 256 };

/* A rank takes the bands whose middles lie in its share of the work. Returns its number of rows. */
static int64_t choose_rows(const spki_ranks *ranks, int n, int shift, double work[], int64_t bands)
{
    const int64_t height = INT64_C(1) << shift;
    double total = 0;
    for (int64_t i = 0; i < bands; i++)
        total += work[i] += (double)least(height, n - i * height);
    int64_t rows = 0;
    double done = 0;
    for (int64_t i = 0; i < bands; i++) {
        if ((int)((done + work[i] / 2) / total * ranks->size) == ranks->rank)
            rows += least(height, n - i * height);
        done += work[i];
    }
    return rows;
}

/* A row costs as much as an entry. */
static spk_status divide_rows(const spki_ranks *ranks, int n, const spki_triplets *entries,
                              int64_t **starts)
{
    int shift = 0;
    while (n >> shift > (int64_t)BANDS_PER_RANK * ranks->size)
        shift++;
    const int64_t bands = ((int64_t)n + (1 << shift) - 1) >> shift;
    double *work = spki_alloc_zeroed(bands, sizeof *work);
    spk_status status = spki_agree(ranks, work ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK) {
        for (int64_t k = 0; k < entries->count; k++)
            work[(entries->row[k] - 1) >> shift]++;
        spki_fold(ranks, SPKI_SUM, work, bands);
        status = spki_list_starts(ranks, choose_rows(ranks, n, shift, work, bands), starts);
    }
    free(work);
    return status;
}

/* Uses the entries up. */
static spk_status collect_rows(const spki_ranks *ranks, const int64_t starts[],
                               spki_triplets *entries, spki_crs *a)
{
    *a = (spki_crs){.rows = (int)(starts[ranks->rank + 1] - starts[ranks->rank]),
                    .cols = (int)starts[ranks->size]};
    spk_status status = spki_route_entries(ranks, starts, entries);
    if (status == SPK_OK)
        status = spki_agree(ranks, spki_triplets_compress(entries, false, a));
    spki_triplets_free(entries);
    *entries = (spki_triplets){0};
    return status;
}

spk_status spki_block_build(const spki_ranks *ranks, int n, spki_triplets *entries,
                            spki_block *block)
{
    *block = (spki_block){0};
    const spk_status status = divide_rows(ranks, n, entries, &block->starts);
    if (status != SPK_OK)
        return status;
    block->first = (int)block->starts[ranks->rank];
    return collect_rows(ranks, block->starts, entries, &block->a);
}

static spk_status transpose(const spki_ranks *ranks, const spki_block *block, spki_crs *transposed)
{
    const spki_crs *a = &block->a;
    spki_triplets e = {0};
    spk_status status = spki_agree(ranks, spki_triplets_reserve(&e, a->ptr[a->rows], true));
    for (int i = 0; status == SPK_OK && i < a->rows; i++)
        for (; e.count < a->ptr[i + 1]; e.count++) {
            e.row[e.count] = a->col[e.count] + 1;
            e.col[e.count] = block->first + i + 1;
            e.val[e.count] = a->val[e.count];
        }
    if (status == SPK_OK)
        status = collect_rows(ranks, block->starts, &e, transposed);
    spki_triplets_free(&e);
    return status;
}

/* The example from the lowest rank that has one. */
static spki_position first_example(const spki_ranks *ranks, spki_position example)
{
    const double row = spki_fold_one(ranks, SPKI_LEAST, example.row ? example.row : HUGE_VAL);
    const double col = spki_fold_one(ranks, SPKI_SUM, example.row == row ? example.col : 0);
    return isfinite(row) && isfinite(col) ? (spki_position){(int)row, (int)col}
                                          : (spki_position){0};
}

spk_status spki_block_compare_mirrors(const spki_ranks *ranks, const spki_block *block, bool skew,
                                      spki_mirrors *mirrors)
{
    spki_crs transposed = {0};
    const spk_status status = transpose(ranks, block, &transposed);
    if (status == SPK_OK) {
        const spki_mirrors here = spki_compare_block(&block->a, block->first, &transposed, skew);
        mirrors->equal = first_example(ranks, here.equal);
        mirrors->unequal = first_example(ranks, here.unequal);
        mirrors->alone = first_example(ranks, here.alone);
    }
    spki_crs_free(&transposed);
    return status;
}

spk_status spki_block_to_matrix(const spki_ranks *ranks, spki_block *block, spk_matrix **out)
{
    spki_crs *a = &block->a;
    int64_t *col = spki_alloc(a->ptr[a->rows], sizeof *col);
    spk_status status = spki_agree(ranks, col ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK) {
        for (int64_t k = 0; k < a->ptr[a->rows]; k++)
            col[k] = a->col[k] + 1; /* so that messages count as the file does */
        free(a->col);
        a->col = NULL;
        status = spk_mpi_matrix_from_crs(spki_comm_of(ranks), a->rows, a->ptr, col, a->val,
                                         SPK_ONE_BASED, out);
    }
    free(col);
    return status;
}

void spki_block_free(spki_block *block)
{
    free(block->starts);
    spki_crs_free(&block->a);
}
