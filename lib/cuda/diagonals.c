/* The format for matrices whose entries lie on a few diagonals, as a structured grid's do.
 *
 * It needs no columns. Each diagonal's values are stored without gaps, so in a symmetric matrix
 * those below and above are the same list, which is kept once and read the second time from cache.
 */
#include <string.h>

#include "lib/core/memory.h"
#include "lib/cuda/formats.h"

enum { MOST_DIAGONALS = 256, MOST_SLOTS_FOR_AN_ENTRY = 3 };

typedef struct {
    const spki_crs *a;
    int parts;
    int count, width;
    int32_t offset[MOST_DIAGONALS];     /* ascending */
    uint32_t first[MOST_DIAGONALS + 1]; /* of each one's values, before any are shared */
    int32_t slices;
    spki_strip *strips;
    double *val; /* NULL while the strips' rows are being marked */
} diagonals;

/* False if there are too many. */
static bool list_diagonals(diagonals *job)
{
    const spki_crs *a = job->a;
    for (int32_t i = 0; i < a->rows; i++) {
        int d = 0;
        for (int64_t e = a->ptr[i]; e < a->ptr[i + 1]; e++, d++) {
            const int32_t offset = a->col[e] - i;
            while (d < job->count && job->offset[d] < offset)
                d++;
            if (d < job->count && job->offset[d] == offset)
                continue;
            if (job->count == MOST_DIAGONALS ||
                (int64_t)job->count * a->rows > MOST_SLOTS_FOR_AN_ENTRY * spki_entries(a))
                return false;
            memmove(job->offset + d + 1, job->offset + d,
                    (size_t)(job->count++ - d) * sizeof offset);
            job->offset[d] = offset;
        }
    }
    return true;
}

bool spki_diagonals_decline(const spki_crs *a)
{
    return spki_entries(a) >= SPKI_REPEATED || !list_diagonals(&(diagonals){.a = a});
}

static spki_strip *strip_at(const diagonals *job, int64_t slice, int d)
{
    return &job->strips[slice * job->width + d];
}

static void visit_entries(void *context, int part)
{
    const diagonals *job = context;
    const spki_crs *a = job->a;
    const spki_range mine = spki_share(job->slices, part, job->parts);
    for (int64_t i = mine.begin * SPKI_WARP; i < mine.end * SPKI_WARP && i < a->rows; i++) {
        const int lane = (int)(i % SPKI_WARP);
        int d = 0;
        for (int64_t e = a->ptr[i]; e < a->ptr[i + 1]; e++) {
            while (job->offset[d] < a->col[e] - i)
                d++;
            spki_strip *strip = strip_at(job, i / SPKI_WARP, d);
            if (job->val)
                job->val[strip->start + spki_lanes_before(strip->rows, lane)] = a->val[e];
            else
                strip->rows |= 1U << lane;
        }
    }
}

static void place_strips(diagonals *job)
{
    uint32_t next = 0;
    for (int d = 0; d < job->count; job->first[++d] = next) {
        for (int32_t s = 0; s < job->slices; s++) {
            strip_at(job, s, d)->start = next;
            next += (uint32_t)SPKI_COUNT_BITS(strip_at(job, s, d)->rows);
        }
    }
}

static bool have_same_bits(const double *left, const double *right, size_t count)
{
    return memcmp((const char *)left, (const char *)right, count * sizeof *left) == 0;
}

/* Points the strips of diagonal d, whose values now start at `home`, there. Returns how many of
 * those values they still read. */
static uint32_t settle_diagonal(const diagonals *job, int d, uint32_t home)
{
    uint32_t read = 0;
    const double *repeated = NULL;
    for (int32_t s = 0; s < job->slices; s++) {
        spki_strip *strip = strip_at(job, s, d);
        const uint32_t count = (uint32_t)SPKI_COUNT_BITS(strip->rows);
        strip->start += home - job->first[d];
        const double *values = job->val + strip->start;
        if (count == 0 || !have_same_bits(values, values + 1, count - 1)) {
            read += count;
            continue;
        }
        if (!repeated || !have_same_bits(repeated, values, 1)) {
            repeated = values;
            read++;
        }
        strip->start = (uint32_t)(repeated - job->val) | SPKI_REPEATED;
    }
    return read;
}

/* Drops each diagonal that equals its mirror image, and closes the gaps. */
static void share_values(const diagonals *job, spki_image *image)
{
    uint32_t home[MOST_DIAGONALS], kept = 0, read = 0;
    for (int d = 0; d < job->count; d++) {
        const uint32_t length = job->first[d + 1] - job->first[d];
        const double *values = job->val + job->first[d];
        int mirror = 0;
        while (mirror < d && job->offset[mirror] != -job->offset[d])
            mirror++;
        if (mirror < d && job->first[mirror + 1] - job->first[mirror] == length &&
            have_same_bits(job->val + home[mirror], values, length)) {
            (void)settle_diagonal(job, d, home[d] = home[mirror]);
            continue;
        }
        memmove(job->val + kept, values, length * sizeof *values);
        read += settle_diagonal(job, d, home[d] = kept);
        kept += length;
    }
    image->bytes[SPKI_VALUES] = kept * sizeof(double);
    image->unread = (kept - read) * sizeof(double);
}

spk_status spki_image_diagonals(const spki_crs *a, int parts, spki_image *image)
{
    diagonals job = {.a = a, .parts = parts, .slices = (a->rows + SPKI_WARP - 1) / SPKI_WARP};
    (void)list_diagonals(&job);
    job.width = (job.count + SPKI_BURST - 1) / SPKI_BURST * SPKI_BURST;
    spki_image_shape(image, SPKI_DEVICE_DIAGONALS, a, 0);
    image->rows.width = job.width;
    job.strips =
        spki_image_add(image, SPKI_HEADS, (int64_t)job.slices * job.width, sizeof *job.strips);
    int32_t *offset = spki_image_add(image, SPKI_INDICES, job.width, sizeof *offset);
    double *val = spki_image_add(image, SPKI_VALUES, spki_entries(a), sizeof *val);
    if (!job.strips || !offset || !val)
        return SPK_OUT_OF_MEMORY;
    memcpy(offset, job.offset, image->bytes[SPKI_INDICES]);
    memset(job.strips, 0, image->bytes[SPKI_HEADS]);
    spki_for_parts(parts, visit_entries, &job);
    place_strips(&job);
    job.val = val;
    spki_for_parts(parts, visit_entries, &job);
    share_values(&job, image);
    return SPK_OK;
}
