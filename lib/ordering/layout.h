/* Where the rows of a schedule lie in memory.
 *
 * Within each range the rows are regrouped into levels of independent rows, which leaves the factor
 * as it is and lets a vector solve several at once.
 */
#ifndef SPKI_ORDERING_LAYOUT_H
#define SPKI_ORDERING_LAYOUT_H

#include "lib/ordering/schedule.h"

typedef struct {
    int32_t *level; /* of each row, counted from the first rank of its range */
    int32_t *size;  /* of each level */
    int32_t *count; /* of levels in each range */
} spki_levels;

/* `graph` may have more edges than the one that was ordered, as a factor with fill does. */
spk_status spki_find_levels(const spki_crs *graph, bool is_ordered_graph, const spki_schedule *s,
                            spki_levels *out);

/* The positions needed if each level is padded to whole slices of `lanes`. */
int64_t spki_padded_rows(const spki_schedule *s, const spki_levels *levels, int lanes);

void spki_levels_free(spki_levels *levels);

typedef struct {
    int lanes;        /* every range is whole slices of this many positions */
    bool pads_levels; /* and so is every level, so that the rows of a slice are independent */
    bool sequential;  /* a part's ranges are contiguous; otherwise a stage's are */
    bool sorts_rows;  /* within a level, by length, so that slices have little padding */
} spki_layout_request;

typedef struct {
    int32_t positions;
    int32_t *row_at;   /* -1 for padding */
    int32_t *position; /* of each row */
    spki_range *span;  /* the positions of each range */
} spki_layout;

/* Uses up `levels`, which the caller still frees. With none, rows stay in the order of
 * elimination. */
spk_status spki_lay_out(const spki_crs *graph, const spki_schedule *s, spki_levels *levels,
                        spki_layout_request request, spki_layout *out);

void spki_layout_free(spki_layout *layout);

#endif
