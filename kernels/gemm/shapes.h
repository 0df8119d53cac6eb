/* The shapes that fit the registers, and the kernels compiled for them.
 *
 * A tile of h vectors by w columns takes h w + min(h, w) + 1 registers. EACH_TILE gives the widest
 * tile of each height; every narrower one is compiled too, since edges need them. Only the usual
 * tile is compiled at each depth.
 */
#ifndef SPKI_KERNELS_GEMM_SHAPES_H
#define SPKI_KERNELS_GEMM_SHAPES_H

#include "kernels/gemm/gemm.h"
#include "kernels/simd.h"

// clang-format off
#define UP_TO_1(X, h) X(h, 1)
#define UP_TO_2(X, h) UP_TO_1(X, h) X(h, 2)
#define UP_TO_3(X, h) UP_TO_2(X, h) X(h, 3)
#define UP_TO_4(X, h) UP_TO_3(X, h) X(h, 4)
#define UP_TO_5(X, h) UP_TO_4(X, h) X(h, 5)
#define UP_TO_6(X, h) UP_TO_5(X, h) X(h, 6)
#define UP_TO_8(X, h) UP_TO_6(X, h) X(h, 7) X(h, 8)

#if defined(SIMD_AVX512) || defined(SIMD_NEON) /* 32 registers */
#define EACH_TILE(X) UP_TO_8(X, 1) UP_TO_8(X, 2) UP_TO_8(X, 3) UP_TO_6(X, 4) \
                     UP_TO_5(X, 5) UP_TO_4(X, 6) UP_TO_3(X, 7) UP_TO_3(X, 8)
#define EACH_DOTS(X) UP_TO_4(X, 1) UP_TO_4(X, 2) UP_TO_4(X, 3) UP_TO_4(X, 4)
#define USUAL_TILE(X, depth) X(4, 6, depth)
enum { USUAL_HEIGHT = 4, DOTS_HEIGHT = 4, DOTS_WIDTH = 4 };
#else /* 16 */
#define EACH_TILE(X) UP_TO_8(X, 1) UP_TO_6(X, 2) UP_TO_4(X, 3) UP_TO_3(X, 4) \
                     UP_TO_2(X, 5) UP_TO_2(X, 6) UP_TO_1(X, 7) UP_TO_1(X, 8)
#define EACH_DOTS(X) UP_TO_4(X, 1) UP_TO_4(X, 2) UP_TO_4(X, 3)
#define USUAL_TILE(X, depth) X(2, 6, depth)
enum { USUAL_HEIGHT = 2, DOTS_HEIGHT = 3, DOTS_WIDTH = 4 };
#endif

#define EACH_DEEPER_TILE(X) USUAL_TILE(X, 2) USUAL_TILE(X, 3) USUAL_TILE(X, 4) USUAL_TILE(X, 5) \
                            USUAL_TILE(X, 6) USUAL_TILE(X, 7) USUAL_TILE(X, 8)
// clang-format on

typedef struct {
    spki_gemm_kernel *tile[9][9]; /* by whole vectors and columns; height 0 is part of a vector */
    spki_gemm_kernel *dots[5][5]; /* by rows and columns */
} spki_gemm_edges;

#define EDGES SPKI_KERNELS(spki_gemm_edges)
#define VARIANT SPKI_KERNELS(spki_gemm_variant)
#define TILE_FOR SPKI_KERNELS(spki_gemm_tile_for)
#define DOTS SPKI_KERNELS(spki_gemm_dots)

#pragma GCC visibility push(hidden)
extern const spki_gemm_edges EDGES;
extern const spki_gemm_variant DOTS;
const spki_gemm_variant *VARIANT(int index);
const spki_gemm_variant *TILE_FOR(int64_t m);
#pragma GCC visibility pop

#endif
