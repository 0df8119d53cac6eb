/* Sorted slices, the format for any matrix: SELL-C-sigma (Kreutzer and co-workers), with 16-bit
 * columns where they fit and several threads to a long row.
 *
 * Where the numbering scatters a row's columns, fetching x costs more than the matrix does. Rows
 * are then taken in clusters of neighbours, whose block finds most of its x in its own cache.
 */
#include <string.h>

#include "lib/core/memory.h"
#include "lib/cuda/formats.h"

enum {
    WINDOW = 256,               /* rows sorted together, and the size of a cluster */
    SECTOR_LENGTH = 4,          /* the doubles that a device fetches at once */
    PLENTY_OF_THREADS = 1 << 18 /* to fill a large device */
};

typedef struct {
    const spki_crs *a;
    int parts;
    spki_device_rows *out;
    int32_t *order;
} slicing;

static int64_t length_of(const spki_crs *a, int32_t row)
{
    return a->ptr[row + 1] - a->ptr[row];
}

/* ---- The order of the rows ---- */

/* The sectors of x and y that windows of rows fetch, in all. `seen` has room for both vectors. */
static int64_t count_sectors(const spki_crs *a, const int32_t *order, int32_t *seen)
{
    int64_t count = 0;
    memset(seen, -1, (size_t)(a->rows / SECTOR_LENGTH + 1) * 2 * sizeof *seen);
    for (int32_t k = 0; k < a->rows; k++) {
        const int32_t i = order[k];
        for (int64_t e = a->ptr[i]; e <= a->ptr[i + 1]; e++) {
            int32_t *last = e < a->ptr[i + 1] ? &seen[a->col[e] / SECTOR_LENGTH * 2]
                                              : &seen[i / SECTOR_LENGTH * 2 + 1];
            count += *last != k / WINDOW;
            *last = k / WINDOW;
        }
    }
    return count;
}

/* Grows each cluster breadth first, from the first free neighbour of those before. */
static void cluster_rows(const spki_crs *a, int32_t *order, int32_t *is_taken)
{
    memset(is_taken, 0, (size_t)a->rows * sizeof *is_taken);
    int32_t count = 0, growing = 0, oldest = 0, first_free = 0;
    for (int64_t e = 0, seed_entry = 0; count < a->rows;) {
        int32_t row;
        if (growing < count && e < length_of(a, order[growing])) {
            row = a->col[a->ptr[order[growing]] + e++];
        } else if (growing < count) {
            growing++;
            e = 0;
            continue;
        } else if (oldest < count && seed_entry < length_of(a, order[oldest])) {
            row = a->col[a->ptr[order[oldest]] + seed_entry++];
        } else if (oldest < count) {
            oldest++;
            seed_entry = 0;
            continue;
        } else {
            row = first_free++;
        }
        if (is_taken[row])
            continue;
        is_taken[row] = true;
        order[count++] = row;
        if (count % WINDOW == 0) {
            growing = count;
            e = 0;
        }
    }
}

static spk_status choose_order(const spki_crs *a, int32_t *order, int *block)
{
    for (int32_t i = 0; i < a->rows; i++)
        order[i] = i;
    if (a->rows != a->cols)
        return SPK_OK;
    int32_t *clustered = spki_alloc(2 * (int64_t)a->rows + 2, sizeof *clustered);
    if (!clustered)
        return SPK_OUT_OF_MEMORY;
    int32_t *scratch = clustered + a->rows;
    cluster_rows(a, clustered, scratch);
    if (3 * count_sectors(a, clustered, scratch) < 2 * count_sectors(a, order, scratch)) {
        memcpy(order, clustered, (size_t)a->rows * sizeof *order);
        *block = WINDOW;
    }
    free(clustered);
    return SPK_OK;
}

/* By length, up and down by turns, so that a slice across two windows is even too. */
static void sort_windows(void *context, int part)
{
    const slicing *job = context;
    const spki_range mine = spki_share((job->a->rows + WINDOW - 1) / WINDOW, part, job->parts);
    for (int64_t w = mine.begin; w < mine.end; w++) {
        int32_t *order = job->order + w * WINDOW;
        const int64_t left = job->a->rows - w * WINDOW, count = left < WINDOW ? left : WINDOW;
        uint64_t keys[WINDOW];
        for (int64_t k = 0; k < count; k++) {
            const uint32_t length = (uint32_t)length_of(job->a, order[k]);
            keys[k] = (uint64_t)(w % 2 ? length : ~length) << 32 | (uint32_t)order[k];
        }
        spki_sort_keys(keys, count);
        for (int64_t k = 0; k < count; k++)
            order[k] = (int32_t)(uint32_t)keys[k];
    }
}

/* ---- Slices ---- */

/* The slice that starts at `first`, with this many threads to a row. */
static spki_sorted_slice describe_slice(const slicing *job, int32_t first, int shift)
{
    const spki_crs *a = job->a;
    const int32_t left = a->rows - first, most = SPKI_WARP >> shift;
    spki_sorted_slice slice = {.base = a->cols,
                               .first_row = first,
                               .shift = (uint8_t)shift,
                               .rows = (uint8_t)(left < most ? left : most)};
    int32_t last = 0;
    for (const int32_t *i = job->order + first; i < job->order + first + slice.rows; i++) {
        const int32_t steps = (int32_t)((length_of(a, *i) + (1 << shift) - 1) >> shift);
        if (steps == 0)
            continue;
        slice.steps = steps > slice.steps ? steps : slice.steps;
        slice.base = a->col[a->ptr[*i]] < slice.base ? a->col[a->ptr[*i]] : slice.base;
        last = a->col[a->ptr[*i + 1] - 1] > last ? a->col[a->ptr[*i + 1] - 1] : last;
    }
    slice.base = last - slice.base < UINT16_MAX ? slice.base : -1;
    return slice;
}

/* Writes the slices unless that is NULL, and returns their number. `end` is where they end. */
static int32_t cut_slices(const slicing *job, spki_sorted_slice *slices, spki_sorted_slice *end)
{
    const int64_t most_steps =
        SPKI_BURST * (1 + spki_entries(job->a) / SPKI_BURST / PLENTY_OF_THREADS);
    int32_t count = 0;
    for (*end = (spki_sorted_slice){0}; end->first_row < job->a->rows; count++) {
        spki_sorted_slice slice = describe_slice(job, end->first_row, 0);
        while (slice.steps > most_steps && 1 << slice.shift < SPKI_WARP)
            slice = describe_slice(job, end->first_row, slice.shift + 1);
        slice.first_value = end->first_value;
        slice.first_index = end->first_index;
        if (slices)
            slices[count] = slice;
        end->first_row += slice.rows;
        end->first_value += (uint32_t)slice.steps;
        end->first_index += (uint32_t)slice.steps * (slice.base < 0 ? 2 : 1);
    }
    return count;
}

static void fill_slice(const slicing *job, const spki_sorted_slice *s)
{
    const spki_crs *a = job->a;
    double *val = (double *)job->out->array[SPKI_VALUES] + (int64_t)s->first_value * SPKI_WARP;
    void *index = (uint16_t *)job->out->array[SPKI_INDICES] + (int64_t)s->first_index * SPKI_WARP;
    for (int64_t slot = 0; slot < (int64_t)s->steps * SPKI_WARP; slot++) {
        const int lane = (int)(slot % SPKI_WARP), member = lane & ((1 << s->shift) - 1);
        const int32_t i =
            lane >> s->shift < s->rows ? job->order[s->first_row + (lane >> s->shift)] : -1;
        const int64_t k = (slot / SPKI_WARP << s->shift) + member;
        const bool is_entry = i >= 0 && k < length_of(a, i);
        val[slot] = is_entry ? a->val[a->ptr[i] + k] : 0;
        if (s->base < 0)
            ((int32_t *)index)[slot] = is_entry ? a->col[a->ptr[i] + k] : -1;
        else
            ((uint16_t *)index)[slot] =
                is_entry ? (uint16_t)(a->col[a->ptr[i] + k] - s->base) : UINT16_MAX;
    }
}

static void fill_slices(void *context, int part)
{
    const slicing *job = context;
    const spki_sorted_slice *slices = job->out->array[SPKI_HEADS];
    const spki_range mine = spki_share(job->out->threads / SPKI_WARP, part, job->parts);
    for (int64_t s = mine.begin; s < mine.end; s++)
        fill_slice(job, &slices[s]);
}

spk_status spki_image_sell(const spki_crs *a, int parts, spki_image *image)
{
    slicing job = {a, parts, &image->rows,
                   spki_image_add(image, SPKI_ROW_NUMBERS, a->rows, sizeof *job.order)};
    if (!job.order || choose_order(a, job.order, &image->block) != SPK_OK)
        return SPK_OUT_OF_MEMORY;
    spki_for_parts(parts, sort_windows, &job);
    spki_sorted_slice end;
    const int64_t count = cut_slices(&job, NULL, &end);
    if (!spki_image_add(image, SPKI_HEADS, count, sizeof end) ||
        !spki_image_add(image, SPKI_INDICES, end.first_index, sizeof(uint16_t[SPKI_WARP])) ||
        !spki_image_add(image, SPKI_VALUES, end.first_value, sizeof(double[SPKI_WARP])))
        return SPK_OUT_OF_MEMORY;
    spki_image_shape(image, SPKI_DEVICE_SELL, a, 0);
    image->rows.threads = count * SPKI_WARP;
    (void)cut_slices(&job, image->rows.array[SPKI_HEADS], &end);
    spki_for_parts(parts, fill_slices, &job);
    return SPK_OK;
}
