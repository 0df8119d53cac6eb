/* The instruction sets that every kernel source is compiled for.
 *
 * The build compiles each file under kernels/ once per set, with SPKI_ISA naming it, and those in
 * kernels/iccg and kernels/gemm once more with SPKI_SINGLE. The stencils are compiled with
 * SPKI_SINGLE alone. A file exports one constant table of functions, whose name SPKI_KERNELS()
 * makes unique. The library indexes an array of them by spki_isa.
 */
#ifndef SPKI_KERNELS_ISA_H
#define SPKI_KERNELS_ISA_H

#if defined(__x86_64__)
#define SPKI_EACH_ISA(X, arg) X(arg, baseline) X(arg, avx2) X(arg, avx512)
#elif defined(__aarch64__)
#define SPKI_EACH_ISA(X, arg) X(arg, baseline) X(arg, neon)
#else
#define SPKI_EACH_ISA(X, arg) X(arg, baseline)
#endif

#define SPKI_JOIN_EXPANDED(name, suffix) name##_##suffix
#define SPKI_JOIN(name, suffix) SPKI_JOIN_EXPANDED(name, suffix)

/* For use with SPKI_EACH_ISA: "name_isa," and "&name_isa,". */
#define SPKI_LIST_NAME(name, isa) SPKI_JOIN(name, isa),
#define SPKI_LIST_ADDRESS(name, isa) &SPKI_JOIN(name, isa),

/* In rising order of capability. */
typedef enum { SPKI_EACH_ISA(SPKI_LIST_NAME, spki_isa) spki_isa_count } spki_isa;

#ifdef SPKI_SINGLE
#define SPKI_KERNELS(name) SPKI_JOIN(SPKI_JOIN(name, single), SPKI_ISA)
#else
#define SPKI_KERNELS(name) SPKI_JOIN(name, SPKI_ISA)
#endif

#endif
