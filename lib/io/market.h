/* The stages of reading a Matrix Market file (Boisvert, Pozo and Remington, NIST, 1996). */
#ifndef SPKI_IO_MARKET_H
#define SPKI_IO_MARKET_H

#include <stdbool.h>
#include <stdint.h>

#include "kernels/sparse.h"
#include "lib/io/input.h"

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

/* Takes the banner, the comments and the size line. */
spk_status spki_read_header(spki_input *input, spki_market_header *header);

/* Takes the rest, on up to `threads` threads. Memory follows what the file holds, not what its
 * header claims. */
spk_status spki_read_body(spki_input *input, const spki_market_header *header, int threads,
                          spki_triplets *entries);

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

/* Gives an array's entries their rows and columns, and drops its zeros. */
spk_status spki_triplets_locate(spki_triplets *entries, const spki_market_header *header);

/* Adds the mirror image of each entry off the diagonal, unless the file gave them all itself. */
spk_status spki_triplets_mirror(spki_triplets *entries, const spki_market_header *header);

/* Fills in `a`, whose size is set, using the entries up; or leaves a->ptr NULL if they are not in
 * order. With `mirrors` they are one triangle. The caller frees `a`, after a failure too. */
spk_status spki_triplets_compress(spki_triplets *entries, bool mirrors, spki_crs *a);

void spki_triplets_free(spki_triplets *entries);

#endif
