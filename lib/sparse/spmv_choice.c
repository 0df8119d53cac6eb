/* The choice among the variants of kernels/spmv/spmv.c, and what packs a matrix for each. */
#include <string.h>

#include "lib/autotune/records.h"
#include "lib/core/machine.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/sparse/spmv_plan.h"

/* Entries and rows that repay a thread in one product. */
enum { SPMV_GRAIN = 1 << 14 };

/* Prefetch distances: for one stream of values, and for many at once. */
enum { FAR = 4096, NEAR = 512 };

static const spki_spmv_packing packings[] = {
    [SPKI_PLAIN_ROWS] = {.needs = SPKI_IRREGULAR},
    [SPKI_ELL_SLICES] = {SPKI_GRID, 0, spki_pack_slices, &spki_format_ell, spki_ell_explodes},
    [SPKI_SELL_SLICES] = {SPKI_BANDS, FAR, spki_pack_slices, .format = &spki_format_sell},
    [SPKI_RUN_SLICES] = {SPKI_BANDS, FAR, spki_pack_slices, .format = &spki_format_sell_runs},
    [SPKI_PANEL_SLICES] = {SPKI_BLOCKS, FAR, spki_pack_slices, .format = &spki_format_panel},
    [SPKI_SORTED_SLICES] = {SPKI_IRREGULAR, FAR, spki_pack_sorted, .format = &spki_format_narrow},
    [SPKI_TILES] = {SPKI_GRID, FAR, .pack = spki_pack_diagonals},
    [SPKI_SYMMETRIC_TILES] = {SPKI_SYMMETRIC_GRID, NEAR, .pack = spki_pack_symmetric},
    [SPKI_REPEATING_TILES] = {SPKI_CONSTANT_GRID, .pack = spki_pack_repeats},
    [SPKI_NODE_BLOCKS] = {SPKI_NODES, FAR, .pack = spki_pack_nodes},
};

/* Each shape has its own default, so a tuning record replaces one rule and no other. */
static const struct {
    const char *name, *variant;
} shapes[] = {
    [SPKI_CONSTANT_GRID] = {"constant-grid", "repeats"},
    [SPKI_SYMMETRIC_GRID] = {"symmetric-grid", "symmetric"},
    [SPKI_GRID] = {"grid", "diagonals"},
    [SPKI_NODES] = {"nodes", "nodes"},
    [SPKI_BLOCKS] = {"blocks", "panel"},
    [SPKI_BANDS] = {"bands", "sell-runs"},
    [SPKI_IRREGULAR] = {"irregular", "sorted"},
};

static const spki_spmv_kernels *const kernels[] = {SPKI_EACH_ISA(SPKI_LIST_ADDRESS, spki_spmv)};

const char *spki_spmv_variant_name(int index)
{
    for (const spki_spmv_variant *v = kernels[spki_isa_baseline]->variants; v->name; v++, index--)
        if (index <= 0)
            return index == 0 ? v->name : NULL;
    const spki_device *device = spki_get_device();
    return device ? device->spmv->variant_name(index) : NULL;
}

spk_status spki_spmv_find_variant(const spki_crs *a, spki_isa isa, const char *name,
                                  const spki_spmv_variant **out)
{
    for (const spki_spmv_variant *v = kernels[isa]->variants; v->name; v++) {
        if (strcmp(v->name, name) != 0)
            continue;
        if (packings[v->layout].declines && packings[v->layout].declines(a))
            return SPKI_FAIL(SPK_UNSUPPORTED,
                             "the spmv variant \"%s\" declines this matrix: choose another", name);
        *out = v;
        return SPK_OK;
    }
    return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                     "there is no spmv variant \"%s\": `spk info` lists the names", name);
}

static int usual_parts(const spk_matrix *a)
{
    return spki_parts_for(spki_entries(&a->crs) + a->crs.rows, SPMV_GRAIN, a->threads);
}

static spki_key key_for(const spk_matrix *a, spki_isa isa, spki_spmv_shape kind)
{
    return (spki_key){"spmv", shapes[kind].name, spki_entries(&a->crs),
                      spki_threads_on_offer(a->threads), isa};
}

spki_key spki_spmv_key(const spk_matrix *a)
{
    spki_isa isa = spki_isa_baseline;
    (void)spki_choose_isa(&isa);
    return key_for(a, isa, spki_spmv_shape_of(&a->crs, kernels[isa]->lanes, usual_parts(a)));
}

spki_key spki_spmv_common_key(const spk_matrix *block)
{
    spki_key key = {"spmv", "spread", block->spmv.mean_share, spki_threads_on_offer(block->threads),
                    spki_isa_baseline};
    (void)spki_choose_isa(&key.isa);
    return key;
}

spk_status spki_spmv_find_tuning(const spk_matrix *a, char room[SPKI_CHOICES_ROOM],
                                 const char **tuned)
{
    *tuned = a->spmv.is_tuned ? memcpy(room, a->spmv.tuned, SPKI_CHOICES_ROOM) : NULL;
    if (*tuned || a->spmv.mean_share == 0)
        return SPK_OK;
    const spki_key key = spki_spmv_common_key(a);
    spki_record record;
    spki_origin origin;
    const spk_status status = spki_find_record(&key, &record, &origin);
    if (origin != SPKI_FROM_DEFAULT)
        *tuned = memcpy(room, record.choices, SPKI_CHOICES_ROOM);
    return status;
}

/* What won on other matrices may owe that to structure that this one lacks, so it only settles
 * close calls. */
static bool is_trusted(const spk_matrix *a, spki_isa isa, const spki_choice *record)
{
    const spki_spmv_variant *v = NULL;
    if (record->origin == SPKI_FROM_DEFAULT ||
        spki_spmv_find_variant(&a->crs, isa, record->value, &v) != SPK_OK)
        return false;
    return record->origin == SPKI_FROM_OWN_TUNE ||
           spki_spmv_is_nearly(&a->crs, kernels[isa]->lanes, usual_parts(a),
                               packings[v->layout].needs);
}

spk_status spki_spmv_choose(const spk_matrix *a, bool plain, spki_spmv_choice *choice)
{
    enum { VARIANT, THREADS, PARAMETERS };
    spki_isa isa;
    spk_status status = spki_choose_isa(&isa);
    if (status != SPK_OK)
        return status;
    const spki_spmv_shape kind = spki_spmv_shape_of(&a->crs, kernels[isa]->lanes, usual_parts(a));
    const spki_key key = key_for(a, isa, kind);
    spki_choice found[PARAMETERS];
    char room[SPKI_CHOICES_ROOM];
    const char *tuned;
    status = spki_spmv_find_tuning(a, room, &tuned);
    if (status == SPK_OK)
        status =
            spki_lookup_for(tuned, &key, PARAMETERS, (const char *[]){"spmv", "threads"}, found);
    if (status != SPK_OK)
        return status;
    *choice =
        (spki_spmv_choice){.kernels = kernels[isa],
                           .parts = usual_parts(a),
                           .named = a->spmv_variant || found[VARIANT].origin == SPKI_FROM_PIN};

    /* A record's threads suit its own variant. */
    const bool has_threads = found[THREADS].origin == SPKI_FROM_PIN ||
                             (found[THREADS].origin != SPKI_FROM_DEFAULT && !plain);
    const long threads = has_threads ? strtol(found[THREADS].value, NULL, 10) : 0;
    if (threads > 0)
        choice->parts = threads < key.threads ? (int)threads : key.threads;
    choice->tuned = threads > 0 && found[THREADS].origin != SPKI_FROM_PIN;

    const char *name = plain ? "crs" : shapes[kind].variant;
    if (choice->named) {
        name = a->spmv_variant ? a->spmv_variant->name : found[VARIANT].value;
    } else if (!plain && is_trusted(a, isa, &found[VARIANT])) {
        name = found[VARIANT].value;
        choice->tuned = true;
    }
    status = spki_spmv_find_variant(&a->crs, isa, name, &choice->variant);
    if (status == SPK_OK)
        choice->packing = &packings[choice->variant->layout];
    return status;
}
