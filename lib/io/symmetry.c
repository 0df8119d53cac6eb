#include "lib/io/symmetry.h"

#include <math.h>
#include <stddef.h>

#include "lib/io/parts.h"
#include "lib/sparse/matrix.h"

/* `image` is NULL if none is stored. The result is NULL for an entry of no interest. */
static spki_position *classify(double value, const double *image, spki_mirrors *mirrors)
{
    if (!image)
        return value != 0 ? &mirrors->alone : NULL;
    return value == *image || (isnan(value) && isnan(*image)) ? &mirrors->equal : &mirrors->unequal;
}

typedef struct {
    const spki_crs *a, *transposed;
    int first, parts;
    bool skew;
    spki_mirrors found[SPKI_IO_MAX_PARTS];
} comparison;

static void compare_rows(void *context, int part)
{
    comparison *job = context;
    const spki_crs *a = job->a, *images = job->transposed ? job->transposed : a;
    const spki_range mine = spki_share_rows(a, part, job->parts);
    spki_mirrors mirrors = {0};
    for (int i = (int)mine.begin; i < mine.end; i++)
        for (int64_t k = a->ptr[i]; k < a->ptr[i + 1]; k++) {
            const int row = job->first + i, col = a->col[k];
            if (col == row)
                continue;
            const int64_t at = job->transposed ? spki_find_entry(images, i, col)
                                               : spki_find_entry(images, a->col[k], i);
            spki_position *kind = classify(job->skew ? -a->val[k] : a->val[k],
                                           at < 0 ? NULL : &images->val[at], &mirrors);
            if (kind && !kind->row)
                *kind = (spki_position){row + 1, col + 1};
        }
    job->found[part] = mirrors;
}

static spki_position earlier(spki_position first, spki_position second)
{
    return first.row ? first : second;
}

spki_mirrors spki_compare_block(const spki_crs *a, int first, const spki_crs *transposed, bool skew)
{
    comparison job = {.a = a, .transposed = transposed, .first = first, .skew = skew};
    job.parts = transposed ? 1 : spki_parts_for(spki_entries(a), SPKI_PASS_GRAIN, spki_io_parts());
    spki_for_parts(job.parts, compare_rows, &job);
    spki_mirrors all = {0};
    for (const spki_mirrors *next = job.found; next < job.found + job.parts; next++)
        all = (spki_mirrors){earlier(all.equal, next->equal), earlier(all.unequal, next->unequal),
                             earlier(all.alone, next->alone)};
    return all;
}

spki_mirrors spki_compare_mirrors(const spk_matrix *a, bool skew)
{
    return spki_compare_block(&a->crs, 0, NULL, skew);
}

bool spki_has_mirrored_pair(const spk_matrix *a)
{
    const spki_crs *crs = &a->crs;
    for (int i = 0; i < crs->rows; i++)
        for (int64_t k = crs->ptr[i]; k < crs->ptr[i + 1] && crs->col[k] < i; k++)
            if (spki_find_entry(crs, crs->col[k], i) >= 0)
                return true;
    return false;
}
