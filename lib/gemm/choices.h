/* What the program, SPK_PIN and the tuning records say about a product. */
#ifndef SPKI_GEMM_CHOICES_H
#define SPKI_GEMM_CHOICES_H

#include "lib/autotune/knobs.h"
#include "lib/gemm/tables.h"

/* Zero leaves a choice to the defaults. */
typedef struct {
    const spki_gemm_kernels *kernels;
    const spki_gemm_variant *variant;
    int driver, split, mc, nc, kc, threads;
    bool tuned;
} spki_gemm_choices;

extern const spki_knob spki_gemm_knobs[];

/* The shape is the proportions and the transposes, as in "tall-tn". The size is that of the three
 * matrices together, rounded so that products of nearly one size share a look-up. */
spki_key spki_gemm_key(spki_precision precision, const spki_product *p, int threads, spki_isa isa);

/* `named` is the program's list of choices, and `tuned` that of a plan's own tune, or NULL. Small
 * products take no records: their size alone decides the tile. */
spk_status spki_gemm_look_up(spki_precision precision, const spki_product *p, int threads,
                             const char *named, const char *tuned, spki_gemm_choices *choices);

/* The same for a call with no plan, which each thread remembers. */
spk_status spki_gemm_recall(spki_precision precision, const spki_product *p, int threads,
                            spki_gemm_choices *choices);

/* Whether a small product may go straight to its kernel. */
bool spki_leaves_small_alone(const spki_gemm_choices *choices);

#endif
