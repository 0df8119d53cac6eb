/* SpMV on a device: its further rows of the "spmv" table, and the choice between it and the CPU. */
#ifndef SPKI_SPARSE_OFFLOAD_H
#define SPKI_SPARSE_OFFLOAD_H

#include <stdatomic.h>

#include "kernels/spmv/spmv.h"
#include "lib/autotune/lookup.h"
#include "lib/core/device.h"
#include "spkernels/matrix.h"

/* A device's packed matrix starts with this. */
typedef struct {
    spk_spmv_plan plan;
} spki_device_matrix;

typedef struct spki_device_spmv {
    const char *(*variant_name)(int index); /* NULL past the last */
    bool (*declines)(int variant, const spki_crs *a);

    /* A variant of -1 is left to the device. It looks up its other parameters with `key`. */
    spk_status (*pack)(const spki_crs *a, int variant, const spki_key *key,
                       spki_device_matrix **out);

    /* x and y may be in either memory. Threads may share the matrix. */
    spk_status (*multiply)(spki_device_matrix *a, const spki_spmv_product *product);

    void (*destroy)(spki_device_matrix *a);
} spki_device_spmv;

/* What a matrix keeps of all this. */
typedef struct {
    spk_device wanted;
    int variant;                  /* the caller's choice plus one, or zero */
    _Atomic spk_device placed[2]; /* for vectors on the host, and on the device; zero until asked */
    spki_device_matrix *_Atomic packed;
} spki_offload;

/* The index of a device's variant, or -1. */
int spki_offload_find(const char *name);

spk_status spki_offload_set_variant(spk_matrix *a, int variant);

/* The matrix as packed on the device, or NULL if such a product belongs on the CPU. */
spk_status spki_offload_prepare(const spk_matrix *a, spki_device_job job, spki_device_matrix **out);

/* A product with at least one vector in a device's memory. */
spk_status spki_offload_resident(const spk_matrix *a, const spki_spmv_product *product);

void spki_offload_forget(spki_offload *offload);

/* The same, but remembers where products run, which depends on the pattern alone. */
void spki_offload_drop_values(spki_offload *offload);

#endif
