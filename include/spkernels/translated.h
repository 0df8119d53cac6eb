/* What translated C asks of its compiler. It is not for programs' own use. */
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

/* Precedes a loop whose iterations touch different elements. */
#if defined(__GNUC__) && !defined(__clang__)
#define SPKI_INDEPENDENT _Pragma("GCC ivdep")
#else
#define SPKI_INDEPENDENT
#endif

#endif
