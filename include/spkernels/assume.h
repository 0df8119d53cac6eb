/* How translated code has the compiler confirm what `spk translate` could not read. It is not for
 * programs' own use. */
#ifndef SPKERNELS_ASSUME_H
#define SPKERNELS_ASSUME_H

#ifdef __cplusplus
#define SPKI_ASSUME_CONSTANT(macro, message) static_assert(__builtin_constant_p(macro), message)
#else
/* The choice makes an optimising GCC decide at once. */
#define SPKI_ASSUME_CONSTANT(macro, message) \
    __extension__ _Static_assert(__builtin_choose_expr(__builtin_constant_p(macro), 1, 0), message)
#endif

#endif
