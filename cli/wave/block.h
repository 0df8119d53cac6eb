/* A box of the grid's cells, such as one rank's share. An array over it has x fastest. */
#ifndef SPK_CLI_WAVE_BLOCK_H
#define SPK_CLI_WAVE_BLOCK_H

#include <stdint.h>

typedef struct {
    int first[3], cells[3];
} block;

static inline int64_t cells_in(const block *b)
{
    return (int64_t)b->cells[0] * b->cells[1] * b->cells[2];
}

/* Where the grid's cell (i, j, k) lies in an array over the block. */
static inline int64_t index_in(const block *b, int i, int j, int k)
{
    return ((int64_t)(k - b->first[2]) * b->cells[1] + j - b->first[1]) * b->cells[0] + i -
           b->first[0];
}

block overlap(const block *a, const block *b);

/* Copies the cells that two blocks have in common. */
void copy_overlap(const block *from, const float *values, const block *to, float *out);

#endif
