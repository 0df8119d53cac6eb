/* A node is up to SPKI_NODE_ROWS consecutive rows with the same columns, as the unknowns of a
 * finite-element node are, or else a single row. */
#ifndef SPKI_SPARSE_SPMV_NODE_H
#define SPKI_SPARSE_SPMV_NODE_H

#include "kernels/spmv/spmv.h"
#include "lib/sparse/crs.h"

/* The rows of the node that starts at `row`, and ends by `end`. */
int spki_node_rows(const spki_crs *a, int32_t row, int32_t end);

/* Whether `length` consecutive columns start at entry e, which is in `row`. */
static inline bool spki_has_run(const spki_crs *a, int32_t row, int64_t e, int length)
{
    return e + length <= a->ptr[row + 1] && a->col[e + length - 1] - a->col[e] == length - 1;
}

/* What spki_pack_nodes() would store for each entry of a matrix in so many parts. Sampled. */
typedef struct {
    double values, blocks;
} spki_node_survey;

spki_node_survey spki_survey_nodes(const spki_crs *a, int parts);

#endif
