#include "lib/io/symmetry.h"

#include <math.h>
#include <stddef.h>

#include "lib/sparse/matrix.h"

/* The kind of entry k, which lies in `row`; NULL if it is of no interest. */
static spki_position *classify(const spki_crs *a, int row, int64_t k, bool skew,
                               spki_mirrors *mirrors)
{
    if (a->col[k] == row)
        return NULL;
    const int64_t mirror = spki_find_entry(a, a->col[k], row);
    const double value = skew ? -a->val[k] : a->val[k];
    if (mirror < 0)
        return value != 0 ? &mirrors->alone : NULL;
    const double image = a->val[mirror];
    return value == image || (isnan(value) && isnan(image)) ? &mirrors->equal : &mirrors->unequal;
}

spki_mirrors spki_compare_mirrors(const spk_matrix *a, bool skew)
{
    const spki_crs *crs = &a->crs;
    spki_mirrors mirrors = {0};
    for (int row = 0; row < crs->rows; row++)
        for (int64_t k = crs->ptr[row]; k < crs->ptr[row + 1]; k++) {
            spki_position *kind = classify(crs, row, k, skew, &mirrors);
            if (kind && !kind->row)
                *kind = (spki_position){row + 1, crs->col[k] + 1};
        }
    return mirrors;
}
