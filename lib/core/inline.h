#ifndef SPKI_CORE_INLINE_H
#define SPKI_CORE_INLINE_H

/* For a body that its callers specialise with constant arguments, or that only prefetches: GCC
 * takes such a function for one that does nothing, and drops the call. */
#define SPKI_ALWAYS_INLINE static inline __attribute__((always_inline))

#endif
