/* The plain formats, and what all of them share. */
#include "lib/cuda/formats.h"

#include "lib/core/memory.h"

typedef struct {
    const spki_crs *a;
    int parts;
    spki_device_rows *out;
} packing;

void *spki_image_add(spki_image *image, int array, int64_t count, size_t size)
{
    image->bytes[array] = (size_t)count * size;
    return image->rows.array[array] = spki_alloc(count, size);
}

void spki_image_shape(spki_image *image, spki_device_format format, const spki_crs *a, int shift)
{
    image->rows.format = format;
    image->rows.rows = a->rows;
    image->rows.shift = shift;
    image->rows.threads = (((int64_t)a->rows << shift) + SPKI_WARP - 1) & -SPKI_WARP;
}

static int64_t longest_row(const spki_crs *a)
{
    int64_t longest = 0;
    for (int32_t i = 0; i < a->rows; i++)
        longest = a->ptr[i + 1] - a->ptr[i] > longest ? a->ptr[i + 1] - a->ptr[i] : longest;
    return longest;
}

spk_status spki_image_crs(const spki_crs *a, int parts, spki_image *image)
{
    (void)parts;
    const size_t entries = (size_t)spki_entries(a);
    *image = (spki_image){.rows = {.array = {a->ptr, a->col, a->val}},
                          .bytes = {((size_t)a->rows + 1) * sizeof *a->ptr,
                                    entries * sizeof *a->col, entries * sizeof *a->val},
                          .borrows = true};
    spki_image_shape(image, SPKI_DEVICE_CRS, a, 0);
    return SPK_OK;
}

/* A thread should have a few entries of a typical row, and not hundreds of the longest. */
spk_status spki_image_crs_groups(const spki_crs *a, int parts, spki_image *image)
{
    const spk_status status = spki_image_crs(a, parts, image);
    const int64_t longest = longest_row(a);
    int shift = 1;
    while (1 << shift < SPKI_WARP &&
           (INT64_C(6) * a->rows << shift < spki_entries(a) || 32 << shift < longest))
        shift++;
    spki_image_shape(image, SPKI_DEVICE_CRS, a, shift);
    return status;
}

static void fill_ell(void *context, int part)
{
    const packing *job = context;
    const spki_crs *a = job->a;
    int32_t *col = job->out->array[SPKI_INDICES];
    double *val = job->out->array[SPKI_VALUES];
    const spki_range rows = spki_share(a->rows, part, job->parts);
    for (int64_t k = 0; k < job->out->width; k++) {
        for (int64_t i = rows.begin; i < rows.end; i++) {
            const int64_t e = a->ptr[i] + k;
            col[k * a->rows + i] = e < a->ptr[i + 1] ? a->col[e] : -1;
            val[k * a->rows + i] = e < a->ptr[i + 1] ? a->val[e] : 0;
        }
    }
}

spk_status spki_image_ell(const spki_crs *a, int parts, spki_image *image)
{
    const int64_t width = longest_row(a);
    spki_image_shape(image, SPKI_DEVICE_ELL, a, 0);
    image->rows.width = (int32_t)width;
    if (!spki_image_add(image, SPKI_INDICES, width * a->rows, sizeof(int32_t)) ||
        !spki_image_add(image, SPKI_VALUES, width * a->rows, sizeof(double)))
        return SPK_OUT_OF_MEMORY;
    spki_for_parts(parts, fill_ell, &(packing){a, parts, &image->rows});
    return SPK_OK;
}
