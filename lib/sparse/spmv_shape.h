/* The classes of matrix that SpMV tells apart, from samples of the rows and their lengths. */
#ifndef SPKI_SPARSE_SPMV_SHAPE_H
#define SPKI_SPARSE_SPMV_SHAPE_H

#include <stdbool.h>

#include "kernels/sparse.h"

typedef enum {
    SPKI_CONSTANT_GRID,  /* entries on a few diagonals, along which the values repeat */
    SPKI_SYMMETRIC_GRID, /* the same with values that vary, but mirror each other */
    SPKI_GRID,           /* the same with neither */
    SPKI_NODES,          /* dense blocks join nodes of several rows, perhaps in symmetric pairs */
    SPKI_BLOCKS,         /* neighbouring rows share their columns */
    SPKI_BANDS,          /* neighbouring rows have neighbouring columns */
    SPKI_IRREGULAR,
    SPKI_SPMV_SHAPES
} spki_spmv_shape;

/* The first that fits. */
spki_spmv_shape spki_spmv_shape_of(const spki_crs *a, int lanes, int parts);

/* Whether the shape fits too, or is a close second. */
bool spki_spmv_is_nearly(const spki_crs *a, int lanes, int parts, spki_spmv_shape shape);

#endif
