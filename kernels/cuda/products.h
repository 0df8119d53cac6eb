/* SpMV on a device: how each format lies in memory, and one thread's share of a product.
 *
 * A product is bound by memory. So each thread issues several loads before it uses one, and the
 * last two formats store as little padding, and as few bytes of index, as they can.
 */
#ifndef SPKI_KERNELS_CUDA_PRODUCTS_H
#define SPKI_KERNELS_CUDA_PRODUCTS_H

#include "kernels/cuda/thread.h"

/*             width           HEADS                  INDICES            VALUES
 *  CRS        -               row pointers           columns            row by row
 *  ELL        slots in a row  -                      columns, or -1     slot by slot
 *  SELL       -               spki_sorted_slice      see there          step by step
 *  DIAGONALS  diagonals       spki_strip, by slice   column minus row   diagonal by diagonal
 */
typedef enum {
    SPKI_DEVICE_CRS,
    SPKI_DEVICE_ELL,
    SPKI_DEVICE_SELL,
    SPKI_DEVICE_DIAGONALS
} spki_device_format;

enum { SPKI_HEADS, SPKI_INDICES, SPKI_VALUES, SPKI_ROW_NUMBERS, SPKI_ARRAYS };

typedef struct {
    spki_device_format format;
    int32_t rows, width;
    int shift;       /* a row of CRS has 2^shift threads */
    int64_t threads; /* whole warps */
    void *array[SPKI_ARRAYS];
} spki_device_rows;

/* Rows of about one length, listed in ROW_NUMBERS. The threads of a row take its entries in turn,
 * one in each step. A step is a value for each lane, and a column: `base` plus 16 bits, or with a
 * negative base plain 32. All ones is padding. */
typedef struct __attribute__((aligned(16))) {
    uint32_t first_value, first_index; /* in steps; one of 32-bit columns counts as two */
    int32_t base;
    int32_t first_row;
    int32_t steps;
    uint8_t shift, rows;
} spki_sorted_slice;

/* Where one diagonal crosses one slice: the rows that have an entry there, and where their values
 * start. Strips may share values, as those of a symmetric matrix do. */
typedef struct __attribute__((aligned(8))) {
    uint32_t rows, start;
} spki_strip;

/* In `start`: all the strip's entries have the one value. */
#define SPKI_REPEATED 0x80000000U

/* Loads in flight. The number of diagonals is a multiple of it. */
enum { SPKI_BURST = 8 };

/* y = alpha A x + beta y, under the contract of the CPU's kernels. */
typedef struct {
    double alpha, beta;
    const double *x;
    double *y;
} spki_device_product;

/* What one thread adds to a row, which is -1 if the thread has none. */
typedef struct {
    int32_t row;
    int shift;
    double sum;
} spki_share_of_row;

SPKI_THREAD double spki_crs_share(const spki_device_rows *a, const double *x, int32_t row,
                                  int member)
{
    const int64_t *ptr = (const int64_t *)a->array[SPKI_HEADS];
    const int32_t *col = (const int32_t *)a->array[SPKI_INDICES];
    const double *val = (const double *)a->array[SPKI_VALUES];
    const int64_t begin = ptr[row] + member, end = ptr[row + 1];
    double sum = 0;
    spki_await_predecessor();
    for (int64_t e = begin; e < end; e += 1 << a->shift)
        sum += val[e] * x[col[e]];
    return sum;
}

SPKI_THREAD double spki_ell_share(const spki_device_rows *a, const double *x, int32_t row)
{
    const int32_t *col = (const int32_t *)a->array[SPKI_INDICES];
    const double *val = (const double *)a->array[SPKI_VALUES];
    double sum = 0;
    spki_await_predecessor();
    for (int64_t k = 0, e = row; k < a->width; k++, e += a->rows)
        sum += val[e] * (col[e] >= 0 ? x[col[e]] : 0);
    return sum;
}

/* Columns of -1 are skipped. */
SPKI_THREAD double spki_add_burst(double sum, const double value[], const int32_t col[],
                                  const double *x)
{
    double operand[SPKI_BURST];
    spki_await_predecessor();
    SPKI_UNROLLED
    for (int u = 0; u < SPKI_BURST; u++)
        operand[u] = col[u] >= 0 ? x[col[u]] : 0;
    SPKI_UNROLLED
    for (int u = 0; u < SPKI_BURST; u++)
        sum += value[u] * operand[u];
    return sum;
}

SPKI_THREAD void spki_load_columns(const uint16_t *index, int32_t base, int lane, int32_t steps,
                                   int32_t col[])
{
    if (base < 0) {
        SPKI_UNROLLED
        for (int u = 0; u < SPKI_BURST; u++)
            col[u] = u < steps ? ((const int32_t *)index)[u * SPKI_WARP + lane] : -1;
        return;
    }
    SPKI_UNROLLED
    for (int u = 0; u < SPKI_BURST; u++)
        col[u] = u < steps ? index[u * SPKI_WARP + lane] : UINT16_MAX;
    SPKI_UNROLLED
    for (int u = 0; u < SPKI_BURST; u++)
        col[u] = col[u] == UINT16_MAX ? -1 : base + col[u];
}

SPKI_THREAD spki_share_of_row spki_sell_share(const spki_device_rows *a, const double *x,
                                              uint64_t thread, bool multiplies)
{
    const int lane = (int)(thread % SPKI_WARP);
    const spki_sorted_slice s =
        ((const spki_sorted_slice *)a->array[SPKI_HEADS])[thread / SPKI_WARP];
    const int32_t *rows = (const int32_t *)a->array[SPKI_ROW_NUMBERS] + s.first_row;
    spki_share_of_row share = {lane >> s.shift < s.rows ? rows[lane >> s.shift] : -1, s.shift, 0};
    for (int32_t k = 0; k < s.steps && multiplies; k += SPKI_BURST) {
        const double *val =
            (const double *)a->array[SPKI_VALUES] + (int64_t)(s.first_value + k) * SPKI_WARP + lane;
        const int64_t index = (int64_t)(s.first_index + (s.base < 0 ? 2 * k : k)) * SPKI_WARP;
        double value[SPKI_BURST];
        int32_t col[SPKI_BURST];
        SPKI_UNROLLED
        for (int u = 0; u < SPKI_BURST; u++)
            value[u] = u < s.steps - k ? val[u * SPKI_WARP] : 0;
        spki_load_columns((const uint16_t *)a->array[SPKI_INDICES] + index, s.base, lane,
                          s.steps - k, col);
        share.sum = spki_add_burst(share.sum, value, col, x);
    }
    return share;
}

SPKI_THREAD double spki_diagonals_share(const spki_device_rows *a, const double *x, int32_t row)
{
    const int lane = (int)((uint32_t)row % SPKI_WARP);
    const spki_strip *strips =
        (const spki_strip *)a->array[SPKI_HEADS] + (int64_t)((uint32_t)row / SPKI_WARP) * a->width;
    const int32_t *offset = (const int32_t *)a->array[SPKI_INDICES];
    const double *val = (const double *)a->array[SPKI_VALUES];
    double sum = 0;
    for (int d = 0; d < a->width; d += SPKI_BURST) {
        const spki_strip *strip = (const spki_strip *)__builtin_assume_aligned(strips + d, 16);
        const int32_t *distance = (const int32_t *)__builtin_assume_aligned(offset + d, 16);
        double value[SPKI_BURST];
        int32_t col[SPKI_BURST];
        SPKI_UNROLLED
        for (int u = 0; u < SPKI_BURST; u++) {
            const uint32_t rows = strip[u].rows, start = strip[u].start;
            const uint32_t e = start & SPKI_REPEATED ? start - SPKI_REPEATED
                                                     : start + spki_lanes_before(rows, lane);
            const int32_t on_diagonal = row + distance[u];
            col[u] = rows >> lane & 1 ? on_diagonal : -1;
            value[u] = rows >> lane & 1 ? val[e] : 0;
        }
        sum = spki_add_burst(sum, value, col, x);
    }
    return sum;
}

SPKI_THREAD spki_share_of_row spki_product_share(spki_device_format format,
                                                 const spki_device_rows *a,
                                                 const spki_device_product *p, uint64_t thread)
{
    if (format == SPKI_DEVICE_SELL)
        return spki_sell_share(a, p->x, thread, p->alpha != 0);
    const int shift = format == SPKI_DEVICE_CRS ? a->shift : 0;
    const int32_t row = (int32_t)(thread >> shift);
    const int member = (int)(thread & ((1U << shift) - 1));
    spki_share_of_row share = {row < a->rows ? row : -1, shift, 0};
    if (row < a->rows && p->alpha != 0)
        share.sum = format == SPKI_DEVICE_DIAGONALS ? spki_diagonals_share(a, p->x, row)
                    : format == SPKI_DEVICE_ELL     ? spki_ell_share(a, p->x, row)
                                                    : spki_crs_share(a, p->x, row, member);
    return share;
}

SPKI_THREAD void spki_store_product(const spki_device_product *p, int32_t row, double sum)
{
    spki_await_predecessor();
    p->y[row] = p->beta == 0 ? p->alpha * sum : p->alpha * sum + p->beta * p->y[row];
}

#endif
