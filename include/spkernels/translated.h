/* What translated C asks of its compiler. Programs use none of it themselves, but may define
 * SPK_NO_AVX2. */
#ifndef SPKERNELS_TRANSLATED_H
#define SPKERNELS_TRANSLATED_H

/* Confirms that a macro which spk translate did not read hides nothing. In C, the choice makes an
 * optimising GCC decide at once. */
#ifdef __cplusplus
#define SPKI_ASSUME_CONSTANT(macro, message) static_assert(__builtin_constant_p(macro), message)
#else
#define SPKI_ASSUME_CONSTANT(macro, message) \
    __extension__ _Static_assert(__builtin_choose_expr(__builtin_constant_p(macro), 1, 0), message)
#endif

#define SPKI_PRAGMA(...) _Pragma(#__VA_ARGS__)

/* Precedes a loop whose iterations touch different elements. */
#if defined(__GNUC__) && !defined(__clang__)
#define SPKI_INDEPENDENT SPKI_PRAGMA(GCC ivdep)
#else
#define SPKI_INDEPENDENT
#endif

/* GCC's C makes a nested function of each piece of an unrolling, which for any other compiler stays
 * a block. A piece is only ever called directly, so it needs no executable stack. Its parameters
 * are named after the variables that it is passed, some of which may have no value yet. */
#if defined(__GNUC__) && !defined(__cplusplus) && !defined(__clang__) && \
    !defined(__INTEL_COMPILER) && !defined(__PGI)
#define SPKI_IF_NESTED(...) __VA_ARGS__
#define SPKI_BEGIN_PIECES                                 \
    SPKI_PRAGMA(GCC diagnostic push)                      \
    SPKI_PRAGMA(GCC diagnostic ignored "-Wshadow")        \
    SPKI_PRAGMA(GCC diagnostic ignored "-Wuninitialized") \
    SPKI_PRAGMA(GCC diagnostic ignored "-Wmaybe-uninitialized")
#define SPKI_END_PIECES SPKI_PRAGMA(GCC diagnostic pop)
#if defined(__x86_64__) && defined(__SSE2__) && !defined(__AVX2__) && !defined(SPK_NO_AVX2)
#define SPKI_PIECES_WIDEN
#endif
#else
#define SPKI_IF_NESTED(...)
#define SPKI_BEGIN_PIECES
#define SPKI_END_PIECES
#endif

/* AVX2 without FMA doubles the width of the vectors, and rounds as the nest as written does. */
#ifdef SPKI_PIECES_WIDEN
#define SPKI_PIECE __extension__ __attribute__((noinline, target("avx2"))) void
#define SPKI_PIECES_CAN_RUN __builtin_cpu_supports("avx2")
#else
#define SPKI_PIECE __extension__ __attribute__((noinline)) void
#define SPKI_PIECES_CAN_RUN 1
#endif

#endif
