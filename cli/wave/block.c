#include "cli/wave/block.h"

#include <string.h>
#include <sys/param.h>

block overlap(const block *a, const block *b)
{
    block both;
    for (int axis = 0; axis < 3; axis++) {
        const int end = MIN(a->first[axis] + a->cells[axis], b->first[axis] + b->cells[axis]);
        both.first[axis] = MAX(a->first[axis], b->first[axis]);
        both.cells[axis] = end - both.first[axis];
        if (both.cells[axis] <= 0)
            return (block){0};
    }
    return both;
}

void copy_overlap(const block *from, const float *values, const block *to, float *out)
{
    const block both = overlap(from, to);
    const int i = both.first[0];
    for (int k = both.first[2]; k < both.first[2] + both.cells[2]; k++)
        for (int j = both.first[1]; j < both.first[1] + both.cells[1]; j++)
            memcpy(out + index_in(to, i, j, k), values + index_in(from, i, j, k),
                   (size_t)both.cells[0] * sizeof *out);
}
