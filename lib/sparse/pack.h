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
    const int32_t *rank;     /* splits rows into earlier and later entries; NULL keeps them whole */
    int32_t width;           /* the elements of x that may be loaded */
    int lanes;

    /* Receives the place of each entry's value, counted from its pack's origin. The diagonal of a
     * split row is given one of the first places, which no kernel reads. */
    int32_t *slot;
} spki_view;

/* Whole rows and earlier entries go forward. Later entries grow downwards from the origin, so that
 * reading upwards meets the last slice first, as a backward sweep does. */
typedef struct {
    int32_t *index;
    int64_t words, room, values;
} spki_strand;

/* The streams of one thread's ranges. */
typedef struct {
    int64_t expected_entries; /* a hint, which saves the strands from growing */
    spki_strand strand[SPKI_DIRECTIONS];
    void *values, *origin;
    bool single; /* float values, otherwise double */
} spki_pack;

/* Where a range starts in its pack. */
typedef struct {
    int64_t words[SPKI_DIRECTIONS], values[SPKI_DIRECTIONS];
} spki_mark;

typedef struct spki_packer spki_packer;

/* The functions return false if memory ran out. */
typedef struct {
    spki_storage storage;
    bool takes_followers;                 /* see spki_staged_row */
    bool (*measure)(spki_packer *packer); /* optional: sees every slice of a range beforehand */
    bool (*pack)(spki_packer *packer);    /* one slice */
} spki_format;

extern const spki_format spki_format_crs, spki_format_ell, spki_format_sell, spki_format_sell_runs,
    spki_format_panel, spki_format_narrow;

/* Whether padding every row to the longest would take several times the room of the matrix. */
bool spki_ell_explodes(const spki_crs *a);

/* The entries for each column of a panel, from 1 to `lanes`, with the rows in `order` unless that
 * is NULL. Sampled. */
double spki_panel_density(const spki_crs *a, const int32_t *order, int lanes);

/* The columns of each kind that "sell-runs" would give the slice of consecutive rows at `first`.
 * One with a long row is not counted. */
spki_slice spki_count_columns(const spki_crs *a, int32_t first, int lanes);

/* These two may run on any thread, so they set no message; spki_pack_failure() does. */

/* Adds the pattern of a range of positions. */
spk_status spki_pack_pattern(spki_pack *pack, const spki_format *format, const spki_view *view,
                             spki_range positions, spki_mark *mark);

/* After the last range: allocates the values, all zero. */
spk_status spki_pack_allocate(spki_pack *pack, bool single);

/* Sets the message for a status from the two above, and returns the status. */
spk_status spki_pack_failure(spk_status status);

spki_stream spki_pack_stream(const spki_pack *pack, spki_mark mark, spki_direction direction);

int64_t spki_pack_bytes(const spki_pack *pack);

void spki_pack_free(spki_pack *pack);

#endif
