/* A plan for SpMV: a variant, and each part's share of the matrix packed for it. */
#ifndef SPKI_SPARSE_SPMV_PLAN_H
#define SPKI_SPARSE_SPMV_PLAN_H

#include <string.h>

#include "kernels/spmv/spmv.h"
#include "lib/sparse/matrix.h"
#include "lib/sparse/pack.h"
#include "lib/sparse/spmv_shape.h"

/* Whole rows, between pieces of any huge rows that the neighbouring shares have a part in. */
typedef struct {
    spki_rows rows;
    spki_range head, tail; /* entries of rows `begin` - 1 and `end` */
    spki_pack pack;
    int64_t other_bytes; /* that a product reads, besides the pack */
    spk_status status;
} spki_spmv_share;

/* Runs on the share's own thread, so that its pages are local, and sets no message. */
typedef spk_status spki_share_packer(const spki_format *format, spki_view view,
                                     spki_spmv_share *share);

spki_share_packer spki_pack_slices, spki_pack_sorted, spki_pack_diagonals, spki_pack_symmetric,
    spki_pack_repeats, spki_pack_nodes;

/* The place of each key in ascending order. Equal keys keep their order. */
void spki_rank_keys(const uint8_t *key, int count, uint16_t *turn);

void spki_fill_slices(const spki_crs *a, const int32_t *slot, const spki_spmv_share *share);

/* How a layout is made. */
typedef struct {
    spki_spmv_shape needs;     /* to be fast */
    int ahead;                 /* bytes to prefetch, on a large matrix */
    spki_share_packer *pack;   /* NULL: the matrix is used as it is */
    const spki_format *format; /* for a packer of slices */
    bool (*declines)(const spki_crs *a);
} spki_spmv_packing;

typedef struct {
    const spki_spmv_variant *variant;
    const spki_spmv_packing *packing;
    const spki_spmv_kernels *kernels;
    int parts;
    bool tuned;
    bool named; /* by the caller or by SPK_PIN */
} spki_spmv_choice;

typedef struct spki_spmv {
    spki_spmv_choice chosen;
    bool cuts_rows;
    int32_t *slot; /* the place of each entry in its share, if the plan can be refilled */
    spki_spmv_share share[];
} spki_spmv;

spk_status spki_spmv_find_variant(const spki_crs *a, spki_isa isa, const char *name,
                                  const spki_spmv_variant **out);

/* With `plain`, a variant that nobody has named gives way to the one that needs no packing. */
spk_status spki_spmv_choose(const spk_matrix *a, bool plain, spki_spmv_choice *choice);

/* A plan of slices keeps its slots if the values are `changing`. */
spk_status spki_spmv_build(const spki_crs *a, const spki_spmv_choice *choice, bool changing,
                           spki_spmv **out);

/* Takes in new values. The plan must have slots. */
void spki_spmv_refill(const spki_crs *a, const spki_spmv *plan);

/* Counts a product on the CPU, and finds its plan. */
spk_status spki_spmv_plan_product(const spk_matrix *a, const spki_spmv **out);

void spki_spmv_run(const spki_spmv *plan, const spki_spmv_product *product);

/* The matrix data that one product reads. */
int64_t spki_spmv_bytes(const spki_crs *a, const spki_spmv *plan);

void spki_spmv_destroy(spki_spmv *plan);

/* Zeros of opposite sign differ, and a NaN equals itself. */
static inline bool spki_have_same_bits(const void *u, const void *v, size_t values)
{
    return memcmp(u, v, values * sizeof(double)) == 0;
}

/* Whether products are likely to read this many values from memory, and not from cache. */
static inline bool spki_spmv_is_large(int64_t values)
{
    return values > 1400000;
}

/* What rows [begin, end) take in the matrix itself. */
static inline int64_t spki_plain_bytes(const spki_crs *a, int32_t begin, int32_t end)
{
    return 12 * (a->ptr[end] - a->ptr[begin]) + 8 * (int64_t)(end - begin);
}

#endif
