/* Packing rows into the streams of kernels/sparse.h, for SpMV and the triangular sweeps alike.
 *
 * The pattern is packed once, and records where each entry's value belongs. Values can then be
 * filled in any number of times, by a loop that knows nothing of formats.
 */
#ifndef SPKI_SPARSE_PACK_H
#define SPKI_SPARSE_PACK_H

#include "lib/sparse/crs.h"

enum { SPKI_MAX_LANES = 32 };

/* A matrix as the kernels will see it: renumbered, with padding among its rows. */
typedef struct {
    const spki_crs *a;
    const int32_t *row_at;   /* the row at each position, or -1; NULL keeps the numbering */
    const int32_t *position; /* its inverse */
    const int32_t *rank;     /* the order of elimination, which defines the triangles */
    int32_t width;           /* the elements of x that may be loaded */
    int lanes;
    uint32_t *slot; /* receives each entry's place among its pack's values */
} spki_view;

typedef enum {
    SPKI_WHOLE,
    SPKI_EARLIER, /* pack this triangle first */
    SPKI_LATER    /* packed last row first, for a backward sweep */
} spki_portion;

/* The streams of one thread's ranges, one after another. */
typedef struct {
    int32_t *index;
    int64_t index_count, index_room;
    void *value;
    int64_t value_count;
    bool single; /* float values, otherwise double */
} spki_pack;

/* Where a range starts in its pack. */
typedef struct {
    int64_t index, value;
} spki_mark;

typedef struct spki_packer spki_packer;

typedef struct {
    spki_storage storage;
    bool (*pack)(spki_packer *packer); /* false if memory ran out */
} spki_format;

extern const spki_format spki_format_crs, spki_format_ell, spki_format_sell, spki_format_sell_runs;

/* Whether padding every row to the longest would take several times the room of the matrix. */
bool spki_ell_explodes(const spki_crs *a);

/* These two may run on any thread, so they set no message; spki_pack_failure() does. */

/* Appends the pattern of positions [begin, end). */
spk_status spki_pack_pattern(spki_pack *pack, const spki_format *format, const spki_view *view,
                             spki_portion portion, int32_t begin, int32_t end, spki_mark *mark);

/* After the last range: allocates the values, all zero. */
spk_status spki_pack_allocate(spki_pack *pack, bool single);

/* Sets the message for a status from the two above, and returns the status. */
spk_status spki_pack_failure(spk_status status);

/* Fills in the values of rows[begin..end), or of rows [begin, end) if `rows` is NULL. Unless
 * `scale` is NULL, entry (i, j) is stored as scale[i] a_ij |scale[j]|. */
void spki_pack_values(const spki_pack *pack, const spki_crs *a, const uint32_t *slot,
                      const double *scale, const int32_t *rows, int32_t begin, int32_t end);

spki_stream spki_pack_stream(const spki_pack *pack, spki_mark mark);

int64_t spki_pack_bytes(const spki_pack *pack);

void spki_pack_free(spki_pack *pack);

#endif
