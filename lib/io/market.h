/* The stages of reading a Matrix Market file (Boisvert, Pozo and Remington, NIST, 1996). */
#ifndef SPKI_IO_MARKET_H
#define SPKI_IO_MARKET_H

#include <stdbool.h>
#include <stdint.h>

#include "kernels/sparse.h"
#include "lib/io/input.h"
#include "lib/io/symmetry.h"

typedef enum { SPKI_GENERAL, SPKI_SYMMETRIC, SPKI_SKEW_SYMMETRIC } spki_symmetry;

typedef struct {
    int indices;     /* on each line: 0 in an array, 1 in a sparse vector, 2 in a sparse matrix */
    bool has_values; /* otherwise a pattern, whose entries are 1 */
    spki_symmetry symmetry;
    int rows, cols;
    int64_t entries;   /* the lines of data that should follow */
    int64_t size_line; /* the number of the line that says so */
} spki_market_header;

/* Rows and columns count from 1. An array's entries have neither. */
typedef struct {
    int64_t count, capacity;
    int *row, *col;
    double *val;
    bool has_lower, has_upper; /* some entry lies below, or above, the diagonal */
} spki_triplets;

/* Takes the banner, the comments and the size line. The file is to fill an array if `dense`. */
spk_status spki_read_header(spki_input *input, bool dense, spki_market_header *header);

/* Takes lines, on up to `threads` threads, until they end or a window brings the entries to
 * `enough`. The file had `before` entries ahead of these. Memory follows what it holds, not what
 * its header claims. */
spk_status spki_read_entries(spki_input *input, const spki_market_header *header, int threads,
                             int64_t before, int64_t enough, spki_triplets *entries);

/* For a file that has ended, after so many entries and lines in all. */
spk_status spki_check_complete(const spki_market_header *header, int64_t entries, int64_t lines);

/* For the matrix of a system, and for its vectors. A single vector may have been saved as a row. */
spk_status spki_check_square(int rows, int cols);
spk_status spki_count_vectors(int rows, int cols, int64_t length, int *count);

/* Reads the field at `text` as a whole number, which may be written as a real one, and returns its
 * end; NULL if it is anything else. */
const char *spki_parse_whole(const char *text, int64_t *value);

/* Makes room for `capacity` entries in all, with or without their rows and columns. */
spk_status spki_triplets_reserve(spki_triplets *entries, int64_t capacity, bool indexed);

/* Has threads share the page faults of the unused room. Filling it a window at a time, they would
 * all wait for the same huge page. */
void spki_triplets_touch(spki_triplets *entries);

/* Copies `from` into the room at position `at`. */
void spki_triplets_place(spki_triplets *entries, int64_t at, const spki_triplets *from);

/* Gives rows and columns to those of an array's entries that follow the first `before`. Keeps the
 * zeros only if asked. */
spk_status spki_triplets_locate(spki_triplets *entries, const spki_market_header *header,
                                int64_t before, bool zeros);

/* Adds the mirror image of each entry off the diagonal, unless the file gave them all itself. */
spk_status spki_triplets_mirror(spki_triplets *entries, const spki_market_header *header);

/* Its two steps. The first is for a file with entries on both sides of the diagonal. */
spk_status spki_judge_both_triangles(spki_mirrors mirrors, bool *complete);
spk_status spki_triplets_add_mirrors(spki_triplets *entries, const spki_market_header *header);

/* Fills in `a`, whose size is set, using the entries up. With `mirrors` they are one triangle. The
 * caller frees `a`, after a failure too. */
spk_status spki_triplets_compress(spki_triplets *entries, bool mirrors, spki_crs *a);

void spki_triplets_free(spki_triplets *entries);

/* The lines that an array's values follow. */
#define SPKI_ARRAY_HEADER "%%%%MatrixMarket matrix array real general\n%lld %d\n"

#endif
