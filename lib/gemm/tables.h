/* The names in the tables "gemm", "gemm_driver" and "gemm_split". NULL past the last. */
#ifndef SPKI_GEMM_TABLES_H
#define SPKI_GEMM_TABLES_H

#include "lib/gemm/product.h"

/* Zero leaves each choice automatic; a name's index is one less than its constant. */
typedef enum { SPKI_UNPACKED = 1, SPKI_PACK_A, SPKI_PACK_BOTH } spki_gemm_driver;
typedef enum { SPKI_SPLIT_M = 1, SPKI_SPLIT_N, SPKI_SPLIT_K, SPKI_SPLIT_MN } spki_gemm_split;

const spki_gemm_kernels *spki_gemm_kernels_for(spki_precision precision, spki_isa isa);

/* Those of the instruction set in force. Both precisions have the same. */
const char *spki_gemm_variant_name(int index);

const char *spki_gemm_driver_name(int index);
const char *spki_gemm_split_name(int index);

#endif
