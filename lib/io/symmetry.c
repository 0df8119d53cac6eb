#include "lib/io/symmetry.h"

#include <math.h>
#include <stddef.h>

#include "lib/sparse/matrix.h"

/* `image` is NULL if none is stored. The result is NULL for an entry of no interest. */
static spki_position *classify(double value, const double *image, spki_mirrors *mirrors)
{
    if (!image)
        return value != 0 ? &mirrors->alone : NULL;
    return value == *image || (isnan(value) && isnan(*image)) ? &mirrors->equal : &mirrors->unequal;
}

spki_mirrors spki_compare_block(const spki_crs *a, int first, const spki_crs *transposed, bool skew)
{
    const spki_crs *images = transposed ? transposed : a;
    spki_mirrors mirrors = {0};
    for (int i = 0; i < a->rows; i++)
        for (int64_t k = a->ptr[i]; k < a->ptr[i + 1]; k++) {
            const int row = first + i, col = a->col[k];
            if (col == row)
                continue;
            const int64_t at = transposed ? spki_find_entry(images, i, col)
                                          : spki_find_entry(images, a->col[k], i);
            spki_position *kind =
                classify(skew ? -a->val[k] : a->val[k], at < 0 ? NULL : &images->val[at], &mirrors);
            if (kind && !kind->row)
                *kind = (spki_position){row + 1, col + 1};
        }
    return mirrors;
}

spki_mirrors spki_compare_mirrors(const spk_matrix *a, bool skew)
{
    return spki_compare_block(&a->crs, 0, NULL, skew);
}
