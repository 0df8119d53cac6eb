/* Row i of U, for a matrix with a unit diagonal:
 *
 *     w_ij = a_ij - sum over earlier k of u_ki u_kj,     u_ij = w_ij / sqrt(w_ii)
 *
 * Dropping w_ij while adding |w_ij| g to diagonal i and |w_ij| / g to diagonal j changes the matrix
 * by a semidefinite one. With g = sqrt(w_ii), both diagonals grow by the same fraction.
 */
#include "kernels/factor/tiles.h"

#include <math.h>

#include "kernels/simd.h"

enum { MOST_SIDE = SPKI_WIDE_TILE, MOST_AREA = MOST_SIDE * MOST_SIDE };

/* A pivot between these two is taken for the rounding error of a zero. */
#define LEAST_PIVOT 1e-11
#define BROKEN_PIVOT (-1e-6)

/* More comes only from a matrix that is or has become indefinite, and would soon overflow. */
#define MOST_SQUARES 1e12

#define FOR_SIDE(k, side) \
    UNROLLED              \
    for (int(k) = 0; (k) < (side); (k)++)

/* sum -= left^T right */
INLINE void subtract_product(int side, double *restrict sum, const double *restrict left,
                             const double *restrict right)
{
    FOR_SIDE (r, side) {
        double rest[MOST_SIDE];
        FOR_SIDE (c, side)
            rest[c] = sum[r * side + c];
        FOR_SIDE (k, side)
            FOR_SIDE (c, side)
                rest[c] -= left[k * side + r] * right[k * side + c];
        FOR_SIDE (c, side)
            sum[r * side + c] = rest[c];
    }
}

INLINE void subtract(int side, spki_draft *draft, const spki_shelf *shelf)
{
    const int64_t area = (int64_t)side * side;
    const spki_tile *tile = shelf->tile;
    const double *value = shelf->value;
    spki_draft d = *draft;
    for (int32_t t = shelf->lowest[spki_key_column(d.key[0])]; t != SPKI_NO_TILE;
         t = tile[t].above) {
        const int32_t end = shelf->end[tile[t].row];
        double left[MOST_AREA];
        memcpy(left, value + t * area, (size_t)area * sizeof *left);
        if (tile[t].major == t) {
            for (int32_t g = t; g < end; g++)
                subtract_product(side, spki_draft_tile(side, &d, tile[g].column), left,
                                 value + g * area);
            continue;
        }
        for (int32_t g = tile[t].major; g < end; g = g + 1 < end ? tile[g + 1].major : end)
            subtract_product(side, spki_draft_tile(side, &d, tile[g].column), left,
                             value + g * area);
    }
    draft->count = d.count;
}

INLINE double diagonal_of(int side, const spki_draft *draft, int r)
{
    const double diagonal = draft->sum[r * side + r];
    return diagonal > LEAST_PIVOT ? diagonal : 1;
}

INLINE void measure(int side, spki_draft *draft)
{
    double inverse[MOST_SIDE];
    FOR_SIDE (r, side)
        inverse[r] = 1 / diagonal_of(side, draft, r);
    for (int64_t s = 1; s < draft->count; s++) {
        const double *sum = draft->sum + s * side * side;
        double squares[MOST_SIDE] = {0}, size = 0;
        FOR_SIDE (r, side)
            FOR_SIDE (c, side)
                squares[c] += sum[r * side + c] * sum[r * side + c] * inverse[r];
        FOR_SIDE (c, side)
            size += squares[c];
        draft->size[s] = size;
    }
}

INLINE void drop(int side, spki_draft *draft, double threshold, double share, double *owed)
{
    const spki_draft d = *draft;
    double balance[MOST_SIDE], theirs[MOST_SIDE], lost[MOST_AREA] = {0};
    FOR_SIDE (r, side) {
        balance[r] = sqrt(diagonal_of(side, draft, r));
        theirs[r] = share / balance[r];
    }
    int32_t kept = 1;
    d.slot[spki_key_column(d.key[0])] = SPKI_NO_TILE;
    for (int64_t s = 1; s < d.count; s++) {
        const int64_t column = spki_key_column(d.key[s]);
        d.slot[column] = SPKI_NO_TILE;
        if (d.size[s] > threshold) {
            d.key[kept++] = d.key[s];
            continue;
        }
        if (d.size[s] == 0)
            continue;
        double debt[MOST_SIDE] = {0};
        FOR_SIDE (r, side) {
            FOR_SIDE (c, side) {
                const double magnitude = fabs(d.sum[(s * side + r) * side + c]);
                lost[r * side + c] += magnitude;
                debt[c] += magnitude * theirs[r];
            }
        }
        FOR_SIDE (c, side)
            owed[column * side + c] += debt[c];
    }
    FOR_SIDE (r, side)
        FOR_SIDE (c, side)
            d.sum[r * side + r] += share * balance[r] * lost[r * side + c];
    draft->count = kept;
}

/* Cholesky, in the upper triangle. Raising a pivot that has vanished keeps the factor definite. */
INLINE bool factor_diagonal(int side, double *d, double inverse[])
{
    for (int k = 0; k < side; k++) {
        const double pivot = d[k * side + k];
        if (pivot < BROKEN_PIVOT)
            return false;
        d[k * side + k] = pivot > LEAST_PIVOT ? sqrt(pivot) : 1;
        inverse[k] = 1 / d[k * side + k];
        for (int c = k + 1; c < side; c++)
            d[k * side + c] *= inverse[k];
        for (int r = k + 1; r < side; r++)
            for (int c = r; c < side; c++)
                d[r * side + c] -= d[k * side + r] * d[k * side + c];
    }
    return true;
}

/* out = d^-T sum. Returns the sum of its squares. */
INLINE double divide(int side, const double *restrict d, const double *restrict inverse,
                     const double *restrict sum, double *restrict out)
{
    double squares[MOST_SIDE] = {0}, total = 0;
    FOR_SIDE (r, side) {
        FOR_SIDE (c, side) {
            double rest = sum[r * side + c];
            FOR_SIDE (k, r)
                rest -= d[k * side + r] * out[k * side + c];
            out[r * side + c] = rest * inverse[r];
            squares[c] += out[r * side + c] * out[r * side + c];
        }
    }
    FOR_SIDE (c, side)
        total += squares[c];
    return total;
}

INLINE bool shelve(int side, const spki_draft *draft, double threshold, spki_shelf *shelf)
{
    const int64_t area = (int64_t)side * side;
    const int32_t row = spki_key_column(draft->key[0]), first = shelf->count;
    double diagonal[MOST_AREA], inverse[MOST_SIDE];
    memcpy(diagonal, draft->sum, (size_t)area * sizeof *diagonal);
    if (!factor_diagonal(side, diagonal, inverse))
        return false;
    memcpy(shelf->value + first * area, diagonal, (size_t)area * sizeof *diagonal);
    shelf->tile[first] = (spki_tile){row, row, SPKI_NO_TILE, first};
    int32_t major = shelf->end[row] = shelf->count = first + draft->count;
    for (int32_t t = major - 1; t > first; t--) {
        const uint64_t key = draft->key[t - first];
        const int32_t column = spki_key_column(key);
        const double squares = divide(side, diagonal, inverse, draft->sum + (uint32_t)key * area,
                                      shelf->value + t * area);
        if (squares > MOST_SQUARES)
            return false;
        major = squares > threshold ? t : major;
        shelf->tile[t] = (spki_tile){row, column, shelf->lowest[column], major};
        shelf->lowest[column] = t;
    }
    return true;
}

#define DEFINE(name, side)                                                                   \
    static void name##_subtract(spki_draft *draft, const spki_shelf *shelf)                  \
    {                                                                                        \
        subtract(side, draft, shelf);                                                        \
    }                                                                                        \
    static void name##_measure(spki_draft *draft)                                            \
    {                                                                                        \
        measure(side, draft);                                                                \
    }                                                                                        \
    static void name##_drop(spki_draft *draft, double threshold, double share, double *owed) \
    {                                                                                        \
        drop(side, draft, threshold, share, owed);                                           \
    }                                                                                        \
    static bool name##_shelve(const spki_draft *draft, double threshold, spki_shelf *shelf)  \
    {                                                                                        \
        return shelve(side, draft, threshold, shelf);                                        \
    }
#define LIST(name) .name = {name##_subtract, name##_measure, name##_drop, name##_shelve}

DEFINE(narrow, 1)
DEFINE(wide, SPKI_WIDE_TILE)

const spki_tile_kernels SPKI_KERNELS(spki_tiles) = {LIST(narrow), LIST(wide)};
