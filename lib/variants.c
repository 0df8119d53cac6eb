/* The public list of every family's tables of variants. */
#include "spkernels/variants.h"

#include <limits.h>
#include <string.h>

#include "lib/core/memory.h"
#include "lib/fdm/stress.h"
#include "lib/fdm/wave_plan.h"
#include "lib/gemm/tables.h"
#include "lib/iccg/tables.h"
#include "lib/jacobi/plan.h"
#include "lib/sparse/spmv.h"

static const struct {
    const char *name;
    const char *(*variant_name)(int index); /* NULL for the solver's, which it finds by name */
} tables[] = {
    {"spmv", spki_spmv_variant_name},
    {"ordering", NULL},
    {"layout", NULL},
    {"factor", NULL},
    {"format", NULL},
    {"form", NULL},
    {"precision", NULL},
    {"gemm", spki_gemm_variant_name},
    {"gemm_driver", spki_gemm_driver_name},
    {"gemm_split", spki_gemm_split_name},
    {"jacobi", spki_jacobi_variant_name},
    {"stress", spki_stress_variant_name},
    {"wave", spki_wave_variant_name},
};

const char *spk_variant_table(int index)
{
    return index >= 0 && index < SPKI_COUNT(tables) ? tables[index].name : NULL;
}

const char *spk_variant_name(const char *table, int index)
{
    if (!table || index < 0 || index == INT_MAX)
        return NULL;
    for (int t = 0; t < SPKI_COUNT(tables); t++)
        if (strcmp(tables[t].name, table) == 0)
            return tables[t].variant_name
                       ? tables[t].variant_name(index)
                       : spki_iccg_variant_name(spki_iccg_find_table(table), index + 1);
    return NULL;
}
