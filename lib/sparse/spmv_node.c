#include "lib/sparse/spmv_node.h"

#include "lib/sparse/spmv_plan.h"

static bool have_same_columns(const spki_crs *a, int32_t i, int32_t j)
{
    const int64_t length = a->ptr[i + 1] - a->ptr[i];
    return a->ptr[j + 1] - a->ptr[j] == length &&
           memcmp(a->col + a->ptr[i], a->col + a->ptr[j], (size_t)length * sizeof *a->col) == 0;
}

/* Four rows are cut into two and two, since a single row is slow. */
int spki_node_rows(const spki_crs *a, int32_t row, int32_t end)
{
    int alike = 1;
    while (alike < 5 && alike < end - row && have_same_columns(a, row, row + alike))
        alike++;
    if (alike == 4)
        return 2;
    return alike < SPKI_NODE_ROWS ? alike : SPKI_NODE_ROWS;
}

static spki_range share_of(const spki_crs *a, int32_t row, int parts)
{
    return spki_share_rows(a, (int)((a->ptr[row] + row) * parts / (spki_entries(a) + a->rows)),
                           parts);
}

/* A few entries speak for the row. */
static double share_mirrored(const spki_crs *a, int32_t row, int64_t length, spki_range share)
{
    enum { SAMPLES = 6 };
    int mirrored = 0;
    for (int32_t k = 0; k < SAMPLES; k++) {
        const int64_t e = a->ptr[row] + spki_golden_sample(row % 64 + k, (int32_t)length);
        const int32_t j = a->col[e];
        const int64_t image =
            j != row && j >= share.begin && j < share.end ? spki_find_entry(a, j, row) : -1;
        mirrored += image >= 0 && spki_have_same_bits(a->val + e, a->val + image, 1);
    }
    return mirrored / (double)SAMPLES;
}

/* A row's neighbours are taken to be nodes like its own, where its columns allow that. */
static int64_t blocks_in_row(const spki_crs *a, int32_t row, int height)
{
    int64_t blocks = 0;
    for (int64_t e = a->ptr[row]; e < a->ptr[row + 1]; blocks++)
        e += spki_has_run(a, row, e, height) ? height : 1;
    return blocks;
}

spki_node_survey spki_survey_nodes(const spki_crs *a, int parts)
{
    enum { SAMPLES = 48, MOST_UNKNOWNS = 8 };
    spki_node_survey sum = {1, 1};
    double entries = 1;
    for (int32_t k = 0; k < SAMPLES && k < a->rows; k++) {
        int32_t row = spki_golden_sample(k, a->rows);
        for (int up = 1; up < MOST_UNKNOWNS && row > 0 && have_same_columns(a, row - 1, row); up++)
            row--;
        const int64_t length = a->ptr[row + 1] - a->ptr[row];
        if (length == 0)
            continue;
        const int height = spki_node_rows(a, row, a->rows);
        const double stored = 1 - share_mirrored(a, row, length, share_of(a, row, parts)) / 2;
        entries += (double)length;
        sum.values += stored * (double)length;
        sum.blocks += stored * (double)blocks_in_row(a, row, height) / height;
    }
    return (spki_node_survey){sum.values / entries, sum.blocks / entries};
}
