/* The stages of reading a Matrix Market file across ranks. All are collective, and give every rank
 * the same status. A fault in the file is reported as one process would report it. */
#ifndef SPKI_MPI_MARKET_H
#define SPKI_MPI_MARKET_H

#include "lib/io/market.h"
#include "lib/mpi/routes.h"

/* Consecutive entries of a file, in order of rank. */
typedef struct {
    spki_market_header header;
    int64_t before;        /* entries that lower ranks hold */
    spki_triplets entries; /* has_lower and has_upper speak for the whole file */
} spki_market_part;

/* `dense` is as for spki_read_header(). The caller frees the entries, after a failure too. */
spk_status spki_read_part(const spki_ranks *ranks, const char *path, bool dense,
                          spki_market_part *part);

/* Replaces each rank's entries by those in its rows, which then count from its first. Entries from
 * lower ranks come first, and none overtakes another. */
spk_status spki_route_entries(const spki_ranks *ranks, const int64_t starts[],
                              spki_triplets *entries);

/* One rank's rows of a square matrix, with global columns. Free it after a failure too. */
typedef struct {
    int64_t *starts;
    int first;
    spki_crs a;
} spki_block;

/* Divides the n rows by their work. Uses the entries up. */
spk_status spki_block_build(const spki_ranks *ranks, int n, spki_triplets *entries,
                            spki_block *block);

spk_status spki_block_read(const spki_ranks *ranks, const char *path, spki_block *block);

/* spki_compare_mirrors() for the whole matrix. */
spk_status spki_block_compare_mirrors(const spki_ranks *ranks, const spki_block *block, bool skew,
                                      spki_mirrors *mirrors);

/* Uses the block up. */
spk_status spki_block_to_matrix(const spki_ranks *ranks, spki_block *block, spk_matrix **out);

void spki_block_free(spki_block *block);

#endif
