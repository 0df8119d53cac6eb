/* The handle behind spk_dgemm_plan(). lib/gemm/choices.h has its key. */
#ifndef SPKI_GEMM_PLAN_H
#define SPKI_GEMM_PLAN_H

#include "lib/autotune/choices.h"
#include "lib/gemm/recipe.h"
#include "spkernels/gemm.h"

struct spk_gemm {
    spki_product product;
    spki_gemm_kernel *shortcut[2]; /* by precision; NULL unless small, and of that precision */
    spki_precision precision;
    int threads; /* as requested */
    spki_gemm_choices choices;
    spki_gemm_recipe recipe;
    char named[SPKI_CHOICES_ROOM], tuned[SPKI_CHOICES_ROOM];
    bool is_tuned;
};

/* Looks the choices up afresh. After a failure the plan must not be run. */
spk_status spki_gemm_replan(spk_gemm *plan);

#endif
