/* Packing a matrix, on the host, into the formats of kernels/cuda/products.h. */
#ifndef SPKI_CUDA_FORMATS_H
#define SPKI_CUDA_FORMATS_H

#include <stddef.h>

#include "kernels/cuda/products.h"
#include "lib/sparse/crs.h"

/* A packed matrix on its way to the device. Start from a zeroed one. */
typedef struct {
    spki_device_rows rows;
    size_t bytes[SPKI_ARRAYS];
    int block;     /* the threads in a block, if this matrix has a preference */
    size_t unread; /* of those, by a product */
    bool
        borrows; /* the matrix's own arrays; otherwise the caller frees them, after a failure too */
} spki_image;

typedef spk_status spki_image_maker(const spki_crs *a, int parts, spki_image *image);

spki_image_maker spki_image_crs, spki_image_crs_groups, spki_image_ell, spki_image_sell,
    spki_image_diagonals;

bool spki_diagonals_decline(const spki_crs *a);

/* Sets the format, and gives each row 2^shift threads. */
void spki_image_shape(spki_image *image, spki_device_format format, const spki_crs *a, int shift);

/* Allocates one of the image's arrays. */
void *spki_image_add(spki_image *image, int array, int64_t count, size_t size);

#endif
