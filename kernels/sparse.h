/* How sparse matrices lie in memory: the contract between their builders and the kernels. */
#ifndef SPKI_KERNELS_SPARSE_H
#define SPKI_KERNELS_SPARSE_H

#include <stdint.h>

/* Right-hand sides that share one pass over the matrix. */
enum { SPKI_MAX_COLUMNS = 8 };

/* The one internal form: compressed rows, 0-based, each column at most once in a row. Columns
 * ascend unless the owner says otherwise. */
typedef struct {
    int32_t rows, cols;
    int64_t *ptr;
    int32_t *col;
    double *val;
} spki_crs;

static inline int64_t spki_entries(const spki_crs *a)
{
    return a->ptr[a->rows];
}

/* Drops a const, for data that a shared type holds writable or that is a cache. */
static inline void *spki_unconst(const void *data)
{
    const union {
        const void *given;
        void *writable;
    } view = {data};
    return view.writable;
}

/* A packed range of rows is two streams, read front to back a slice at a time. A slice is as many
 * rows as a vector has lanes. Padding has the value zero and a column that is safe to load.
 *
 *          index stream                                      value stream
 *   CRS    for each row: its length, then its columns        row by row
 *   ELL    width, rows, then `width` columns of `rows`       the same shape
 *   SELL   for each slice: an spki_slice, then its columns   one vector for each column of a slice
 *   PANEL  for each slice: an spki_panel, then its columns   the same
 *   NARROW for each slice: an spki_narrow, then its columns  the same
 */
typedef enum { SPKI_CRS, SPKI_ELL, SPKI_SELL, SPKI_PANEL, SPKI_NARROW, SPKI_STORAGES } spki_storage;

typedef struct {
    const int32_t *index;
    const void *value;
} spki_stream;

/* The columns of a SELL slice, cheapest kind first. Lane l of a vector multiplies
 *   run      x[base + l]            one word
 *   window   x[base + offset[l]]    one word, then a byte a lane, each below twice the lanes
 *   gather   x[column[l]]           a word a lane
 */
typedef struct {
    uint16_t runs, windows;
    int32_t gathers;
} spki_slice;

/* A panel is a slice stored dense over the union of its rows' columns, so every lane multiplies the
 * same element of x. In a triangle, the columns that are the slice's own rows come last, in the
 * order of elimination. */
typedef struct {
    int32_t outside, inside;
} spki_panel;

/* Every column is a gather: of x[base + offset[l]] with 16 bits a lane, or of x[column[l]] if the
 * slice spans too much for that and `base` is SPKI_WIDE. */
typedef struct {
    int32_t base, width;
} spki_narrow;

enum { SPKI_WIDE = -1 };

/* Each of the headers is this long. */
enum { SPKI_HEADER_WORDS = 2 };

static inline int spki_window_words(int lanes)
{
    return 1 + (lanes + 3) / 4;
}

#endif
