/* Checking a constructor's arguments while describing them as a source. */
#ifndef SPKI_SPARSE_DRAFT_H
#define SPKI_SPARSE_DRAFT_H

#include "lib/sparse/matrix.h"

/* A source under construction. The first fault sticks, and later steps then do nothing. */
typedef struct {
    spki_source source;
    int flags;
    int64_t first_row; /* in a larger matrix, for messages */
    spk_status status;
} spki_draft;

spki_draft spki_draft_begin(int64_t rows, int64_t cols, int flags, spk_matrix **out);

/* Every array of the caller's passes through here, and comes back where the host can read it. */
const void *spki_draft_take(spki_draft *d, const void *array, const char *name, int64_t length,
                            size_t size);

/* The same for the rows' pointers, whose start gives the base. */
spki_indices spki_draft_take_base(spki_draft *d, spki_indices ptr);

/* Whether the source has room for so many more slots. */
void spki_draft_check_count(spki_draft *d, const char *name, int64_t count);

/* Takes the segment's values; its indices have been taken. */
void spki_draft_add(spki_draft *d, spki_segment segment, const char *values_name);

typedef struct {
    const char *ptr, *col, *val;
} spki_array_names;

/* Takes and adds compressed rows, of entries or of blocks. */
void spki_draft_add_rows(spki_draft *d, spki_indices ptr, spki_indices col, const double *val,
                         spki_array_names names);

/* Builds the matrix unless there was a fault, and frees the draft's copies. */
spk_status spki_draft_finish(spki_matrix_use use, spki_draft *d, spk_matrix **out);

#endif
