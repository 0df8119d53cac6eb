/* The shapes that fit the registers, and the kernels compiled for them.
 *
 * A tile of h vectors by w columns takes h w + min(h, w) + 1 registers. EACH_TILE gives the widest
 * tile of each height; every narrower one is compiled too, since edges need them. Only the usual
 * tile is compiled at each depth. A matrix of up to LOW_HEIGHT vectors is best taken at full
 * height.
 */
#ifndef SPKI_KERNELS_GEMM_SHAPES_H
#define SPKI_KERNELS_GEMM_SHAPES_H

#include "kernels/gemm/tile.h"

// clang-format off
#define UP_TO_1(X, h) X(h, 1)
#define UP_TO_2(X, h) UP_TO_1(X, h) X(h, 2)
#define UP_TO_3(X, h) UP_TO_2(X, h) X(h, 3)
#define UP_TO_4(X, h) UP_TO_3(X, h) X(h, 4)
#define UP_TO_5(X, h) UP_TO_4(X, h) X(h, 5)
#define UP_TO_6(X, h) UP_TO_5(X, h) X(h, 6)
#define UP_TO_8(X, h) UP_TO_6(X, h) X(h, 7) X(h, 8)
#define UP_TO_14(X, h) UP_TO_8(X, h) X(h, 9) X(h, 10) X(h, 11) X(h, 12) X(h, 13) X(h, 14)
#define UP_TO_16(X, h) UP_TO_14(X, h) X(h, 15) X(h, 16)
#define TALL_DOTS(X) X(5, 1) X(6, 1) X(7, 1) X(8, 1)

#if defined(SIMD_AVX512) || defined(SIMD_NEON) /* 32 registers */
#define EACH_PART(X) UP_TO_16(X, 0)
#define EACH_TILE(X) UP_TO_16(X, 1) UP_TO_14(X, 2) UP_TO_8(X, 3) UP_TO_6(X, 4) \
                     UP_TO_5(X, 5) UP_TO_4(X, 6) UP_TO_3(X, 7) UP_TO_3(X, 8)
#define EACH_DOTS(X) UP_TO_4(X, 1) UP_TO_4(X, 2) UP_TO_4(X, 3) UP_TO_4(X, 4) TALL_DOTS(X)
#define EACH_WIDEST(X) X(1, 16) X(2, 14) X(3, 8) X(4, 6) X(5, 5) X(6, 4) X(7, 3) X(8, 3)
#define USUAL_TILE(X, depth) X(4, 6, depth)
enum { LOW_HEIGHT = 5, DOTS_HEIGHT = 4, DOTS_WIDTH = 4 };
#else /* 16 */
#define EACH_PART(X) UP_TO_8(X, 0)
#define EACH_TILE(X) UP_TO_8(X, 1) UP_TO_6(X, 2) UP_TO_4(X, 3) UP_TO_3(X, 4) \
                     UP_TO_2(X, 5) UP_TO_2(X, 6) UP_TO_1(X, 7) UP_TO_1(X, 8)
#define EACH_DOTS(X) UP_TO_4(X, 1) UP_TO_4(X, 2) UP_TO_4(X, 3) X(4, 1) TALL_DOTS(X)
#define EACH_WIDEST(X) X(1, 8) X(2, 6) X(3, 4) X(4, 3) X(5, 2) X(6, 2) X(7, 1) X(8, 1)
#define USUAL_TILE(X, depth) X(2, 6, depth)
enum { LOW_HEIGHT = 3, DOTS_HEIGHT = 3, DOTS_WIDTH = 4 };
#endif

#define EACH_DEEPER_TILE(X) USUAL_TILE(X, 2) USUAL_TILE(X, 3) USUAL_TILE(X, 4) USUAL_TILE(X, 5) \
                            USUAL_TILE(X, 6) USUAL_TILE(X, 7) USUAL_TILE(X, 8)
// clang-format on

typedef struct {
    /* By vectors and columns. Height 0 is part of a vector. */
    spki_gemm_kernel *tile[MAX_HEIGHT + 1][MAX_WIDTH + 1];
    spki_gemm_kernel *dots[MAX_HEIGHT + 1][DOTS_WIDTH + 1];
    spki_gemm_variant widest[MAX_HEIGHT + 1], usual, all_dots;
} spki_gemm_shapes;

#define SHAPES SPKI_KERNELS(spki_gemm_shapes)
#define VARIANT SPKI_KERNELS(spki_gemm_variant)

#pragma GCC visibility push(hidden)
extern const spki_gemm_shapes SHAPES;
const spki_gemm_variant *VARIANT(int index);
#pragma GCC visibility pop

#endif
