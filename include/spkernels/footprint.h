/* Whether a loop nest's arrays are as separate as their names suggest.
 *
 * Translated programs call these before they run a transformed nest; see docs/transformations.md.
 * They note the extreme elements that the nest would touch, and then ask for the verdict.
 */
#ifndef SPKERNELS_FOOTPRINT_H
#define SPKERNELS_FOOTPRINT_H

#include <stdint.h>

/* Tells GCC that an argument's target is not read, so it need not be initialised. */
#if defined(__GNUC__) && __GNUC__ >= 11
#define SPKI_ADDRESS_ONLY(argument) __attribute__((access(none, argument)))
#else
#define SPKI_ADDRESS_ONLY(argument)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The memory that one run of a nest would touch. */
typedef struct spk_footprint spk_footprint;

/* NULL if memory is short. The other calls accept that, and the verdict is then 0. */
spk_footprint *spk_footprint_begin(void);

/* An array, named by any number from 0 up, spans all the elements that are added to it. */
SPKI_ADDRESS_ONLY(4)
void spk_footprint_add(spk_footprint *footprint, int array, int written, const void *element,
                       int bytes);

/* The same for an array of pointers to rows, each of which has a span of its own. */
SPKI_ADDRESS_ONLY(5)
void spk_footprint_add_row(spk_footprint *footprint, int array, int64_t row, int written,
                           const void *element, int bytes);

/* A subscript such as i * n + j is the sum of stride * position over its axes. This notes a
 * position that one axis takes. */
void spk_footprint_add_axis(spk_footprint *footprint, int subscript, int axis, int64_t stride,
                            int64_t position);

/* Frees the footprint. Returns 1 if no written span meets another span, and each subscript's value
 * tells its positions; else 0. */
int spk_footprint_end(spk_footprint *footprint);

#ifdef __cplusplus
}
#endif

#endif
