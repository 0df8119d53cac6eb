/* The choices worth timing for a plan, for spk_gemm_tune() and the install-time tuner. */
#ifndef SPKI_GEMM_TUNE_H
#define SPKI_GEMM_TUNE_H

#include "lib/autotune/region.h"
#include "lib/gemm/plan.h"

/* Offers what differs from the plan and is not named in it, with the `tiles` likeliest tiles. */
spk_status spki_gemm_offer(const spk_gemm *plan, int tiles, spki_region *region);

/* Offers one more variant, unless it is the plan's or is on offer already. */
spk_status spki_gemm_offer_variant(const spk_gemm *plan, const spki_gemm_variant *variant,
                                   spki_region *region);

/* For a problem of the user's own: more tiles, and the present one at every depth. */
spk_status spki_gemm_offer_widely(const spk_gemm *plan, spki_region *region);

#endif
