/* Each kernel body at each of its shapes, and the table of variants. */
#include "kernels/gemm/dots.h"
#include "kernels/gemm/shapes.h"
#include "kernels/gemm/tile.h"

#define KERNEL(name, call, walks)                                                     \
    static void name(const spki_product *p, const void *first_a, const void *first_b, \
                     void *first_c, int64_t rows, tile_walk *walk)                    \
    {                                                                                 \
        const real *a = first_a, *b = first_b;                                        \
        real *c = first_c;                                                            \
        (void)rows;                                                                   \
        do                                                                            \
            (call);                                                                   \
        while ((walks) && walks_on(walk, &p, &a, &b, &c));                            \
    }

#define DEFINE_DEEP(h, w, d)                                                                  \
    KERNEL(tile_##h##_##w##_##d, tile((tile_shape){h, w, .rows = rows}, d, p, a, b, c, walk), \
           (d) == 1)
#define DEFINE_TILE(h, w) DEFINE_DEEP(h, w, 1)
#define DEFINE_PART(h, w) \
    KERNEL(part_##w, tile((tile_shape){1, w, true, .rows = rows}, 1, p, a, b, c, walk), true)
#define DEFINE_DOTS(h, w) KERNEL(dots_##h##_##w, dots(h, w, p, a, b, c), true)
#define DEFINE_LOOP(h, d) KERNEL(loop_##d, plain_loops(d, p, a, b, c), false)

EACH_TILE(DEFINE_TILE)
EACH_DEEPER_TILE(DEFINE_DEEP)
EACH_PART(DEFINE_PART)
EACH_DOTS(DEFINE_DOTS)
UP_TO_8(DEFINE_LOOP, 0)

#define TILE_EDGE(h, w) [h][w] = tile_##h##_##w##_1,
#define PART_EDGE(h, w) [h][w] = part_##w,
#define DOTS_EDGE(h, w) [h][w] = dots_##h##_##w,

#define DEEP(h, w, d)                                                                \
    {                                                                                \
        "tile-" #h "x" #w "x" #d, SPKI_GEMM_TILE, (h)*LANES, w, tile_##h##_##w##_##d \
    }
#define DEEP_ROW(h, w, d) DEEP(h, w, d),
#define TILE_ROW(h, w) DEEP_ROW(h, w, 1)
#define LOOP_ROW(h, d) {"loop-" #d, SPKI_GEMM_LOOP, 1, 1, loop_##d},

static const spki_gemm_variant variants[] = {UP_TO_8(LOOP_ROW, 0) EACH_TILE(TILE_ROW)
                                                 EACH_DEEPER_TILE(DEEP_ROW)};

const spki_gemm_shapes SHAPES = {
    .tile = {EACH_PART(PART_EDGE) EACH_TILE(TILE_EDGE)},
    .dots = {EACH_DOTS(DOTS_EDGE)},
    .widest = {{0}, EACH_WIDEST(TILE_ROW)},
    .usual = USUAL_TILE(DEEP, 4),
    .all_dots = {"dots", SPKI_GEMM_DOTS, DOTS_HEIGHT, DOTS_WIDTH, NULL},
};

const spki_gemm_variant *VARIANT(int index)
{
    const int count = sizeof variants / sizeof *variants;
    if (index == count)
        return &SHAPES.all_dots;
    return index >= 0 && index < count ? &variants[index] : NULL;
}
