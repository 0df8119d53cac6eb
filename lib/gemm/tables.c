#include "lib/gemm/tables.h"

#include "lib/core/machine.h"
#include "lib/core/memory.h"

const spki_gemm_kernels *spki_gemm_kernels_for(spki_precision precision, spki_isa isa)
{
    static const spki_gemm_kernels *const kernels[][spki_isa_count] = {
        [SPKI_DOUBLE] = {SPKI_EACH_ISA(SPKI_LIST_ADDRESS, spki_gemm)},
        [SPKI_FLOAT] = {SPKI_EACH_ISA(SPKI_LIST_ADDRESS, spki_gemm_single)}};
    return kernels[precision][isa];
}

const char *spki_gemm_variant_name(int index)
{
    spki_isa isa;
    (void)spki_choose_isa(&isa);
    const spki_gemm_variant *variant = spki_gemm_kernels_for(SPKI_DOUBLE, isa)->variant(index);
    return variant ? variant->name : NULL;
}

const char *spki_gemm_driver_name(int index)
{
    static const char *const names[] = {"unpacked", "pack-a", "pack-both"};
    return index >= 0 && index < SPKI_COUNT(names) ? names[index] : NULL;
}

const char *spki_gemm_split_name(int index)
{
    static const char *const names[] = {"m", "n", "k", "mn"};
    return index >= 0 && index < SPKI_COUNT(names) ? names[index] : NULL;
}
