/* The tables of hand-written variants. SPK_PIN=table=name[,...] in the environment pins a choice.
 */
#ifndef SPKERNELS_VARIANTS_H
#define SPKERNELS_VARIANTS_H

#ifdef __cplusplus
extern "C" {
#endif

/* Where work runs. A GPU must first be enabled: see spkernels/cuda.h. */
typedef enum spk_device {
    SPK_DEVICE_AUTO = 0, /* the CPU, unless a tune on this GPU found it faster, transfers counted */
    SPK_DEVICE_CPU,
    SPK_DEVICE_GPU
} spk_device;

/* The name of each table ("spmv", "ordering", ...) for index = 0, 1, ...; NULL past the last. */
const char *spk_variant_table(int index);

/* The name of each variant in a table for index = 0, 1, ...; NULL past the last, or for an unknown
 * table. In the solver's tables, the enumeration constant of value v is at index v - 1. */
const char *spk_variant_name(const char *table, int index);

#ifdef __cplusplus
}
#endif

#endif
