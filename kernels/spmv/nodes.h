/* The product of a matrix in dense blocks between nodes. A mirrored block B, in rows i and columns
 * j, stands for its transpose too:
 *
 *     y[i] += alpha B x[j],    y[j] += B' (alpha x[i]).
 *
 * Both are among the rows of this call, so threads need no atomics. There is no padding, so
 * infinities need no care.
 */
#ifndef SPKI_KERNELS_SPMV_NODES_H
#define SPKI_KERNELS_SPMV_NODES_H

#include "kernels/slice.h"
#include "kernels/spmv/prefetch.h"

/* The values of one node: the first two as a pair, and an odd one alone. */
typedef real pair __attribute__((vector_size(2 * sizeof(real)), aligned(sizeof(real))));
typedef struct {
    pair two;
    real one;
} nodal;

INLINE nodal nodal_load(int size, const real *x)
{
    return (nodal){size >= 2 ? *(const pair *)x : (pair){0}, size % 2 ? x[size - 1] : 0};
}

INLINE void nodal_store(int size, real *x, nodal v)
{
    if (size >= 2)
        *(pair *)x = v.two;
    if (size % 2)
        x[size - 1] = v.one;
}

INLINE nodal nodal_fma(nodal a, nodal b, nodal c)
{
    return (nodal){a.two * b.two + c.two, a.one * b.one + c.one};
}

INLINE real nodal_sum(int size, nodal v)
{
    const real two = v.two[0] + v.two[1];
    if (size == 3)
        return two + v.one;
    return size == 2 ? two : v.one;
}

/* `own` is alpha x[i] for a mirrored block, and otherwise NULL. */
INLINE void multiply_block(spki_node_block shape, spki_spmv_product p, const real *value, int32_t j,
                           const nodal *own, nodal *sum)
{
    const nodal x = nodal_load(shape.width, p.x + j);
    nodal y = own ? nodal_load(shape.width, p.y + j) : (nodal){0};
    FOR_VECTORS (r, shape.height) {
        const nodal a = nodal_load(shape.width, value + r * shape.width);
        sum[r] = nodal_fma(a, x, sum[r]);
        if (own)
            y = nodal_fma(a, own[r], y);
    }
    if (own)
        nodal_store(shape.width, p.y + j, y);
}

INLINE void multiply_blocks(spki_node_block shape, spki_spmv_product p, cursor *c, int32_t count,
                            const nodal *own, nodal *sum)
{
    ROLLED
    for (int32_t k = 0; k < count; k++) {
        prefetch_stream(c, c->value);
        if (shape.abreast > 1)
            prefetch_stream(c, c->index);
        FOR_VECTORS (s, shape.abreast) {
            multiply_block(shape, p, c->value, *c->index++, own ? own + s : NULL, sum + s);
            c->value += shape.height * shape.width;
        }
    }
}

INLINE void multiply_strips(spki_node_block shape, spki_spmv_product p, cursor *at,
                            spki_strips group, int64_t lead)
{
    cursor c = {.index = at->index, .value = at->value};
    for (int32_t left = group.count; left > 0; left -= shape.abreast) {
        int64_t row[SPKI_ABREAST];
        nodal sum[SPKI_ABREAST] = {0}, own[SPKI_ABREAST];
        FOR_VECTORS (r, shape.abreast * shape.height)
            row[r] = (int64_t)c.index[r / shape.height] + r % shape.height;
        c.index += shape.abreast;
        prefetch_stream(&c, c.index);
        if (lead)
            prefetch_vectors(p, row[0], lead);
        multiply_blocks(shape, p, &c, group.plain, NULL, sum);
        /* A row without mirrored blocks may lie past the end of x. */
        if (group.mirrored > 0) {
            FOR_VECTORS (r, shape.abreast * shape.height) {
                const real scaled = p.alpha * p.x[row[r]];
                own[r] = (nodal){{scaled, scaled}, scaled};
            }
            multiply_blocks(shape, p, &c, group.mirrored, own, sum);
        }
        FOR_VECTORS (r, shape.abreast * shape.height)
            p.y[row[r]] += p.alpha * nodal_sum(shape.width, sum[r]);
    }
    *at = c;
}

INLINE void multiply_nodes(uint8_t height, spki_spmv_product p, cursor *c, spki_strips group,
                           int64_t lead)
{
    if (group.block.width == 1)
        multiply_strips((spki_node_block){height, 1, 1}, p, c, group, lead);
    else if (group.block.width == 2)
        multiply_strips((spki_node_block){height, 2, 1}, p, c, group, lead);
    else
        multiply_strips((spki_node_block){height, 3, 1}, p, c, group, lead);
}

/* y is scaled just ahead of the terms that reach it, and so stays in cache for them. */
static void nodes(const spki_spmv_product *product, const spki_rows *rows)
{
    const spki_spmv_product p = *product;
    cursor c = {.index = rows->stream.index, .value = rows->stream.value};
    for (int32_t ready = rows->begin;;) {
        spki_strips group;
        memcpy(&group, c.index, sizeof group);
        c.index += SPKI_STRIPS_WORDS;
        for (; ready < group.reach; ready++)
            p.y[ready] = p.beta == 0 ? 0 : p.beta * p.y[ready];
        if (group.count == 0)
            return;
        if (group.block.abreast > 1)
            multiply_strips((spki_node_block){1, 1, SPKI_ABREAST}, p, &c, group, rows->lead);
        else if (group.block.height == 1)
            multiply_nodes(1, p, &c, group, rows->lead);
        else if (group.block.height == 2)
            multiply_nodes(2, p, &c, group, rows->lead);
        else
            multiply_nodes(3, p, &c, group, rows->lead);
    }
}

#endif
